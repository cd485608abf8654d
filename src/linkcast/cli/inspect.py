"""`linkcast inspect`."""

import json
from typing import Annotated

from typer import Option

from linkcast.cli.flags import RunFlags
from linkcast.cli.graph_flags import GraphFlags
from linkcast.cli.summary import facts, summary_lines
from linkcast.cli.terminal import answer


def inspect(
    flags: GraphFlags,
    run: RunFlags,
    as_json: Annotated[bool, Option("--json", help="As one JSON object.")] = False,
) -> None:
    """Say what was read: nodes, links, rows merged or skipped, and the layout."""
    graph = flags.load().graph if flags.is_saved_model else flags.read(quiet=True)
    for line in [json.dumps(facts(graph))] if as_json else summary_lines(graph):
        answer(line)
