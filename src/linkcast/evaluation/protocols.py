"""The four protocols: what the hidden links are ranked against."""

from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from linkcast.arrays import Array, Ids, Offsets, distinct, unpack
from linkcast.errors import LinkcastError, counted, did_you_mean
from linkcast.evaluation.hiding import Ends, Hidden, Hiding
from linkcast.evaluation.negatives import hard_non_links, reversed_graph, uniform_non_links
from linkcast.evaluation.trial import ProtocolName, Trial
from linkcast.graph import Graph, Pairs, Rows, Split
from linkcast.graph.labels import Labelled
from linkcast.graph.sampling import random_targets
from linkcast.graph.two_hops import two_hops

LabelsName = Literal["past", "same-period"]

HARD_PER_END = 250
FEWEST_TRIANGLES = 3

_MOST_SOURCES = {"ranking": 4000, "hard": 2000, "two-hop": 20_000}
_AUC_TARGETS = 30
_MOST_TWO_HOP_PAIRS = 20_000_000


@dataclass(frozen=True, eq=False)
class Protocol:
    name: ProtocolName = "ranking"
    hiding: Hiding = field(default_factory=Hiding)
    negatives: Ends | None = None
    labels: LabelsName = "past"
    sample: int | None = None
    """The most sources to test, or for `hard` the most links."""
    every_source: bool = False
    """Under `two-hop`, test all sources rather than a fifth: for validation, which keeps none for labels."""

    def __post_init__(self) -> None:
        for what, value, known in ("protocol", self.name, ProtocolName), ("labels", self.labels, LabelsName):
            if value not in (names := get_args(known)):
                raise LinkcastError(
                    f"--{what} must be one of {', '.join(names)}, not {value!r}."
                    f"{did_you_mean(str(value), names)}"
                )
        if self.negatives is not None and self.name != "sampled":
            raise LinkcastError(
                f"{self.name} chooses its own non-links: --negatives needs --protocol sampled."
            )
        if self.labels != "past" and self.name != "two-hop":
            raise LinkcastError("--labels same-period needs --protocol two-hop.")
        if self.sample is not None and (self.sample < 1 or self.name == "sampled"):
            raise LinkcastError(
                "--sample must be at least 1, and sampled tests every hidden link without it."
            )

    def trial(self, graph: Graph, rng: np.random.Generator) -> Trial:
        if self.name == "two-hop" and graph.bipartite:
            raise LinkcastError(
                "No two-step path joins the sides of a bipartite graph. Use --protocol ranking."
            )
        hidden = self.hiding.hide(graph, rng, as_published=self.name in ("sampled", "hard"))
        build = {
            "ranking": self._ranking,
            "sampled": self._sampled,
            "hard": self._hard,
            "two-hop": self._two_hop,
        }
        trial, split = build[self.name](graph, hidden, rng), hidden.split
        statistics = {
            "nodes": int(split.observed.present.sum()),
            "links": split.observed.link_count,
            "hidden": len(split.hidden_keys),
            "repeats": split.repeats,
            "newcomers": hidden.newcomers,
            "tested": len(distinct(trial.keys[trial.test.is_link])),
            **trial.statistics,
        }
        return replace(trial, period=hidden.period, statistics=statistics, notes=hidden.notes + trial.notes)

    def _some(self, items: Array, noun: str, rng: np.random.Generator) -> tuple[Array, tuple[str, ...]]:
        """All the items or a sample of them, in order, and a note if a sample."""
        most = self.sample or _MOST_SOURCES[self.name]
        if len(items) <= most:
            return items, ()
        note = f"Tested a random {most:,} of the {len(items):,} {noun}; --sample sets how many."
        return np.sort(rng.choice(items, most, replace=False)), (note,)

    def _ranking(self, graph: Graph, hidden: Hidden, rng: np.random.Generator) -> Trial:
        split, observed = hidden.split, hidden.split.observed
        sources, sampled = self._some(split.hidden.sources, "nodes with a hidden link", rng)
        links = split.hidden.where(np.isin(split.hidden.ends[0], sources))
        rest, _ = random_targets(observed, observed.targets, sources, _AUC_TARGETS, rng)
        test = Labelled.of(links.ends, rest.where(~split.hides(rest)).ends)
        _require_non_links(test)
        note = (
            f"Each of {counted(len(sources), 'node')} with a hidden link ranks every legal target, as "
            "predict does. A back-test also counts the other nodes' lists, so its rate is below precision."
        )
        statistics = {
            "sources": len(sources),
            "mean_destinations": len(links) / len(sources),
            "mean_candidates": float(observed.option_counts(sources).mean()),
        }
        return Trial("ranking", observed, test, statistics=statistics, notes=(note, *sampled))

    def _sampled(self, graph: Graph, hidden: Hidden, rng: np.random.Generator) -> Trial:
        split, observed = hidden.split, hidden.split.observed
        whole, tested = _with_hidden(graph, hidden, self.hiding), len(split.hidden_keys)

        def turned(ends: Ends) -> Ends:
            """Keys put the lower number first, which would tilt a model that scores from one side."""
            turn = graph.mutual & (rng.random(len(ends[0])) < 0.5)
            return np.where(turn, ends[1], ends[0]), np.where(turn, ends[0], ends[1])

        if self.negatives is not None:
            given, note = _given_non_links(whole, observed, self.negatives)
            test = Labelled.of(turned(split.hidden_links), turned(given))
            return Trial("sampled", observed, test, notes=(note,))
        spare = hidden.validation_keys
        count = tested + (0 if spare is None else len(spare))
        source, target = turned(uniform_non_links(whole, observed.sources, observed.targets, count, rng))
        return Trial(
            "sampled",
            observed,
            Labelled.of(turned(split.hidden_links), (source[:tested], target[:tested])),
            validation=None
            if spare is None
            else Labelled.of(turned(unpack(spare)), (source[tested:], target[tested:])),
            notes=(f"The links are ranked in one list with {counted(tested, 'uniform non-link')}.",),
        )

    def _hard(self, graph: Graph, hidden: Hidden, rng: np.random.Generator) -> Trial:
        observed, whole = hidden.split.observed, _with_hidden(graph, hidden, self.hiding)
        keys, sampled = self._some(hidden.split.hidden_keys, "hidden links", rng)
        links = Split(observed, keys).hidden
        rivals = hard_non_links(whole, observed, links.sources, HARD_PER_END, rng)
        test, by_target, fewest = Labelled.of(links.ends, rivals.ends), None, rivals.sizes
        if not graph.mutual:
            flipped = reversed_graph(whole), reversed_graph(observed)
            rivals = hard_non_links(*flipped, distinct(links.targets), HARD_PER_END, rng)
            other = Labelled.of(links.ends, (rivals.targets, rivals.ends[0]))
            pairs, order = Pairs.group(*Pairs.concat([test.pairs, other.pairs]).ends)
            by_target = order >= len(test.pairs)
            test = Labelled(pairs, np.concatenate([test.is_link, other.is_link])[order])
            fewest = np.concatenate([fewest, rivals.sizes])
        _require_non_links(test)
        notes = [f"Each link is ranked against {HARD_PER_END} hard non-links at each end.", *sampled]
        if short := int((fewest < HARD_PER_END).sum()):
            notes.append(f"The non-links ran out at {counted(short, 'end')}, which got all that exist.")
        return Trial("hard", observed, test, by_target, notes=tuple(notes))

    def _two_hop(self, graph: Graph, hidden: Hidden, rng: np.random.Generator) -> Trial:
        split, observed = hidden.split, hidden.split.observed
        possible = split.hidden.sources[split.hidden.sizes >= FEWEST_TRIANGLES]
        counts = [(it.sizes, it.where(split.hides(it)).sizes) for it in two_hops(observed, possible)]
        candidates, destinations = np.hstack([np.empty((2, 0), np.int64), *counts])
        active = np.flatnonzero(destinations >= FEWEST_TRIANGLES)
        if len(active) < 5:
            raise LinkcastError(
                f"two-hop needs at least 5 nodes that close {FEWEST_TRIANGLES} triangles in the hidden "
                f"links, and this split has {len(active)}. Hide more (--split-at, --test-share), "
                "or use --protocol ranking."
            )
        chosen = rng.permutation(active)[: self.sample or _MOST_SOURCES["two-hop"]]
        if self.sample is None:
            chosen = chosen[np.cumsum(candidates[chosen]) <= _MOST_TWO_HOP_PAIRS]
        fifth = len(chosen) if self.every_source else max(len(chosen) // 5, 1)
        tested, validating, training = (np.sort(possible[it]) for it in np.split(chosen, [fifth, 2 * fifth]))

        def labelled(sources: Ids, unseen: Ids) -> Labelled:
            pairs = Pairs.concat(two_hops(observed, sources))
            # An undirected pair has two ends, and must not be learned from one and tested from the other.
            pairs = pairs.where(~np.isin(pairs.targets, unseen)) if graph.mutual else pairs
            return Labelled(pairs, split.hides(pairs))

        test = labelled(tested, tested[:0])
        _require_non_links(test)
        statistics = {
            "sources": len(active),
            "mean_destinations": float(destinations[active].mean()),
            "mean_candidates": float(candidates[active].mean()),
        }
        notes = [
            f"{counted(len(active), 'source')} closed at least {FEWEST_TRIANGLES} triangles, with on average "
            f"{statistics['mean_destinations']:.1f} destinations among {statistics['mean_candidates']:,.1f} "
            f"candidates two steps away. The test ranks the candidates of {len(tested):,} of them."
        ]
        if len(chosen) < len(active):
            notes.append(f"Used a random {len(chosen):,} of those sources; --sample sets how many.")
        trial = Trial("two-hop", observed, test, statistics=statistics, notes=tuple(notes))
        if self.labels == "past":
            return trial
        note = (
            f"Same-period labels: models that take them learned from the test period's links of "
            f"{len(training):,} other sources and were validated on {len(validating):,}, "
            "so their results are no forecast."
        )
        return replace(
            trial,
            training=labelled(training, np.concatenate([tested, validating])),
            validation=labelled(validating, tested),
            notes=(*trial.notes, note),
        )


def _with_hidden(graph: Graph, hidden: Hidden, hiding: Hiding) -> Graph:
    """The graph of every link known at any time, none of which may serve as a non-link."""
    if hiding.test is None:
        return graph
    keys = np.concatenate([graph.link_keys, hidden.split.hidden_keys])
    return replace(graph, rows=Rows(*unpack(keys)), clock=None)


def _given_non_links(whole: Graph, observed: Graph, given: Ends) -> tuple[Ends, str]:
    source, target = given
    known = (source >= 0) & (target >= 0) & observed.present[source] & observed.present[target]
    keys: Offsets = distinct(whole.keys_of(source, target)[known & (source != target)])
    linked = np.isin(keys, whole.link_keys)
    skipped = {
        "that are links": int(linked.sum()),
        "that name a node which the training graph lacks": int((~known).sum()),
        "repeats or self-loops": int(known.sum()) - len(keys),
    }
    causes = ", ".join(f"{count:,} {cause}" for cause, count in skipped.items() if count)
    if linked.all():
        raise LinkcastError(
            f"None of the given negatives can be used ({causes or 'no rows'}). Check the file."
        )
    note = f"The links are ranked in one list with {counted(int((~linked).sum()), 'given non-link')}"
    return unpack(keys[~linked]), f"{note}, after skipping {causes}." if causes else f"{note}."


def _require_non_links(test: Labelled) -> None:
    if test.is_link.all():
        raise LinkcastError(
            "The graph is so dense that no non-link is left to rank the hidden links against, "
            "so every model would be right. There is nothing to compare."
        )
