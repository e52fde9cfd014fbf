"""Whether a fix left the code as readable as it found it."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable

from ascend_analyzers.core.findings import Finding
from ascend_analyzers.core.source import Source
from ascend_analyzers.cpp.syntax import Unparsable, parse
from ascend_analyzers.gate.languages import CPP, language_of

_UNREADABLE = re.compile(r"syntax-error|limit-exceeded|internal-error|unresolved|ttk-syntax|.*-(malformed|unreadable)")
_MISSHAPEN = re.compile(r".*-length(-mismatch)?|csv-cell-count|missing-dtype")


def adds_damage(before: Iterable[Finding], after: Iterable[Finding]) -> bool:
    """Mending a syntax error may bring to light a list that was short all along."""
    old, new = (Counter(finding.rule for finding in findings) for findings in (before, after))
    more, fewer = new - old, old - new
    if any(map(_UNREADABLE.fullmatch, more)):
        return True
    return any(map(_MISSHAPEN.fullmatch, more)) and not any(map(_UNREADABLE.fullmatch, fewer))


def breaks_syntax(before: Source | None, after: Source) -> bool:
    """The rules leave most of a C++ file to the compiler, so the whole file is parsed here."""
    errors = _syntax_errors(after)
    return errors > 0 and errors > (_syntax_errors(before) if before else 0)


def _syntax_errors(source: Source) -> int:
    if source.path.endswith(".json"):
        try:
            json.loads(source.text())
        except (ValueError, RecursionError):
            return 1
    # The grammar has no rule for a chain of `REG_OP` links, which has a reader and rules of its own.
    if language_of(source.path) is not CPP or b"REG_OP" in source.data:
        return 0
    try:
        errors, pending = 0, [parse(source.data)]
    except Unparsable:
        return sys.maxsize
    while pending:
        node = pending.pop()
        errors += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error]
    return errors
