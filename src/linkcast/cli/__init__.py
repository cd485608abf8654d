"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import os
import sys

import typer

from linkcast.cli import compare, demo, embed, explain, fit, inspect, models, predict, score
from linkcast.cli.flags import with_groups
from linkcast.cli.terminal import TerminalWatcher, say
from linkcast.errors import LinkcastError
from linkcast.progress import watching

app = typer.Typer(
    help="Which links are missing or will come next, why, and how often such a list is right.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    predict.predict,
    score.score,
    explain.explain,
    compare.compare,
    fit.fit,
    embed.embed,
    inspect.inspect,
    models.models,
):
    app.command()(with_groups(command))

_INTERRUPTED = 130


def main() -> None:
    try:
        with watching(TerminalWatcher()):
            app(prog_name="linkcast")
    except LinkcastError as error:
        say(f"Error: {error}", "red")
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            say("Stopped.")
            os._exit(_INTERRUPTED)  # a normal exit would wait for the threads' kernels to return
        raise
