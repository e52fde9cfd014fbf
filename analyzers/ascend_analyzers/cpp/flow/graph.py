"""A function as steps and the edges between them, and one solver for what holds along its paths."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar
from weakref import proxy

from msgspec import Struct, field

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.cpp.index.nodes import Body, Node

State = TypeVar("State")


class Guard(NamedTuple):
    """A condition that every path to a step has met, and those before it."""

    condition: Node
    holds: bool
    outer: Guard | None
    depth: int


class Step(Struct, eq=False):
    """A `test` has one edge for each outcome. `&&`, `||` and `!` are edges, and no part of a test."""

    kind: Literal["run", "test", "return", "join"]
    node: Node
    number: int
    guard: Guard | None
    edges: list[tuple[Step, bool]] = field(default_factory=list)


class _End(NamedTuple):
    """An edge that leads to whatever comes next."""

    step: Step
    holds: bool
    guard: Guard | None


class Graph:
    """Steps are numbered in the order of the text. What no path reaches has none, and nor has a lambda's code."""

    def __init__(self, body: Body) -> None:
        # The body keeps its graph, and a cycle would wait for the collector.
        self._body: Body = proxy(body)
        self.steps = [Step("join", Node("block", "", (), 0, 0), 0, None)]
        self._jumps: dict[str, list[list[_End]]] = {"break": [[]], "continue": [[]]}
        self._switches: list[list[_End]] = [[]]
        # None if every path returns.
        self.end = next((end.step for end in self._join(self._run(body.root, [_End(self.steps[0], True, None)]))), None)

    @cached_property
    def _by_node(self) -> dict[Node, Step]:
        return {step.node: step for step in self.steps}

    def step_of(self, node: Node) -> Step | None:
        return next(filter(None, map(self._by_node.get, (node, *self._body.around(node)))), None)

    def guards(self, node: Node) -> Iterator[tuple[Node, bool]]:
        """The conditions that hold, or do not, whenever a node is evaluated. The innermost comes first."""
        yield from self._guards_within(step := self.step_of(node), node)
        guard = step.guard if step else None
        while guard:
            yield guard.condition, guard.holds
            guard = guard.outer

    def _guards_within(self, step: Step | None, node: Node) -> Iterator[tuple[Node, bool]]:
        inner = node
        for outer in self._body.around(node):
            if step and inner is step.node:
                break
            if outer.parts[0] is not inner and outer.kind in ("choice", "if"):
                yield from implied(outer.parts[0], inner is outer.parts[1])
            elif outer.parts[0] is not inner and outer.kind == "binary" and outer.text in ("&&", "||"):
                yield from implied(outer.parts[0], outer.text == "&&")
            inner = outer

    def always_before(self, first: Node, second: Node) -> bool:
        """Whether every path to one node has evaluated the other."""
        earlier, later = self.step_of(first), self.step_of(second)
        if not earlier or not later or self._body.in_lambda(first) or first.end > second.start:
            return False
        guard = later.guard
        while guard and earlier.guard and guard.depth > earlier.guard.depth:
            guard = guard.outer
        return (
            (earlier.guard is None or guard is earlier.guard)
            and all(outer.holds(second) for outer in self._body.around(first) if outer.kind in ("case", "loop"))
            and all(condition in self.guards(second) for condition in self._guards_within(earlier, first))
        )

    def solve(
        self,
        start: State,
        after: Callable[[Step, State, bool], State | None],
        join: Callable[[State, State], State],
        most_steps: int,
    ) -> dict[Step, State]:
        """The state before each step. `after` gives that on one edge, or None to cut it. Raises `LimitExceeded`."""
        states, pending, waiting = {self.steps[0]: start}, [0], {0}
        for _ in range(most_steps):
            if not pending:
                return states
            waiting.remove(number := heapq.heappop(pending))
            for target, holds in self.steps[number].edges:
                state = after(self.steps[number], states[self.steps[number]], holds)
                merged = state if state is None or target not in states else join(states[target], state)
                if merged is not None and (target not in states or merged != states[target]):
                    states[target] = merged
                    if target.number not in waiting:
                        waiting.add(target.number)
                        heapq.heappush(pending, target.number)
        raise LimitExceeded(
            "evaluator-steps", most_steps, tr("following the paths of one function takes too many steps")
        )

    def _add(self, kind: Literal["run", "test", "return", "join"], node: Node, ends: list[_End]) -> list[_End]:
        if not ends:
            return []
        guard = ends[0].guard
        for other in (end.guard for end in ends[1:]):
            while guard is not other and guard and other:
                guard, other = (guard.outer, other) if guard.depth >= other.depth else (guard, other.outer)
            guard = guard and other
        self.steps.append(step := Step(kind, node, len(self.steps), guard))
        _link(ends, step)
        return [_End(step, True, guard)]

    def _join(self, ends: list[_End]) -> list[_End]:
        return self._add("join", self.steps[0].node, ends)

    def _test(self, node: Node, ends: list[_End]) -> tuple[list[_End], list[_End]]:
        if node.kind == "unary" and node.text == "!":
            return self._test(node.parts[0], ends)[::-1]
        if node.kind == "binary" and node.text in ("&&", "||"):
            yes, no = self._test(node.parts[0], ends)
            then, otherwise = self._test(node.parts[1], yes if node.text == "&&" else no)
            return (then, no + otherwise) if node.text == "&&" else (yes + then, otherwise)
        if node.kind in ("name", "number") and node.text in ("true", "1", "false", "0"):
            return (ends, []) if node.text in ("true", "1") else ([], ends)
        tested = self._add("test", node, ends)
        yes, no = (
            [_End(step, holds, Guard(node, holds, guard, guard.depth + 1 if guard else 0)) for step, _, guard in tested]
            for holds in (True, False)
        )
        return yes, no

    def _run(self, node: Node, ends: list[_End]) -> list[_End]:
        kind, parts = node.kind, node.parts
        if kind == "if":
            yes, no = self._test(parts[0], ends)
            return self._run(parts[1], yes) + (self._run(parts[2], no) if parts[2:] else no) if parts[1:] else yes + no
        if kind in ("loop", "switch"):
            self._jumps["break"].append([])
            return (self._loop if kind == "loop" else self._switch)(node, ends) + self._jumps["break"].pop()
        if kind in ("block", "case"):
            ends = ends + self._switches[-1] if kind == "case" else ends
            for part in parts[kind == "case" and not node.text :]:
                ends = self._run(part, ends)
            return ends
        if kind == "jump" and node.text in self._jumps:
            self._jumps[node.text][-1] += ends
            return []
        ends = self._add("return" if kind == "return" else "run", node, ends)
        return [] if kind in ("return", "jump") else ends

    def _loop(self, node: Node, ends: list[_End]) -> list[_End]:
        start, condition, update, body = node.parts
        head = self._join(self._run(start, ends))
        is_endless = condition.kind == "block" and not condition.parts
        ends, leaving = (head, []) if is_endless or node.text == "do" else self._test(condition, head)
        self._jumps["continue"].append([])
        ends = self._run(update, self._run(body, ends) + self._jumps["continue"].pop())
        if node.text == "do":
            ends, leaving = self._test(condition, ends)
        for end in head:
            _link(ends, end.step)
        return leaving

    def _switch(self, node: Node, ends: list[_End]) -> list[_End]:
        self._switches.append(head := self._add("run", node.parts[0], ends))
        ends = self._run(node.parts[-1], [])
        self._switches.pop()
        return ends if any(case.text == "default" for case in node.parts[-1].parts) else ends + head


def graph_of(body: Body) -> Graph:
    graph: Graph = body.derived.get(Graph) or body.derived.setdefault(Graph, Graph(body))
    return graph


def _link(ends: list[_End], target: Step) -> None:
    for step, holds, _ in ends:
        step.edges.append((target, holds))


def implied(condition: Node, holds: bool) -> Iterator[tuple[Node, bool]]:
    """The parts of a condition whose outcome follows from that of the whole."""
    if condition.kind == "unary" and condition.text == "!":
        yield from implied(condition.parts[0], not holds)
    elif condition.kind == "binary" and condition.text == ("&&" if holds else "||"):
        yield from (found for part in condition.parts for found in implied(part, holds))
    else:
        yield condition, holds
