"""`dyn_topo.txt`: one row for each task of a dynamic kernel. Columns are found by the header."""

from __future__ import annotations

import io
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.dumps.graph.pacing import paced
from ascend_analyzers.dumps.pypto.model import CUT_SHORT, EMPTY, Damage, DumpError, TaskKind, Truncated
from ascend_analyzers.dumps.pypto.readers.base import Address, Dump
from ascend_analyzers.dumps.pypto.topology import link

_LINE = re.compile(rb"[^\r\n]*")
_LONE_CR = re.compile(rb"\r(?!\n)")
_NEEDED = ("seqNo", "taskId", "successors")
_NUMERIC = (*_NEEDED, "rootIndex", "rootHash", "opmagic", "leafIndex", "leafHash", "coreType", "psgId", "wrapId")
_MOST_DAMAGE_KEPT = 1000


class TaskTable(Dump):
    """Addresses are `(row, column)` and `(row, "successors", position)`. Rows that cannot be read are not counted."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        lines = io.BytesIO(_LONE_CR.sub(b"\n", source.data) if b"\r" in source.data else source.data)
        header = b""
        while not header.strip() and lines.tell() < len(source.data):
            header = lines.readline()
        self.header_span = Span(self.path, lines.tell() - len(header.lstrip()), lines.tell() - _trailing(header))
        names = [name.strip() for name in header.decode("utf-8-sig", "replace").split(",")]
        if not all(name in names for name in _NEEDED):
            if not header.endswith(b"\n") or not header.strip():
                raise Truncated(self.header_span, CUT_SHORT if header.strip() else EMPTY)
            raise DumpError(self.header_span, tr("the header lacks `seqNo`, `taskId` or `successors`"))
        self.columns = names[: names.index("successors")]
        if not all(name in self.columns for name in _NEEDED[:2]):
            raise DumpError(self.header_span, tr("`successors` must be the last column"))
        self.batch_numbers: list[int] = []
        self.kinds: list[TaskKind] = []
        self._bad_rows = 0
        # The ids in rows that could not be read; None stands for any id.
        self._lost_ids: set[int | None] = set()
        # Rows that claim more static successors than they have, with the number they have.
        self.overclaiming: list[tuple[int, int]] = []
        self._starts = array("q")
        self.topology = link("task", *self._read_rows(lines), self.batch_numbers)
        if not self.damage and (sign := self._sign_of_a_cut()):
            self.damage.append(self.cut_short(sign))
            self._lost_ids.add(None)

    @property
    def damage_count(self) -> int:
        return self._bad_rows

    def cut_short(self, sign: str) -> Damage:
        """The format has no closing line, so a cut between two rows only shows in what is missing."""
        last = self._row(self._starts[-1]) if self._starts else self.header_span
        return Damage(
            last, tr("the file is truncated: {}; copy it again, or rerun the kernel", sign), is_truncation=True
        )

    @cached_property
    def last_calls(self) -> Counter[int | None]:
        """How many rows each call has, of the root that the file ends in. Each instance of it has one for each."""
        calls, root = Counter[int | None](), next((k.root_hash for k in reversed(self.kinds) if k.is_call), None)
        for kind, count in Counter(self.kinds).items():
            if kind.is_call and kind.root_hash == root:
                calls[kind.opmagic] += count
        return calls

    def _sign_of_a_cut(self) -> str:
        if not self.kinds:
            return tr("it has a header and no task")
        if not self.source.data.rstrip(b" \t").endswith((b"\n", b"\r")):
            return tr("its last row has no line end")
        return tr("its last root lacks some of its tasks") if len(set(self.last_calls.values())) > 1 else ""

    def may_have_lost(self, id_: int) -> bool:
        return id_ in self._lost_ids or None in self._lost_ids

    def _read_rows(self, lines: io.BytesIO) -> tuple[list[int], list[Sequence[int]]]:
        ids: list[int] = []
        successors: list[Sequence[int]] = []
        width, batch_at, id_at = len(self.columns), self.columns.index("seqNo"), self.columns.index("taskId")
        # A million rows have few different calls.
        known: dict[tuple[bytes, ...], TaskKind] = {}
        end = lines.tell()
        for line in paced(lines, tr("reading tasks")):
            start, end = end, end + len(line)
            fields = line.rstrip().split(b",")
            try:
                batch, id_ = int(fields[batch_at]), int(fields[id_at])
                fields[batch_at] = fields[id_at] = b"0"
                shared = tuple(fields[:width])
                kind = known.get(shared) or known.setdefault(shared, self._kind(shared))
                targets = tuple(map(int, filter(bytes.strip, fields[width:])))
            except (ValueError, IndexError):
                self._reject(start, line)
                continue
            if kind.static_successors and kind.static_successors > len(targets):
                self.overclaiming.append((len(ids), len(targets)))
            ids.append(id_)
            successors.append(targets)
            self.batch_numbers.append(batch)
            self.kinds.append(kind)
            self._starts.append(start)
        return ids, successors

    def _kind(self, fields: Sequence[bytes]) -> TaskKind:
        values = {name: int(text) for name, text in zip(self.columns, fields, strict=True) if _is_numeric(name)}
        root, leaf = (str(values[name]) if name in values else None for name in ("rootHash", "leafHash"))
        return TaskKind(root, values.get("opmagic"), leaf, values.get("coreType"), values.get("staticSuccCount"))

    def _reject(self, start: int, line: bytes) -> None:
        if not line.strip(b", \t\r\n"):
            return
        self._bad_rows += 1
        id_ = b"".join(line.split(b",")[self.columns.index("taskId") :][:1]).strip()
        self._lost_ids.add(int(id_) if id_.isdigit() and len(id_) <= 20 and line.endswith(b"\n") else None)
        if len(self.damage) >= _MOST_DAMAGE_KEPT:
            return
        fields = self._fields(start)
        if len(fields) < len(self.columns):
            cut = "" if line.endswith(b"\n") else tr("the file is truncated: ")
            message = tr(
                "{}the row has {} of the {} fields that precede `successors`", cut, len(fields), len(self.columns)
            )
            self.damage.append(Damage(self._row(start), message, is_truncation=bool(cut)))
            return
        for position, span in enumerate(fields):
            name, text = self._column(position), self.source.data[span.start : span.end]
            if _is_numeric(name) and (text or name != "successors") and not re.fullmatch(rb"[-+]?\d{1,4000}", text):
                shown = f"`{text[:40].decode('utf-8', 'replace')}`" if text else tr("nothing")
                self.damage.append(Damage(span, tr("`{}` needs a number, and the row has {}", name, shown)))
                return
        self.damage.append(Damage(self._row(start), tr("the row has a field that is not a number")))

    def span(self, *address: str | int) -> Span:
        row, *rest = address
        start = self._starts[int(row)]
        return next((span for found, span in self._cells(start) if found == tuple(rest)), self._row(start))

    def address_at(self, offset: int) -> tuple[Address, Span] | None:
        if self.header_span.touches(self.path, offset):
            return (), self.header_span
        row = bisect_right(self._starts, offset) - 1
        cells = self._cells(self._starts[row]) if row >= 0 else []
        return next((((row, *found), span) for found, span in cells if span.touches(self.path, offset)), None)

    def successors_in(self, row: int) -> list[int]:
        cells = self._cells(self._starts[row])[len(self.columns) :]
        return [int(self.source.data[span.start : span.end]) for _, span in cells]

    def _cells(self, start: int) -> list[tuple[Address, Span]]:
        fields = self._fields(start)
        successors = [span for span in fields[len(self.columns) :] if span.end > span.start]
        cells: list[tuple[Address, Span]] = [((name,), span) for name, span in zip(self.columns, fields, strict=False)]
        return cells + [(("successors", position), span) for position, span in enumerate(successors)]

    def _column(self, position: int) -> str:
        return self.columns[position] if position < len(self.columns) else "successors"

    def _row(self, start: int) -> Span:
        match = _LINE.match(self.source.data, start)
        return Span(self.path, start, match.end() if match else start)

    def _fields(self, start: int) -> list[Span]:
        spans = []
        for field in self.source.data[start : self._row(start).end].split(b","):
            first = start + len(field) - len(field.lstrip())
            spans.append(Span(self.path, first, first + len(field.strip())))
            start += len(field) + 1
        return spans


def _is_numeric(column: str) -> bool:
    """A column that a later PyPTO adds may hold anything."""
    return column in _NUMERIC or column == "staticSuccCount"


def _trailing(line: bytes) -> int:
    return len(line) - len(line.rstrip()) if line.strip() else 0
