"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import atexit
import gc
import sys
from contextlib import suppress
from typing import Annotated

import typer

import linkcast
from linkcast.cli import compare, demo, embed, explain, fit, inspect, models, predict, score
from linkcast.cli.groups import with_groups
from linkcast.cli.process import prepare_streams, stopping_cleanly
from linkcast.cli.terminal import TerminalWatcher, answer, say
from linkcast.errors import LinkcastError
from linkcast.progress import watching

app = typer.Typer(
    help="Which links are missing or will come next, why, and how often such a list is right.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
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

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def _tell_version(asked: bool) -> None:
    if asked:
        answer(f"linkcast {linkcast.__version__}")
        raise typer.Exit


@app.callback()
def _program(
    _: Annotated[
        bool, typer.Option("--version", callback=_tell_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Imports make many objects and little garbage, and collecting it took a fifth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    prepare_streams()
    try:
        with stopping_cleanly(), watching(TerminalWatcher()):
            app(prog_name="linkcast")
    except LinkcastError as error:
        for number, line in enumerate(error.args):  # a line break within a line is a user's, and is escaped
            say(line if number else f"Error: {line}", "red")
        sys.exit(2)
    except OSError as error:  # such as a full disk behind standard output
        say(f"Error: {error}. The result is incomplete.", "red")
        with suppress(OSError):
            sys.stdout.close()  # or what it still holds would fail again at exit
        sys.exit(2)
