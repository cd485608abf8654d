"""Which links a comparison hides: the latest, a random share, or the user's own."""

import re
from dataclasses import dataclass, replace

import numpy as np

from linkcast.arrays import Ids, Mask, Offsets, distinct
from linkcast.errors import LinkcastError, counted
from linkcast.evaluation.holdout import PAST_SHARE
from linkcast.graph import Clock, Graph, Split
from linkcast.graph.reduction import Reduction
from linkcast.graph.split import between, independent_links, spanning_links, time_at, times_of

Moment = str | float | None
Ends = tuple[Ids, Ids]
"""Pairs by node number, with -1 for a name that the graph lacks."""

_TEST_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Hidden:
    split: Split
    """Its hidden links are those to test."""
    notes: tuple[str, ...]
    validation_keys: Offsets | None = None
    period: tuple[float, float] | None = None
    newcomers: int = 0


@dataclass(frozen=True, eq=False)
class Hiding:
    since: Moment = None
    split_at: Moment = None
    until: Moment = None
    at_random: bool = False
    keep_connected: bool = False
    test_share: float | None = None
    test: Ends | None = None
    reduction: Reduction | None = None
    """Applied to what is observed, since a degree that counted hidden links would betray them."""

    def __post_init__(self) -> None:
        if self.test_share is not None and not 0 < self.test_share <= 0.6:
            raise LinkcastError(f"--test-share must be above 0 and at most 0.6, not {self.test_share}.")
        for one, others in (
            ("test", ("since", "split_at", "until", "at_random", "keep_connected", "test_share")),
            ("split_at", ("at_random", "keep_connected", "test_share")),
            ("since", ("at_random", "keep_connected")),
            ("until", ("at_random", "keep_connected")),
        ):
            if self._has(one) and (other := next(filter(self._has, others), None)):
                first, second = (f"--{name.replace('_', '-')}" for name in (one, other))
                raise LinkcastError(f"{first} and {second} choose the hidden links in two ways. Keep one.")

    def _has(self, setting: str) -> bool:
        return getattr(self, setting) is not None and getattr(self, setting) is not False

    def hide(self, graph: Graph, rng: np.random.Generator, as_published: bool) -> Hidden:
        """`as_published` keeps links for validation, and tests the links of nodes that are left with none."""
        if self.test is not None:
            hidden = _given(graph, self.test)
        elif any(map(self._has, ("since", "split_at", "until"))) or (
            not self.at_random and not self.keep_connected and time_at(graph, 0.5) is not None
        ):
            hidden = self._by_date(graph)
        else:
            hidden = self._at_random(graph, rng, as_published)
        split = hidden.split
        if as_published and hidden.period is None:
            split = replace(split, observed=knowing_all_nodes(split.observed, graph))
        findable = split.without_newcomers()
        newcomers = hidden.newcomers + len(split.hidden_keys) - len(findable.hidden_keys)
        notes = hidden.notes + ((said,) if (said := not_tested(split.repeats, newcomers)) else ())
        if self.reduction:
            observed, remark = self.reduction(findable.observed)
            findable, notes = replace(findable, observed=observed).without_newcomers(), (*notes, remark)
            if (spare := hidden.validation_keys) is not None:
                hidden = replace(
                    hidden, validation_keys=Split(observed, spare).without_newcomers().hidden_keys
                )
        if not len(findable.hidden_keys):
            advice = (
                "Check the file's names." if self.test is not None else "Hide more, or use a larger graph."
            )
            raise LinkcastError(f"There are too few links to test on. {' '.join(notes)} {advice}")
        return replace(hidden, split=findable, notes=notes, newcomers=newcomers)

    def _at_random(self, graph: Graph, rng: np.random.Generator, validate: bool) -> Hidden:
        share = self.test_share or _TEST_SHARE
        links = independent_links(graph)
        tested = round(share * len(links))
        count = tested + validate * round(share * len(links) / 2)
        spare = None
        if self.keep_connected:
            spanning = spanning_links(graph, rng)
            spare = links[~(spanning if graph.mirrors is None else spanning | spanning[graph.mirrors])[links]]
        if spare is not None and count > len(spare):
            raise LinkcastError(
                f"The split hides {counted(count, 'link')}, but only {len(spare):,} can go without cutting "
                "the graph apart. Lower --test-share, or leave --keep-connected out."
            )
        chosen = rng.choice(links if spare is None else spare, count, replace=False)
        split = Split.hiding(graph, _mask(graph, chosen))
        test, validation = (
            graph.link_keys[_with_mirrors(graph, part)] for part in np.split(chosen, [tested])
        )
        note = f"Hid {counted(len(test), 'link')} at random"
        note += "" if graph.mirrors is None else ", each with its reverse"
        note += f", and {len(validation):,} more for validation" if len(validation) else ""
        note += ", keeping the graph connected." if self.keep_connected else "."
        return Hidden(replace(split, hidden_keys=test), (note,), validation if len(validation) else None)

    def _by_date(self, graph: Graph) -> Hidden:
        time, clock = times_of(graph), graph.clock
        assert clock is not None
        since = -np.inf if self.since is None else clock.parse(self.since)
        window = between(graph, since, np.inf if self.until is None else _end_of(clock, self.until))
        if self.split_at is not None:
            cut: float | None = clock.parse(self.split_at)
        else:
            cut = time_at(window, PAST_SHARE if self.test_share is None else 1 - self.test_share)
        kept = times_of(window)
        if cut is None or not (kept < cut).any() or not (kept >= cut).any():
            raise LinkcastError(
                "These dates leave no rows to learn from, or none to test on: the graph runs from "
                f"{clock.show(time.min())} to {clock.show(time.max())}. "
                "Check --since, --split-at and --until."
            )
        split = Split.at_time(window, cut)
        past, future = (
            f"{clock.show(it.min())} to {clock.show(it.max())}"
            for it in (kept[kept < cut], kept[kept >= cut])
        )
        note = f"Trained on {past}, and hid the {counted(len(split.hidden_keys), 'new link')} of {future}."
        return Hidden(split, (note,), period=(since, cut))


