"""Copying or removing a row in every list that runs parallel to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascend_analyzers.base.commands import CommandError
from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.operators.definition.items import Items
from ascend_analyzers.operators.definition.model import Column
from ascend_analyzers.operators.definition.subject import Subject, subjects_in
from ascend_analyzers.operators.definition.tables import Table
from ascend_analyzers.operators.refactor.draft import Draft, place_of
from ascend_analyzers.operators.refactor.following import Bond
from ascend_analyzers.operators.refactor.init_values import init_value_edits
from ascend_analyzers.operators.refactor.rows import (
    Row,
    TableList,
    aligned_length,
    counterpart,
    lead_of,
    lists_of,
    stride_of,
    tables_of,
)

# Columns that come from one variable or macro have the same key.
_Key = tuple[Span | None, tuple[Name, ...] | None]


class _Change(NamedTuple):
    found: TableList
    # Runs of entries, each of which is removed, or is repeated after itself.
    runs: list[range]
    # What a repeated entry becomes, if not itself.
    dtype: str | None


class ListEdit:
    """A copy of rows as `dtype`, or without one their removal."""

    def __init__(self, draft: Draft, rows: Sequence[Row], dtype: str | None) -> None:
        self._draft, self._whole, self._dtype = draft, draft.before, dtype
        self._origin = rows[0]
        self._changes: dict[_Key, _Change] = {}
        # The row in each table that changes.
        self.rows: list[Row] = []
        for row in rows:
            if all(row.table.socs != done.table.socs for done in self.rows):
                self._plan(row)
                self._plan_parallel_tables()

    def retyped(self) -> list[str]:
        """The tensors that have the new dtype in the new row."""
        changes = ((found, self._changes.get(_key(found.column))) for found in lists_of(self._origin.table))
        return list(dict.fromkeys(found.tensor.name.text for found, change in changes if change and change.dtype))

    def apply(self) -> None:
        """A list that is not written out may still come right, like `formats(dtypes.size(), ND)`: reading tells."""
        edits: list[Edit] = []
        for change in self._changes.values():
            edits += self._edits_for(change)
        self._draft.apply([*edits, *self._init_value_edits()])
        self._verify()

    def _plan(self, row: Row) -> None:
        check_editable(self._whole.subject, row.table)
        length, stride = len(row.lead.column.names), stride_of(row.table, row.lead)
        if self._dtype is None and length == 1:
            raise CommandError(tr("this is the only entry of {}{}", row.lead.label, on(row.table)))
        self.rows.append(row)
        for found in lists_of(row.table):
            size = len(found.column.names)
            is_beside = found.main is row.lead.column if row.lead.is_crossed else not found.is_crossed
            if found.main is None and size == row.table.row_count:
                runs = [range(start, start + stride) for start in row.expanded()[::stride]]
            elif is_beside and size == length:
                runs = [range(row.position, row.position + 1)]
            else:
                continue
            dtype = self._dtype if found.holds_dtypes and row.name == self._origin.name else None
            is_retyped = dtype and Bond(self._whole.subject, row, found).takes(dtype)
            self._changes.setdefault(_key(found.column), _Change(found, runs, dtype if is_retyped else None))

    def _plan_parallel_tables(self) -> None:
        """A table that takes any list that changes must change in all its others, at the same place."""
        source = self.rows[-1]
        for table in tables_of(self._whole.subject):
            shared = [found for found in lists_of(table) if _key(found.column) in self._changes]
            is_done = any(table.socs == row.table.socs for row in self.rows)
            # The operator's own lists need not agree where every SoC overrides some of them.
            if is_done or not shared or not (table.socs or table.row_count):
                continue
            check_editable(self._whole.subject, table)
            lead = counterpart(table, source.lead) or lead_of(table, shared[0])
            fits = lead and (lead.is_crossed, len(lead.column.names)) == (
                source.lead.is_crossed,
                len(source.lead.column.names),
            )
            row = Row(table, lead, source.position) if lead and fits else None
            if row is None or not (row.name == source.name or any(found.holds_dtypes for found in shared)):
                where = place_of(self._whole, shared[0].column.literal or shared[0].column.site.argument)
                users = quoted(table.socs) or tr("the operator's own table")
                message = tr("{} ({}) is shared with {}, where this is another row", shared[0].label, where, users)
                raise CommandError(tr("{}; give each its own list first", message))
            self._plan(row)
            self._plan_parallel_tables()

    def _edits_for(self, change: _Change) -> list[Edit]:
        editor, column = self._whole.editor, change.found.column
        spans = editor.elements(column)
        if spans is None:
            edits = list((not change.dtype and editor.recount(column, len(self._intended(column)))) or ())
        elif editor.has_fixed_size(spans[0]):
            where = place_of(self._whole, spans[0])
            raise CommandError(tr("{} ({}) is an array of a fixed size", change.found.label, where))
        else:
            items = Items(editor.source(spans[0].path), spans, in_macro=editor.in_directive(spans[0]))
            edits = list(self._item_edits(items, [editor.text(span) for span in spans], change))
        for edit in edits:
            if edit.span.path != self._whole.subject.definitions.path:
                where = place_of(self._whole, edit.span)
                raise CommandError(
                    tr("{} is written in {}, which other operators may share", change.found.label, where)
                )
        return edits

    def _item_edits(self, items: Items, texts: list[str], change: _Change) -> Iterator[Edit]:
        if self._dtype is None:
            yield from items.remove({index for run in change.runs for index in run})
            return
        names = change.found.column.names
        for run in change.runs:
            copies = [texts[i].removesuffix(names[i]) + change.dtype if change.dtype else texts[i] for i in run]
            yield from items.insert_after(run[-1], copies)

    def _init_value_edits(self) -> Iterator[Edit]:
        for tensor, column, main in (found for row in self.rows for found in lists_of(row.table) if found.holds_dtypes):
            change = self._changes.get(_key(column))
            if change and column is main and tensor.init_values == len(column.names) > 1:
                index, copy = change.runs[0].start, self._dtype is not None
                yield from init_value_edits(self._whole, tensor, index, copy=copy, dtype=change.dtype)

    def _intended(self, column: Column) -> list[str]:
        names, change = column.names, self._changes.get(_key(column))
        for run in reversed(change.runs) if change else ():
            old = names[run.start : run.stop]
            copies = [change.dtype] * len(old) if change and change.dtype else old
            names[run.start : run.stop] = old + copies if self._dtype else []
        return names

    def _is_derived(self, column: Column, names: Sequence[str]) -> bool:
        """Whether code works the new entries out from another list's, and leaves the old ones as they were."""
        change, old = self._changes.get(_key(column)), list(names)
        if not change or not self._dtype or self._whole.editor.elements(column) is not None:
            return False
        for run in change.runs:
            del old[run.stop : run.stop + len(run)]
        return old == column.names and len(names) == len(self._intended(column)) and "DT_UNDEFINED" not in names

    def _verify(self) -> None:
        whole = self._whole
        after = {subject.operator.name.text: dict(_all_lists(subject)) for subject in self._draft.subjects()}
        for subject in subjects_in(whole.project, whole.subject.definitions.path):
            name = subject.operator.name.text
            for place, found in _all_lists(subject):
                read = after.get(name, {}).get(place)
                intended = self._intended(found.column) if name == whole.type else found.column.names
                if read and read.column.names == intended:
                    continue
                if read and name == whole.type and self._is_derived(found.column, read.column.names):
                    self._changes[_key(found.column)] = self._changes[_key(found.column)]._replace(dtype=None)
                    continue
                where = place_of(whole, found.column.site.argument)
                if name != whole.type:
                    raise CommandError(tr("{} ({}) is shared with the operator `{}`", found.label, where, name))
                raise CommandError(tr("{} ({}) is computed, not written out entry by entry", found.label, where))


