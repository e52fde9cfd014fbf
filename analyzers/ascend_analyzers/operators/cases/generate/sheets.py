"""Starter cases as a new CSV file, or as insertions into one that exists."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Change, Edit, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted, joined
from ascend_analyzers.base.source import Span
from ascend_analyzers.base.transaction import Transaction, private_copy
from ascend_analyzers.operators.cases.coverage import open_cases, passing_cases
from ascend_analyzers.operators.cases.format import findings
from ascend_analyzers.operators.cases.generate.starters import Starters
from ascend_analyzers.operators.cases.generate.target import Target
from ascend_analyzers.operators.cases.host import HostCases
from ascend_analyzers.operators.cases.matching import RowIndex, key_of
from ascend_analyzers.operators.cases.naming import ASPECTS, split_column, unique
from ascend_analyzers.operators.cases.sheet import Family, Sheet
from ascend_analyzers.operators.cases.vocabulary import ANNOTATION, CASE_NAME, RESULT


class Extension(NamedTuple):
    path: str
    # Insertions only, so that every cell is kept.
    edits: list[Edit]
    summary: str


def _line(family: Family, cells: Iterable[str]) -> str:
    if family is not Family.HOST:
        cells = ('"' + cell.replace('"', '""') + '"' if set(cell) & set(',"\r\n') else cell for cell in cells)
    return ",".join(cells)


def new_sheet(family: Family, starters: Starters) -> str:
    rows = ([case[column] for column in starters.columns] for case in starters.cases.values())
    return "".join(_line(family, cells) + "\n" for cells in (starters.columns, *rows))


def _starter_columns(target: Target, cases: HostCases, columns: Iterable[str]) -> dict[str, str]:
    """For the columns that a file spells its own way, the starter's column that means the same."""
    prefixes = {key_of(named.tensor): named.prefix for named in target.names.tensors}
    attributes = {named.attribute.name.text: named.column for named in target.names.attributes}
    fixed = {cases.result_column: RESULT, cases.name_column or CASE_NAME: CASE_NAME}
    same = {}
    for column in columns:
        meaning = cases.meaning(column)
        if column in fixed:
            same[column] = fixed[column]
        elif column in attributes.values() and not meaning.tensor:
            # A driver that omits an attribute passes the later ones at the wrong positions.
            same[column] = column
        elif meaning.tensor and key_of(meaning.tensor) in prefixes:
            aspect = meaning.role if meaning.role in ASPECTS else split_column(column)[1]
            same[column] = f"{prefixes[key_of(meaning.tensor)]}_{aspect}"
        elif meaning.attribute and meaning.attribute.name.text in attributes:
            same[column] = attributes[meaning.attribute.name.text]
    return same


def _is_read_otherwise(role: str, starters: Starters, column: str) -> bool:
    """An attribute's cell may be read as a dtype's name, or a list's as one number."""
    return role == "dtype" or (role == "integer" and any(" " in own.get(column, "") for own in starters.cases.values()))


def _verify(target: Target, path: str, edits: list[Edit]) -> None:
    """The header and the driver may read a column otherwise than we take it."""
    steps = Transaction(copy := private_copy(target.project))
    steps.put(steps.result_of([Change("", tuple(edits))]))
    before, after = (
        [found for found in findings(project, path) if found.severity is Severity.ERROR]
        for project in (target.project, copy)
    )
    for found in (found for found in after if all(found.rule != old.rule for old in before)):
        raise CommandError(
            tr("the edit would cause a new {} ({}): {}", found.severity.label, found.rule, found.message)
        )


def extension(target: Target, sheet: Sheet, starters: Starters) -> Extension:
    """New columns are empty in the old rows, which both loaders treat as they did the missing column."""
    cases, header = open_cases(target.project, sheet), sheet.header.cells
    is_host = isinstance(cases, HostCases)
    name_column = CASE_NAME if is_host else "testcase_name"
    own_name = cases.name_column or CASE_NAME if isinstance(cases, HostCases) else name_column
    is_ragged = any(len(row.cells) > len(header) or (is_host and len(row.cells) < len(header)) for row in sheet.rows)
    if is_ragged or (own_name if is_host else "op_name") not in header:
        raise CommandError(tr("its rows do not line up with its header; `check` says where"))
    same = _starter_columns(target, cases, header) if isinstance(cases, HostCases) else {}
    present = {same.get(column, column) for column in header}
    added = [column for column in starters.columns if column not in present]
    if isinstance(cases, HostCases) and (suite := cases.suite) and suite.chain:
        # A header that spells its columns another way would not read the starter's.
        spelt = {column: name for name, column in _starter_columns(target, cases, suite.reads).items()}
        added = [spelt.get(column, column) for column in added]
        added = [name for name in added if name not in header and (suite.knows(name) or name == ANNOTATION)]
        same |= {name: column for column, name in spelt.items() if name in added}
        # Such a cell is copied from an old row.
        for column in (column for column in header if cases.meaning(column).attribute and column in suite.reads):
            if _is_read_otherwise(suite.reads[column].role, starters, same.get(column, "")):
                same[column] = ""
    index = RowIndex(target.table, target.project.settings.limits.expanded_rows)
    rows = [row for row in index.uncovered(passing_cases(cases)) if row in starters.cases]
    if not rows:
        added = [column for column in added if column not in (ANNOTATION, "remark")]

    # The annotation stays last, where a carriage return does no harm.
    position = len(header) - (header[-1] == ANNOTATION)
    edits = []
    for row in (sheet.header, *sheet.rows) if added else ():
        spans = list(sheet.cell_spans(row))[:position]
        cells = [""] * (position - len(spans)) + (added if row is sheet.header else [""] * len(added))
        edits.append(Edit(Span(sheet.path, spans[-1].end, spans[-1].end), "," + ",".join(cells)))

    # Columns of the file's own, such as the core count, may have no default.
    model = cases.successes[0] if isinstance(cases, HostCases) and cases.successes else None
    copied = [c for c in header if c not in same and not c.startswith("expect") and split_column(c)[1] not in ASPECTS]
    copied += [column for column, meant in same.items() if not meant]
    inherited = {column: sheet.text(model, column) for column in copied} if model else {}
    taken, newline, lines = {sheet.text(row, own_name) for row in sheet.rows}, sheet.source.newline, []
    for case in (starters.cases[row] for row in rows):
        case = case | {name_column: unique(case[name_column], taken)}
        columns = (*header[:position], *added, *header[position:])
        lines.append(_line(sheet.family, (case.get(same.get(c, c), inherited.get(c, "")) for c in columns)) + newline)
    if lines:
        end = len(sheet.source.data)
        text = ("" if sheet.source.data.endswith((b"\n", b"\r")) else newline) + "".join(lines)
        before = edits.pop().text if edits and edits[-1].span.start == end else ""
        edits.append(Edit(Span(sheet.path, end, end), before + text))
    _verify(target, sheet.path, edits)
    counts = [counted(len(found), word) for found, word in ((added, "column"), (rows, "row")) if found]
    return Extension(sheet.path, edits, joined(counts))
