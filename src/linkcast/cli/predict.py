"""`linkcast predict`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from linkcast.cli.flags import Cluster, ModelFlags, Out, Report, RunFlags, Shards, check_shard_flags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.outputs import Outputs, holding
from linkcast.cli.process import while_read
from linkcast.cli.summary import say_backtest
from linkcast.cli.terminal import deliver, say
from linkcast.errors import LinkcastError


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
    from linkcast.api.names import find_sources
    from linkcast.api.text_files import PAGE_SUFFIXES
    from linkcast.io import check_output, read_names
    from linkcast.io.write.tables import LINK_SUFFIXES

    check_output(out, [*flags.inputs, for_file], LINK_SUFFIXES)
    check_output(report, [*flags.inputs, for_file], PAGE_SUFFIXES)
    if shards is not None and overall is not None:
        raise LinkcastError("--overall gives one list, which has no shards. Write it with --out.")
    check_shard_flags(shards, cluster, out)
    with holding(shards, flags, model, run) as check_folder, Outputs() as outputs:
        graph, fitted = model.open(flags, run)
        sources = [name.strip() for name in names] if names else None
        if for_file is not None:
            sources = [*(sources or []), *map(str, read_names(for_file, graph))]
        asked = find_sources(graph, sources)  # a misspelt name should not wait for the training
        check_folder(graph, ("predict", asked, top))
        predictor = fitted()
        if shards is None:
            with outputs.one():
                deliver(
                    while_read(predictor.predict_blocks(top, sources=sources, overall=overall)), out, graph
                )
        else:
            predictor.predict_shards(shards, top, sources=sources, cluster=cluster)
            say(f"Wrote {shards}.")
        if report is not None:
            with outputs.one():
                predictor.to_html(report, top, sources=sources, overall=overall, title=flags.title)
                say(f"Wrote {report}.")
        say_backtest(predictor)
