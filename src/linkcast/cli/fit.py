"""`linkcast fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from linkcast.cli.flags import ModelFlags, RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.summary import say_backtest
from linkcast.cli.terminal import say


def fit(
    flags: GraphFlags,
    model: ModelFlags,
    run: RunFlags,
    out: Annotated[
        Path,
        Option("--out", "-o", metavar="FILE.linkcast", help="Where to save the model.", show_default=False),
    ],
) -> None:
    """Train and back-test a model once, and save it for predict, score and explain."""
    from linkcast.io import check_output

    check_output(out, [*flags.inputs, model.saved], [".linkcast"])
    _, fitted = model.open(flags, run)
    predictor = fitted()
    predictor.save(out)
    say(f"Wrote {out}.")
    say_backtest(predictor)
