"""Comparing two dtype tables as sets of rows, over the tensors that both have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascend_analyzers.base.language import later, tr, word
from ascend_analyzers.base.names import counted, joined
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.compatibility.members import corrections, paired
from ascend_analyzers.operators.compatibility.model import (
    Change,
    Columns,
    Member,
    Target,
    Verdict,
    side_in_doubt,
    unresolved,
)

_MOST_SUMMARIES = 3


class _Row(NamedTuple):
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]


def compare_rows(old: Target, new: Target) -> Iterator[Change]:
    if old.rows_doubt or new.rows_doubt:
        side = side_in_doubt(old.rows_doubt, new.rows_doubt)
        yield unresolved(
            tr("the dtype rows of {} are not known: {}", side, new.rows_doubt or old.rows_doubt), side=side
        )
        return
    tensors, before, after = [], [], []
    for first, second in paired(old.tensors, new.tensors) if old.columns and new.columns else ():
        was, now = old.columns[first.key], new.columns[second.key]
        for what, left, right in zip(Columns._fields, was, now, strict=True):
            if bool(left) != bool(right):
                side = side_in_doubt(not left, not right)
                yield unresolved(tr("{} has no {} in {}", second.label, what, side), second.name, side=side)
        corrected = corrections(was.dtypes, now.dtypes)
        was = was._replace(dtypes=tuple(corrected.get(dtype, dtype) for dtype in was.dtypes))
        tensors.append(second)
        before.append(_as_far_as(was, now))
        after.append(_as_far_as(now, was))
    old_rows, new_rows = _rows(before), _rows(after)
    yield from _only_in(old_rows, new_rows, tensors, "removed", Verdict.BREAKING)
    yield from _only_in(new_rows, old_rows, tensors, "added", Verdict.COMPATIBLE)


def _as_far_as(columns: Columns, other: Columns) -> Columns:
    return Columns(columns.dtypes if other.dtypes else (), columns.formats if other.formats else ())


def _rows(columns: Sequence[Columns]) -> list[_Row]:
    count = max((len(column) for pair in columns for column in pair), default=0)
    blank = ("",) * count
    dtypes = zip(*(pair.dtypes or blank for pair in columns), strict=True)
    formats = zip(*(pair.formats or blank for pair in columns), strict=True)
    return list(dict.fromkeys(map(_Row, dtypes, formats)))


def _only_in(
    rows: list[_Row], others: list[_Row], tensors: Sequence[Member], fate: str, verdict: Verdict
) -> Iterator[Change]:
    """A row whose dtypes the other side has, in other formats, is a change of formats."""
    other_rows, other_dtypes = set(others), {row.dtypes for row in others}
    extra = [row for row in rows if row not in other_rows]
    header = tuple(f"→ {tensor.name}" if tensor.side is Side.OUTPUT else tensor.name for tensor in tensors)
    for field, what in enumerate(_Row._fields):
        found = [row for row in extra if (row.dtypes in other_dtypes) == (what == "formats")]
        if found:
            summary = _summary([row[field] for row in found], [row[field] for row in others], tensors, fate)
            message = f"{counted(len(found), 'row')} {word(fate)}" + (summary or tr(": a combination of {}", what))
            yield Change(f"{what}-{fate}", verdict, message, header=header, rows=tuple(map(_cells, found)))


def _summary(rows: list[tuple[str, ...]], others: list[tuple[str, ...]], tensors: Sequence[Member], fate: str) -> str:
    """The values that a tensor has on one side only."""
    by_values: dict[str, list[str]] = {}
    inputs = {tensor.name for tensor in tensors if tensor.side is Side.INPUT}
    for index, tensor in enumerate(tensors):
        if values := sorted({row[index] for row in rows} - {row[index] for row in others}):
            is_in_place = tensor.side is Side.OUTPUT and tensor.name in inputs
            by_values.setdefault(joined(values), []).append(tensor.label if is_in_place else f"`{tensor.name}`")
    verbs = (
        (later("{} lose {}"), later("{} loses {}"))
        if fate == "removed"
        else (later("{} gain {}"), later("{} gains {}"))
    )
    parts = [tr(verbs[len(names) == 1], joined(names), values) for values, names in by_values.items()]
    more = tr("; and more") if len(parts) > _MOST_SUMMARIES else ""
    return f": {'; '.join(parts[:_MOST_SUMMARIES])}{more}" if parts else ""


def _cells(row: _Row) -> tuple[str, ...]:
    """A format is shown only where it is not ND."""
    return tuple(
        f"{dtype or '-'} {'' if layout == 'ND' else layout}".strip() for dtype, layout in zip(*row, strict=True)
    )
