"""Which operator a piece of host code serves, worked out from what is registered and what calls what."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from ascend_analyzers.cpp.lexer import IDENTIFIER, LITERAL
from ascend_analyzers.operator.host.files import HostFile
from ascend_analyzers.operator.host.outline import Block

Place = tuple[str, Block]

# A log message that names a function does not call it.
_LITERAL = re.compile(LITERAL)
_WORD = re.compile(IDENTIFIER.pattern.decode(), re.ASCII)


class Ownership:
    """`roots` are the registered functions and classes, as operator type, registering file and name."""

    def __init__(self, files: Sequence[HostFile], roots: Iterable[tuple[str, str, str]]) -> None:
        self._files = {file.path: file for file in files}
        self._roots = list(roots)

    def registered_for(self, file: HostFile, offset: int) -> set[str]:
        """The operators that register the very function at an offset."""
        function = file.outline.function_at(offset)
        return {
            operator
            for operator, path, name in self._roots
            if function and function.name == name and (file.path, function) in self._named(name, path)
        }

    def reached_by(self, file: HostFile, offset: int) -> set[str]:
        """The operators whose registered functions lead to the function at an offset."""
        function = file.outline.function_at(offset)
        return {operator for operator, places in self._reach.items() if (file.path, function) in places}

    @cached_property
    def _reach(self) -> dict[str, set[Place]]:
        reach: dict[str, set[Place]] = {}
        for operator, path, name in self._roots:
            reached, pending = reach.setdefault(operator, set()), self._named(name, path)
            while pending:
                place = pending.pop()
                if place not in reached:
                    reached.add(place)
                    pending += self._mentioned_in(place)
        return reach

    @cached_property
    def _by_name(self) -> dict[str, list[Place]]:
        """A class stands for all its methods: names like `Init` are too common to follow one by one."""
        index: dict[str, list[Place]] = {}
        for file in self._files.values():
            for block in file.outline.blocks:
                index.setdefault(block.owner or block.name, []).append((file.path, block))
        return index

    def _named(self, name: str, seen_from: str) -> list[Place]:
        places = self._by_name.get(name, [])
        # Each file may have a static function of the same name.
        own = [(path, block) for path, block in places if path == seen_from and not block.is_class and not block.owner]
        return own or list(places)

    def _mentioned_in(self, place: Place) -> list[Place]:
        path, block = place
        code = self._files[path].text[block.start : block.end]
        words = set(_WORD.findall(_LITERAL.sub(b" ", code).decode("latin-1")))
        return [found for name in words & self._by_name.keys() for found in self._named(name, path)]
