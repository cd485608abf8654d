"""`linkcast score`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from linkcast.cli.flags import ModelFlags, Out, RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.predict import say_probability
from linkcast.cli.terminal import deliver


def score(
    flags: GraphFlags,
    model: ModelFlags,
    run: RunFlags,
    pairs: Annotated[Path, Option(help="A table of the pairs to score.", show_default=False)],
    out: Out = None,
) -> None:
    """Score the given pairs, a row for each, in their order."""
    import polars as pl

    from linkcast.io import check_output, read_pairs

    if out is not None:
        check_output(out, [*flags.inputs, pairs])
    graph, fitted = model.open(flags, run)
    source, target = read_pairs(pairs, graph)
    predictor = fitted()
    deliver([predictor.score_table(pl.DataFrame({"source": source, "target": target}))], out, graph)
    say_probability(predictor)
