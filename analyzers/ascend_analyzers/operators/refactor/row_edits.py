"""Duplicating and removing a row: in the definition, the binary configs and the IR."""

from __future__ import annotations

from collections.abc import Sequence

from ascend_analyzers.base.commands import CommandError, Outcome
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.operators.definition.tables import expansion
from ascend_analyzers.operators.refactor.binary import Kernels
from ascend_analyzers.operators.refactor.choices import lacks, taken_dtypes
from ascend_analyzers.operators.refactor.draft import Draft
from ascend_analyzers.operators.refactor.hardware import keep_rows, lack_of
from ascend_analyzers.operators.refactor.lists import ListEdit, on
from ascend_analyzers.operators.refactor.prototype import update_prototype
from ascend_analyzers.operators.refactor.rows import Row, counterpart, tables_of
from ascend_analyzers.operators.whole.binary_match import rows_of


def duplicate(
    draft: Draft, rows: Sequence[Row], dtype: str, only: str | None = None, *, is_step: bool = False
) -> Outcome:
    """With `only`, the other SoCs that share the table get one of their own."""
    whole, origin = draft.before, rows[0]
    if not origin.lead.holds_dtypes:
        raise CommandError(tr("{} holds formats; put the cursor on a dtype", origin.lead.label))
    if origin.table.socs and all(lacks(whole.subject, origin.table, soc, dtype) for soc in origin.table.socs):
        raise CommandError(tr("there is no hardware support for `{}`{}", dtype, on(origin.table)))
    if origin.lead.is_crossed and dtype in origin.lead.column.names:
        raise CommandError(tr("{} already has `{}`", origin.lead.label, dtype))
    others = (row for row in rows[1:] if not all(lacks(whole.subject, row.table, soc, dtype) for soc in row.table.socs))
    edit = ListEdit(draft, [origin, *(row for row in others if dtype not in taken_dtypes(whole.subject, row))], dtype)
    edit.apply()
    copies = [_copy_of(draft, row) for row in edit.rows]
    for row, copy in zip(edit.rows, copies, strict=True):
        if any(row is asked for asked in rows) and _repeats(copy):
            raise CommandError(tr("the table{} already has this row as `{}`", on(row.table), dtype))
    socs = []
    for row, copy in zip(edit.rows, copies, strict=True):
        old, new = rows_of(row.table), rows_of(copy.table)
        pairs = [(old[a], new[b]) for a, b in zip(row.expanded(), copy.expanded(), strict=False)] if old else []
        # Other tensors may have had the dtype, and those rows stay.
        had = set(expansion(row.table)).__contains__
        for soc in row.table.socs:
            if dtype in copy.dtypes() and lacks(whole.subject, row.table, soc, dtype):
                keep_rows(draft, soc, had, lack_of(soc, [dtype]))
                continue
            if only not in (None, soc):
                keep_rows(draft, soc, had, tr("`{}` is not to have `{}`", soc, dtype))
                continue
            socs.append(soc)
            if kernels := Kernels.of(whole, soc, row.table):
                if key := kernels.hand_made_key(pairs):
                    draft.leave(key, tr("add kernels for `{}`; each has a hand-made `simplified_key`", dtype))
                else:
                    draft.apply(kernels.add(pairs))
    update_prototype(draft)
    if not is_step:
        _note_other_tables(draft, edit.rows)
    summary = tr("Added row {} with `{}` for {}{}", copies[0].number, dtype, quoted(edit.retyped()), on_socs(socs))
    return draft.outcome(tr("Duplicate row {} as {}", origin.number, dtype), summary, socs, tensors=edit.retyped())


def remove(draft: Draft, rows: Sequence[Row], only: Sequence[str] = ()) -> Outcome:
    """With `only`, those SoCs get a table of their own, unless they are all that share it."""
    edit = ListEdit(draft, rows, None) if not only or set(only) == set(rows[0].table.socs) else None
    # An override may still take some of its lists from the others.
    is_split = edit is None or any(soc not in only for row in edit.rows for soc in row.table.socs if only)
    changed = rows if is_split or edit is None else edit.rows
    if is_split:
        gone = {expansion(rows[0].table)[index] for index in rows[0].expanded()}
        for soc in only:
            keep_rows(draft, soc, lambda row: row not in gone, tr("`{}` is to lose the row", soc))
    elif edit:
        edit.apply()
    losses = [(row, soc) for row in changed for soc in (only if is_split else row.table.socs)]
    for row, soc in losses:
        if kernels := Kernels.of(draft.before, soc, row.table):
            draft.apply(kernels.remove(set(row.expanded())))
    update_prototype(draft)
    if not is_split:
        _note_other_tables(draft, changed)
    number, socs = rows[0].number, [soc for _, soc in losses]
    return draft.outcome(
        tr("Remove row {}", number), tr("Removed row {} (`{}`){}", number, rows[0].name, on_socs(socs)), socs
    )


def _note_other_tables(draft: Draft, rows: Sequence[Row]) -> None:
    if others := [soc for soc in draft.before.operator.configs if all(soc not in row.table.socs for row in rows)]:
        draft.notes.append(tr("The separate lists of {} are unchanged.", quoted(others)))


def _copy_of(draft: Draft, row: Row) -> Row:
    for table in tables_of(draft.after().subject):
        if table.socs[:1] == row.table.socs[:1] and (lead := counterpart(table, row.lead)):
            return Row(table, lead, row.position + 1)
    raise CommandError(tr("the table{} could not be read after the edit", on(row.table)))


def _repeats(copy: Row) -> bool:
    rows, own = expansion(copy.table), set(copy.expanded())
    return {rows[index] for index in own} <= {row for index, row in enumerate(rows) if index not in own}


def on_socs(socs: Sequence[str]) -> str:
    return tr(" on {}", quoted(socs)) if socs else ""
