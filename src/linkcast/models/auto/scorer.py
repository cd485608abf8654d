"""A trained `auto` at work."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np

from linkcast.arrays import Floats, Ids, Singles, slices
from linkcast.candidates import Shortlister
from linkcast.errors import LinkcastError
from linkcast.features.profiles import profiles_of
from linkcast.features.survey import GROUPS, Plan, Survey, Surveyor, possible_groups
from linkcast.graph import Graph, Pairs, Scored
from linkcast.kernels.pool import serial_blas
from linkcast.models.auto.budget import Budget
from linkcast.models.auto.network import Network, Scaling
from linkcast.models.base import Evidence, Scorer, State, top_of

_SOURCES_AT_ONCE = 128
_ROWS_AT_ONCE = 2048
_MOST = {
    "cap": 10**5,
    "peers": 1000,
    "beam": 5000,
    "dimensions": 1024,
    "scales": 6,
    "depth": 1000,
    "members": 16,
}


def state_of(budget: Budget, scaling: Scaling, network: Network, losses: Floats) -> State:
    """What `LearnedScorer` reads back."""
    plan = asdict(budget.plan) | {"groups": np.frombuffer(" ".join(budget.plan.groups).encode(), np.uint8)}
    parts = {
        "plan": plan | {"depth": budget.depth, "members": budget.members},
        "scaling": scaling._asdict(),
        "network": network._asdict(),
    }
    arrays = {
        f"{part}/{name}": np.array(value) for part, values in parts.items() for name, value in values.items()
    }
    return arrays | {"history/training loss": losses}


class LearnedScorer(Scorer):
    block_pairs = 1000
    block_sources = _SOURCES_AT_ONCE

    def __init__(self, graph: Graph, state: State, prepared: Surveyor | None = None) -> None:
        super().__init__(graph, state)
        plan = _plan_of(state)
        self.surveyor = prepared if prepared and prepared.plan == plan else _surveyor_of(graph, plan)
        self._shortlister = Shortlister(self.surveyor.terrain, int(state["plan/depth"]))
        self._groups, _ = self.surveyor.columns()
        self._scaling = Scaling(*(state[f"scaling/{name}"] for name in Scaling._fields))
        self._network = Network(*(state[f"network/{name}"] for name in Network._fields))
        inputs = len(self._groups)
        shapes = [(inputs,)] * len(self._scaling) + Network.shapes(inputs, int(state["plan/members"]))
        arrays = [*self._scaling, *self._network]
        if [it.shape for it in arrays] != shapes or any(it.dtype != np.float32 for it in arrays):
            raise LinkcastError("This model learned from other features than this graph has. Fit it again.")
        if "recency" in plan.groups:
            self.evidence |= Evidence.DATES
        if plan.uses_attributes:
            self.evidence |= Evidence.ATTRIBUTES

    def score(self, pairs: Pairs) -> Floats:
        return np.concatenate([np.empty(0), *(self._score(*it) for it in self._surveyed(pairs))])

    def top(self, sources: Ids, k: int) -> Scored:
        survey = self.surveyor.survey(sources)
        pairs, _ = self._shortlister.shortlist(sources, survey.leads(), k)
        return top_of(Scored(pairs, self._score(survey, pairs)), k)

    def contributions(self, pairs: Pairs) -> Mapping[str, Singles]:
        inputs = [self._scaling.apply(survey.measure(part)) for survey, part in self._surveyed(pairs)]
        with serial_blas:
            shares = self._network.attribute(
                np.concatenate([np.empty((0, len(self._groups)), np.float32), *inputs])
            )
        return {
            GROUPS[group]: shares[:, self._groups == group].sum(1) for group in dict.fromkeys(self._groups)
        }

    def _surveyed(self, pairs: Pairs) -> Iterator[tuple[Survey, Pairs]]:
        """A survey holds all that its sources reach, so only a few are taken at once."""
        pairs = Pairs(pairs.sources[pairs.sizes > 0], np.unique(pairs.indptr), pairs.targets)
        bounds = np.append(pairs.indptr[:-1:_SOURCES_AT_ONCE], len(pairs))
        for part in map(pairs.span, bounds[:-1], bounds[1:]):
            yield self.surveyor.survey(part.sources), part

    def _score(self, survey: Survey, pairs: Pairs) -> Floats:
        features = survey.measure(pairs)
        scores = np.empty(len(pairs))
        for rows in slices(len(pairs), _ROWS_AT_ONCE):
            scores[rows], _ = self._network.forward(self._scaling.apply(features[rows]))
        return scores


def _surveyor_of(graph: Graph, plan: Plan) -> Surveyor:
    with serial_blas:
        profiles = profiles_of(graph) if plan.uses_attributes else None
        if lacking := set(plan.groups) - set(possible_groups(graph, profiles)):
            raise LinkcastError(
                f"This model learned from {GROUPS[min(lacking)]}, which this graph cannot show. "
                "Read the graph with the same flags, or fit again."
            )
        return Surveyor(graph, plan, profiles)


def _plan_of(state: State) -> Plan:
    """The plan, checked, because it may come from a file and kernels trust it."""
    groups = tuple(state["plan/groups"].tobytes().decode(errors="replace").split())
    sizes = {name: int(state[f"plan/{name}"]) for name in _MOST}
    if not groups or set(groups) - set(GROUPS) or not all(0 < sizes[name] <= _MOST[name] for name in _MOST):
        raise LinkcastError("This model's settings are damaged. Fit it again.")
    del sizes["depth"], sizes["members"]
    return Plan(groups, four_steps=bool(state["plan/four_steps"]), **sizes)
