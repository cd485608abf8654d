"""Any scikit-learn classifier on the same pair features."""

from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np

from linkcast.arrays import Floats, Mask, Singles
from linkcast.errors import LinkcastError
from linkcast.models.base import State
from linkcast.models.classifiers.base import Decide, PairClassifier, log_odds


@dataclass(frozen=True)
class Classifier(PairClassifier):
    """`Classifier(ExtraTreesClassifier(), features=["jaccard", "degrees"])` trains a copy of it."""

    name = "classifier"

    estimator: Any = field(repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(hasattr(self.estimator, method) for method in ("decision_function", "predict_proba")):
            raise LinkcastError(
                f"{type(self.estimator).__name__} has no decision_function or predict_proba to score with."
            )

    @property
    def spec(self) -> str:
        return super().spec.replace(self.name, type(self.estimator).__name__, 1)

    def train(self, inputs: Singles, is_link: Mask, weights: Floats, seed: int) -> State:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        estimator = clone(self.estimator)
        unseeded = [
            key for key, it in estimator.get_params().items() if key.endswith("random_state") and it is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, seed))
        if has_fit_parameter(estimator, "sample_weight"):
            return {"estimator": estimator.fit(inputs, is_link.astype(int), sample_weight=weights)}
        # Without weights, each non-link is kept in proportion to its own.
        keep = is_link | (
            np.random.default_rng(seed).random(len(weights)) * weights[~is_link].mean() < weights
        )
        return {"estimator": estimator.fit(inputs[keep], is_link[keep].astype(int))}

    def decider(self, state: State, width: int) -> Decide:
        estimator, one_at_a_time = state["estimator"], Lock()

        def decide(rows: Singles) -> Floats:
            with one_at_a_time:
                if hasattr(estimator, "decision_function"):
                    return np.asarray(estimator.decision_function(rows), float)
                return log_odds(np.asarray(estimator.predict_proba(rows)[:, 1], float))

        return decide
