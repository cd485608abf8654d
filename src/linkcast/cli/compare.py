"""`linkcast compare`."""

import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from linkcast.cli.flags import Report, RunFlags, Trials, Tune, trials_asked
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.outputs import Outputs
from linkcast.cli.terminal import deliver, say, show
from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.api.comparison import Comparison


def _flag(*names: str, help: str, metavar: str | None = None, default: str | bool = False) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="The split", show_default=default)


@dataclass(frozen=True)
class SplitFlags:
    protocol: Annotated[
        str | None,
        _flag(
            help="What hidden links are ranked against: ranking (every target), sampled (as many random "
            "non-links), hard (500 likely non-links each) or two-hop (nodes two steps away).",
            metavar="NAME",
            default="ranking",
        ),
    ] = None
    repeats: Annotated[int, _flag(help="Average over this many splits and seeds.", metavar="N")] = 1
    since: Annotated[str | None, _flag(help="Ignore earlier rows.", metavar="TIME")] = None
    split_at: Annotated[str | None, _flag(help="Hide the links from this time on.", metavar="TIME")] = None
    until: Annotated[str | None, _flag(help="Ignore later rows.", metavar="TIME")] = None
    at_random: Annotated[bool, _flag("--at-random", help="Hide random links, despite dates.")] = False
    keep_connected: Annotated[
        bool, _flag("--keep-connected", help="Hide random links, but none that holds the graph together.")
    ] = False
    test_share: Annotated[
        float | None, _flag(help="How much to hide.", metavar="SHARE", default="0.1, or 0.2 by date")
    ] = None
    test: Annotated[Path | None, _flag(help="A table of your own links to find.", metavar="FILE")] = None
    negatives: Annotated[Path | None, _flag(help="A table of your own non-links.", metavar="FILE")] = None
    labels: Annotated[
        str,
        _flag(
            help="For two-hop: same-period trains on other sources' hidden links.",
            metavar="NAME",
            default=True,
        ),
    ] = "past"
    sample: Annotated[int | None, _flag(help="Test at most this many sources.", metavar="N")] = None
    split: Annotated[Path | None, _flag(help="Use a saved split again.", metavar="FILE.npz")] = None


def compare(
    flags: GraphFlags,
    splitting: SplitFlags,
    run: RunFlags,
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="NAME[:KEY=VALUE,...]",
            help="One of `linkcast models`, or 'paper' for the path-score paper's. Repeat for more.",
            show_default="a quick set",
        ),
    ] = None,
    top: Annotated[
        int | None, Option(min=1, metavar="K", help="The k of the metrics.", show_default="10; two-hop 20")
    ] = None,
    metric: Annotated[
        str | None,
        Option(metavar="NAME", help="What the verdict goes by.", show_default="the protocol's own"),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", help="Write the table here: .csv, .json, .md, .tex, .xlsx or .parquet."),
    ] = None,
    report: Report = None,
    tune: Tune = None,
    trials: Trials = None,
    save_split: Annotated[Path | None, _flag(help="Save the split for --split.", metavar="FILE.npz")] = None,
) -> None:
    """Test several models on the same hidden links, and say whether one is clearly best."""
    from linkcast.api import comparing, comparison
    from linkcast.api.text_files import PAGE_SUFFIXES
    from linkcast.evaluation.contest import POPULARITY
    from linkcast.io import check_output

    inputs = [*flags.inputs, splitting.test, splitting.negatives, splitting.split]
    check_output(out, inputs, comparison.RESULT_SUFFIXES)
    check_output(report, inputs, PAGE_SUFFIXES)
    check_output(save_split, inputs, comparison.SPLIT_SUFFIXES)
    asked = comparing.named(models) if models else {}  # a misspelt model should not wait for the graph
    options: dict[str, Any] = {
        "min_degree": flags.min_degree,
        "cohort": flags.cohort,
        "tune": trials_asked(tune, trials),
    }
    whole = replace(flags, min_degree=None, cohort=None)  # only the part that models see is reduced
    graph = whole.load().graph if whole.is_saved_model else whole.read()
    result = comparing.compare(
        graph, models, top=top, metric=metric, seed=run.seed, **options, **vars(splitting)
    )

    if sys.stdout.isatty():
        _show(result)
    elif out is None:
        deliver([result.table], None)
    write_page = partial(result.to_html, title=flags.title)
    with Outputs() as outputs:
        for path, write in (out, result.write), (save_split, result.save_split), (report, write_page):
            if path is not None:
                with outputs.one():
                    write(path)
                    say(f"Wrote {path}.")
        for model, note in result.failures.items():
            say(f"{model} {note}", "red")
        if result.failures and set(result.failures) == set(asked) - {POPULARITY}:
            raise LinkcastError("Every model that was asked for failed, so only the baselines have results.")
        say(result.headline, "bold")
        say(result.grounds)


def _show(result: "Comparison") -> None:
    """The main metrics, with a margin for the verdict's alone, so that the table fits a terminal."""
    import polars as pl

    from linkcast.report.tables import main_metrics, rows

    metrics = main_metrics(result)
    lines = [
        [model, str(cells[0]), *(cell.value for cell in cells[1:])] for model, cells in rows(result, metrics)
    ]
    show([pl.DataFrame(lines, ["model", *metrics, *result.timings], orient="row")])