def not_tested(repeats: int, newcomers: int) -> str:
    """A sentence on the hidden links that no list could hold; empty if there are none."""
    left_out = [
        repeats and f"{counted(repeats, 'repeat')} of links already known",
        newcomers and f"{counted(newcomers, 'link')} of newcomers, nodes that the training graph lacks",
    ]
    return f"Not tested: {', and '.join(it for it in left_out if it)}." if any(left_out) else ""


def knowing_all_nodes(observed: Graph, whole: Graph) -> Graph:
    return replace(observed, nodes=replace(observed.nodes, listed=whole.present))


def _with_mirrors(graph: Graph, links: Offsets) -> Offsets:
    return (
        np.sort(links) if graph.mirrors is None else distinct(np.concatenate([links, graph.mirrors[links]]))
    )


def _mask(graph: Graph, links: Offsets) -> Mask:
    mask = np.zeros(graph.link_count, bool)
    mask[links] = True
    return mask


def _given(graph: Graph, test: Ends) -> Hidden:
    source, target = test
    known = (source >= 0) & (target >= 0)
    keys = distinct(graph.keys_of(source, target)[known & (source != target)])
    split = Split.hiding(graph, np.isin(graph.link_keys, keys))
    notes = [f"Testing on {counted(len(keys), 'given link')}."]
    if len(split.hidden_keys):
        notes.append(f"The graph held {len(split.hidden_keys):,} of them, which were taken out of it.")
    if idle := int(known.sum()) - len(keys):
        notes.append(f"Skipped {counted(idle, 'test row')} as repeats or self-loops.")
    return Hidden(replace(split, hidden_keys=keys), tuple(notes), newcomers=int((~known).sum()))


def _end_of(clock: Clock, moment: str | float) -> float:
    """'Until 2020' takes in all of that year, as a month or a day does."""
    start, text = clock.parse(moment), str(moment).strip()
    if clock is Clock.SECONDS and re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        return float(np.nextafter(clock.parse(str(np.datetime64(text) + 1)), -np.inf))
    return start