def check_editable(subject: Subject, table: Table) -> None:
    if subject.definitions.findings:
        raise CommandError(tr("mend the definition first: {}", subject.definitions.findings[0].message))
    for found in lists_of(table):
        if found.column.entries is None:
            raise CommandError(tr("{} is computed by code that could not be followed", found.label))
    if not table.trusted or not table.known:
        cause = next((f": {gap.reason}" for gap in subject.operator.gaps), "")
        raise CommandError(tr("the table{} is built by code that could not be followed{}", on(table), cause))
    if not table.tensors:
        raise CommandError(tr("the operator has no tensors, and so no rows"))
    if not table.row_count:
        odd = next((a for a in table.aligned if a.length != aligned_length(table)), None)
        cause = (
            tr("the lists of {} and the first tensor differ in length", odd.tensor.label) if odd else tr("it is empty")
        )
        raise CommandError(tr("mend the table{} first: {}", on(table), cause))
    if table.row_count > (limit := subject.settings.limits.expanded_rows):
        raise CommandError(tr("the table has {} rows, and `limits.expanded-rows` is {}", table.row_count, limit))


def on(table: Table) -> str:
    return tr(" on {}", quoted(table.socs)) if table.socs else ""


def _key(column: Column) -> _Key:
    return column.literal, column.entries


def _all_lists(subject: Subject) -> Iterator[tuple[tuple[str, str], TableList]]:
    for table in tables_of(subject):
        for soc in table.socs or [""]:
            yield from (((soc, found.label), found) for found in lists_of(table))
