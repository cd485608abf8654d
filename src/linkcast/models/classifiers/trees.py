"""Classifiers made of trees. Once grown they are plain arrays, which one kernel scores."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from linkcast.arrays import Array, Floats, Mask, Singles, as_ids, offsets_of
from linkcast.errors import missing_extra
from linkcast.graph import Graph
from linkcast.graph.labels import Labels
from linkcast.kernels.pool import map_blocks
from linkcast.kernels.trees import Trees, sum_leaves
from linkcast.models.base import State
from linkcast.models.classifiers.base import Decide, PairClassifier, log_odds
from linkcast.models.stored import require_sound, stored

Tree = tuple[Array, Array, Array, Array, Array]
"""Per node: the feature, the threshold, the left and right child (-1 for a leaf) and the value."""

_PATIENCE = 20


@dataclass(frozen=True, kw_only=True)
class DecisionTree(PairClassifier):
    """One decision tree on pair features, with at least `leaf` examples in each leaf."""

    name = "decision_tree"
    libraries = (*PairClassifier.libraries, "sklearn.tree")

    depth: int = 12
    leaf: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.depth <= 64, "depth", "from 1 to 64")
        self.require(self.leaf >= 1, "leaf", "at least 1")

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        return _flat([self._grow(inputs, is_link, weights, seed)])

    def _grow(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int, **settings: Any) -> Tree:
        from sklearn.tree import DecisionTreeClassifier

        leaf = max(1, min(self.leaf, len(inputs) // 20))  # a small graph still gets a tree that splits
        grower = DecisionTreeClassifier(
            criterion="entropy", max_depth=self.depth, min_samples_leaf=leaf, random_state=seed, **settings
        )
        tree = grower.fit(inputs, is_link, weights).tree_
        threshold = _at_most(tree.threshold)
        return tree.feature, threshold, tree.children_left, tree.children_right, tree.value[:, 0, 1]

    def decider(self, state: State, width: int) -> Decide:
        trees = _checked(state, width)
        require_sound(bool(((trees.value >= 0) & (trees.value <= 1)).all()), "value")
        return lambda rows: log_odds(sum_leaves(trees, rows) / len(trees.roots))


@dataclass(frozen=True, kw_only=True)
class RandomForest(DecisionTree):
    """A random forest on pair features (Breiman 2001)."""

    name = "random_forest"

    leaf: int = 20
    trees: int = 60

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.trees <= 5000, "trees", "from 1 to 5000")

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        def grow(number: int) -> Tree:
            rng = np.random.default_rng([seed, number])
            # Resampling each class alone leaves no tree without links.
            classes = np.flatnonzero(is_link), np.flatnonzero(~is_link)
            drawn = np.concatenate([rng.choice(rows, len(rows) // 2) for rows in classes])
            tree_seed = int(rng.integers(2**31))
            return self._grow(inputs[drawn], is_link[drawn], weights[drawn], tree_seed, max_features="sqrt")

        return _flat(list(map_blocks(grow, range(self.trees))))


@dataclass(frozen=True, kw_only=True)
class XGBoost(PairClassifier):
    """Boosted trees on pair features (Chen and Guestrin 2016), stopped early on a fifth of the examples."""

    name = "xgboost"
    libraries = (*PairClassifier.libraries, "xgboost")

    trees: int = 300
    depth: int = 4
    learning_rate: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(1 <= self.trees <= 5000, "trees", "from 1 to 5000")
        self.require(1 <= self.depth <= 16, "depth", "from 1 to 16")
        self.require(0 < self.learning_rate <= 1, "learning_rate", "above 0 and at most 1")

    def learn(self, graph: Graph, seed: int) -> State:
        self._require_library()
        return super().learn(graph, seed)

    def learn_from(self, graph: Graph, labels: Labels, seed: int) -> State:
        self._require_library()
        return super().learn_from(graph, labels, seed)

    def _require_library(self) -> None:
        """This is no part of `check`, since a saved model scores without the library."""
        if find_spec("xgboost") is None:
            raise missing_extra(f"Training {self.name}", "XGBoost", "xgboost", "xgboost")

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        import xgboost

        order = np.lexsort((np.random.default_rng(seed).random(len(inputs)), is_link))
        parts = {"training": np.delete(order, np.s_[::5]), "validation": order[::5]}
        sets = [
            (xgboost.DMatrix(inputs[rows], is_link[rows], weight=weights[rows], nthread=1), name)
            for name, rows in parts.items()
        ]
        share = float(np.average(is_link, weights=weights))
        settings = {
            "objective": "binary:logistic",
            "base_score": share,
            "max_depth": self.depth,
            "eta": self.learning_rate,
            "max_delta_step": 2,  # links are so rare that the first steps would overshoot
            "seed": seed,
            "nthread": 1,  # so that sums round alike on every machine
        }
        curves: dict[str, Any] = {}
        booster = xgboost.train(
            settings,
            sets[0][0],
            self.trees,
            evals=sets,
            evals_result=curves,
            early_stopping_rounds=_PATIENCE,
            verbose_eval=False,
        )
        return {
            **boosted_trees(booster[: booster.best_iteration + 1]),
            "bias": log_odds(np.array([share])),
            **{f"history/{name} loss": np.array(curves[name]["logloss"]) for name in parts},
        }

    def decider(self, state: State, width: int) -> Decide:
        trees, bias = _checked(state, width), stored(state, "bias", np.float64, 1)
        return lambda rows: sum_leaves(trees, rows) + bias


def boosted_trees(booster: Any) -> State:
    """XGBoost goes left below a threshold, not at it, and keeps a leaf's value in the threshold's place."""
    trees = []
    for tree in json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]:
        feature, left, right = (
            np.array(tree[key]) for key in ("split_indices", "left_children", "right_children")
        )
        condition = np.array(tree["split_conditions"], np.float32)
        trees.append((feature, np.nextafter(condition, np.float32(-np.inf)), left, right, condition))
    return _flat(trees)


def _at_most(values: Floats) -> Singles:
    """The largest single-precision numbers that do not exceed these."""
    nearest = values.astype(np.float32)
    return np.where(nearest > values, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def _flat(trees: Sequence[Tree]) -> State:
    sizes = np.array([len(tree[0]) for tree in trees])
    roots = offsets_of(sizes)[:-1]
    feature, threshold, left, right, value = map(np.concatenate, zip(*trees, strict=True))
    children = np.column_stack([left, right]) + np.repeat(roots, sizes)[:, None]
    children[left < 0] = np.flatnonzero(left < 0)[:, None]
    flat = Trees(
        as_ids(roots), as_ids(np.maximum(feature, 0)), threshold, as_ids(children), value.astype(float)
    )
    return flat._asdict()


def _checked(state: State, width: int) -> Trees:
    """The kernel checks no index, and ends only because no child comes before its parent."""
    feature = stored(state, "feature", np.int32, None)
    size = len(feature)
    trees = Trees(
        stored(state, "roots", np.int32, None),
        feature,
        stored(state, "threshold", np.float32, size),
        stored(state, "children", np.int32, size, 2),
        stored(state, "value", np.float64, size),
    )
    require_sound(len(trees.roots) > 0 and bool(((trees.roots >= 0) & (trees.roots < size)).all()), "roots")
    require_sound(bool(((feature >= 0) & (feature < width)).all()), "feature")
    require_sound(
        bool(((trees.children >= np.arange(size)[:, None]) & (trees.children < size)).all()), "children"
    )
    return trees
