"""Moving the indices in host code: constants first, then each use that is still wrong when it is read back."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.summary import Variable
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.accesses import Use
from ascend_analyzers.operators.companions.host_tests import braces_at
from ascend_analyzers.operators.refactor.draft import place_of
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import directory_of
from ascend_analyzers.operators.signature import shared_code
from ascend_analyzers.operators.signature.constants import Constants
from ascend_analyzers.operators.signature.index_fields import index_fields
from ascend_analyzers.operators.signature.job import Job, Shift, followed
from ascend_analyzers.operators.signature.lists import shifted
from ascend_analyzers.operators.signature.reads import READ_PATTERNS, reads_of
from ascend_analyzers.operators.whole.operator import WholeOperator


def write(job: Job, shift: Shift) -> None:
    whole, (side, _, _) = job.after(), shift.slot
    reads = reads_of(whole, side)
    # A counter that runs over another side too cannot skip a number.
    mixed = {_counter(use) for use in whole.host.uses if use.side is not side} - {None}
    reads.lost.extend(use.argument for use in reads.followed if _counter(use) in mixed)
    reads.followed[:] = [use for use in reads.followed if _counter(use) not in mixed]
    moving = [use for use in reads.followed if shift.moves(use.value)]
    borrowers = shared_code.borrowers_of(job, Role.HOST) if shift.moves(len(whole.signature[side]) - 1) else {}
    for use in moving:
        if others := sorted(whole.host.other_users(use)) or shared_code.operators_with(borrowers, use.argument.path):
            raise CommandError(tr("the index at {} is read for {} too", place_of(whole, use.argument), quoted(others)))
    fields, unsure = index_fields(whole, side, is_lent=bool(borrowers))
    for span in reads.lost if shift.is_reordering(whole) else ():
        field = fields.get(re.split(r"\.|->", job.source(span.path).text(*span[1:]).strip("()"))[-1])
        if not field:
            job.leave(span, tr("this index cannot be followed; check that it is still right"))
        elif shift.drops(field.position):
            job.leave(span, tr("this reads {}, which is gone", shift.slot.label))
    for field in (field for field in fields.values() if shift.drops(field.position)):
        job.leave(field.literals[0], tr("this names {}, which is gone", shift.slot.label))
    for span in (span for span, number in unsure.items() if shift.moves(number) or shift.drops(number)):
        job.leave(span, tr("this index cannot be followed; check that it is still right"))
    in_fields = (span for field in fields.values() if shift.moves(field.position) for span in field.literals)
    for use in reads.followed:
        if shift.drops(use.value):
            job.leave(use.argument, tr("this reads {}, which is gone", shift.slot.label))
        elif (
            use in moving
            and not use.form
            and shift.step > 0
            and shift.slot.presence != "required"
            and side is Side.INPUT
            and whole.signature[side][use.value :]
            and whole.signature[side][use.value].presence == "required"
        ):
            job.leave(
                use.argument,
                tr("this counts the tensors that a call gives, so it is wrong when `{}` is left out", shift.name),
            )
    # The reads after one that goes are right again once that is deleted.
    waiting = {counter for use in reads.followed if shift.drops(use.value) and (counter := _counter(use))}
    constants = Constants(job, shift, reads, borrowers)
    constants.leave_the_rest()
    enumerators = list(_enumerators(job, shift, moving))
    # A read by an enumerator that goes is no longer one that we can follow.
    staying = (use for use in reads.followed if not (enumerators and shift.drops(use.value) and _enumerator(use)))
    edits = {
        *_literals(job, whole, shift, moving),
        *(edit for own in constants.moving if own.literal for edit in _renumbered(job, own.literal, shift.step)),
        *enumerators,
        *(edit for span in in_fields for edit in _renumbered(job, span, shift.step)),
        *_counters(job, shift, moving),
    }
    wanted: dict[Span, list[int]] = {}
    for use in staying:
        value = use.value + shift.step * (use in moving and _counter(use) not in waiting)
        wanted.setdefault(followed(use.argument, edits), []).append(value)
    shared_code.leave(job, shift)
    for path, seen in borrowers.items():
        if any(edit.span.path in seen for edit in edits):
            operator = os.path.basename(directory_of(path))
            job.leave(
                Span(path, 0, 0), tr("`{}` uses this operator's host code, in which indices have moved", operator)
            )
    job.apply(edits)
    job.apply(list(_corrections(job, side, wanted)))


def _corrections(job: Job, side: Side, wanted: dict[Span, list[int]]) -> Iterator[Edit]:
    """A name that has several definitions may have become ambiguous."""
    found: dict[tuple[str, int], list[Use]] = {}
    for use in reads_of(job.after(), side).followed:
        found.setdefault(use.argument[:2], []).append(use)
    for span, values in wanted.items():
        uses = found.get(span[:2], [])
        steps = {value - use.value for use, value in zip(uses, values, strict=False)}
        if len(uses) != len(values) or len(steps) > 1:
            job.leave(span, tr("this index cannot be followed; check that it is still right"))
        elif step := steps.pop():
            yield from _offset(job, uses[0], step)


def _renumbered(job: Job, span: Span, step: int) -> list[Edit]:
    digits = re.compile(rb"(0|[1-9]\d*)[uUlL]*").fullmatch(job.source(span.path).data, span.start, span.end)
    return [Edit(span._replace(end=digits.end(1)), str(int(digits[1]) + step))] if digits else []


def _literals(job: Job, whole: WholeOperator, shift: Shift, moving: Sequence[Use]) -> Iterator[Edit]:
    spans = [use.scope.span(use.given.bare) for use in moving if use.given.bare.kind == "number"]
    pattern = re.compile(rb"(?:%s)\s*\(\s*(\d+)[uUlL]*\s*[,)]" % READ_PATTERNS[shift.slot.side])
    for path in whole.host.paths if whole.host.is_alone and not whole.host.mentions("ContextBuilder") else ():
        spans += [Span(path, *m.span(1)) for m in pattern.finditer(job.source(path).data) if shift.moves(int(m[1]))]
        for slot in (slot for slot in whole.signature[shift.slot.side] if shift.moves(slot.position)):
            # A row of a table of members.
            row = rb'\{\s*(%d)\s*,\s*"%s"\s*[,}]' % (slot.position, slot.name.text.encode())
            spans += [Span(path, *m.span(1)) for m in re.finditer(row, job.source(path).data)]
    return (edit for span in spans for edit in _renumbered(job, span, shift.step))


def _enumerator(use: Use) -> Variable | None:
    return next((variable for variable in use.scope.variables(use.given.bare)[:1] if variable.type == "enum"), None)


def _enumerators(job: Job, shift: Shift, moving: Sequence[Use]) -> Iterator[Edit]:
    """An enumeration that lists the side gains or loses one."""
    variables = ((use, variable) for use in moving if (variable := _enumerator(use)))
    for use, variable in {(v.name.span.path, v.scope): (use, v) for use, v in variables}.values():
        program, (path, start, _) = use.scope.program, variable.name.span
        text = program.headers[path].text
        braces = braces_at(path, text, text.rfind(b"{", 0, start))
        before = (
            braces.items[: shift.slot.position + 1] if braces and path.startswith(os.path.join(job.root, "")) else []
        )
        is_counted = all(re.fullmatch(rb"\w+(\s*=\s*%d)?" % n, text[s.start : s.end]) for n, s in enumerate(before))
        if (
            braces
            and len(before) > shift.slot.position
            and is_counted
            and b"=" not in text[before[-1].start : before[-1].end]
        ):
            yield from shifted(
                job.source(path),
                braces,
                shift.slot.position,
                shift.step,
                f"{shift.slot.side.name}_{shift.name.upper()}",
            )


def _counter(use: Use) -> Node | None:
    given = use.given.bare
    local = (given.parts[0] if given.kind == "update" else given).declared
    return local if local and use.scope.writes(local) else None


def _counters(job: Job, shift: Shift, moving: Sequence[Use]) -> Iterator[Edit]:
    for counter, use in {counter: use for use in reversed(moving) if (counter := _counter(use))}.items():
        scope, skip = use.scope, f"{counter.text}++; // {shift.name}"
        source, body = job.source(scope.file.path), scope.body
        if shift.step > 0:
            statement = scope.span(
                next(n for n in (use.call, *body.around(use.call)) if body.parents[n].kind == "block")
            )
            start = source.line_starts[source.line_of(statement.start)]
            if not re.search(rb"[;{}]", source.data[start : statement.start]):
                yield Edit(Span(source.path, start, start), source.indent_at(start) + skip + source.newline)
        elif line := re.compile(rb"[ \t]*%s\r?\n" % re.escape(skip.encode())).search(
            source.data, *scope.owner.span[1:]
        ):
            yield Edit(Span(source.path, *line.span()), "")


def _offset(job: Job, use: Use, step: int) -> list[Edit]:
    scope, given = use.scope, use.given
    if not scope.is_written(given):
        job.leave(use.argument, tr("a macro gives this index, which must become {}", use.value + step))
        return []
    text = job.source(scope.file.path).text(*use.argument[1:])
    if (numeral := re.fullmatch(rf"(.*\D){use.value}", text)) and use.constant:
        name, program = f"{numeral[1]}{use.value + step}", scope.program
        for other in (v for v in program.file(use.constant.span.path).variables if v.name.text == name):
            if (program.constant(other) or [None])[0] == use.value + step and (
                other.name.span.path != use.argument.path or other.name.span < use.argument
            ):
                return [Edit(use.argument, name)]
    if given.is_binary("+", "-") and (last := re.search(r"(\s*)([-+])\s*(\d+)$", text)):
        text, step, blank = text[: last.start()], step + int(last[2] + last[3]), last[1]
    else:
        text, blank = f"({text})" if given.kind in ("binary", "choice") else text, " "
    return [Edit(use.argument, f"{text}{blank}{'-+'[step > 0]}{blank}{abs(step)}" if step else text)]
