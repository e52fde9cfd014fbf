"""A new dtype in every row that has another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.language import tr
from ascend_analyzers.operators.definition.subject import Subject
from ascend_analyzers.operators.refactor import row_edits
from ascend_analyzers.operators.refactor.choices import lacks, taken_dtypes
from ascend_analyzers.operators.refactor.draft import Draft
from ascend_analyzers.operators.refactor.following import INDEX_DTYPES
from ascend_analyzers.operators.refactor.lists import check_editable
from ascend_analyzers.operators.refactor.rows import Row, lead_of, lists_of
from ascend_analyzers.operators.signature.job import Job

# The SoCs of a table, and a position in it.
_Place = tuple[tuple[str, ...], int]


def add_dtype(job: Job, dtype: str, like: str, soc: str | None, tensor: str | None) -> tuple[list[str], list[str]]:
    """Gives the SoCs and the tensors that gain it."""
    socs, tensors, done = list[str](), list[str](), set[_Place]()
    while row := next(_missing(subject := job.after().subject, dtype, like, soc, tensor, done), None):
        done.add((tuple(row.table.socs), row.position))
        outcome = row_edits.duplicate(step := Draft(job.project, subject), [row], dtype, soc, is_step=True)
        assert outcome.change and outcome.data
        job.left += step.left
        job.take(outcome.change)
        job.notes += cast(list[str], outcome.data["notes"])
        socs += cast(list[str], outcome.data["socs"])
        tensors += cast(list[str], outcome.data["tensors"])
    if not done:
        raise CommandError(
            tr(
                "no row has `{}` and could be repeated with `{}`: it is there already, or the hardware lacks it",
                like,
                dtype,
            )
            + ("" if tensor else tr("; `--tensor` chooses another tensor"))
        )
    return list(dict.fromkeys(socs)), list(dict.fromkeys(tensors))


def _missing(
    subject: Subject, dtype: str, like: str, soc: str | None, tensor: str | None, done: set[_Place]
) -> Iterator[Row]:
    """A list that code works out may give a copy other dtypes than we would, so a row is done only once."""
    for table in (table for table in subject.tables if soc is None or soc in table.socs):
        check_editable(subject, table)
        if table.socs and all(lacks(subject, table, own, dtype) for own in ([soc] if soc else table.socs)):
            continue
        candidates = (lead_of(table, found) for found in (None, *lists_of(table)))
        leads = (lead for lead in candidates if lead and tensor in (None, lead.tensor.name.text))
        having = [lead for lead in leads if lead.holds_dtypes and like in lead.column.names]
        for lead in sorted(having, key=lambda own: set(own.column.names) <= INDEX_DTYPES and dtype not in INDEX_DTYPES)[
            :1
        ]:
            rows = (Row(table, lead, position) for position, name in enumerate(lead.column.names) if name == like)
            rows = (row for row in rows if (tuple(table.socs), row.position) not in done)
            yield from (row for row in rows if dtype not in taken_dtypes(subject, row, [dtype]))
