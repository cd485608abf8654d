"""Time and peak memory of `linkcast predict` as graphs grow, and on a star and a dense graph.

    python benchmarks/scale.py [--millions 1 10 100] [--model adamic_adar auto]

Generated graphs are kept in the temporary folder, so that a second run starts at once.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from harness import DATA, command, heading, line, seconds
from shapes import clustered_links

FOLDER = Path(tempfile.gettempdir(), "linkcast-scale")
SOURCES_WHEN_HUGE = 100_000


def write_clustered(count: int, path: Path) -> None:
    clustered_links(count).write_parquet(path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def clustered_file(millions: float) -> Path:
    path = FOLDER / f"clustered-{millions:g}.parquet"
    if not path.exists():
        # In another process, since a child's peak memory starts from its parent's. A fork could hang Polars.
        with ProcessPoolExecutor(1, get_context("spawn")) as other:
            other.submit(write_clustered, round(millions * 1e6), path).result()
    return path


def graphs(sizes: list[float], leaves: int) -> Iterator[tuple[str, Path, bool]]:
    """Each graph's name and file, and whether it is too large for `auto` to rank every node."""
    for millions in sizes:
        yield f"{round(millions * 1e6):,} links", clustered_file(millions), millions >= 100
    if leaves:
        star = pl.DataFrame({"source": 0, "target": np.arange(1, leaves + 1)})
        star.write_parquet(FOLDER / "star.parquet")
        yield f"a star of {leaves:,} leaves", FOLDER / "star.parquet", False
        if (dense := DATA / "ogbl-ddi" / "edges.csv.gz").exists():
            yield "ogbl-ddi", dense, False
        else:
            print("Skipped: ogbl-ddi is not in the folder that LINKCAST_DATA names.", file=sys.stderr)


def predict(*arguments: object) -> tuple[float, float]:
    """The command's seconds and its peak memory in GB."""
    return command("predict", *arguments, "--out", FOLDER / "top.parquet")


def some_sources(graph: Path) -> Path:
    ids = pl.scan_parquet(graph).select("source").head(10 * SOURCES_WHEN_HUGE).unique().sort("source")
    ids.collect().sample(SOURCES_WHEN_HUGE, seed=0).write_csv(FOLDER / "sources.csv")
    return FOLDER / "sources.csv"


def one_node(graph: Path) -> None:
    import linkcast as lc

    lc.fit(graph).save(FOLDER / "auto.linkcast")
    model = lc.load(FOLDER / "auto.linkcast")
    names = model.graph.nodes.names.sample(50, seed=0).to_list()
    one = seconds(lambda: [model.predict(sources=[name]) for name in names]) / len(names)
    every = seconds(model.predict, repeats=1, warm=False)
    print(
        f"\nA loaded auto model on {model.graph.link_count:,} links: one node in {1000 * one:.2g} ms, "
        f"all in {every:.3g} s, which is {every / one:,.0f} times as long."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--millions", nargs="+", type=float, default=[1, 10], help="sizes, in links")
    parser.add_argument("--model", nargs="+", default=["adamic_adar", "auto"])
    parser.add_argument("--leaves", type=int, default=200_000, help="0 leaves out the star and ogbl-ddi")
    asked = parser.parse_args()
    FOLDER.mkdir(exist_ok=True)
    for model in asked.model:
        predict(clustered_file(0.005), "--model", model)  # fills the cache of compiled kernels
    heading("Graph", "Model", "Nodes ranked", "Time", "Peak memory")
    for name, graph, huge in graphs(asked.millions, asked.leaves):
        for model in asked.model:
            only = ["--for-file", some_sources(graph)] if huge and model == "auto" else []
            took, peak = predict(graph, "--model", model, *only)
            ranked = f"{SOURCES_WHEN_HUGE:,}" if only else "all"
            line(name, model, ranked, f"{took:.3g} s", f"{peak:.3g} GB")
    if "auto" in asked.model:
        one_node(clustered_file(min(asked.millions)))


if __name__ == "__main__":
    main()
