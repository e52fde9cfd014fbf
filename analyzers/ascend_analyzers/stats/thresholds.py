"""Limits on figures, for a CI job to fail on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ascend_analyzers.core.names import did_you_mean, nearest, quoted
from ascend_analyzers.graphs.model import MeasuredGraph
from ascend_analyzers.stats.compare import Change, Comparison
from ascend_analyzers.stats.figures import NUMERIC_KEYS, change_text, number, numbers_of

Rule = Literal["max", "min", "max-growth", "max-drop"]
RULES: tuple[Rule, ...] = ("max", "min", "max-growth", "max-drop")
_SYNTAX = re.compile(r"\s*(?P<key>[\w.]+)\s*=\s*(?P<limit>[0-9]+(?:\.[0-9]+)?(?:[eE][0-9]{1,2})?)\s*(?P<percent>%?)\s*")


class ThresholdError(Exception):
    """A threshold cannot be applied; the message says why."""


class Threshold(NamedTuple):
    rule: Rule
    key: str
    limit: float
    is_percent: bool

    @classmethod
    def parse(cls, rule: Rule, text: str) -> Threshold:
        match, on_change = _SYNTAX.fullmatch(text), rule not in ("max", "min")
        if not match or (match["percent"] and not on_change):
            raise ThresholdError(f"--{rule} takes KEY=NUMBER{' or KEY=NUMBER%' * on_change}, not `{text}`")
        limit = int(match["limit"]) if match["limit"].isdecimal() else float(match["limit"])
        return cls(rule, match["key"], limit, bool(match["percent"]))

    @property
    def on_change(self) -> bool:
        return self.rule not in ("max", "min")

    def __str__(self) -> str:
        return f"--{self.rule} {self.key}={self.limit}{'%' * self.is_percent}"


class Breach(NamedTuple):
    threshold: Threshold
    graph: MeasuredGraph
    value: float
    message: str


@dataclass
class Verdict:
    breaches: list[Breach] = field(default_factory=list)
    # Why a threshold could not be decided, so that the run must not pass.
    undecided: list[str] = field(default_factory=list)
    # Graphs that a threshold was not applied to, although others of their kind have its figure.
    skipped: list[tuple[Threshold, MeasuredGraph]] = field(default_factory=list)


def judge(thresholds: Sequence[Threshold], graphs: Sequence[MeasuredGraph], comparison: Comparison | None) -> Verdict:
    verdict = Verdict()
    numbers = [numbers_of(graph.report) for graph in graphs]
    before = {id(pair.after): numbers_of(pair.before.report) for pair in comparison.pairs} if comparison else {}
    present = list(dict.fromkeys(key for figures in numbers for key in figures))
    for given in thresholds:
        threshold = given._replace(key=_full_key(given, present))
        measured, unmeasured = set(), []
        for graph, figures in zip(graphs, numbers, strict=True):
            change = Change(before.get(id(graph), {}).get(threshold.key), figures.get(threshold.key))
            if change.after is None or (threshold.on_change and change.before is None):
                unmeasured.append(graph)
                continue
            measured.add(graph.kind)
            if message := _breach(threshold, change):
                verdict.breaches.append(Breach(threshold, graph, change.after, message))
        verdict.skipped += [(threshold, graph) for graph in unmeasured if graph.kind in measured]
        if not measured:
            verdict.undecided.append(_why_unmeasured(threshold, present))
    return verdict


def _full_key(threshold: Threshold, present: Sequence[str]) -> str:
    if threshold.key in present or threshold.key in NUMERIC_KEYS:
        return threshold.key
    suggestions = nearest(threshold.key, [*present, *NUMERIC_KEYS], always=True)
    raise ThresholdError(f"{threshold}: there is no numeric figure `{threshold.key}`{did_you_mean(suggestions)}")


def _why_unmeasured(threshold: Threshold, present: Sequence[str]) -> str:
    if threshold.key in present:
        return f"{threshold} cannot be checked: no graph has `{threshold.key}` both before and after"
    near = nearest(threshold.key, present, always=True)
    hint = f"; the nearest that they have is {quoted(near, 'or')}" if near else ""
    return f"{threshold} cannot be checked: none of these graphs has `{threshold.key}`{hint}"


def _breach(threshold: Threshold, change: Change) -> str | None:
    assert change.after is not None
    key, limit, value = threshold.key, threshold.limit, change.after
    if threshold.rule == "max":
        return f"{key} is {number(value)}, above the limit of {number(limit)}" if value > limit else None
    if threshold.rule == "min":
        return f"{key} is {number(value)}, below the limit of {number(limit)}" if value < limit else None
    assert change.before is not None and change.amount is not None
    sign, verb = (1, "grew") if threshold.rule == "max-growth" else (-1, "fell")
    # Any growth from zero is more than every percentage.
    allowed = round(abs(change.before) * limit / 100, 9) if threshold.is_percent else limit
    if sign * change.amount <= allowed:
        return None
    return (
        f"{key} {verb} from {number(change.before)} to {number(value)}: {change_text(change.amount, change.percent)}, "
        f"past the limit of {number(limit)}{'%' * threshold.is_percent}"
    )
