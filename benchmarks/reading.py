"""Ten million rows with text ids become a graph. `python benchmarks/reading.py ROWS` takes another size."""

import sys
import tempfile
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
from harness import heading, row, seconds

import linkcast as lc


def write_links(path: Path, rows: int) -> None:
    """Links among a tenth as many names, some far busier than others, in no order."""
    rng = np.random.default_rng(0)
    ends = rng.permutation(rows // 10)[(rng.random((rows, 2)) ** 2 * (rows // 10)).astype(int)]
    pl.DataFrame(ends).select(("user_" + pl.all().cast(pl.String)).name.keep()).write_csv(
        path, include_header=False
    )


def with_linkcast(path: Path) -> int:
    return lc.read(path).link_count


def with_networkx(path: Path) -> nx.Graph:
    return nx.read_edgelist(path, delimiter=",")


def with_data_frame(path: Path) -> igraph.Graph:
    """The way that igraph documents. Repeated rows stay unmerged."""
    return igraph.Graph.DataFrame(pd.read_csv(path, header=None, dtype=str), directed=False, use_vids=False)


def with_factorize(path: Path) -> igraph.Graph:
    """A faster way, by hand: Arrow's parser, then numbers for names. Repeated rows stay unmerged."""
    frame = pd.read_csv(path, header=None, dtype=str, engine="pyarrow")
    numbers, names = pd.factorize(pd.concat([frame[0], frame[1]]))
    return igraph.Graph(len(names), numbers.reshape(2, -1).T, vertex_attrs={"name": names.tolist()})


def main(rows: int = 10_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "links.csv"
        write_links(path, rows)
        ours = seconds(lambda: with_linkcast(path))
        heading()
        for peer, job in [
            ("NetworkX read_edgelist", with_networkx),
            ("pandas + igraph.Graph.DataFrame", with_data_frame),
            ("pandas with Arrow, factorize + igraph", with_factorize),
        ]:
            theirs = seconds(lambda job=job: job(path), repeats=1, warm=False)
            row(f"Read {rows:,} rows of text ids", ours, peer, theirs)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
