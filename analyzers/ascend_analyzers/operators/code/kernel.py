"""The `__global__` functions that a kernel file builds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base.files import Failure
from ascend_analyzers.base.findings import Finding
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.base.unread import unread
from ascend_analyzers.cpp.index.program import Program, Scope
from ascend_analyzers.cpp.index.summary import Function, Summary
from ascend_analyzers.cpp.lexer import MACRO_LIKE, TOKEN, or_literal
from ascend_analyzers.operators.companions.faults import open_companion, syntax_error, why_damaged
from ascend_analyzers.operators.repository.includes import CANN

ENTRY_MARK = "__global__"
_DTYPE_MACRO = re.compile(rb"(?:O(?<!\wO)RIG_DTYPE|D(?<!\wD)TYPE|F(?<!\wF)ORMAT)_(\w+)")


class KernelEntry(NamedTuple):
    name: Name
    # None if conditionals or macros that we cannot see decide them. One without a name has an empty one.
    parameters: tuple[Name, ...] | None
    parameter_list: Span
    # Each parameter with its type; empty if macros give them.
    declarations: tuple[Span, ...] = ()


class KernelFile(NamedTuple):
    entries: tuple[KernelEntry, ...] = ()
    # Whether code that could not be read may define more.
    may_have_more: bool = True
    # `DTYPE_X` and its relatives, named by the tensor's part.
    tensor_macros: tuple[Name, ...] = ()
    faults: tuple[Finding, ...] = ()


def entry_functions(program: Program) -> list[Function]:
    files = program.files_with(*program.with_macros([ENTRY_MARK]))
    return [function for file in files for function in file.functions if ENTRY_MARK in function.qualifiers]


@cached(keep=32)
def read_kernel(project: Project, path: str) -> KernelFile:
    source = open_companion(project, path)
    if isinstance(source, Finding):
        return KernelFile(faults=(source,))
    program = Program(project, CANN, [path])
    file = program.file(path)
    if slip := next(_slips(file), None):
        return KernelFile(faults=(slip,))
    if reason := why_damaged(source.data) or (None if file.header.text.strip() else tr("it holds no code")):
        return KernelFile(faults=(unread(path, Failure(reason)),))
    functions = entry_functions(program)
    marks = sum(other.unit.text.count(b"__global__") for other in program.files_with(ENTRY_MARK))
    found = _DTYPE_MACRO.finditer(file.header.text)
    macros = tuple(Name(match[1].decode(), Span(path, *match.span())) for match in found)
    entries = tuple(_entry(program.scope(function), function) for function in functions)
    program.release()
    # The build may define the macro that names an entry.
    is_renamed = any(source.data[e.name.span.start : e.name.span.end] in file.header.fallbacks for e in entries)
    return KernelFile(entries, marks > len(entries) or is_renamed or not file.unit.text, macros)


def _entry(scope: Scope, function: Function) -> KernelEntry:
    listed, header = function.parameter_span, scope.file.header
    selection = header.conditionals.selection()
    begins = max(selection.text.rfind(mark, 0, function.span.start) for mark in (b";", b"}"))
    has_rival = header.text.count(b"__global__", max(begins, 0), header.text.find(b"{", listed.end)) > 1
    is_open = any((begins if has_rival else listed.start) < start < listed.end for start in selection.merged)
    is_macro = (
        not p.text and p.type != "GM_ADDR" and MACRO_LIKE.fullmatch(p.type.encode()) for p in function.parameters
    )
    if is_open or any(is_macro) or function.declarator.has_error:
        return KernelEntry(function.name, None, listed)
    names = tuple(Name(p.text, scope.word_span(p) if p.text else scope.span(p)) for p in function.parameters)
    is_written = all(map(scope.is_written, function.parameters))
    return KernelEntry(
        function.name, names, listed, tuple(map(scope.declaration_span, function.parameters)) if is_written else ()
    )


def _slips(file: Summary) -> Iterator[Finding]:
    """In an entry's parameters. Other errors are left to the compiler."""
    selection = file.header.conditionals.selection()
    text = bytes(selection.text)
    for head in (m for m in or_literal(rb"__global__\b[^;{}]*", text).finditer(text) if m[0].startswith(b"__")):
        tokens = list(TOKEN.finditer(text, *head.span()))
        words = [token[0] for token in tokens]
        if words.count(b"(") > words.count(b")") and not selection.merged:
            yield syntax_error(Span(file.path, *tokens[words.index(b"(")].span()), tr("`(` is never closed"))
        for before, token, after in zip(words, tokens[1:], words[2:], strict=False):
            if before == after == b"GM_ADDR" and token[0][:1].islower():
                yield syntax_error(Span(file.path, *token.span()), tr("expected `,` after this parameter"))
            elif (token[0], after) == (b",", b")"):
                yield syntax_error(Span(file.path, *token.span()), tr("a comma with no parameter after it"))
