"""The cells of a TTK sheet that have an entry for each input, or for each output."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.lexer import bracketed
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.cases.sheet import Row, Sheet
from ascend_analyzers.operators.signature.job import Job, Shift

_ALIASES = "output_inplace_indexes"
_OPENING = re.compile(rb'"?\s*([(\[])')
# `(1)` is a number too.
_NUMBER = re.compile(rb"[(\s]*-?\d[^,]*")


class _Tuple(NamedTuple):
    cell: Span
    # Without the cell's quotes.
    text: bytes
    items: list[tuple[int, int]]

    @property
    def is_flat(self) -> bool:
        """A lone shape or range may lack the tuple around it."""
        return _NUMBER.fullmatch(self.text, *self.items[0]) is not None

    def entry(self, position: int) -> bytes:
        return self.text if self.is_flat else self.text[slice(*self.items[min(position, len(self.items) - 1)])]

    def with_entry(self, position: int, entry: bytes) -> bytes:
        text, items = self.text, self.items
        if self.is_flat:
            return b"(%s, %s)" % ((text, entry) if position else (entry, text))
        separator = text[items[0][1] : items[1][0]] if len(items) > 1 else b", "
        at, added = (items[position - 1][1], separator + entry) if position else (items[0][0], entry + separator)
        return text[:at] + added + text[at:]

    def without(self, position: int) -> bytes:
        text, items = self.text, self.items
        if len(items) == 1:
            return text[: items[0][0]] + text[items[0][1] :].replace(b",", b"", 1)
        start, end = (items[position - 1][1], items[position][1]) if position else (items[0][0], items[1][0])
        *kept, closing = text[:start] + text[end:]
        needs_comma = len(items) == 2 and text.endswith(b")") and b"," not in text[items[1][1] :]
        return bytes([*kept, *b"," * needs_comma, closing])


def _tuple_in(sheet: Sheet, row: Row, column: str) -> _Tuple | None:
    cell = sheet.span(row, column)
    written = sheet.source.data[cell.start : cell.end] if column in sheet.columns else b""
    if not _OPENING.match(written):
        return None
    text = (written[1:-1] if written.startswith(b'"') else written).strip()
    found = bracketed(text, 0)
    return _Tuple(cell, text, found[0]) if found and found[0] else None


def shift_entries(sheet: Sheet, shift: Shift, count: int) -> Iterator[Edit]:
    """`count` is how many tensors the side had."""
    (side, position, _), like = shift.slot, shift.like
    columns = [c for c in sheet.columns if re.fullmatch(rf"{side.value}_(ori_|data_)?(shape|dtype|format|range)s", c)]
    columns += [c for c in sheet.columns if c == "precision_tolerances" and side is Side.OUTPUT]
    for row, column in product(sheet.rows, columns):
        own = _tuple_in(sheet, row, column)
        # A single entry stands for all.
        if not own or len(own.items) < min(2, count) or position + (shift.step < 0) > len(own.items):
            continue
        if like:
            model = _tuple_in(sheet, row, column.replace(side.value, like.side.value, 1)) or own
            is_absent = shift.slot.presence == "optional" and column.endswith("shapes")
            # The case may leave the model out, which a required tensor cannot be.
            entries = (model.entry(like.position), *map(own.entry, range(len(own.items))))
            entry = next((entry for entry in entries if entry != b"None" and not is_absent), b"None")
            text = own.with_entry(position, entry)
        else:
            text = own.text if own.is_flat else own.without(position)
        if text != own.text:
            yield Edit(own.cell, f'"{text.decode()}"')


def shift_aliases(job: Job, sheet: Sheet, shift: Shift) -> Iterator[Edit]:
    """For each output, the column has the input that it overwrites."""
    for cell in (sheet.span(row, _ALIASES) for row in sheet.rows if _ALIASES in sheet.columns):
        for number in re.compile(rb"\d+").finditer(sheet.source.data, cell.start, cell.end):
            is_input, span = shift.slot.side is Side.INPUT, Span(cell.path, *number.span())
            if is_input and shift.moves(int(number[0])):
                yield Edit(span, str(int(number[0]) + shift.step))
            elif shift.drops(int(number[0])) if is_input else shift.is_reordering(job.before):
                job.leave_unvisited([span], tr("change these cases for {}", shift.slot.label))
