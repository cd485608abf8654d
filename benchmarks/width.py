"""Every model and every command, on graphs of many shapes: time, peak memory, and the ratio to peers.

    python benchmarks/width.py [--table models peers commands] [--model l3 seal] [--shape star dense]

A cell is seconds, then peak memory in MB. Generated graphs are kept in the temporary folder.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import shapes
from harness import command, heading, line
from worker import Cost, Worker

import linkcast as lc

Job = Callable[[], object]

FOLDER = Path(tempfile.gettempdir(), "linkcast-width")
WARM_UP, SMALL = 1000, 2000
USUAL, LARGE = 100_000, 1_000_000
USUAL_TO_LEARN, LARGE_TO_LEARN = 10_000, 50_000
SHAPES = {
    "small": shapes.clustered_links,
    "grid": shapes.grid,
    "dense": shapes.dense,
    "two-sided": shapes.two_sided,
    "dated": shapes.dated,
    "papers": shapes.papers,
    "star": shapes.star,
    "large": shapes.clustered_links,
}
READ_PAPERS = ("auto", "srw", "slpps")
VARIANTS = ("adamic_adar:weighted=true", "logistic:features=node2vec")
"""Settings that take another path through the code."""
SOURCES, FEW_SOURCES, PAIRS, PATHS = 2000, 200, 100_000, 2000
ALL = LARGE
PEER_LIMIT = 4


def graph_file(shape: str, links: int) -> Path:
    path = FOLDER / f"{SHAPES[shape].__name__}-{links}.parquet"
    if not path.exists():
        SHAPES[shape](links).write_parquet(path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path


def graph_of(shape: str, links: int) -> "lc.Graph":
    graph = lc.read(graph_file(shape, links), bipartite=shape == "two-sided" or None)
    _ = graph.successors
    return graph


def some_sources(graph: "lc.Graph", count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(graph.sources)[:count]


def some_pairs(graph: "lc.Graph", count: int) -> np.ndarray:
    """Links and random pairs in equal parts, as node numbers."""
    rng = np.random.default_rng(0)
    others = np.column_stack([rng.choice(side, count // 2) for side in (graph.sources, graph.targets)])
    return rng.permutation(np.vstack([rng.choice(np.column_stack(graph.links), count // 2), others]))


def named(graph: "lc.Graph", pairs: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"source": graph.nodes.ids(pairs[:, 0]), "target": graph.nodes.ids(pairs[:, 1])})


def ranking(model: str, shape: str, links: int, count: int) -> Job:
    graph = graph_of(shape, links)
    names = graph.nodes.ids(some_sources(graph, count))
    return lambda: lc.fit(graph, model).predict(sources=names, details=False)


def scoring(model: str, shape: str, links: int, count: int) -> Job:
    graph = graph_of(shape, links)
    pairs = named(graph, some_pairs(graph, count))
    return lambda: lc.fit(graph, model).score(pairs)


def by_peer(
    peer: str, draw: Callable[..., np.ndarray], model: str, shape: str, links: int, count: int
) -> Job:
    import peers

    graph = graph_of(shape, links)
    return getattr(peers, peer.lower())(model, graph, draw(graph, count))


def catalogue() -> dict[str, tuple[bool, bool]]:
    """Each model, whether it learns, and whether it takes two-sided graphs."""
    models = {spec: lc.models.resolve(spec) for spec in (*lc.models.MODELS, *VARIANTS)}
    learns = {spec: type(it).learn is not lc.models.Model.learn for spec, it in models.items()}
    order = sorted(models, key=learns.__getitem__)
    return {spec: (learns[spec], "bipartite" in models[spec].kinds) for spec in order}


def contests() -> list[tuple[str, str, int]]:
    """Each model that has a peer, the peer, and how many pairs or sources both are given."""
    import peers

    return [
        *((model, "NetworKit", PAIRS) for model in peers.NETWORKIT),
        ("shortest_path", "NetworkX", PATHS),
        ("adamic_adar", "sparse_dot_topn", ALL),
        *((model, "SciPy", FEW_SOURCES) for model in ("l3", "katz", "rooted_pagerank")),
    ]


def in_python(name: str, links: int) -> Job:
    """What the command of that name does, from the same files."""
    graph, saved, pairs, out = files_for(links)
    first, second = pl.read_parquet(pairs).row(0)
    return {
        "inspect": lambda: repr(lc.read(graph)),
        "fit": lambda: lc.fit(graph).save(saved),
        "predict": lambda: lc.load(saved).predict().write_parquet(out),
        "score": lambda: lc.load(saved).score_table(pairs).write_parquet(out),
        "explain": lambda: lc.load(saved).explain(first, second).lines(),
        "compare": lambda: lc.compare(graph).table,
        "embed": lambda: lc.fit(graph, "vgae").embeddings().write_parquet(out),
    }[name]


def command_lines(links: int) -> dict[str, list[object]]:
    graph, saved, pairs, out = files_for(links)
    return {
        "inspect": [graph],
        "fit": [graph, "--out", saved],
        "predict": [saved, "--out", out],
        "score": [saved, "--pairs", pairs, "--out", out],
        "explain": [saved, *pl.read_parquet(pairs).row(0)],
        "compare": [graph],
        "embed": [graph, "--out", out],
    }


def files_for(links: int) -> tuple[Path, Path, Path, Path]:
    """A clustered graph, its saved model, as many pairs as it has links, and a place for results."""
    pairs = FOLDER / f"pairs-{links}.parquet"
    if not pairs.exists():
        graph = graph_of("large", links)
        named(graph, some_pairs(graph, links)).write_parquet(pairs)
    return graph_file("large", links), FOLDER / f"auto-{links}.linkcast", pairs, FOLDER / "out.parquet"


class Tables:
    """Each method yields a heading, then rows. This process stays small: graphs live in workers."""

    def __init__(self, asked: argparse.Namespace) -> None:
        self.asked, self.worker = asked, partial(Worker, asked.threads, asked.limit)
        self.threads = ["--threads", asked.threads] if asked.threads else []

    def shown(self, cost: Cost | None) -> str:
        if cost is None:
            return f"over {self.asked.limit:g}"
        return f"{figure(cost.seconds)} ({1000 * cost.gigabytes:.0f})"

    def wanted(self, model: str) -> bool:
        return not self.asked.model or model in self.asked.model

    def command(self, *arguments: object) -> str:
        return self.shown(Cost(*command(*arguments, *self.threads)))

    def models(self) -> Iterator[list[str]]:
        yield ["Model", *map(str.capitalize, self.asked.shape), "Small, command", "Large, command"]
        with self.worker() as worker:
            models, small = worker.call(catalogue), worker.call(graph_file, "small", SMALL)
            large_files = {
                links: worker.call(graph_file, "large", links) for links in (LARGE, LARGE_TO_LEARN)
            }
        predict = partial(self.command, "predict", "--out", FOLDER / "out.parquet", "--model")
        predict("jaccard", small)  # fills the cache of compiled kernels
        for model in filter(self.wanted, models):
            (learns, two_sided), cells = models[model], []
            usual, large = (USUAL_TO_LEARN, LARGE_TO_LEARN) if learns else (USUAL, LARGE)
            count = FEW_SOURCES if learns else SOURCES
            with self.worker(ranking, model, "small", WARM_UP, 10) as worker:
                for shape in self.asked.shape:
                    links = {"small": SMALL, "large": large}.get(shape, usual)
                    takes = {"two-sided": two_sided, "papers": model in READ_PAPERS}.get(shape, True)
                    cells.append(
                        self.shown(worker.cost(ranking, model, shape, links, count)) if takes else ""
                    )
            yield [f"`{model}`", *cells, predict(model, small), predict(model, large_files[large])]

    def peers(self) -> Iterator[list[str]]:
        columns = [shape for shape in self.asked.shape if shape not in ("papers", "large")]
        yield ["Model", "Work", "Peer", *map(str.capitalize, columns)]
        with Worker(self.asked.threads, PEER_LIMIT, scoring, "jaccard", "small", WARM_UP, 10) as worker:
            models = worker.call(catalogue)
            for model, peer, count in worker.call(contests):
                if not self.wanted(model):
                    continue
                of_pairs, cells = peer in ("NetworKit", "NetworkX"), []
                ours = scoring if of_pairs else ranking
                theirs = partial(by_peer, peer, some_pairs if of_pairs else some_sources)
                for shape in columns:
                    work = model, shape, SMALL if shape == "small" else USUAL, count
                    takes = shape != "two-sided" or models[model][1]
                    cells.append(ratio(*(worker.cost(it, *work) for it in (ours, theirs))) if takes else "")
                asked = "All nodes" if count == ALL else f"{count:,} {'pairs' if of_pairs else 'nodes'}"
                yield [f"`{model}`", asked, peer, *cells]

    def commands(self) -> Iterator[list[str]]:
        yield ["Command", "Small, Python", "Small, command", "Large, Python", "Large, command"]
        with self.worker() as worker:
            lines = {links: worker.call(command_lines, links) for links in (SMALL, LARGE_TO_LEARN)}
        for name in lines[SMALL]:
            cells = []
            with Worker(self.asked.threads, np.inf, in_python, name, WARM_UP) as worker:
                for links in lines:
                    cells.append(self.shown(worker.cost(in_python, name, links)))
                    cells.append(self.command(name, *lines[links][name]))
            yield [f"`{name}`", *cells]
        yield ["`models`", "", self.shown(Cost(*command("models"))), "", ""]
        yield ["`demo`", "", self.command("demo", "--report", FOLDER / "demo.html"), "", ""]


def ratio(ours: Cost | None, theirs: Cost | None) -> str:
    if ours is None:
        return f"ours over {PEER_LIMIT} s"
    if theirs is None:
        return f"over {figure(PEER_LIMIT / ours.seconds)}x"
    return f"{figure(theirs.seconds / ours.seconds)}x"


def figure(value: float) -> str:
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def print_table(rows: Iterator[list[str]]) -> None:
    heading(*next(rows))
    for cells in rows:
        line(*cells)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    tables = ["models", "peers", "commands"]
    parser.add_argument("--table", nargs="+", choices=tables, default=tables)
    parser.add_argument("--model", nargs="+", help="by default, all")
    parser.add_argument("--shape", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    parser.add_argument("--limit", type=float, default=30, help="the most seconds for a model's cell")
    parser.add_argument("--threads", type=int, help="by default, every core")
    asked = parser.parse_args()
    FOLDER.mkdir(exist_ok=True)
    for table in asked.table:
        print_table(getattr(Tables(asked), table)())


if __name__ == "__main__":
    main()
