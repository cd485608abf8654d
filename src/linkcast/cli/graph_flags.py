"""GRAPH and the flags that say how to read it, the same on every command."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from linkcast.cli.summary import summary_lines
from linkcast.cli.terminal import say
from linkcast.errors import LinkcastError

if TYPE_CHECKING:
    from linkcast.api.predictor import Predictor
    from linkcast.graph import Graph


def _flag(*names: str, help: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Reading the graph", show_default=False)


def _column(holds: str, other: str = "") -> Any:
    return _flag(help=f"The column of {holds}: its name, or its position from 1{other}.", metavar="COLUMN")


@dataclass(frozen=True)
class GraphFlags:
    graph: Annotated[
        list[str],
        Argument(
            metavar="GRAPH",
            help="Tables of links, bibliographies, a graph file, a folder of Parquet parts, a saved "
            ".linkcast model, - for standard input, or one of the data sets cora, citeseer and pubmed.",
        ),
    ]
    source: Annotated[str | None, _column("each link's first end")] = None
    target: Annotated[str | None, _column("each link's second end")] = None
    time: Annotated[str | None, _column("dates", ", or 'none'")] = None
    weight: Annotated[str | None, _column("weights", ", or 'none'")] = None
    relation_column: Annotated[str | None, _column("each link's type", ", or 'none'")] = None
    link_if: Annotated[
        str | None,
        _flag(
            help="Keep only the rows where this column is positive or true; 'none' keeps all.",
            metavar="COLUMN",
        ),
    ] = None
    directed: Annotated[
        bool | None, _flag("--directed/--undirected", help="Whether links lead from source to target.")
    ] = None
    bipartite: Annotated[
        bool | None, _flag("--bipartite/--no-bipartite", help="Whether the two ends are two kinds of node.")
    ] = None
    nodes: Annotated[Path | None, _flag(help="A table of nodes: id first, then any attributes.")] = None
    features: Annotated[Path | None, _flag(help="A .npz or .npy matrix with a row per node.")] = None
    header: Annotated[
        bool | None, _flag("--header/--no-header", help="Whether the first row names the columns.")
    ] = None
    time_format: Annotated[str | None, _flag(help="How dates are spelt, such as %d/%m/%Y.")] = None
    separator: Annotated[str | None, _flag(help="What parts the cells: a character, 'tab' or 'space'.")] = (
        None
    )
    list_separator: Annotated[
        str | None,
        _flag(help="What parts several targets or authors in one cell, or 'none'.", metavar="MARK"),
    ] = None
    na_values: Annotated[
        str | None,
        _flag(help="The words for a missing end, with commas between, or 'none'.", metavar="WORDS"),
    ] = None
    undated: Annotated[
        str | None,
        _flag(help="Rows without a date: 'skip' them, or give them the 'earliest' date.", metavar="HOW"),
    ] = None
    decimal: Annotated[str | None, _flag(help="The decimal mark: '.' or ','.")] = None
    encoding: Annotated[str | None, _flag(help="The text's encoding, such as cp1252.")] = None
    sheet: Annotated[str | None, _flag(help="A workbook's sheet: its name, or its position from 1.")] = None
    name_by: Annotated[
        str | None, _flag(help="In a graph file, the attribute that names nodes, or 'id'.")
    ] = None
    min_degree: Annotated[int | None, _flag(help="Leave out nodes with fewer links.", metavar="N")] = None
    cohort: Annotated[bool | None, _flag("--cohort", help="Keep only the nodes of the first year.")] = None

    def __post_init__(self) -> None:
        """GRAPH takes several files, and so would take any stray word for one."""
        for word in self.graph[1:]:
            if word != "-" and not os.path.exists(os.path.expanduser(word)):  # noqa: PTH110, PTH111
                raise LinkcastError(
                    f"{word}: no such file, though it stands where a further table of links would. "
                    "Put quotes around a value with spaces, and give each value its own flag, such as --out."
                )

    @property
    def title(self) -> str:
        """The file's name without its folder, which is no business of whoever is sent a report."""
        return self.inputs[0].name.removeprefix("-")

    @property
    def is_saved_model(self) -> bool:
        return len(self.graph) == 1 and self.graph[0].lower().endswith(".linkcast")

    @property
    def inputs(self) -> list[Path]:
        """The files that no output may replace."""
        return [*map(Path, self.graph), *filter(None, (self.nodes, self.features))]

    def read(self, quiet: bool = False) -> "Graph":
        from linkcast.io import read

        options = dict(vars(self))
        files = options.pop("graph")
        graph = read(files[0] if len(files) == 1 else files, **options)
        for line in () if quiet else summary_lines(graph):
            say(line)
        return graph

    def load(self) -> "Predictor":
        from linkcast.api.saving import load

        if given := [key for key, value in vars(self).items() if key != "graph" and value is not None]:
            flag = given[0].replace("_", "-")
            raise LinkcastError(f"A saved model holds its graph as it was read: leave --{flag} out.")
        return load(self.graph[0])
