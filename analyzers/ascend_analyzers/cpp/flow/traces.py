"""The uses of one value in the order of the text, through aliases, the fields of structs, and calls."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope

_DEEPEST_CALL = 5
# A local, and the field of it that holds the value, if it is a struct.
_Holder = tuple[Node, str]


class Seen(NamedTuple):
    scope: Scope
    node: Node
    # The arguments that led here, outermost first.
    via: tuple[tuple[Scope, Node], ...]
    # Whether it goes on to where the trace cannot follow.
    escapes: bool = False


def trace(scope: Scope, local: Node, *, through_star: bool = False) -> Iterator[Seen]:
    """With `through_star`, `*p` stands for `p`. Each parameter is entered once."""
    return _Trace(through_star).of(scope, (local, ""), ())


class _Trace:
    def __init__(self, through_star: bool) -> None:
        self._through_star = through_star
        self._entered: set[_Holder] = set()

    def of(self, scope: Scope, holder: _Holder, via: tuple[tuple[Scope, Node], ...]) -> Iterator[Seen]:
        self._entered.add(holder)
        for node, field in sorted(self._uses(scope, holder), key=lambda use: use[0].start):
            taker = scope.body.taker(node)
            place = (
                next((n for n, given in enumerate(taker.arguments) if given.bare is node), None)
                if taker.kind == "call"
                else None
            )
            callees = scope.callees(taker)[:1] if place is not None and len(via) < _DEEPEST_CALL else []
            if place is not None and callees and callees[0].is_sound and len(scope.callees(taker)) == 1:
                for parameter in callees[0].parameters[place : place + 1]:
                    if parameter.text == "...":
                        yield Seen(scope, node, via, escapes=True)
                    elif (parameter, field) not in self._entered:
                        yield from self.of(scope.program.scope(callees[0]), (parameter, field), (*via, (scope, node)))
            elif not field or place is not None or taker.kind == "list":
                yield Seen(scope, node, via, place is not None or taker.kind in ("list", "assign", "return", "choice"))

    def _uses(self, scope: Scope, first: _Holder) -> Iterator[tuple[Node, str]]:
        """Each with the field of it that is meant."""
        holders, body = [first], scope.body
        for local, field in holders:
            for node in body.uses.get(local, ()):
                taker, meant = body.taker(node), field
                if field and taker.kind == "member":
                    if taker.text != field:
                        continue
                    node, taker, meant = taker, body.taker(taker), ""
                if self._through_star and (taker.kind, taker.text) == ("unary", "*"):
                    node, taker = taker, body.taker(taker)
                alias = (taker, meant) if taker.kind == "declare" else None if meant else _field_of(scope, taker, node)
                if alias is None:
                    yield node, meant
                elif alias not in holders:
                    holders.append(alias)


def _field_of(scope: Scope, braces: Node, item: Node) -> _Holder | None:
    local = scope.body.taker(braces)
    classes = scope.classes_of(local) if braces.kind == "list" and not braces.text and local.kind == "declare" else []
    fields = zip(classes[0].fields, braces.parts, strict=False) if len(classes) == 1 else ()
    return next(((local, field.name.text) for field, given in fields if given.bare is item), None)
