"""`linkcast explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from linkcast.cli.flags import ModelFlags, RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.summary import say_probability
from linkcast.cli.terminal import answer, say


def explain(
    flags: GraphFlags,
    first: Annotated[str, Argument(metavar="A", help="The source's name.")],
    second: Annotated[str, Argument(metavar="B", help="The target's name.")],
    model: ModelFlags,
    run: RunFlags,
    plot: Annotated[Path | None, Option(help="Also draw the paths, as .png, .svg or .pdf.")] = None,
) -> None:
    """Show why a pair scores as it does: the paths that join it, and the evidence that moved the score."""
    from linkcast.api.explanation import PLOT_SUFFIXES
    from linkcast.api.names import find_pair
    from linkcast.io import check_output

    check_output(plot, flags.inputs, PLOT_SUFFIXES)
    graph, fitted = model.open(flags, run)
    names = first.strip(), second.strip()
    find_pair(graph, *names)  # a misspelt name should not wait for the training
    predictor = fitted()
    explanation = predictor.explain(*names)
    for line in explanation.lines():
        answer(line)
    if plot is not None:
        explanation.plot(plot)
        say(f"Wrote {plot}.")
    say_probability(predictor)
