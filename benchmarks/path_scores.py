"""An epoch of slpps and a gradient of srw, against the papers' algorithms as written.

All run on one thread, on the same sources of vispubs.
With --full, instead: both models' default fits on dblp-cs 2010-2019, and the peak memory so far.
"""

import resource
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from harness import data_set, heading, line, peak_gigabytes, row, seconds

import linkcast as lc
from linkcast.features.link_features import LinkFeatures
from linkcast.graph.split import between
from linkcast.kernels.pool import serial_blas
from linkcast.models.lessons import Lesson, some_sources
from linkcast.models.neural.path_scores import PathSums
from linkcast.models.srw import Objective

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import literal

SOURCES = 40


def slpps(lesson: Lesson, features: np.ndarray, length: int) -> None:
    """The paper's own settings: every path and candidate, and a step of plain descent per source."""
    model = lc.models.resolve(
        f"slpps:max_length={length},loss=hinge,balance=false,penalty=1,positive=false,optimizer=sgd,"
        "rate=1e-10,batch=1,negatives=none,max_paths=1000000,epochs=1"
    )
    theta = list(PathSums(model, lesson.graph, features, np.random.default_rng(0)).network.parameters())
    network, examples = literal.network_of(lesson.graph, features), literal.training_set(lesson.training)
    theirs = seconds(
        lambda: literal.slpps_epoch(network, examples, theta, length, 1e-10, 1, 0.5), 1, warm=False
    )
    ours = seconds(lambda: model.study(lesson, features, np.random.default_rng(0)))
    row(f"slpps epoch, {len(examples)} sources, paths of {length}", ours, "Algorithms 1 and 2", theirs)


def srw(lesson: Lesson, features: np.ndarray) -> None:
    model = lc.models.SRW(loss="hinge", balance=False, penalty=0)
    weights, examples = np.full(features.shape[1] + 1, 0.1), literal.training_set(lesson.training)
    exact = []
    theirs = seconds(
        lambda: exact.append(
            literal.srw_gradient(lesson.graph, features, examples, weights, 0.3, 0.01, 1e-8)
        ),
        warm=False,
    )
    for tolerance in (model.tolerance, 1e-6, 1e-8):
        objective = Objective(replace(model, tolerance=tolerance), lesson.graph, features, lesson.training)
        error = np.linalg.norm(objective(weights)[1] * len(examples) - exact[0]) / np.linalg.norm(exact[0])
        work = f"srw gradient, {len(examples)} sources, tolerance {tolerance:g} (off by {error:.2%})"
        row(work, seconds(lambda it=objective: it(weights)), "SciPy, once per weight", theirs)


def against_the_papers() -> None:
    graph = lc.read(data_set("vispubs") / "papers.jsonl.gz")
    whole = Lesson.from_past(graph, 4000, np.random.default_rng(0))
    features = LinkFeatures(whole.graph).standardised()

    def first(count: int) -> Lesson:
        """linkcast's time includes its setting up, and scoring the sources again for its curves."""
        training = some_sources(whole.training, np.arange(count))
        return Lesson(whole.graph, training, some_sources(whole.validation, np.arange(1)))

    heading()
    torch.set_num_threads(1)
    with lc.threads(1), serial_blas:
        slpps(first(SOURCES), features, 2)
        slpps(first(SOURCES // 4), features, 3)
        srw(first(SOURCES), features)


def full_size() -> None:
    graph = between(lc.read(data_set("dblp-cs") / "papers.jsonl.gz"), 2010, 2019)
    heading("Model", "Fit", "Peak memory")
    for model in ("srw", "slpps"):
        taken = seconds(lambda it=model: lc.fit(graph, it), 1, warm=False)
        peak = peak_gigabytes(resource.getrusage(resource.RUSAGE_SELF))
        line(model, f"{taken:.0f} s", f"{1000 * peak:,.0f} MB")


if __name__ == "__main__":
    full_size() if "--full" in sys.argv else against_the_papers()
