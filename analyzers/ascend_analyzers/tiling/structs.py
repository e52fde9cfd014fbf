"""The structs of one file, whether `BEGIN_TILING_DATA_DEF` or plain C++ declares them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ascend_analyzers.core.source import Span
from ascend_analyzers.cpp.lexer import LITERAL
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.readers.ctext import split_arguments

_BEGIN = re.compile(rb"BEGIN_TILING_DATA_DEF(?:_WITH_OP)?\s*\(\s*(\w+)\s*[,)]")
_END = re.compile(rb"(?:END|BEGIN)_TILING_DATA_DEF|\Z")
_MACRO_FIELD = re.compile(rb"\bTILING_DATA_FIELD_DEF(_ARR|_STRUCT)?\s*\(")
_ATTRIBUTE = rb"(?:alignas|__attribute__)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\[\[[^\[\]]*\]\]"
_HEAD = re.compile(
    rb"(?:struct|class)\b\s*(?:(?:%s)\s*)*(?:(\w+)\s*)?(?:final\s*)?(?::(?!:)([^;{}()]{1,300}))?\{" % _ATTRIBUTE
)
_TYPEDEF_NAME = re.compile(rb"\s*(\w+)\s*;")
_NOISE = re.compile(rb"#(?:\\\r?\n|[^\n])*|\b(?:public|private|protected)\s*:|%s" % _ATTRIBUTE)
_MARK = re.compile(rb"[(){}\[\]<>;,=]|" + LITERAL)
_BRACE = re.compile(rb"[{}]|" + LITERAL)
_NOT_A_FIELD = re.compile(rb"\s*(?:static|constexpr|using|typedef|friend|template|enum|static_assert)\b")
_DECLARATOR = re.compile(rb"([A-Za-z_]\w*)\s*((?:\[[^\]]*\]\s*)*)(?::\s*\w+\s*)?\Z")
_TEMPLATE_ARGUMENTS = re.compile(rb"<(?:.*>|.*)", re.S)
_TYPE_WORD = re.compile(rb"\b(?!(?:const|volatile|__\w+)\b)[A-Za-z_]\w*")
_INITIALISERS_GO_ON = re.compile(rb"\s*[{,]")
_LONGEST_DECLARATION = 400


class Field(NamedTuple):
    name: Name
    type: str
    # Such as `[8]`, for an array.
    extent: str = ""


class Struct(NamedTuple):
    name: Name
    style: Literal["macro", "plain"]
    fields: tuple[Field, ...]
    bases: tuple[str, ...] = ()


def spelling(text: bytes) -> str:
    """Code on one line."""
    return " ".join(re.sub(rb"\\\r?\n", b" ", text).decode(errors="replace").split())


def type_name(written: bytes) -> str:
    """The name in `const ns::Data<4>*`."""
    words = _TYPE_WORD.findall(_TEMPLATE_ARGUMENTS.sub(b" ", written))
    return words[-1].decode() if words else ""


def read_structs(path: str, text: bytes) -> list[Struct]:
    return [*_macro_structs(path, text), *_plain_structs(path, text)]


def _name(path: str, text: bytes, start: int, end: int) -> Name:
    return Name(spelling(text[start:end]), Span(path, start, end))


def _macro_structs(path: str, text: bytes) -> Iterator[Struct]:
    for begin in _BEGIN.finditer(text):
        end = _END.search(text, begin.end())
        assert end
        fields = []
        for macro in _MACRO_FIELD.finditer(text, begin.end(), end.start()):
            arguments = split_arguments(text, macro.end() - 1) or []
            if len(arguments) == (3 if macro[1] == b"_ARR" else 2):
                written = [spelling(text[slice(*argument)]) for argument in arguments]
                extent = f"[{written[1]}]" if len(written) == 3 else ""
                fields.append(Field(_name(path, text, *arguments[-1]), written[0], extent))
        yield Struct(_name(path, text, *begin.span(1)), "macro", tuple(fields))


def _plain_structs(path: str, text: bytes) -> Iterator[Struct]:
    heads = [head for head in _HEAD.finditer(text) if not _is_enum_or_word(text, head.start())]
    ends = _closing_braces(text) if heads else {}
    for head in heads:
        end = ends.get(head.end() - 1, len(text))
        is_typedef = text[max(0, head.start() - 40) : head.start()].rstrip().endswith(b"typedef")
        named = (is_typedef and _TYPEDEF_NAME.match(text, end + 1)) or head
        if named[1]:
            bases = tuple(map(type_name, _TEMPLATE_ARGUMENTS.sub(b"", head[2]).split(b","))) if head[2] else ()
            fields = tuple(_fields(path, text[head.end() : end], head.end()))
            yield Struct(_name(path, text, *named.span(1)), "plain", fields, bases)


def _is_enum_or_word(text: bytes, start: int) -> bool:
    return re.search(rb"(?:\w|\benum\s+)\Z", text[max(0, start - 20) : start]) is not None


def _closing_braces(text: bytes) -> dict[int, int]:
    ends, opened = {}, []
    for brace in _BRACE.finditer(text):
        if brace[0] == b"{":
            opened.append(brace.start())
        elif brace[0] == b"}" and opened:
            ends[opened.pop()] = brace.start()
    return ends


def _fields(path: str, body: bytes, offset: int) -> Iterator[Field]:
    body = _NOISE.sub(lambda noise: b" " * len(noise[0]), body)
    for declarators in _statements(body):
        if _NOT_A_FIELD.match(body, declarators[0][0]):
            continue
        written_type = ""
        for start, end in declarators:
            start = end - len(body[start:end].lstrip())
            found = _DECLARATOR.search(body, start, end) if end - start < _LONGEST_DECLARATION else None
            written_type = written_type or (spelling(body[start : found.start()]) if found else "")
            if not found or written_type in ("", "struct", "class", "union"):
                break
            name = Name(found[1].decode(), Span(path, offset + found.start(1), offset + found.end(1)))
            yield Field(name, written_type, spelling(found[2]))


def _statements(body: bytes) -> Iterator[list[tuple[int, int]]]:
    """For each member that is no function, the ranges of its declarators without their initial values."""
    declarators: list[tuple[int, int]] = []
    start = depth = angles = 0
    value_at: int | None = None
    is_function = False
    for mark in _MARK.finditer(body):
        token = mark[0]
        if token in (b"(", b"{", b"["):
            if depth == 0 and value_at is None:
                is_function |= token == b"(" and not angles
                value_at = mark.start() if token == b"{" else None
            depth += 1
        elif token in (b")", b"}", b"]"):
            depth = max(0, depth - 1)
            if depth == 0 and token == b"}" and is_function and not _INITIALISERS_GO_ON.match(body, mark.end()):
                declarators, start, angles, value_at, is_function = [], mark.end(), 0, None, False
        elif depth:
            continue
        elif token in (b"<", b">") and value_at is None:
            angles = max(0, angles + (1 if token == b"<" else -1))
        elif token == b"=" and value_at is None:
            value_at = mark.start()
            is_function |= b"operator" in body[start:value_at].split()
        elif token == b";" or (token == b"," and not angles):
            declarators.append((start, mark.start() if value_at is None else value_at))
            start, angles, value_at = mark.end(), 0, None
            if token == b";":
                yield from [] if is_function else [declarators]
                declarators, is_function = [], False
