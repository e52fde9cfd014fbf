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
from ascend_analyzers.operators.refactor.lists import check_editable
from ascend_analyzers.operators.refactor.rows import Row, lead_of, lists_of
from ascend_analyzers.operators.signature.job import Job

# The SoCs of a table, and a position in it.
_Place = tuple[tuple[str, ...], int]


def add_dtype(job: Job, dtype: str, like: str, soc: str | None) -> list[str]:
    """Gives the SoCs that gain it."""
    socs, done = list[str](), set[_Place]()
    while (subject := job.after().subject) and (row := next(_missing(subject, dtype, like, soc, done), None)):
        done.add((tuple(row.table.socs), row.position))
        outcome = row_edits.duplicate(step := Draft(job.project, subject), [row], dtype, soc, is_step=True)
        assert outcome.change and outcome.data
        job.left += step.left
        job.take(outcome.change)
        job.notes += cast(list[str], outcome.data["notes"])
        socs += cast(list[str], outcome.data["socs"])
    if not done:
        raise CommandError(
            tr(
                "no row has `{}` and could be repeated with `{}`: it is there already, or the hardware lacks it",
                like,
                dtype,
            )
        )
    return list(dict.fromkeys(socs))


def _missing(subject: Subject, dtype: str, like: str, soc: str | None, done: set[_Place]) -> Iterator[Row]:
    """A list that code works out may give a copy other dtypes than we would, so a row is done only once."""
    for table in (table for table in subject.tables if soc is None or soc in table.socs):
        check_editable(subject, table)
        if table.socs and all(lacks(subject, table, own, dtype) for own in ([soc] if soc else table.socs)):
            continue
        leads = (lead_of(table, found) for found in (None, *lists_of(table)))
        for lead in [lead for lead in leads if lead and lead.holds_dtypes and like in lead.column.names][:1]:
            rows = (Row(table, lead, position) for position, name in enumerate(lead.column.names) if name == like)
            rows = (row for row in rows if (tuple(table.socs), row.position) not in done)
            yield from (row for row in rows if dtype not in taken_dtypes(subject, row, [dtype]))
