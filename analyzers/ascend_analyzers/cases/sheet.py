"""A CSV file split as its own loader splits it. Where a cell lies is worked out only when it is asked for."""

from __future__ import annotations

import enum
import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from ascend_analyzers.cases.places import host_tests_folder
from ascend_analyzers.core.findings import Edit, Fix
from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Source, Span

BOM = "\ufeff".encode()
# A host header below a title or a licence, which the loader takes for the header.
LATE_HEADER = re.compile(rb"\n(case_name),expectResult\b")
_MOST_BYTES_ABOVE_HEADER = 4096
_FIELD = rb'(?:"[^"]*(?:""[^"]*)*"?)?[^,\r\n]*'
_QUOTED_CELL = re.compile(_FIELD)
_PLAIN_CELL = re.compile(rb"[^,]*")
_QUOTED_ROW = re.compile(rb"(%s(?:,%s)*)(?:\r\n?|\n|\Z)" % (_FIELD, _FIELD))
_CELL_TEXT = re.compile(r'(?:^|,)(?:"([^"]*(?:""[^"]*)*)"?)?([^,]*)')


class Family(enum.Enum):
    HOST = enum.auto()
    TTK_KERNEL = enum.auto()
    TTK_API = enum.auto()


class Row(NamedTuple):
    """`start` and `end` leave out the line end."""

    start: int
    end: int
    cells: list[str]


class Sheet(Struct, frozen=True, dict=True):
    source: Source
    family: Family
    header: Row
    rows: list[Row]

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def has_bom(self) -> bool:
        return self.source.has_bom or self.source.data.startswith(BOM)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.header.cells)}

    def text(self, row: Row, column: str) -> str:
        index = self.columns.get(column)
        return row.cells[index] if index is not None and index < len(row.cells) else ""

    def cell_spans(self, row: Row) -> Iterator[Span]:
        pattern, start = _PLAIN_CELL if self.family is Family.HOST else _QUOTED_CELL, row.start
        while start <= row.end and (cell := pattern.match(self.source.data, start, row.end)):
            yield Span(self.path, start, cell.end())
            start = cell.end() + 1

    def span(self, row: Row, column: str | int) -> Span:
        """The row's first cell stands in for one that it lacks."""
        spans = list(self.cell_spans(row))
        index = column if isinstance(column, int) else self.columns.get(column, 0)
        return spans[index if index < len(spans) else 0]

    def word_span(self, row: Row, column: str, word: str) -> Span | None:
        cell = self.span(row, column)
        pattern = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(word.encode()))
        found = pattern.search(self.source.data, cell.start, cell.end)
        return found and Span(self.path, *found.span())

    def line(self, row: Row) -> Span:
        return Span(self.path, row.start, row.end)

    def removal(self, row: Row, title: str, *, safe: bool) -> Fix:
        starts, line = self.source.line_starts, self.source.line_of(row.end) + 1
        end = starts[line] if line < len(starts) else row.end
        return Fix(title, (Edit(Span(self.path, row.start, end), ""),), safe)

    def cell_at(self, offset: int) -> tuple[Row, str, Span] | None:
        """The row, the column's name and the cell under a cursor."""
        for row in (row for row in (self.header, *self.rows) if row.start <= offset <= row.end):
            for column, span in zip(self.header.cells, self.cell_spans(row), strict=False):
                if span.touches(self.path, offset):
                    return row, column, span
        return None


def replacements(span: Span | None, texts: list[str], *, safe: bool = False) -> list[Fix]:
    return [Fix(f"Use `{text}`", (Edit(span, text),), safe) for text in texts] if span else []


@cached(keep=32)
def read_sheet(project: Project, path: str) -> Sheet | None:
    """None for any file that is not of a family we know."""
    source = project.try_read(path) if path.endswith(".csv") else None
    if source is None:
        return None
    start = len(BOM) if source.data.startswith(BOM) else 0
    # Loosely, so that a file which a spreadsheet saved with other separators is still recognised, and reported.
    names = set(re.split(rb'[,;\s"]+', source.data[start:].lstrip(b"\r\n").partition(b"\n")[0]))
    is_host = b"case_name" in names or LATE_HEADER.search(source.data, 0, _MOST_BYTES_ABOVE_HEADER)
    if is_host and host_tests_folder(path) and not _has_own_parser(project, path):
        header, *rows = _plain_rows(source.data, start)
        if len(header.cells) > 1 and not header.cells[-1] and source.data[header.end : header.end + 1] != b"\r":
            header.cells.pop()
        return Sheet(source, Family.HOST, header, rows)
    if b"api_name" in names or {b"op_name", b"input_shapes"} <= names:
        header, *rows = _quoted_rows(source.data, start)
        return Sheet(source, Family.TTK_API if b"api_name" in names else Family.TTK_KERNEL, header, rows)
    return None


def _has_own_parser(project: Project, path: str) -> bool:
    driver = project.try_read(os.path.splitext(path)[0] + ".cpp")
    return driver is not None and b"getline" in driver.data and b"GetCasesFromCsv" not in driver.data


def _plain_rows(data: bytes, start: int) -> Iterator[Row]:
    for line in data[start:].removesuffix(b"\n").split(b"\n"):
        text = line.removesuffix(b"\r")
        yield Row(start, start + len(text), text.decode("utf-8", "replace").split(","))
        start += len(line) + 1


def _quoted_rows(data: bytes, start: int) -> Iterator[Row]:
    import csv

    for line in _QUOTED_ROW.finditer(data, start):
        if text := line[1].decode("utf-8", "replace"):
            try:
                cells = next(csv.reader([text]))
            except csv.Error:
                # The library refuses very long cells.
                cells = [quoted.replace('""', '"') + rest for quoted, rest in _CELL_TEXT.findall(text)]
            yield Row(*line.span(1), list(map(str.strip, cells)))
