"""A tree of files under one set of settings, and results that are reused while the files they read hold."""

from __future__ import annotations

import os
import weakref
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from ascend_analyzers.base.files import Files, Listing, Reads, Unreadable
from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.settings import Settings
from ascend_analyzers.base.source import Source

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "CMakeFiles"})


class _Memo(Struct):
    value: Any
    stamps: Reads
    verified_at: int
    size: int


class Memos(OrderedDict[Hashable, _Memo]):
    size = 0

    def __init__(self) -> None:
        super().__init__()
        self._in_use: dict[Hashable, tuple[weakref.ref[Any], _Memo]] = {}

    def evict_oldest(self) -> None:
        """A value that allows it is found again for as long as something else holds it."""
        key, memo = next(iter(self.items()))
        self.drop(key)
        with suppress(TypeError):
            value = weakref.ref(memo.value, lambda _: self._in_use.pop(key, None))
            self._in_use[key] = value, replace(memo, value=None)

    def find(self, key: Hashable) -> _Memo | None:
        if (evicted := self._in_use.pop(key, None)) and (value := evicted[0]()) is not None:
            self[key] = replace(evicted[1], value=value)
            self.size += evicted[1].size
        return self.get(key)

    def drop(self, key: Hashable) -> None:
        if memo := self.pop(key, None):
            self.size -= memo.size
            # A value that is part of a cycle can undo it, and is then freed at once, not by the collector.
            if release := getattr(memo.value, "release", None):
                release()


class Project:
    def __init__(self, files: Files, settings: Settings, home: str = "") -> None:
        self.files = files
        # The editor's workspace, or the working directory.
        self.home = home
        self.settings = settings
        self.memos: defaultdict[object, Memos] = defaultdict(Memos)

    def read(self, path: str, most: int = 0) -> Source:
        return self.files.read(path, most or self.settings.limits.file_size)

    def try_read(self, path: str, most: int = 0) -> Source | None:
        try:
            return self.read(path, most)
        except (Unreadable, LimitExceeded):
            return None

    def peek(self, path: str, most: int = 0) -> Source | None:
        """For a search through files that may have nothing to do with the result: none of them fails the check."""
        with self.files.recording() as reads:
            source = self.try_read(path, most)
            reads.failures.clear()
        return source

    def outdated(self, query: Callable[..., Result], *arguments: Hashable) -> Result | None:
        """While a cached query is computed again: what it gave last time."""
        memo = self.memos[vars(query)["__wrapped__"]].get(arguments)
        return memo.value if memo else None

    def listing(self, folder: str) -> Listing:
        try:
            return self.files.listing(folder)
        except Unreadable:
            return Listing([], [])

    def ancestors(self, folder: str) -> Iterator[str]:
        """A folder and those above it, as far as the root of its repository."""
        while folder:
            yield folder
            parent = os.path.dirname(folder)
            if parent == folder or self.files.exists(os.path.join(folder, ".git")):
                return
            folder = parent


def walk(
    files: Files,
    root: str,
    on_error: Callable[[str, Unreadable], None] | None = None,
    in_tests: Callable[[str], list[str]] | None = None,
    folders_in: Callable[[str, Listing], list[str]] | None = None,
) -> Iterator[str]:
    """Every file below a folder, in a stable order, without hidden folders. Of tests, only what `in_tests` picks."""
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            listing = files.listing(folder)
        except Unreadable as error:
            if on_error:
                on_error(folder, error)
            continue
        if folders_in:
            listing = Listing(listing.files, folders_in(folder, listing))
        prefix = os.path.join(folder, "")
        yield from [prefix + name for name in listing.files]
        if in_tests and "tests" in listing.folders:
            yield from in_tests(prefix + "tests")
        # Tests hold broken and stand-in definitions on purpose.
        pending += [prefix + name for name in reversed(listing.folders) if is_walked(name) and name != "tests"]


def is_walked(folder_name: str) -> bool:
    return folder_name[0] != "." and folder_name not in _SKIPPED_FOLDERS


Query = Callable[Concatenate[Project, Arguments], Result]


def cached(
    keep: int, size: Callable[[Any], int] = lambda _: 1
) -> Callable[[Query[Arguments, Result]], Query[Arguments, Result]]:
    """Reuse a function's results while the files it looked at are unchanged: the latest, up to a `size` of `keep`."""

    def decorate(compute: Query[Arguments, Result]) -> Query[Arguments, Result]:
        @wraps(compute)
        def query(project: Project, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            files, memos = project.files, project.memos[compute]
            key = (args, *kwargs.items()) if kwargs else args
            memo = memos.get(key) or memos.find(key)
            if memo and (memo.verified_at == files.revision or files.unchanged(memo.stamps)):
                memo.verified_at = files.revision
                files.depend_on(memo.stamps)
            else:
                with files.recording() as stamps:
                    value = compute(project, *args, **kwargs)
                memos.drop(key)
                memos[key] = memo = _Memo(value, stamps, files.revision, size(value))
                memos.size += memo.size
                while memos.size > keep and len(memos) > 1:
                    memos.evict_oldest()
            memos.move_to_end(key)
            return cast(Result, memo.value)

        return query

    return decorate
