"""Writing a config that gives one SoC its own table."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ascend_analyzers.base.findings import Edit
from ascend_analyzers.base.limits import Limits
from ascend_analyzers.operators.definition.edits import Editor, Edits
from ascend_analyzers.operators.definition.model import Config, Tensor
from ascend_analyzers.operators.definition.tables import Cells, Table, expansion

Row = tuple[str, ...]
_ENTRIES_PER_LINE = 5


def override_with(editor: Editor, table: Table, config: Config, keeps: Callable[[Row], bool], limits: Limits) -> Edits:
    """An override replaces a tensor as a whole, so each one is restated in full."""
    count = table.row_count
    if not count or count > limits.expanded_rows or not config.soc or not config.statement:
        return None
    if not editor.is_written_out(config.site) or not config.site.span.contains(config.soc.span):
        return None
    if not all(cells.entries for pair in table.cells for cells in pair) or not all(map(_can_restate, config.tensors)):
        return None
    tensors = [merged.tensor for merged in table.tensors]
    if not all(tensor.name.text.isidentifier() for tensor in tensors):
        return None
    rows = [number for number, row in enumerate(expansion(table)) if keeps(row)]
    if not rows or any(
        t.dtypes_for_bin or t.formats_for_bin or len(_init_values(editor, t)) not in (0, count) for t in tensors
    ):
        return None
    source = editor.source(config.statement.path)
    variable = "config_" + re.sub(r"\W", "_", config.soc.text)
    while variable.encode() in source.data:
        variable += "_"
    start = f" = {editor.text(config.argument)}" if config.argument else f'("{config.soc.text}")'
    lines = [f"OpAICoreConfig {variable}{start};"]
    indent = "\t" if "\t" in source.indent_at(config.statement.start) else "    "
    for tensor, cells in zip(tensors, table.cells, strict=True):
        lines.append(f'{variable}.{tensor.direction.value.title()}("{tensor.name.text}")')
        lines += [indent + call for call in _calls(editor, tensor, *cells, rows)]
    declaration = editor.insert_statements(config.statement, lines)
    after_soc = config.site.argument._replace(start=config.site.argument.end)
    use = Edit(config.argument, variable) if config.argument else Edit(after_soc, f", {variable}")
    return declaration and [*declaration, use]


def _can_restate(tensor: Tensor) -> bool:
    """A copy of a config keeps its lists, which would refuse the plain form."""
    return not any(column.is_list for column in tensor.columns())


def _init_values(editor: Editor, tensor: Tensor) -> list[str]:
    """Those of a list, which runs beside the rows."""
    site = tensor.call("InitValue") if tensor.init_values > 1 else None
    return re.findall(r"\{[^{}]*\}", editor.code(site.argument).decode()) or [""] if site else []


def _calls(editor: Editor, tensor: Tensor, dtypes: Cells, formats: Cells, rows: list[int]) -> list[str]:
    calls = [f".ParamType({tensor.param_type})", *(f".{flag}()" for flag in sorted(tensor.flags))]
    if tensor.to_dtype or tensor.to_name:
        calls.append(f'.To("{tensor.to_name.text}")' if tensor.to_name else f".To(ge::{dtypes.at(0).text})")
    else:
        calls += _list_call("DataType", [dtypes.at(row).text for row in rows])
    calls += _list_call("Format", [formats.at(row).text for row in rows])
    if tensor.unknown_shape_formats and tensor.unknown_shape_formats.entries:
        dynamic = Cells(tensor.unknown_shape_formats.entries)
        calls += _list_call("UnknownShapeFormat", [dynamic.at(row).text for row in rows])
    if tensor.value_depend:
        scope = "" if tensor.depend_scope == "ALL" else f", DependScope::{tensor.depend_scope}"
        calls.append(f".ValueDepend({tensor.value_depend.upper()}{scope})")
    calls += [f".Version({tensor.version})"] if tensor.version else []
    values = _init_values(editor, tensor)
    calls += [f".InitValue({{{', '.join(values[row] for row in rows)}}})"] if values else []
    kept = (tensor.call(method) for method in ("InitValue", "Comment")[bool(values) :])
    calls += [f".{site.method}({editor.text(site.argument)})" for site in kept if site]
    calls[-1] += ";"
    return calls


def _list_call(method: str, names: Sequence[str]) -> list[str]:
    chunks = [names[start : start + _ENTRIES_PER_LINE] for start in range(0, len(names), _ENTRIES_PER_LINE)]
    opening = f".{method}({{"
    text = f",\n{' ' * len(opening)}".join(", ".join(f"ge::{name}" for name in chunk) for chunk in chunks)
    return f"{opening}{text}}})".split("\n")
