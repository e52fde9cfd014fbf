"""Workspace symbols. The index is built on the first search, off the event loop, with an analysis of its own."""

from __future__ import annotations

import logging
import threading
from collections.abc import Sequence
from typing import NamedTuple

from ascend_analyzers.analysis import Analysis, Checked, Overrides
from ascend_analyzers.core.features import Symbol, SymbolKind
from ascend_analyzers.core.source import Source

_MOST_RESULTS = 1000
logger = logging.getLogger(__name__)


class Match(NamedTuple):
    symbol: Symbol
    container: str | None


class SymbolIndex:
    def __init__(self) -> None:
        self._analysis = Analysis(on_bad_settings=lambda error: None)
        self._lock = threading.Lock()

    def search(
        self, query: str, folders: Sequence[str], buffers: Sequence[Source], overrides: Overrides, stop: threading.Event
    ) -> list[Match]:
        """Operators whose name has the query's letters in order, and members whose name contains the query."""
        with self._lock:
            self._synchronise(buffers, overrides)
            paths = [path for folder in folders for path in self._analysis.candidates(folder, Checked())]
            ranked: list[tuple[int, Match]] = []
            for path in dict.fromkeys([*paths, *(buffer.path for buffer in buffers)]):
                if stop.is_set():
                    return []
                for symbol in self._symbols(path):
                    ranked += _matches(query.lower(), symbol)
        ranked.sort(key=lambda entry: (entry[0], entry[1].symbol.name))
        return [match for _, match in ranked[:_MOST_RESULTS]]

    def _synchronise(self, buffers: Sequence[Source], overrides: Overrides) -> None:
        files = self._analysis.files
        self._analysis.configure(overrides)
        files.refresh()
        for path in {known.path for known in files.buffers()} - {buffer.path for buffer in buffers}:
            files.close(path)
        for buffer in buffers:
            if files.buffer(buffer.path) is not buffer:
                files.open(buffer)

    def _symbols(self, path: str) -> Sequence[Symbol]:
        try:
            return self._analysis.symbols(path)
        except Exception:
            logger.exception("could not index %s", path)
            return ()


def _matches(query: str, symbol: Symbol) -> list[tuple[int, Match]]:
    """Exact names rank first, then prefixes, substrings and scattered letters; operators before their members."""
    name, wanted = symbol.name.lower(), query.replace("_", "")
    letters = iter(name)
    found = []
    if all(letter in letters for letter in wanted):
        found.append((2 * _closeness(wanted, name.replace("_", "")), Match(symbol, None)))
    for member in symbol.children if query else ():
        if member.kind is not SymbolKind.SOC and query in member.name.lower():
            found.append((2 * _closeness(query, member.name.lower()) + 1, Match(member, symbol.name)))
    return found


def _closeness(query: str, name: str) -> int:
    return [name == query, name.startswith(query), query in name, True].index(True)
