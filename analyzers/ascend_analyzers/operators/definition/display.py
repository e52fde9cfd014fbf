"""Operators as tables of plain text, which the hovers and `describe` both lay out."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from ascend_analyzers.base.language import tr, word
from ascend_analyzers.base.names import counted, joined
from ascend_analyzers.hardware.attributes import Default
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.operators.definition.model import Attribute, Direction, Operator, Tensor
from ascend_analyzers.operators.definition.tables import Cells, Table


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def transposed(self) -> Grid:
        header, *rows = map(list, zip(self.header, *self.rows, strict=True))
        return Grid(header, rows)


def default_text(default: Default) -> str:
    if isinstance(default, tuple):
        return f"{{{', '.join(map(default_text, default))}}}"
    return repr(default) if isinstance(default, float) else json.dumps(default, ensure_ascii=False)


def attribute_summary(attribute: Attribute) -> str:
    summary = f"{word('required' if attribute.required else 'optional')} {attribute.type}"
    if attribute.default_site:
        summary += f" = {'?' if attribute.default is None else default_text(attribute.default)}"
    return summary


def tensor_summary(tensor: Tensor, position: int | None = None) -> str:
    traits = [
        f"{word(tensor.param_type.lower())} {word(tensor.direction.value)}"
        + ("" if position is None else f" {position}")
    ]
    traits += [tr("follows {}", tensor.follow.target.text)] if tensor.follow else []
    traits += [tr("value-dependent")] if tensor.value_depend else []
    return ", ".join([*traits, *sorted(tensor.flags)])


def rows_summary(table: Table) -> str:
    if not table.tensors:
        return tr("no tensors")
    if table.row_count == 0:
        lengths = sorted({column.length for column in table.aligned})
        return tr("no rows, because its lists have {} entries", joined(map(str, lengths)))
    return tr("some lists are unknown") if table.row_count is None else counted(table.row_count, "row")


def back_end_without_soc(operator: Operator, table: Table) -> str:
    """The title of a table that names no SoC."""
    return tr("unknown SoC") if table.configs else tr(" and ").join(operator.cpu_options).upper() or tr("no SoC")


def shown_row_count(table: Table) -> int:
    """With an unknown column, as many rows as the known ones give."""
    aligned = max((column.length for column in table.aligned), default=1)
    return aligned * table.rows_per_aligned_entry if table.row_count is None else table.row_count


def entry_text(cells: Cells, row: int) -> str:
    return short_name(cells.at(row).text if cells.entries else None)


def cell_text(dtypes: Cells, formats: Cells, row: int) -> str:
    """A format is shown only where it is not ND."""
    dtype, layout = entry_text(dtypes, row), entry_text(formats, row)
    return dtype if layout == "ND" else f"{dtype} {layout}"


def column_title(tensor: Tensor) -> str:
    return f"→ {tensor.name.text}" if tensor.direction is Direction.OUTPUT else tensor.name.text


def row_grid(table: Table, rows: Sequence[int]) -> Grid:
    return Grid(
        [word("row"), *(column_title(merged.tensor) for merged in table.tensors)],
        [[str(row + 1), *(cell_text(dtypes, formats, row) for dtypes, formats in table.cells)] for row in rows],
    )
