"""`linkcast score`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from linkcast.cli.flags import Cluster, ModelFlags, Out, RunFlags, Shards, check_shard_flags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.outputs import Outputs, holding
from linkcast.cli.summary import say_probability
from linkcast.cli.terminal import deliver, say


def score(
    flags: GraphFlags,
    model: ModelFlags,
    run: RunFlags,
    pairs: Annotated[Path, Option(help="A table of the pairs to score.", show_default=False)],
    out: Out = None,
    shards: Shards = None,
    cluster: Cluster = None,
) -> None:
    """Score the given pairs, a row for each, in their order."""
    import polars as pl

    from linkcast.io import check_output, read_pairs
    from linkcast.io.write.tables import LINK_SUFFIXES

    check_output(out, [*flags.inputs, pairs], LINK_SUFFIXES)
    check_shard_flags(shards, cluster, out)
    with holding(shards, flags, model, run) as check_folder, Outputs() as outputs:
        graph, fitted = model.open(flags, run)
        source, target = read_pairs(pairs, graph)
        check_folder(graph, ("score", source, target))
        predictor, table = fitted(), pl.DataFrame({"source": source, "target": target})
        if shards is None:
            with outputs.one():
                deliver([predictor.score_table(table)], out, graph)
        else:
            predictor.score_shards(table, shards, cluster=cluster)
            say(f"Wrote {shards}.")
        say_probability(predictor)
