"""`build_aclnn.sh`: which operators a repository builds for each SoC. The script is read, never run."""

from __future__ import annotations

import re
from typing import NamedTuple

from ascend_analyzers.core.findings import Finding
from ascend_analyzers.core.project import Project, cached
from ascend_analyzers.core.source import Span
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.readers.faults import open_companion, syntax_error

BUILD_LIST_FILE = "build_aclnn.sh"

_COMMENT = re.compile(rb"(?<![^\s(])#[^\r\n]*")
_STATEMENT = re.compile(
    rb"""(?P<branch>^(?:if|elif|else|fi)\b|;;)
      | \bCUSTOM_OPS(?:_ARRAY)?\+?=(?:\((?P<array>[^()=]*)(?P<closed>\))?|"(?P<string>[^"$]*)")
      | \bSOC_ARG=["']?(?P<soc>\w+)""",
    re.M | re.X,
)
_WORD = re.compile(rb"(?<![\w${])\w+")


class BuildList(NamedTuple):
    soc: Name
    operators: tuple[Name, ...]


class BuildLists(NamedTuple):
    lists: tuple[BuildList, ...] = ()
    faults: tuple[Finding, ...] = ()


@cached(keep=4)
def read_build_lists(project: Project, path: str) -> BuildLists:
    """Each top-level branch that sets both the operators and `SOC_ARG` is one list."""
    source = open_companion(project, path)
    if isinstance(source, Finding):
        return BuildLists(faults=(source,))
    code = _COMMENT.sub(lambda comment: b" " * len(comment[0]), source.data.replace(b"\r", b"\n")) + b"\nfi"
    lists: list[BuildList] = []
    faults = []
    operators: list[Name] = []
    soc = None
    for statement in _STATEMENT.finditer(code):
        if statement["branch"]:
            lists += [BuildList(soc, tuple(operators))] if soc else []
            operators, soc = [], None
        elif statement["soc"]:
            soc = Name(statement["soc"].decode(), Span(path, *statement.span("soc")))
        elif statement["array"] is not None and not statement["closed"]:
            opening = statement.start("array") - 1
            faults.append(syntax_error(Span(path, opening, opening + 1), "`(` is never closed"))
        else:
            words = _WORD.finditer(code, *statement.span("string" if statement["array"] is None else "array"))
            operators += [Name(word[0].decode(), Span(path, *word.span())) for word in words]
    return BuildLists(tuple(lists), tuple(faults[:1]))
