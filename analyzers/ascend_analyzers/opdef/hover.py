"""Hovers in a definition: an operator, a tensor, an attribute, one entry of a list, a SoC or a builder method."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from ascend_analyzers.core import markdown
from ascend_analyzers.core.features import Hover
from ascend_analyzers.core.markdown import code, escape
from ascend_analyzers.core.names import counted
from ascend_analyzers.core.source import Span
from ascend_analyzers.hardware.describe import describe_soc
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.opdef.display import (
    Grid,
    attribute_summary,
    column_title,
    row_grid,
    shown_row_count,
    tensor_summary,
    why_no_rows,
)
from ascend_analyzers.opdef.dsl.methods import METHODS, Builder
from ascend_analyzers.opdef.model import Attribute, Name, Operator, Site, Tensor
from ascend_analyzers.opdef.rules.subject import Subject
from ascend_analyzers.opdef.tables import Cells, Table

_MOST_ROWS = 40
_MOST_ROWS_OF_AN_ENTRY = 8
_QUALIFIER = "ge::"
Lazy = Callable[[], str]


def hover(subject: Subject, path: str, offset: int) -> Hover | None:
    named = (Hover(span, text()) for span, text in _targets(subject) if span.touches(path, offset))
    return next(named, None) or _entry_hover(subject, path, offset)


def _targets(subject: Subject) -> Iterator[tuple[Span, Lazy]]:
    operator = subject.operator
    for name in filter(None, (operator.name, operator.class_name)):
        yield name.span, partial(operator_markdown, operator, subject.tables)
    inputs = {tensor.name.text: tensor for tensor in operator.inputs}
    for tensor in (*operator.tensors, *(t for config in operator.additions for t in config.tensors)):
        yield tensor.name.span, partial(tensor_markdown, tensor, subject.tables)
        for target in (tensor.follow and tensor.follow.target, tensor.to_name):
            if target and target.text in inputs:
                yield target.span, partial(tensor_markdown, inputs[target.text], subject.tables)
        yield from _methods(Builder.TENSOR, tensor.calls)
    for attribute in operator.attributes:
        yield attribute.name.span, partial(attribute_markdown, attribute, operator)
        yield from _methods(Builder.ATTRIBUTE, attribute.calls)
    for config in operator.additions:
        if config.soc:
            yield config.soc.span, partial(_soc_markdown, subject, config.soc.text)
        yield from _methods(Builder.AICORE, [config.site])
        yield from _methods(Builder.CONFIG, [option.site for option in config.options.values() if option.site])


def _methods(builder: Builder, sites: Sequence[Site]) -> Iterator[tuple[Span, Lazy]]:
    for site in sites:
        if (method := METHODS[builder].get(site.method)) and site.name_span.end - site.name_span.start == len(
            site.method
        ):
            yield site.name_span, partial("`{}::{}({})`\n\n{}".format, builder.value, site.method, *method[:2])


def _grid(grid: Grid, total: int) -> str:
    text = markdown.table([escape(title) for title in grid.header], [list(map(escape, row)) for row in grid.rows])
    hidden = total - len(grid.rows)
    return f"{text}\n\n… and {counted(hidden, 'more row')}; `ascend-lsp describe` prints them all." if hidden else text


def _socs_of(table: Table) -> str:
    return ", ".join(map(code, table.socs)) or "No SoC"


def _heading(table: Table) -> str:
    rows = "some columns are unknown" if table.row_count is None else counted(table.row_count, "row")
    return f"{_socs_of(table)}: {why_no_rows(table) or rows}"


def _table_markdown(table: Table) -> list[str]:
    total = shown_row_count(table)
    return [_heading(table), *([_grid(row_grid(table, range(min(total, _MOST_ROWS))), total)] if total else [])]


def operator_markdown(operator: Operator, tables: Sequence[Table]) -> str:
    parts = [f"**{escape(operator.name.text)}** operator"]
    parts += [part for table in tables for part in _table_markdown(table)]
    parts.append("\n".join(f"- {code(a.name.text)}: {escape(attribute_summary(a))}" for a in operator.attributes))
    if not operator.complete:
        parts.append("_Part of the definition could not be read, so this may be incomplete._")
    return "\n\n".join(filter(None, parts))


def tensor_markdown(tensor: Tensor, tables: Sequence[Table]) -> str:
    parts = []
    position = ""
    for table in tables:
        same_side = [merged.tensor.name.text for merged in table.tensors if merged.tensor.direction is tensor.direction]
        if tensor.name.text not in same_side:
            continue
        position = position or f" {same_side.index(tensor.name.text)}"
        index = next(i for i, m in enumerate(table.tensors) if m.tensor.label == tensor.label)
        total, cells = shown_row_count(table), table.cells[index]
        rows = [
            [str(row + 1), *(short_name(column.at(row).text if column.entries else None) for column in cells)]
            for row in range(min(total, _MOST_ROWS))
        ]
        parts += [_heading(table), *([_grid(Grid(["#", "dtype", "format"], rows), total)] if total else [])]
    title = f"**{escape(tensor.name.text)}** ({tensor.direction.value}{position}): {escape(tensor_summary(tensor))}"
    return "\n\n".join([title, *parts])


def attribute_markdown(attribute: Attribute, operator: Operator) -> str:
    position = operator.attributes.index(attribute)
    return f"**{escape(attribute.name.text)}** (attribute {position}): {escape(attribute_summary(attribute))}"


def _soc_markdown(subject: Subject, name: str) -> str:
    soc = subject.socs.get(name)
    parts = [describe_soc(soc) if soc else f"{code(name)} is not a known SoC."]
    return "\n\n".join(parts + [part for t in subject.tables if name in t.socs for part in _table_markdown(t)])


def _entry_hover(subject: Subject, path: str, offset: int) -> Hover | None:
    """The rows that one `DT_*` or `FORMAT_*` stands in. The cursor may also be on its `ge::`."""
    ahead = subject.editor.source(path).data.find(_QUALIFIER.encode(), max(0, offset - 3), offset + len(_QUALIFIER))
    offset = ahead + len(_QUALIFIER) if ahead >= 0 else offset
    found: Name | None = None
    parts = []
    for table in subject.tables:
        total = min(shown_row_count(table), subject.settings.limits.expanded_rows)
        dynamic = (m.tensor.unknown_shape_formats for m in table.tensors)
        columns = [*(c for pair in table.cells for c in pair), *(Cells(c.entries) for c in dynamic if c and c.entries)]
        columns = [cells for cells in columns if any(entry.span.touches(path, offset) for entry in cells.entries)]
        rows = [row for row in range(total) if any(cells.at(row).span.touches(path, offset) for cells in columns)]
        if rows:
            found = next(entry for entry in columns[0].entries if entry.span.touches(path, offset))
            numbers = ", ".join(str(row + 1) for row in islice(rows, _MOST_ROWS_OF_AN_ENTRY))
            more = ", …" if len(rows) > _MOST_ROWS_OF_AN_ENTRY else ""
            parts.append(f"{_socs_of(table)}: **row{'s' * (len(rows) > 1)} {numbers}{more}** of {total}")
            parts.append(_rows_markdown(table, rows))
    return Hover(found.span, "\n\n".join([code(found.text), *parts])) if found else _stray_entry(subject, path, offset)


def _rows_markdown(table: Table, rows: list[int]) -> str:
    if len(rows) > 1:
        return _grid(row_grid(table, rows[:_MOST_ROWS_OF_AN_ENTRY]), len(rows))
    lines = [
        [column_title(merged.tensor), *(short_name(c.at(rows[0]).text if c.entries else None) for c in cells)]
        for merged, cells in zip(table.tensors, table.cells, strict=True)
    ]
    return _grid(Grid(["tensor", "dtype", "format"], lines), len(lines))


def _stray_entry(subject: Subject, path: str, offset: int) -> Hover | None:
    """An entry that is in no row, as while the lists differ in length, still has a position and neighbours."""
    operator = subject.operator
    for tensors in (operator.tensors, *(config.tensors for config in operator.additions)):
        for column in (column for tensor in tensors for column in tensor.columns()):
            for index, entry in enumerate(column.entries or ()):
                if entry.span.touches(path, offset):
                    lists = [(t, t.dtypes.names) for t in tensors if t.dtypes and not t.dtypes.is_list]
                    lines = [[column_title(t), short_name(n[index]) if index < len(n) else "missing"] for t, n in lists]
                    title = f"{code(entry.text)}: **entry {index + 1}** of {len(column.names)}, in no SoC's rows"
                    beside = (
                        [] if column.is_list or not lines else [_grid(Grid(["tensor", "dtype"], lines), len(lines))]
                    )
                    return Hover(entry.span, "\n\n".join([title, *beside]))
    return None
