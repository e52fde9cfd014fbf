"""Which constants of the host code move with an index, and which numbers are left to a person."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.program import Program
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.accesses import Use
from ascend_analyzers.operators.code.directory import code_of
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import SOURCE_SUFFIXES, letters_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.spellings import is_index_of, side_in
from ascend_analyzers.operators.whole.operator import WholeOperator

_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|first|second|third|fourth|fifth|sixth"
# One that may stand for a number, and one that stands for nothing else.
_A_NUMBER = re.compile(rf"(?i)\d$|(?<![a-z])({_WORDS})(?![a-z])")
_NUMERAL = re.compile(
    rf"k?(?:(?:index|idx|dim|num|const|digit|input|output|attr))*(?:\d+|{_WORDS})(?:index|idx|input|output|dim)*"
)
_INDEX = re.compile("(?i)index|idx")
_COUNT = r"k?(?:total|ir|op)?(?:{0}(?:tensor)?s?(?:num|count|cnt)|num(?:of)?{0}s?)"
_TABLE = rb"\b(\w*(?i:%s)\w*)\s*=\s*\{\s*\{\s*\d+\s*,\s*\{"
_FEWEST_IN_RUN = 3


class _Constant(NamedTuple):
    name: str
    span: Span
    literal: Span | None
    number: int


def moving_constants(job: Job, shift: Shift, reads: Sequence[Use], borrowers: Collection[str]) -> list[Span]:
    """Their literals. One moves if it can only mean its slot, and no other side or operator needs it."""
    whole, side, moving = job.after(), shift.slot.side, list[Span]()
    program, slots = code_of(job.project, Role.HOST, whole.host.paths).program, whole.signature[side]
    ours = Counter(use.constant.span for use in reads if use.constant)
    others = Counter(use.constant.span for use in whole.host.uses if use.constant and use.side is not side)
    found = {c.span: _Constant(*c, use.value) for use in reads if (c := use.constant)}
    found = {own.span: own for own in _declared(whole, program)} | found
    runs = (run for run in _runs(job, sorted(found.values(), key=lambda own: own.span)) if len(run) >= _FEWEST_IN_RUN)
    in_runs = {
        own.span
        for run in runs
        if any(ours[own.span] for own in run) and not any(others[own.span] for own in run)
        for own in run
    }
    for name, span, literal, number in found.values():
        is_count = number == len(slots) and re.fullmatch(
            _COUNT.format(side.value[:4] + r"[a-z]{0,5}?"), letters_of(name)
        )
        if span.path not in whole.host.paths or not (is_count or (shift.moves(number) and number < len(slots))):
            continue
        word = re.compile(rb"\b%s\b" % name.encode())
        seeing = [path for path in whole.host.paths if span.path in program.visible_from(path)]
        mentions = sum(len(word.findall(program.headers[path].text)) for path in seeing) - 1
        is_lent = not span.path.endswith(SOURCE_SUFFIXES) and any(word.search(job.source(p).data) for p in borrowers)
        is_named = whole.host.is_alone and any(is_index_of(name, slot) for slot in slots[number : number + 1])
        is_listed_in_order = (
            whole.host.is_alone
            and span in in_runs
            and (not mentions or ours[span] > 0)
            and not _NUMERAL.fullmatch(letters_of(name))
        )
        is_only_read = 0 < mentions == ours[span] and not _A_NUMBER.search(name)
        if is_count:
            if mentions:
                job.leave(span, tr("this count may have to change for {}", shift.slot.label))
        elif literal and not is_lent and not others[span] and (is_named or is_listed_in_order or is_only_read):
            moving.append(literal)
        elif mentions > ours[span] + others[span] and (
            (ours[span] and not _A_NUMBER.search(name)) or (_INDEX.search(name) and side_in(name) is side and literal)
        ):
            job.leave(span, tr("this index cannot be followed; check that it is still right"))
    for path in whole.host.paths if shift.is_reordering(whole) and side is not Side.ATTRIBUTE else ():
        for table in re.finditer(_TABLE % side.value.encode(), program.headers[path].text):
            job.leave(Span(path, *table.span(1)), tr("this index cannot be followed; check that it is still right"))
    return moving


def _declared(whole: WholeOperator, program: Program) -> Iterator[_Constant]:
    for variable in (
        (v for path in whole.host.paths for v in program.file(path).variables) if whole.host.is_alone else ()
    ):
        if variable.type != "enum" and (value := program.constant(variable)) and isinstance(value[0], int):
            yield _Constant(variable.name.text, variable.name.span, program.literal_of(variable), value[0])


def _runs(job: Job, constants: Sequence[_Constant]) -> Iterator[list[_Constant]]:
    """Those that count up line by line."""
    runs: dict[tuple[str, int], list[_Constant]] = {}
    for own in constants:
        line = job.source(own.span.path).line_of(own.span.start)
        runs.setdefault((own.span.path, line - own.number), []).append(own)
    return iter(runs.values())
