"""Adding, removing and renaming an input, an output or an attribute."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import product

from ascend_analyzers.base.commands import CommandError, Outcome
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.repository.layout import CODE_SUFFIXES, SOURCE_SUFFIXES
from ascend_analyzers.operators.signature import (
    binary,
    callers,
    definition,
    host_tests,
    indices,
    kernel,
    launchers,
    pages,
    prototype,
    shared_code,
    sheets,
    twins,
    visits,
)
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.prototype_edits import rename_in_definition
from ascend_analyzers.operators.whole.slots import Slot

_PARTS = (prototype, binary, indices, kernel, launchers, sheets, host_tests, pages, callers, twins, visits, definition)


def shift_members(job: Job, shifts: Sequence[Shift]) -> Outcome:
    """There are two for a tensor that is changed in place, which is an input and an output."""
    for shift, part in product(shifts, _PARTS):
        if not (shift.is_partial and part in (indices, sheets, host_tests)):
            part.write(job, shift)
    label, position = shift.slot.label, shift.slot.position
    if len(shifts) > 1:
        label = tr("the input and output `{}`", shift.name)
    if shift.step > 0:
        return job.finish(tr("Add {}", label), tr("Added {} at position {}", label, position))
    return job.finish(tr("Remove {}", label), tr("Removed {}", label))


def rename_member(job: Job, slots: Sequence[Slot], new: str) -> Outcome:
    """An input and an output of one name are the same tensor, and stay so."""
    old = slots[0].name.text
    for slot in slots:
        prototype.rename(job, slot, new)
        pages.rename(job, slot, new)
    sheets.rename(job, slots[0], new)
    for side, position, _ in slots:
        whole = job.after()
        fixes = rename_in_definition(whole, whole.signature[side][position], new)
        if not fixes or any(
            edit.span.path.endswith(CODE_SUFFIXES) and not edit.span.path.startswith(job.root)
            for edit in fixes[0].edits
        ):
            raise CommandError(
                tr("the name `{}` is computed, or is written in a file that other operators may share", old)
            )
        in_kernel = sorted({edit.span.path for edit in fixes[0].edits} & set(job.code(Role.KERNEL).paths))
        borrowers = shared_code.borrowers_of(job, Role.KERNEL) if in_kernel else {}
        for path, others in ((path, shared_code.operators_with(borrowers, path)) for path in in_kernel):
            if others and not path.endswith(SOURCE_SUFFIXES):
                raise CommandError(
                    tr("the macros of `{}` in {} are used by {} too", old, os.path.basename(path), quoted(others))
                )
        job.take(fixes[0])
    whole = job.after()
    names = {side: [slot.name.text for slot in whole.signature[side]] for side in Side}
    if any(names[side][position] != new or old in names[side] for side, position, _ in slots):
        raise CommandError(tr("the declarations are computed, so the edited definition would not read as intended"))
    job.apply([Edit(span, new) for span in definition.groups_named(job, old)] if side is Side.ATTRIBUTE else ())
    _rename_strings(job, whole, old, new)
    if (
        any(slot.name.text == new for slot in whole.signature[Side.INPUT])
        and len(slots) == 1
        and slots[0].side is Side.OUTPUT
    ):
        visits.leave_in_place(job, slots[0], new)
    twins.leave_definitions(job, old, is_wanted=False)
    visits.leave_mentions(job, old, tr("this still says `{}`", old))
    visits.leave_aliases(job, slots[0], tr("this is named after `{}`", old))
    return job.finish(tr("Rename `{}`", old), tr("Renamed `{}` to `{}`", old, new))


def _rename_strings(job: Job, whole: WholeOperator, old: str, new: str) -> None:
    """Host code names a member in its messages. A string that is compared with something is a value."""
    name = re.compile(rb'(==\s*|!=\s*|(?:cmp|compare|find|count|at)\([^()]*|\[)?"(%s)"' % re.escape(old.encode()))
    texts = {
        path: code_text(job.source(path))
        for path in whole.host.paths
        if whole.host.is_alone and path != whole.operator.path
    }
    found = [(Span(path, *match.span(2)), match[1]) for path, text in texts.items() for match in name.finditer(text)]
    for path in job.code(Role.ACLNN).paths:
        text = code_text(job.source(path))
        lists = re.finditer(rb"\b%s\s*,[^;]*?OP_ATTR_NAMES\s*\(([^()]*)" % re.escape(whole.type.encode()), text)
        found += [
            (Span(path, *match.span(2)), None) for listed in lists for match in name.finditer(text, *listed.span(1))
        ]
    if not any(is_value for _, is_value in found):
        job.apply(Edit(span, new) for span, _ in found)
    for span in {span.path: span for span, _ in found if any(is_value for _, is_value in found)}.values():
        job.leave(span, tr("this may be the name `{}`, or a value", old))
