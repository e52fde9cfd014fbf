"""Which dtype rows of a definition no test case covers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ascend_analyzers.cases.host import HostCases
from ascend_analyzers.cases.matching import Claim, RowIndex
from ascend_analyzers.cases.places import files_testing
from ascend_analyzers.cases.sheet import Family, Sheet, read_sheet
from ascend_analyzers.cases.ttk import TtkCases
from ascend_analyzers.core import markdown
from ascend_analyzers.core.commands import Invocation, Outcome
from ascend_analyzers.core.features import Lens
from ascend_analyzers.core.project import Project
from ascend_analyzers.opdef.display import row_grid
from ascend_analyzers.opdef.kind import subjects_in
from ascend_analyzers.opdef.rules.subject import Subject

COMMAND = "ascend.coverage"
_MOST_LISTED = 8


def open_cases(project: Project, sheet: Sheet) -> HostCases | TtkCases:
    return HostCases(project, sheet) if sheet.family is Family.HOST else TtkCases(project, sheet)


def passing_cases(cases: HostCases | TtkCases) -> list[Sequence[Claim]]:
    """What each case that runs, and is meant to succeed, says about its tensors."""
    if isinstance(cases, HostCases):
        return [cases.claims(row) for row in cases.successes]
    enabled = (sides for sides, rows in cases.groups.items() if any(map(cases.is_enabled, rows)))
    return [cases.claims(sides, with_formats=True) for sides in enabled]


def _gaps(project: Project, subject: Subject) -> Iterator[tuple[RowIndex, list[int]]]:
    """Each table with its uncovered rows; nothing for an operator whose tests are not kept in CSV files."""
    sheets = filter(None, (read_sheet(project, path) for path in files_testing(project, subject.operator.path)))
    opened = (open_cases(project, sheet) for sheet in sheets)
    files = [(c, passing_cases(c)) for c in opened if c.subject and c.subject.operator.name == subject.operator.name]
    for table in subject.trusted_tables if files else ():
        index = RowIndex(table, project.settings.limits.expanded_rows)
        own = (found for cases, found in files if any(other.table.socs == table.socs for other in cases.indexes))
        if index.count:
            yield index, index.uncovered(claims for found in own for claims in found)


def _summary(index: RowIndex, rows: list[int]) -> str:
    title = f"CSV tests cover {index.count - len(rows)} of {index.count} dtype rows"
    title += f" on {', '.join(index.table.socs)}" if index.table.socs else ""
    listed = ", ".join(str(row + 1) for row in rows[:_MOST_LISTED]) + (", …" if len(rows) > _MOST_LISTED else "")
    return f"{title}; untested: {listed}" if rows else title


def lenses(project: Project, path: str) -> Iterator[Lens]:
    for subject in subjects_in(project, path):
        span = (subject.operator.class_name or subject.operator.name).span
        for index, rows in _gaps(project, subject) if span.path == path else ():
            yield Lens(span, _summary(index, rows), Invocation(COMMAND, path))


def report(project: Project, invocation: Invocation) -> Outcome:
    summaries, sections, tables = [], [], []
    for subject in subjects_in(project, invocation.path):
        name = subject.operator.name.text
        for index, rows in _gaps(project, subject):
            grid = row_grid(index.table, rows)
            cells = [list(map(markdown.escape, line)) for line in (grid.header, *grid.rows)]
            summaries.append(_summary(index, rows))
            sections.append(f"**{markdown.escape(name)}**: {markdown.escape(summaries[-1])}")
            sections += [markdown.table(cells[0], cells[1:])] if rows else []
            untested = [row + 1 for row in rows]
            tables.append({"operator": name, "socs": index.table.socs, "rows": index.count, "untested": untested})
    return Outcome(". ".join(summaries) or "no CSV test cases were found", "\n\n".join(sections), {"tables": tables})
