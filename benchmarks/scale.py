"""Time and peak memory of `linkcast predict` as graphs grow, and on a star and a dense graph.

    python benchmarks/scale.py [--millions 1 10 100] [--model adamic_adar auto]

Generated graphs are kept in the temporary folder, so that a second run starts at once.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from harness import DATA, seconds

FOLDER = Path(tempfile.gettempdir(), "linkcast-scale")
LINKS_PER_NODE = 10
EXPONENT = 2.6
LOCAL_SHARE = 0.7
SOURCES_WHEN_HUGE = 100_000


def clustered_links(count: int, seed: int = 7) -> pl.DataFrame:
    """`count` distinct links among nodes on a ring, whose pull follows a power law. Ids are shuffled.

    One end is drawn by pull. The other is too, mostly from close by, which is what closes triangles.
    """
    rng, nodes = np.random.default_rng(seed), count // LINKS_PER_NODE
    pull = rng.permutation(np.arange(10, nodes + 10) ** (-1 / (EXPONENT - 1)))
    places = np.ceil(pull * (4 / pull.min())).astype(int)
    ring = np.repeat(rng.permutation(nodes).astype(np.int32), places)
    keys = np.empty(0, np.int64)
    while len(keys) < count:
        size = min(2 * (count - len(keys)) + 1000, 20_000_000)
        start = rng.integers(len(ring), size=size)
        near = rng.exponential(12 * len(ring) / nodes, size).astype(int)
        step = np.where(rng.random(size) < LOCAL_SHARE, near, rng.integers(len(ring), size=size))
        ends = np.sort([ring[start], ring[(start + step) % len(ring)]], axis=0).astype(np.int64)
        keys = np.sort(np.concatenate([keys, (ends[0] * nodes + ends[1])[ends[0] != ends[1]]]))
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
    rng.shuffle(keys)
    source, target = np.divmod(keys[:count], nodes)
    return pl.DataFrame({"source": source, "target": target})


def write_clustered(count: int, path: Path) -> None:
    clustered_links(count).write_parquet(path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def clustered_file(millions: float) -> Path:
    path = FOLDER / f"clustered-{millions:g}.parquet"
    if not path.exists():
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as other:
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
    command = [sys.executable, "-m", "linkcast", "predict", *arguments, "--out", FOLDER / "top.parquet"]
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as child:
        said = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"linkcast failed ({os.waitstatus_to_exitcode(status)}):\n{said}")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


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
    print("| Graph | Model | Nodes ranked | Time | Peak memory |\n|---|---|---|---|---|")
    for name, graph, huge in graphs(asked.millions, asked.leaves):
        for model in asked.model:
            only = ["--for-file", some_sources(graph)] if huge and model == "auto" else []
            took, peak = predict(graph, "--model", model, *only)
            ranked = f"{SOURCES_WHEN_HUGE:,}" if only else "all"
            print(f"| {name} | {model} | {ranked} | {took:.3g} s | {peak:.2g} GB |", flush=True)
    if "auto" in asked.model:
        one_node(clustered_file(min(asked.millions)))


if __name__ == "__main__":
    main()
