"""Indices that host code keeps in a struct, as in `config.axisIndex = 1`, so that operators can share a tiling."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.directory import Code, code_of
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature.reads import READ_PATTERNS
from ascend_analyzers.operators.signature.spellings import is_index_of
from ascend_analyzers.operators.whole.operator import WholeOperator

ASSIGNED = re.compile(rb"(?:\.|->)(\w+(?:Index|Idx|_index|_idx)_?)\s*=(?!=)\s*([^;,}]*[^;,}\s])")
_LITERAL = re.compile(rb"(\d+)[uUlL]*")
_FEWEST_IN_TABLE = 3


class IndexField(NamedTuple):
    position: int
    literals: list[Span]


def index_fields(whole: WholeOperator, side: Side, *, is_lent: bool) -> tuple[dict[str, IndexField], dict[Span, int]]:
    """By name, those that are named after a member and are given nothing but its position.

    And the numbers of the others beside them, which may be of this side too.
    """
    code, values = code_of(whole.project, Role.HOST, whole.host.paths), dict[str, list[Span]]()
    for path in code.paths if whole.host.is_alone else ():
        for match in ASSIGNED.finditer(code.program.headers[path].text):
            values.setdefault(match[1].decode(), []).append(Span(path, *match.span(2)))
    assigned = set(values)
    # Another operator that takes the struct may rely on its defaults.
    for name, default in _defaults(code) if whole.host.is_alone and not is_lent else ():
        if name not in assigned:
            values.setdefault(name, []).append(default)
    found, others, fits = {}, dict[Span, int](), Counter[str]()
    for name, spans in values.items():
        literals = {span: _LITERAL.fullmatch(code.program.headers[span.path].text, *span[1:]) for span in spans}
        numbers = {span: int(literal[1]) for span, literal in literals.items() if literal}
        fitting = [
            slot
            for slots in whole.signature.values()
            for slot in slots
            if is_index_of(name, slot) and all(numbers.get(span) == slot.position for span in spans)
        ]
        sides = [slot.side for slot in fitting]
        fits.update({span.path for span in spans if fitting})
        if sides == [side]:
            found[name] = IndexField(fitting[0].position, spans)
        elif side in sides or (not sides and ("attr" in name.lower()) == (side is Side.ATTRIBUTE)):
            others |= numbers
    # A lone `xIndex = 0` is as likely a counter. One that is read as an index is none, and nor is a whole table.
    read = re.compile(rb"(?:%s)[\s(]+\w+(?:\.|->)(\w+)" % READ_PATTERNS[side])
    used = {name.decode() for path in code.paths for name in read.findall(code.program.headers[path].text)}
    tables = {path for path, count in fits.items() if count >= _FEWEST_IN_TABLE}
    return (
        {name: field for name, field in found.items() if name in used or field.literals[0].path in tables},
        {span: number for span, number in others.items() if span.path in tables},
    )


def _defaults(code: Code) -> Iterator[tuple[str, Span]]:
    fields = (field for path in code.paths for owner in code.program.file(path).classes for field in owner.fields)
    for field in (field for field in fields if not field.is_constant and re.search("(?i)index|idx", field.name.text)):
        if literal := code.program.literal_of(field):
            yield field.name.text, literal
