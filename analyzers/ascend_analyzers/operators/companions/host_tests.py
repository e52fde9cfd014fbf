"""The contexts that C++ host tests build. They are thousands of braces, so the lexer reads them, and not the parser."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ascend_analyzers.base.project import Project, cached, walk
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.lexer import blank_comments, bracketed
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.repository.layout import HOST_TESTS

_CONTEXT = re.compile(rb"ContextPara\s*\w*\s*[({](?=\s*(?:\"|\w+\s*,))|NodeAttrs\s*\(")
_DECLARED = re.compile(rb"\s*[=(]?\s*(?=\{)")
_NEARBY = 4000
_STRING = re.compile(rb'"(\w*)"')
_DTYPE = re.compile(rb"\bDT_\w+")
_RUN = re.compile(rb"ExecuteTestCase\s*\(")
_FAILS = re.compile(rb"GRAPH_FAILED|GRAPH_PARAM_INVALID")


class Braces(NamedTuple):
    """A list, from its opening bracket to its closing one."""

    span: Span
    items: list[Span]


class HostTest(NamedTuple):
    span: Span
    # Empty if a variable gives it.
    operator_type: str
    lists: dict[Side, Braces]
    # How many tensors each input, and each output, has.
    instances: dict[Side, Braces]
    attributes: list[Name]
    # None for a tensor whose dtype is not written out.
    dtypes: dict[Side, list[str | None]]
    succeeds: bool
    # Whether code puts the attributes together.
    hides_attributes: bool
    # The shapes that inference is expected to give.
    expected: Braces | None
    # The lists that the attributes are spread over, if there are several.
    pieces: tuple[Braces, ...] = ()


def braces_at(path: str, text: bytes, opening: int) -> Braces | None:
    found = bracketed(text, opening) if text[opening : opening + 1] in (b"{", b"(") else None
    return found and Braces(Span(path, opening, found[1] + 1), [Span(path, *item) for item in found[0]])


def host_tests_of(project: Project, root: str) -> Iterator[HostTest]:
    paths = walk(project.files, os.path.join(root, *HOST_TESTS))
    return (test for path in paths if path.endswith(".cpp") for test in read_host_tests(project, path))


@cached(keep=16)
def read_host_tests(project: Project, path: str) -> list[HostTest]:
    source = project.peek(path)
    if source is None or not (b"ContextPara" in source.data or b"NodeAttrs" in source.data):
        return []
    text, found, read_to = blank_comments(source.data), list[HostTest](), 0
    for match in _CONTEXT.finditer(text):
        call = braces_at(path, text, match.end() - 1) if match.start() >= read_to else None
        before = read_to
        read_to = call.span.end if call else len(text) if match.start() >= read_to else read_to
        if call and call.items:
            test = _test(text, call, match[0].startswith(b"Node"))
            # A second `NodeAttrs` of a chain appends to the first.
            if (
                found
                and match[0].startswith(b"Node")
                and text[before : match.start()].strip() == b"."
                and Side.ATTRIBUTE in test.lists.keys() & found[-1].lists
            ):
                first = found.pop()
                one, other = (own.lists[Side.ATTRIBUTE] for own in (first, test))
                joined = Braces(one.span._replace(end=other.span.end), one.items + other.items)
                test = first._replace(
                    lists={Side.ATTRIBUTE: joined},
                    attributes=first.attributes + test.attributes,
                    pieces=(*(first.pieces or [one]), other),
                )
            found.append(test)
    return found


def _list_named(text: bytes, argument: Span) -> Braces | None:
    """The list that a variable starts with, if nothing touches it on its way to the context."""
    name, start = text[argument.start : argument.end], max(0, argument.start - _NEARBY)
    at = text.rfind(name, start, argument.start) if name.replace(b"_", b"").isalnum() else -1
    declared = _DECLARED.match(text, at + len(name)) if at > 0 and text[start:at].endswith(b"> ") else None
    return declared and braces_at(argument.path, text, declared.end())


def _unwrapped(text: bytes, tensors: Braces) -> Braces:
    """C++ takes a list in spare braces for the list itself."""
    inner = braces_at(tensors.span.path, text, tensors.items[0].start) if len(tensors.items) == 1 else None
    is_list = inner and inner.items and all(_DTYPE.search(text, *item[1:]) for item in inner.items)
    return inner if inner and is_list else tensors


def _test(text: bytes, call: Braces, has_only_attributes: bool) -> HostTest:
    path = call.span.path
    # What follows the compile info is about the hardware.
    arguments = takewhile(lambda item: not text.startswith((b"&", b"nullptr"), item.start), call.items)
    lists = [braces_at(path, text, item.start) or _list_named(text, item) for item in arguments]
    named = None if has_only_attributes else _STRING.fullmatch(text, call.items[0].start, call.items[0].end)
    tensors, rest = ([], lists) if has_only_attributes else (lists[1:3], lists[3:])
    counts = [
        found for found in rest if found and found.items and text[found.items[0].start : found.items[0].end].isdigit()
    ]
    given = {side: _unwrapped(text, found) for side, found in zip(Side, tensors, strict=False) if found}
    names = [_STRING.search(text, item.start, item.end) for item in rest[0].items] if rest and rest[0] else []
    if rest and rest[0] and all(names):
        given[Side.ATTRIBUTE] = rest[0]
    attributes = [
        Name(name[1].decode(), Span(path, *name.span(1))) for name in names if name and Side.ATTRIBUTE in given
    ]
    dtypes: dict[Side, list[str | None]] = {
        side: [(m := _DTYPE.search(text, item.start, item.end)) and m[0].decode() for item in found.items]
        for side, found in given.items()
        if side is not Side.ATTRIBUTE
    }
    end = text.find(b"\n}", call.span.end)
    after = call.span.end, end if end >= 0 else call.span.end + 1000
    return HostTest(
        call.span,
        named[1].decode() if named else "",
        given,
        dict(zip(Side, counts, strict=False)),
        attributes,
        dtypes,
        not _FAILS.search(text, *after),
        rest[:1] == [None] and b"attr" in text[slice(*call.items[len(lists) - len(rest)][1:])].lower(),
        _expected(path, text, *after),
    )


def _expected(path: str, text: bytes, start: int, end: int) -> Braces | None:
    run = _RUN.search(text, start, end)
    call = run and braces_at(path, text, run.end() - 1)
    last = call.items[2] if call and len(call.items) == 3 else None
    return last and (braces_at(path, text, last.start) or _list_named(text, last))
