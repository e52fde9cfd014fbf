"""The README's table of parameters, and the prototypes in an operator's aclnn pages."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from ascend_analyzers.base.findings import Edit, apply_edits
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Name, Source, Span
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.hardware.dtype_spellings import dtype_spelled
from ascend_analyzers.hardware.dtypes import short_name

_HTML_ROW = re.compile(rb"<tr\b[^>]*>(?:(?!<tr\b).){0,20000}?</tr>", re.S)
_HTML_CELL = re.compile(rb"<td\b[^>]*>\s*((?:(?!</?td\b).)*?)\s*</td>", re.S)
_PIPE_ROW = re.compile(rb"(?m)^[ \t]*(\|[^\r\n]*\|)[ \t]*\r?$")
_PIPE_CELL = re.compile(rb"\|[ \t]*([^|]*?)[ \t]*(?=\|)")
# Its type may follow.
_NAME = re.compile(r"[`*]*(\w+)[`*]*(?: ?(?:（|\()[\w \\*]+(?:）|\)))?".encode())
_SIDES = {
    "属性": Side.ATTRIBUTE,
    "输入": Side.INPUT,
    "输出": Side.OUTPUT,
    "attr": Side.ATTRIBUTE,
    "input": Side.INPUT,
    "output": Side.OUTPUT,
}
_REQUIRED, _OPTIONAL = "必选", "可选"
_SPELLINGS = {"DT_BF16": "BFLOAT16"}


class ParameterRow(NamedTuple):
    name: Name
    side: Side
    span: Span
    cells: list[Span]
    # The words of its cell of dtypes, each with the enumerator that it spells.
    dtypes: list[Name]


@cached(keep=16)
def read_parameters(project: Project, path: str) -> list[ParameterRow]:
    source = project.peek(path)
    data, found = source.data if source else b"", list[ParameterRow]()
    for row_pattern, cell_pattern in ((_HTML_ROW, _HTML_CELL), (_PIPE_ROW, _PIPE_CELL)):
        for row in row_pattern.finditer(data):
            span = Span(path, *row.span(row.lastindex or 0))
            cells = [Span(path, *cell.span(1)) for cell in cell_pattern.finditer(data, span.start, span.end)]
            name = _NAME.fullmatch(data, *cells[0][1:]) if len(cells) > 2 else None
            kind = data[cells[1].start : cells[1].end].decode(errors="replace").lower() if name else ""
            if (
                name
                and len(kind) < 24
                and (side := next((side for word, side in _SIDES.items() if word in kind), None))
            ):
                dtypes = next(filter(None, (_dtypes(data, cell) for cell in cells[2:])), [])
                found.append(ParameterRow(Name(name[1].decode(), Span(path, *name.span(1))), side, span, cells, dtypes))
    return found


def _dtypes(data: bytes, cell: Span) -> list[Name]:
    """Empty unless the cell holds nothing else."""
    text = re.sub(rb"<[^>]*>", lambda tag: b" " * len(tag[0]), data[cell.start : cell.end])
    words = [
        (dtype_spelled(m[0].decode()), Span(cell.path, cell.start + m.start(), cell.start + m.end()))
        for m in re.finditer(rb"\w+", text)
    ]
    is_list = not re.sub(r"[\w\s`,/、，]", "", text.decode(errors="replace"), flags=re.A)
    return [Name(dtype, span) for dtype, span in words if dtype] if is_list and all(dtype for dtype, _ in words) else []


def with_dtypes(source: Source, row: ParameterRow, dtypes: Sequence[str]) -> Edit:
    first, *others = (name.span for name in row.dtypes)
    quote = "`" * (source.data[first.end : first.end + 1] == b"`")
    separator = source.text(first.end, others[0].start) if others else f"{quote}、{quote}"
    last, case = row.dtypes[-1].span, str.lower if source.text(*first[1:]).islower() else str
    names = (case(_SPELLINGS.get(dtype, short_name(dtype))) for dtype in dtypes)
    return Edit(last._replace(start=last.end), "".join(separator + name for name in names))


def new_row(source: Source, model: ParameterRow, name: str, kind: str, dtypes: str | None) -> str:
    """Laid out like another row, without a description. None keeps the model's dtypes and format."""
    first = source.text(*model.cells[0][1:])
    first = first if dtypes is None and "aclTensor" in first else re.sub(r" ?[（(].*", "", first)
    texts = [re.sub(r"\w+", name, first, count=1), kind, *("-" for _ in model.cells[2:])]
    for index, cell in enumerate(model.cells):
        if source.text(*cell[1:]) in (_REQUIRED, _OPTIONAL):
            texts[1], texts[index] = kind.removeprefix(_OPTIONAL), _OPTIONAL if _OPTIONAL in kind else _REQUIRED
        if model.dtypes and cell.contains(model.dtypes[0].span):
            kept = [source.text(other.start, other.end) for other in model.cells[index:]]
            texts[index:] = kept if dtypes is None else [dtypes, *texts[index + 1 :]]
    start = model.span.start
    edits = [
        Edit(Span(cell.path, cell.start - start, cell.end - start), text)
        for cell, text in zip(model.cells, texts, strict=True)
    ]
    return apply_edits(source.data[start : model.span.end], edits).decode()


def kind_of(side: Side, *, is_optional: bool) -> str:
    return _OPTIONAL * is_optional + next(word for word, own in _SIDES.items() if own is side)


def aclnn_pages(project: Project, root: str) -> list[str]:
    folder = os.path.join(root, "docs")
    return [os.path.join(folder, name) for name in project.listing(folder).files if re.fullmatch(r"aclnn.*\.md", name)]
