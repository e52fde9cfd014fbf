"""Workspace symbols. The index is built on the first search, off the event loop, with an analysis of its own."""

from __future__ import annotations

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ascend_analyzers.api.check import Checked
from ascend_analyzers.api.editor import Analysis
from ascend_analyzers.base.features import Symbol, SymbolKind
from ascend_analyzers.base.progress import checkpoint
from ascend_analyzers.base.source import Span
from ascend_analyzers.base.workspace import Overrides

_MOST_RESULTS = 1000
_FILES_PER_BATCH = 50
# An output folder can hold gigabytes of dumps.
_LARGEST_DUMP = 256 * 1024
# Each letter of a query is a new search. They share a scan of the disk, for longer the longer it took.
_SCAN_REUSE_FACTOR = 5
_LONGEST_REUSE_SECONDS = 10.0
logger = logging.getLogger(__name__)


class FlatSymbol(NamedTuple):
    name: str
    kind: SymbolKind
    span: Span
    container: str | None


class _Entry(NamedTuple):
    """What one file gave. There is one for every source in the workspace, so it keeps a hash in place of stamps."""

    symbols: tuple[FlatSymbol, ...]
    files_read: tuple[str, ...]
    fingerprint: int


class SymbolIndex:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._overrides: Overrides | None = None
        self._entries: dict[str, _Entry] = {}
        self._scanned: object = None
        self._rescan_at = 0.0

    def expire(self) -> None:
        self._rescan_at = 0.0

    def search(self, query: str, folders: Sequence[str], open_paths: Sequence[str]) -> list[FlatSymbol]:
        """Operators whose name has the query's letters in order, and members whose name contains the query.

        If it is cancelled, what has been indexed so far is kept.
        """
        if (overrides := self.analysis.overrides) != self._overrides:
            self._entries, self._overrides = {}, overrides
        scope, started = (folders, open_paths, overrides), time.monotonic()
        if scope != self._scanned or started >= self._rescan_at:
            self._scanned = None
            self._scan(folders, open_paths)
            now = time.monotonic()
            self._scanned = scope
            self._rescan_at = now + min((now - started) * _SCAN_REUSE_FACTOR, _LONGEST_REUSE_SECONDS)
        for path in open_paths:
            self._update(path)
        symbols = [symbol for entry in self._entries.values() for symbol in entry.symbols]
        ranked = [(rank, symbol) for symbol in symbols if (rank := _rank(query.lower(), symbol)) is not None]
        ranked.sort(key=lambda pair: (pair[0], pair[1].name, pair[1].span))
        return [symbol for _, symbol in ranked[:_MOST_RESULTS]]

    def _scan(self, folders: Sequence[str], open_paths: Sequence[str]) -> None:
        found = (path for folder in folders for path in self.analysis.candidates(folder, Checked()))
        paths = dict[str, None]()
        for number, path in enumerate(chain(found, open_paths)):
            paths[sys.intern(path)] = None
            if number % _FILES_PER_BATCH == 0:
                self._let_go(path)
        self._entries = {path: entry for path, entry in self._entries.items() if path in paths}
        for number, path in enumerate(paths, 1):
            checkpoint(f"{100 * number // len(paths)}%")
            self._update(path)
            if number % _FILES_PER_BATCH == 0:
                self._let_go(path)

    def _let_go(self, path: str) -> None:
        """The entries hold all that a search needs, in a fraction of the memory."""
        self.analysis.project(path).memos.clear()
        self.analysis.files.refresh()

    def _update(self, path: str) -> None:
        files, entry = self.analysis.files, self._entries.get(path)
        if entry is None or entry.fingerprint != hash(tuple(map(files.stamp, entry.files_read))):
            with files.recording() as stamps:
                symbols = tuple(flattened(self._symbols(path)))
            # Nine files in ten define nothing, whatever their headers hold. A definition may just lack one.
            read = tuple(map(sys.intern, stamps)) if symbols or path.endswith("_def.cpp") else (path,)
            self._entries[path] = _Entry(symbols, read, hash(tuple(map(files.stamp, read))))

    def _is_small(self, path: str) -> bool:
        stamp = self.analysis.files.stamp(path)
        return stamp is not None and stamp.size <= _LARGEST_DUMP

    def _symbols(self, path: str) -> Sequence[Symbol]:
        try:
            return (
                ()
                if self.analysis.is_dump(path) and not self._is_small(path)
                else self.analysis.workspace_symbols(path)
            )
        except Exception:
            logger.exception("could not index %s", path)
            return ()


def flattened(symbols: Sequence[Symbol], container: str | None = None) -> Iterator[FlatSymbol]:
    for symbol in symbols:
        yield FlatSymbol(sys.intern(symbol.name), symbol.kind, symbol.name_span, container)
        yield from flattened(symbol.children, symbol.name)


def _rank(query: str, symbol: FlatSymbol) -> int | None:
    """Exact names rank first, then prefixes, substrings and scattered letters; operators before their members."""
    name = symbol.name.lower()
    if symbol.container is not None:
        is_found = query and symbol.kind is not SymbolKind.SOC and query in name
        return 2 * _closeness(query, name) + 1 if is_found else None
    wanted, letters = query.replace("_", ""), iter(name)
    return 2 * _closeness(wanted, name.replace("_", "")) if all(letter in letters for letter in wanted) else None


def _closeness(query: str, name: str) -> int:
    return [name == query, name.startswith(query), query in name, True].index(True)
