"""Which row of which table the user means."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.definition.model import Column, Tensor
from ascend_analyzers.operators.definition.subject import Subject
from ascend_analyzers.operators.definition.tables import Table, build_tables


class TableList(NamedTuple):
    """One list of one tensor."""

    tensor: Tensor
    column: Column
    # The `DataType` or `Format` list that it runs beside, which may be itself; None for `UnknownShapeFormat`.
    main: Column | None

    @property
    def holds_dtypes(self) -> bool:
        return self.column.site.method.startswith("DataType")

    @property
    def is_crossed(self) -> bool:
        return self.main is not None and self.main.is_list

    @property
    def label(self) -> str:
        return tr("`{}` of {}", self.column.site.method, self.tensor.label)


class Row(NamedTuple):
    """Entry `position` of `lead`. That is several rows of the expanded table if other lists are crossed with it."""

    table: Table
    lead: TableList
    position: int

    @property
    def name(self) -> str:
        return self.lead.column.names[self.position]

    @property
    def number(self) -> int:
        """Its first row in the expanded table, from 1."""
        return self.position * stride_of(self.table, self.lead) + 1

    def expanded(self) -> list[int]:
        stride, length = stride_of(self.table, self.lead), len(self.lead.column.names)
        return [row for row in range(self.table.row_count or 0) if row // stride % length == self.position]

    def dtypes(self) -> list[str]:
        return [dtypes.at(self.number - 1).text for dtypes, _ in self.table.cells if dtypes.entries]

    def formats(self) -> list[str]:
        return [formats.at(self.number - 1).text for _, formats in self.table.cells if formats.entries]


def tables_of(subject: Subject) -> list[Table]:
    """Each SoC's table, and the operator's own if every SoC overrides it: its lists must stay parallel too."""
    if any(not config.tensors for config in subject.operator.configs.values()) or not subject.operator.additions:
        return subject.tables
    return [*subject.tables, *build_tables(replace(subject.operator, additions=()))]


def lists_of(table: Table) -> Iterator[TableList]:
    for merged in table.tensors:
        tensor = merged.tensor
        dtypes = None if merged.dtype_link else merged.dtypes or tensor.dtypes
        formats = None if merged.format_link else merged.formats or tensor.formats
        for column, main in (
            (dtypes, dtypes),
            (formats, formats),
            (tensor.dtypes_for_bin, merged.dtypes or tensor.dtypes_for_bin),
            (tensor.formats_for_bin, merged.formats or tensor.formats_for_bin),
            (tensor.unknown_shape_formats, None),
        ):
            if column:
                yield TableList(tensor, column, main)


def stride_of(table: Table, lead: TableList) -> int:
    """How many successive rows one entry fills."""
    for merged, (dtypes, formats) in zip(table.tensors, table.cells, strict=True):
        if lead.is_crossed and merged.tensor is lead.tensor:
            return (dtypes if lead.holds_dtypes else formats).stride
    return table.rows_per_aligned_entry


def aligned_length(table: Table) -> int:
    return table.aligned[0].length if table.aligned else 1


def lead_of(table: Table, pointed: TableList | None = None) -> TableList | None:
    """The list whose entry names the row: the dtypes of the tensor at the cursor, or else the first that vary."""
    mains = [found for found in lists_of(table) if found.column is found.main and found.column.entries]
    if pointed and pointed.is_crossed:
        return next((found for found in mains if found.column is pointed.main), None)
    fitting = [
        found
        for found in mains
        if (found.is_crossed and not pointed)
        or (not found.is_crossed and len(found.column.names) == aligned_length(table))
    ]

    def rank(found: TableList) -> tuple[bool, ...]:
        is_pointed = pointed is not None and found.tensor is pointed.tensor
        return found.holds_dtypes, is_pointed, len(set(found.column.names)) > 1, not found.is_crossed

    return max(fitting, key=rank, default=None)


class Pointed(NamedTuple):
    """What the cursor is on. There is no `row` between entries, or where one word stands for many."""

    table: Table
    found: TableList
    row: Row | None


def pointed_at(subject: Subject, offset: int) -> Pointed | None:
    path, nearest = subject.definitions.path, None
    for table in tables_of(subject):
        for found in lists_of(table):
            column = found.column
            places = (column.site.span, column.literal, *(entry.span for entry in (column.entries or ())[:1]))
            if not any(place and place.touches(path, offset) for place in places):
                continue
            spans: list[Span] = subject.editor.elements(column) or [entry.span for entry in column.entries or ()]
            hits = [index for index, span in enumerate(spans) if span.touches(path, offset)]
            lead = lead_of(table, found) or lead_of(table)
            if len(hits) == 1 and lead and table.row_count:
                is_per_row = found.main is None and len(spans) == table.row_count
                position = hits[0] // stride_of(table, lead) if is_per_row else hits[0]
                if is_per_row or len(spans) == len(lead.column.names):
                    return Pointed(table, found, Row(table, lead, position % len(lead.column.names)))
            nearest = nearest or Pointed(table, found, None)
    return nearest


def soc_at(subject: Subject, offset: int) -> str | None:
    """The SoC whose `AddConfig` the cursor is on."""
    configs, path = subject.operator.configs.items(), subject.definitions.path
    on_call = (soc for soc, config in configs if config.site.span.touches(path, offset))
    on_statement = (soc for soc, config in configs if config.statement and config.statement.touches(path, offset))
    return next(on_call, None) or next(on_statement, None)


def same_rows_elsewhere(subject: Subject, row: Row) -> list[Row]:
    """The rows of other tables that have the same dtypes and formats."""
    found = []
    for table in tables_of(subject):
        lead = counterpart(table, row.lead) if table.row_count and table.socs != row.table.socs else None
        rows = (Row(table, lead, position) for position in range(len(lead.column.names))) if lead else ()
        found += [other for other in rows if (other.dtypes(), other.formats()) == (row.dtypes(), row.formats())][:1]
    return found


def counterpart(table: Table, lead: TableList) -> TableList | None:
    """The same list of the same tensor in another table."""
    return next((found for found in lists_of(table) if found.label == lead.label and found.column.entries), None)
