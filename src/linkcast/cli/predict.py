"""`linkcast predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from linkcast.cli.flags import ModelFlags, Out, RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.terminal import deliver, say
from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.api.predictor import Predictor

Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Also write a page that works offline.", show_default=False)
]
Shards = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Write Parquet files into this folder. A second run goes on where one stopped."
    ),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Have the workers of this Dask scheduler write the shards.")
]


def predict(
    flags: GraphFlags,
    model: ModelFlags,
    run: RunFlags,
    top: Annotated[int, Option(min=1, help="Suggestions per node.")] = 10,
    names: Annotated[
        list[str] | None, Option("--for", metavar="NAME", help="Only for this node. Repeat for more.")
    ] = None,
    for_file: Annotated[Path | None, Option(help="Only for the nodes that this file lists.")] = None,
    overall: Annotated[
        int | None, Option(min=1, metavar="N", help="The N likeliest links of the whole graph instead.")
    ] = None,
    out: Out = None,
    report: Report = None,
    shards: Shards = None,
    cluster: Cluster = None,
) -> None:
    """Suggest each node's likeliest new links, with a probability, a reason and a back-test."""
    from linkcast.api.predictor import find_sources
    from linkcast.api.text_files import PAGE_SUFFIXES
    from linkcast.io import check_output, read_names

    if out is not None:
        check_output(out, [*flags.inputs, for_file])
    if report is not None:
        check_output(report, [*flags.inputs, for_file], PAGE_SUFFIXES)
    if shards is not None and overall is not None:
        raise LinkcastError("--overall gives one list, which has no shards. Write it with --out.")
    check_shard_flags(shards, cluster, out)
    graph, fitted = model.open(flags, run)
    sources = [name.strip() for name in names] if names else None
    if for_file is not None:
        sources = [*(sources or []), *map(str, read_names(for_file, graph))]
    find_sources(graph, sources)  # a misspelt name should not wait for the training
    predictor = fitted()
    if shards is None:
        deliver(predictor.predict_blocks(top, sources=sources, overall=overall), out, graph)
    else:
        predictor.predict_shards(shards, top, sources=sources, cluster=cluster)
        say(f"Wrote {shards}.")
    if report is not None:
        predictor.to_html(report, top, sources=sources, overall=overall, title=title_of(flags))
        say(f"Wrote {report}.")
    say_backtest(predictor)


def check_shard_flags(shards: Path | None, cluster: str | None, out: Path | None) -> None:
    from linkcast.api.shards import check_shards

    if shards is None and cluster is not None:
        raise LinkcastError("--cluster needs --shards, a folder that all its workers can write to.")
    if shards is not None and out is not None:
        raise LinkcastError("--shards and --out both say where the rows go. Keep one.")
    if shards is not None:
        check_shards(shards.expanduser(), cluster)


def title_of(flags: GraphFlags) -> str:
    """The file's name without its folder, which is no business of whoever is sent the page."""
    return flags.inputs[0].name.removeprefix("-")


def say_backtest(predictor: "Predictor") -> None:
    if predictor.backtest is None:
        say("Back-test: the graph has too few links to hide some and tell how often such a list is right.")
    else:
        say(str(predictor.backtest))
    say_probability(predictor)


def say_probability(predictor: "Predictor") -> None:
    if predictor.backtest is None or predictor.calibration is None:
        say("Probabilities are left empty: the graph is too small to tell.")
    else:
        say(f"A probability is the chance that {predictor.backtest.chance_of}.")
