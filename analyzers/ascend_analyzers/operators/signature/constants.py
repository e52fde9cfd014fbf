"""Which constants of the host code move with an index, and which numbers are left to a person."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.program import Program
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.directory import code_of
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import SOURCE_SUFFIXES, letters_of
from ascend_analyzers.operators.signature.index_fields import ASSIGNED
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.reads import Reads, reads_of
from ascend_analyzers.operators.signature.shared_code import operators_with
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
# A subscript or a bit, which other code lays out.
_LAID_OUT = re.compile(rb"(?:\[|\d[uUlL]*\)?\s*<<)\s*\Z")
_IN_LIST = re.compile(rb"\{[\w\s,:]*\Z")
_COUNTERS = {
    Side.INPUT: ("GetInputsNum", "GetComputeNodeInputNum"),
    Side.OUTPUT: ("GetOutputsNum", "GetComputeNodeOutputNum"),
    Side.ATTRIBUTE: ("GetAttrNum",),
}
_FEWEST_IN_RUN = 3


class _Constant(NamedTuple):
    name: str
    span: Span
    literal: Span | None
    number: int


class Constants:
    """Those that may mean a position after the member that comes or goes."""

    def __init__(self, job: Job, shift: Shift, every: Reads, borrowers: dict[str, set[str]]) -> None:
        self._job, self._shift, self._borrowers, self._whole = job, shift, borrowers, job.after()
        whole, side, (reads, self._lost) = self._whole, shift.slot.side, every
        self._code, self._slots = code_of(job.project, Role.HOST, whole.host.paths), whole.signature[side]
        self._ours = {use.constant.span for use in reads if use.constant}
        self._others = {use.constant.span for use in whole.host.uses if use.constant and use.side is not side}
        self._arguments = {use.argument for use in (*reads, *whole.host.uses)}
        found = {c.span: _Constant(*c, use.value) for use in reads if (c := use.constant)}
        found = {own.span: own for own in _declared(whole, self._code.program)} | found
        self._all = sorted((own for own in found.values() if own.span.path in whole.host.paths), key=lambda c: c.span)
        self._others_compute = any(reads_of(whole, other).lost for other in Side if other is not side)
        self._elsewhere = cache(self._other_mentions)
        positions = [own for own in self._all if own.span not in self._others and self._is_position(own)]
        self.moving = [own for run in _runs(job, positions) for own in self._moving_in(run)]

    def _is_position(self, own: _Constant) -> bool:
        """The IR may have more members than the definition."""
        return own.number < len(self._slots) or own.span in self._ours

    def _may_move(self, own: _Constant) -> bool:
        return self._shift.moves(own.number) and self._is_position(own)

    def _is_named(self, own: _Constant) -> bool:
        """The bare name of a member may be one of its values."""
        is_position = own.span in self._ours or re.search("(?i)index|idx|pos|attr", own.name) or side_in(own.name)
        return (
            self._whole.host.is_alone
            and bool(is_position)
            and any(is_index_of(own.name, slot) for slot in self._slots[own.number :][:1])
        )

    def _other_mentions(self, own: _Constant) -> list[Span]:
        """Where it is not the index of a read."""
        program, word = self._code.program, re.compile(rb"\b%s\b" % own.name.encode())
        seeing = (path for path in self._code.paths if own.span.path in program.visible_from(path))
        found = (Span(path, *match.span()) for path in seeing for match in word.finditer(program.headers[path].text))
        return [span for span in found if span != own.span and not any(a.contains(span) for a in self._arguments)]

    def _is_pinned(self, own: _Constant) -> bool:
        """Something needs the number that it has."""
        job, word = self._job, re.compile(rb"\b%s\b" % own.name.encode())
        is_lent = (
            bool(operators_with(self._borrowers, own.span.path))
            if own.span.path.endswith(SOURCE_SUFFIXES)
            else any(word.search(job.source(path).data) for path in self._borrowers)
        )
        texts = (job.source(path).data[max(0, start - 200) : start] for path, start, _ in self._elsewhere(own))
        is_ambiguous = self._others_compute and side_in(own.name) is not self._shift.slot.side
        return is_lent or any(_LAID_OUT.search(text) or (is_ambiguous and _IN_LIST.search(text)) for text in texts)

    def _moving_in(self, run: Sequence[_Constant]) -> list[_Constant]:
        """One moves if it can only mean its slot. Those that are listed in order move together, or not at all."""
        spans, candidates = {own.span for own in run}, list(filter(self._may_move, run))
        is_list = self._whole.host.is_alone and len(run) >= _FEWEST_IN_RUN and not spans.isdisjoint(self._ours)

        def means_its_slot(own: _Constant) -> bool:
            is_read = own.span in self._ours
            uses = self._elsewhere(own)
            is_index = uses and all(any(index.contains(span) for index in self._lost) for span in uses)
            if is_list and not _is_numeral(own) and (is_read or is_index):
                return True
            return self._is_named(own) or (is_read and not _A_NUMBER.search(own.name) and not self._elsewhere(own))

        meant = list(filter(means_its_slot, candidates))
        free = [own for own in meant if not self._is_pinned(own)]
        moving = {own for own in free if own.literal} if len(free) == len(meant) or not is_list else set()
        for own, other in (*pairwise(reversed(candidates)), *pairwise(candidates)):
            if own in moving and abs(own.number - other.number) == 1 and self._is_unused_index(other):
                moving.add(other)
        return list(moving)

    def _is_unused_index(self, own: _Constant) -> bool:
        """It keeps in step with its neighbour."""
        is_index = (_INDEX.search(own.name) or side_in(own.name) is self._shift.slot.side) and not _is_numeral(own)
        is_used = own.span in self._ours or self._elsewhere(own) or self._is_pinned(own)
        return self._whole.host.is_alone and bool(is_index) and not is_used

    def leave_the_rest(self) -> None:
        job, shift, side = self._job, self._shift, self._shift.slot.side
        count = tr("this count may have to change for {}", shift.slot.label)
        for own in (own for own in self._all if own not in self.moving):
            if own.number == len(self._slots) and re.fullmatch(
                _COUNT.format(side.value[:4] + "[a-z]{0,5}?"), letters_of(own.name)
            ):
                job.leave_each([own.span] * bool(self._elsewhere(own)), count)
            elif shift.drops(own.number) and self._is_named(own):
                job.leave_each(self._elsewhere(own), tr("this names {}, which is gone", shift.slot.label))
            elif self._may_move(own) and (
                self._is_named(own)
                or (own.span in self._ours and not _A_NUMBER.search(own.name))
                or (_INDEX.search(own.name) and side_in(own.name) is side and own.literal)
            ):
                job.leave_each(
                    self._elsewhere(own), tr("`{}` is still {}; check that this is right", own.name, own.number)
                )
        if shift.is_reordering(self._whole):
            moved = {own.name for own in self.moving}
            job.leave_each(self._guards(moved), count)
            job.leave_each(self._handed_on(moved), tr("this index cannot be followed; check that it is still right"))

    def _guards(self, moved: set[str]) -> Iterator[Span]:
        """The limits in tests such as `GetAttrNum() >= 4`."""
        for scope, call in self._code.calls(*_COUNTERS[self._shift.slot.side]):
            test = scope.body.taker(call)
            for limit in (part.bare for part in test.parts if test.kind == "binary"):
                if (scope.constant(limit) or 0) > self._shift.slot.position and limit.text not in moved:
                    yield scope.span(limit)

    def _handed_on(self, moved: set[str]) -> Iterator[Span]:
        """Tables by position, and fields that are given a constant, for code elsewhere to read."""
        side, later = self._shift.slot.side, [slot for slot in self._slots if self._shift.moves(slot.position)]
        for path in self._code.paths:
            text = self._code.program.headers[path].text
            for table in re.finditer(_TABLE % side.value.encode(), text) if side is not Side.ATTRIBUTE else ():
                yield Span(path, *table.span(1))
            for field in ASSIGNED.finditer(text):
                is_stale = re.fullmatch(rb"k?[A-Z]\w+", field[2]) and field[2].decode() not in moved
                if is_stale and any(is_index_of(field[1].decode(), slot) for slot in later):
                    yield Span(path, *field.span(2))


def _is_numeral(own: _Constant) -> bool:
    return _NUMERAL.fullmatch(letters_of(own.name)) is not None


def _declared(whole: WholeOperator, program: Program) -> Iterator[_Constant]:
    for variable in (
        (v for path in whole.host.paths for v in program.file(path).variables) if whole.host.is_alone else ()
    ):
        if variable.type != "enum" and (value := program.constant(variable)) and isinstance(value[0], int):
            yield _Constant(variable.name.text, variable.name.span, program.literal_of(variable), value[0])


def _runs(job: Job, constants: Sequence[_Constant]) -> Iterator[list[_Constant]]:
    """Those that count up line by line."""
    run, last = list[_Constant](), ("", 0)
    for own in constants:
        line = job.source(own.span.path).line_of(own.span.start)
        if run and (last != (own.span.path, line - 1) or own.number <= run[-1].number):
            yield run
            run = []
        run.append(own)
        last = own.span.path, line
    yield run
