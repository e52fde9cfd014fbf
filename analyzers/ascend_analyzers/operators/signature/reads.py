"""Every index into one side of the signature that host code holds, also where it hands it to a helper."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.accesses import ACCESSORS, Use, is_access
from ascend_analyzers.operators.code.directory import Code, code_of
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.whole.operator import WholeOperator

_DEEPEST_HELPER = 3
_TENSOR_READ = (
    rb"(?i:context|ctx)\w*\s*(?:->|\.)\s*[GS]et(?:Optional|Required|Dynamic)?%s(?:Shape|Desc|Tensor|DataType)"
)
# For the code that does not parse, or that no build here compiles.
READ_PATTERNS = {
    Side.INPUT: _TENSOR_READ % b"Input",
    Side.OUTPUT: _TENSOR_READ % b"Output",
    Side.ATTRIBUTE: rb"GetAttrPointer\s*<[^()]*>"
    rb"|(?i:attr)\w*(?:\(\))?\s*(?:->|\.)\s*Get(?:List)*(?:Int|Bool|Float|Str)",
}


class Reads(NamedTuple):
    followed: list[Use]
    # Indices that are computed.
    lost: list[Span]


def reads_of(whole: WholeOperator, side: Side) -> Reads:
    uses = (*whole.host.uses, *whole.host.data_dependencies())
    found = Reads([use for use in uses if use.side is side], [])
    code, known = code_of(whole.project, Role.HOST, whole.host.paths), {use.argument for use in uses}
    for scope, call, given in _input_positions(whole, code) if side is Side.INPUT else ():
        _follow(code, Use(scope, call, given, 0, side, "Ir"), found, _DEEPEST_HELPER)
    for scope, call in code.calls(*(name for name, (own, _) in ACCESSORS.items() if own is side)):
        index = call.arguments[0] if is_access(scope, call) else None
        if index and scope.constant(index) is None and scope.span(index) not in known:
            _follow(code, Use(scope, call, index, 0, *ACCESSORS[call.text]), found, _DEEPEST_HELPER)
    return Reads(
        list({(use.argument, use.value): use for use in found.followed}.values()), list(dict.fromkeys(found.lost))
    )


def _input_positions(whole: WholeOperator, code: Code) -> Iterator[tuple[Scope, Node, Node]]:
    """What CANN's helpers and registrations are given."""
    for scope, call in code.calls("GetConstInt", "GetConstIntToShape") if whole.host.is_alone else ():
        if len(call.arguments) == 3 and re.search("(?i)context|ctx", scope.text(call.arguments[0])):
            yield scope, call, call.arguments[1]
    for registration in (own for own in whole.host.registrations if own.operator_type.text == whole.type):
        listed = registration.links.get("HostInputs")
        yield from ((registration.scope, index, index) for index in (listed.parts if listed else ()))


def _follow(code: Code, use: Use, found: Reads, depth: int) -> None:
    scope = use.scope
    if (value := scope.constant(use.given)) is not None:
        found.followed.append(use._replace(value=value))
        return
    parameter = scope.value(use.given).declared
    if (
        not depth
        or not parameter
        or parameter not in scope.owner.parameters
        or not _is_only_index(scope, parameter, use.side)
    ):
        found.lost.append(use.argument)
        return
    position = scope.owner.parameters.index(parameter)
    for caller, call in code.calls(scope.owner.name.text):
        if len(call.arguments) > position and scope.owner in (caller.callees(call) or [scope.owner]):
            _follow(code, use._replace(scope=caller, call=call, given=call.arguments[position]), found, depth - 1)


def _is_only_index(scope: Scope, parameter: Node, side: Side) -> bool:
    takers = [scope.body.taker(use) for use in scope.body.uses.get(parameter, ())]
    return all(taker.kind in ("call", "declare") and ACCESSORS.get(taker.text, (side,))[0] is side for taker in takers)
