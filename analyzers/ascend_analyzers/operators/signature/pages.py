"""The README's tables, and the aclnn pages."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.hardware.socs import same_soc
from ascend_analyzers.operators.companions.pages import (
    ParameterRow,
    aclnn_pages,
    kind_of,
    new_row,
    read_parameters,
    with_dtypes,
)
from ascend_analyzers.operators.companions.readme import has_product, read_support_table
from ascend_analyzers.operators.definition.model import Attribute
from ascend_analyzers.operators.repository.layout import letters_of
from ascend_analyzers.operators.signature.job import Job, Shift
from ascend_analyzers.operators.signature.spellings import in_any_case, in_prose
from ascend_analyzers.operators.signature.twins import has_cpu_kernel
from ascend_analyzers.operators.whole.edits import insert_after, insert_before, separator_before
from ascend_analyzers.operators.whole.slots import Slot

_TYPE_NAMES = {"Int": "INT64", "Float": "FLOAT", "Bool": "BOOL", "String": "STRING"}


def _readme(job: Job) -> Source:
    return job.source(os.path.join(job.root, "README.md")) if job.before.is_main else Source("", b"")


def _rows(job: Job) -> list[ParameterRow]:
    return read_parameters(job.project, path) if (path := _readme(job).path) else []


def rows_for(job: Job, slot: Slot) -> list[ParameterRow]:
    named = [row for row in _rows(job) if letters_of(row.name.text) == letters_of(slot.name.text)]
    return [row for row in named if row.side is slot.side] or named[:1] * (slot.side is not Side.OUTPUT)


def write(job: Job, shift: Shift) -> None:
    whole, source, (side, position, member) = job.after(), _readme(job), shift.slot
    rows = _rows(job)
    if shift.step < 0:
        # Pages of aclnn's making call an attribute an input.
        namesakes = {own for own, slots in whole.signature.items() for s in slots if s.name.text == shift.name} - {side}
        job.apply(whole.editor.remove_lines(row.span) for row in rows_for(job, shift.slot) if row.side not in namesakes)
    elif rows and not rows_for(job, shift.slot):
        earlier, later = (
            [row for slot in slots for row in rows_for(job, slot)[:1]]
            for slots in (whole.signature[side][:position], whole.signature[side][position:])
        )
        outputs = [row for row in rows if row.side is Side.OUTPUT and side is not Side.OUTPUT]
        anchor = earlier[-1] if earlier else next(iter(later or outputs), rows[-1])
        model = next(iter(rows_for(job, shift.like) if shift.like else []), anchor)
        dtypes = _TYPE_NAMES.get(member.type, member.type) if isinstance(member, Attribute) else None
        text = new_row(source, model, shift.name, kind_of(side, is_optional=shift.slot.presence == "optional"), dtypes)
        separator = separator_before(source, anchor.span, "")
        is_after = earlier or not (later or outputs)
        job.apply(
            [insert_after(anchor.span, separator + text) if is_after else insert_before(anchor.span, text + separator)]
        )
        for row in rows_for(job, shift.slot)[:1]:
            job.leave(row.name.span, tr("describe `{}`", shift.name))


def rename(job: Job, slot: Slot, new: str) -> None:
    job.apply([Edit(row.name.span, new) for row in rows_for(job, slot) if row.name.text == slot.name.text])
    job.leave_each((row.name.span for row in rows_for(job, slot)), tr("this still says `{}`", slot.name.text))


def dtype_rows(job: Job, slot: Slot) -> list[ParameterRow]:
    """A README often has aclnn's names, in the definition's order."""
    slots = job.before.signature[slot.side]
    rows = [row for row in _rows(job) if row.side is slot.side]
    taken = {
        row.name.span for others in job.before.signature.values() for other in others for row in rows_for(job, other)
    }
    placed = rows[slot.position :][: len(rows) == len(slots)]
    return rows_for(job, slot)[:1] or [row for row in placed if row.name.span not in taken]


def add_dtypes(job: Job, slot: Slot, likes: Mapping[str, str]) -> None:
    """A cell without the model says something else than the definition."""
    for row in (row for row in dtype_rows(job, slot) if row.dtypes):
        written = {name.text for name in row.dtypes}
        lacking = [dtype for dtype in likes if dtype not in written]
        job.apply([with_dtypes(_readme(job), row, [dtype for dtype in lacking if likes[dtype] in written])])
        for dtype in [dtype for dtype in lacking if likes[dtype] not in written][:1]:
            job.leave(row.name.span, tr("this page does not have `{}`", dtype))
    for dtype, like in likes.items() if not any(row.dtypes for row in dtype_rows(job, slot)) else ():
        if not _in_readme(job, slot, dtype):
            job.leave_unvisited(_in_readme(job, slot, like), tr("this page does not have `{}`", dtype))


def remove_dtype(job: Job, slot: Slot, dtype: str, had: set[str], message: str) -> None:
    """A cell with more than the definition had speaks of aclnn or of the AI CPU, which may keep the dtype."""
    names = [name for row in dtype_rows(job, slot) for name in row.dtypes]
    at = next((at for at, name in enumerate(names) if name.text == dtype), None)
    if at is not None and len(names) > 1 and {name.text for name in names} <= had and not has_cpu_kernel(job):
        span = names[at].span
        span = span._replace(start=names[at - 1].span.end) if at else span._replace(end=names[1].span.start)
        text = _readme(job).text(*span[1:])
        if text.count("`") % 2 == 0 and not re.search("<(?!br)", text):
            job.apply([Edit(span, "")])
            return
    job.leave_unvisited(_in_readme(job, slot, dtype), message)


def _in_readme(job: Job, slot: Slot, dtype: str) -> list[Span]:
    """In the tensor's row, or else on a line that names it."""
    source, rows = _readme(job), dtype_rows(job, slot)
    lines = re.finditer(rb"(?im)^.*\b%s\b.*$" % in_any_case(slot.name.text), source.data)
    places = [row.span[1:] for row in rows] or [line.span() for line in lines]
    found = (re.compile(in_prose(dtype).encode(), re.I).search(source.data, *place) for place in places)
    return [Span(source.path, *match.span()) for match in found if match][:1]


def add_soc(job: Job, soc: str) -> None:
    """An aclnn page is a promise to users, which only its author can make."""
    for path in (_readme(job).path, *aclnn_pages(job.project, job.root)) if job.before.is_main else ():
        table = read_support_table(job.project, path) if job.source(path).data else []
        rows = [row for row in table if same_soc(row.soc, soc)]
        for row in rows[: not any(row.supported for row in rows)]:
            if path == _readme(job).path:
                job.apply([Edit(row.mark, row.yes)])
            else:
                job.leave(row.mark, tr("this page says that `{}` is not supported", soc))
        for row in table[: not rows and path == _readme(job).path and has_product(soc)]:
            job.leave(row.mark, tr("this page does not have `{}`", soc))


def leave_pages(job: Job, pattern: str, message: str, unless: str = "") -> None:
    """In each aclnn page, at the first match."""
    for path in aclnn_pages(job.project, job.root) if job.before.is_main else ():
        data = job.source(path).data
        if (match := re.search(pattern.encode(), data)) and not (unless and re.search(unless.encode(), data)):
            job.leave(Span(path, *match.span()), message)
