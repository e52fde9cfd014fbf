"""Which graph of one dump is which graph of another, and how their figures differ."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from msgspec import Struct

from ascend_analyzers.graphs.model import MeasuredGraph
from ascend_analyzers.stats.figures import numbers_of, unit_of
from ascend_analyzers.stats.gather import NoGraph


class Change(NamedTuple):
    # None where that side has no such figure.
    before: float | None
    after: float | None
    # False if one side counts cycles and the other microseconds.
    same_unit: bool = True

    @property
    def amount(self) -> float | None:
        if self.before is None or self.after is None or not self.same_unit:
            return None
        # Rounding hides the noise of subtracting floats.
        return round(self.after - self.before, 9)

    @property
    def percent(self) -> float | None:
        return round(100 * self.amount / abs(self.before), 9) if self.before and self.amount is not None else None


class Pair(NamedTuple):
    before: MeasuredGraph
    after: MeasuredGraph

    def changes(self) -> dict[str, Change]:
        before, after = numbers_of(self.before.report), numbers_of(self.after.report)
        return {
            key: Change(before.get(key), after.get(key), len({unit_of(key, graph.report) for graph in self}) == 1)
            for key in after | before
        }


class Comparison(Struct, frozen=True):
    pairs: list[Pair]
    removed: list[MeasuredGraph]
    added: list[MeasuredGraph]


def _stem(graph: MeasuredGraph) -> str:
    """PyPTO ends a function's name with its id, which shifts when another function is added."""
    return re.sub(r"_\d+$", "", graph.name)


# From the surest to the loosest. With True, several alike graphs are paired in order if both sides have as many.
_LIKENESSES: tuple[tuple[Callable[[MeasuredGraph], Hashable], bool], ...] = (
    (lambda graph: (os.path.basename(graph.path), graph.kind, graph.name), True),
    (lambda graph: (graph.kind, graph.name), True),
    (lambda graph: (os.path.basename(graph.path), graph.kind, _stem(graph)), True),
    (lambda graph: (graph.kind, _stem(graph)), False),
    (lambda graph: graph.name, False),
)


def compare(before: Sequence[MeasuredGraph], after: Sequence[MeasuredGraph]) -> Comparison:
    """Raises `NoGraph` if nothing can be paired."""
    # From an index of `after` to one of `before`.
    partners: dict[int, int] = {}
    for likeness, in_order in _LIKENESSES:
        olds = _grouped(before, likeness, set(partners.values()))
        for key, news in _grouped(after, likeness, set(partners)).items():
            if len(news) == len(olds[key]) and (in_order or len(news) == 1):
                partners.update(zip(news, olds[key], strict=True))
    # Whatever their names, there is no doubt about the only graph of a kind on each side, or the only graph of all.
    for only in (lambda graph: graph.kind, lambda graph: None):
        olds = _grouped(before, only, set())
        for key, news in _grouped(after, only, set()).items():
            if len(news) == len(olds[key]) == 1 and olds[key][0] not in partners.values():
                partners.setdefault(news[0], olds[key][0])
    if not partners:
        raise NoGraph("no graph of one side has a counterpart on the other; name two files, or pick one graph of each")
    paired = set(partners.values())
    return Comparison(
        [Pair(before[old], after[new]) for new, old in sorted(partners.items())],
        [graph for index, graph in enumerate(before) if index not in paired],
        [graph for index, graph in enumerate(after) if index not in partners],
    )


def _grouped(
    graphs: Sequence[MeasuredGraph], likeness: Callable[[MeasuredGraph], Hashable], taken: set[int]
) -> defaultdict[Hashable, list[int]]:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, graph in enumerate(graphs):
        if index not in taken:
            groups[likeness(graph)].append(index)
    return groups
