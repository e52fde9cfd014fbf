"""The way from tiling to the kernel: the struct, and the code that reads it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.code.directory import Code

_READ = re.compile(rb"[tT]iling\w*(?:->|\.)(\w+)")
_FEWEST_FIELDS = 4
# With more of them, most belong to variants that a change leaves alone.
_MOST_FILES = 3


def structs(code: Code, paths: Iterable[str], name: str) -> list[Span]:
    """In each file, the last whose name ends so."""
    files = ([own for own in code.program.file(path).classes if own.name.text.endswith(name)] for path in paths)
    found = [own.name.span for classes in files for own in classes[-1:]]
    return found if len(found) <= _MOST_FILES else []


def readers(kernel: Code, paths: Iterable[str]) -> list[Span]:
    """Where each kernel class takes its tiling data in."""
    headers = (header for path in paths if "__global__" not in (header := kernel.program.headers[path]).words)
    reads = {header.path: list(_READ.finditer(header.text)) for header in headers}
    found = [Span(path, *own[0].span()) for path, own in reads.items() if len({m[1] for m in own}) >= _FEWEST_FIELDS]
    return found if len(found) <= _MOST_FILES else []
