"""What an operator's `param.h` and drivers read from a row. They, not the definition, decide what a column means."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from ascend_analyzers.cases.places import Stage, host_tests_folder, is_driver, is_param_header, stage_of
from ascend_analyzers.core.project import Project, cached, walk
from ascend_analyzers.core.source import Span
from ascend_analyzers.cpp.lexer import LITERAL, blank_comments, plain_blanks

Role = Literal["shape", "dtype", "format", "integer", "real", "bool", "integers", "text"]
When = Literal["always", "success", "unknown"]

_KEY = rb'\s*,\s*"([^"\\\n]*)"'
_TENSOR = re.compile(rb"GetTensor(List)?GE\s*(?:<[^;(]{0,200}>\s*)?\(\s*\w+" + _KEY * 3)
_DTYPE = re.compile(rb"GetDataTypeGE\s*\(\s*\w+" + _KEY + rb"\s*,")
_VALUE = re.compile(rb"(?:\b(\w+)\s*\(\s*)?ReadMap\s*\(\s*\w+" + _KEY + rb'\s*(\)|,\s*""\s*\)|,)')
_ROLES: dict[bytes, Role] = {
    **dict.fromkeys((b"stoi", b"stol", b"stoll", b"stoul", b"stoull"), "integer"),
    b"stof": "real",
    b"stod": "real",
    b"StrToBoolIgnoreCase": "bool",
    b"GetShapeArr": "integers",
    b"Str2DTypeGE": "dtype",
    b"ReadDataTypes": "dtype",
}
_MARK = re.compile(rb"[{};]|" + LITERAL)
_STRUCT = re.compile(rb"\b(?:struct|class)\s+(\w+)[^:(]*(?::\s*(?:public\s+)?(?:\w+::)*(\w+))?")
_GUARD = re.compile(rb"\b(?:if|else|for|while|switch|try|catch|case)\b|\?|&&|\|\||\]\s*\(")
_ON_SUCCESS = re.compile(rb"\s*if\s*\(\s*(?:this->)?expectResult\s*==\s*(?:ge::)?GRAPH_SUCCESS\s*\)[^?&|]*")
_LOADS = re.compile(rb"GetCasesFromCsv\s*<\s*(?:\w+::)*(\w+)\s*>\s*\(\s*(ReplaceFileExtension2Csv\s*\(\s*__FILE__)?")
_STAGE_WORDS = {Stage.TILING: "tiling", Stage.SHAPE: "shape", Stage.DTYPE: "dtype|datatype"}


class Read(NamedTuple):
    column: str
    role: Role
    span: Span
    struct: str
    when: When
    has_default: bool = True
    # False where a `|` in the cell does not separate tensors.
    may_be_list: bool = True


class Code(Struct, frozen=True):
    """One header or driver."""

    reads: list[Read]
    # Each struct's base, and where it is named.
    structs: dict[str, tuple[str, Span]]
    literals: set[str]
    # The structs that rows are loaded into; with a place if the rows are those of the CSV with this file's name.
    loads: list[tuple[str, Span | None]]


@cached(keep=64)
def read_code(project: Project, path: str) -> Code:
    source = project.try_read(path)
    if source is None or (b"csv" not in source.data and b"Csv" not in source.data):
        return Code([], {}, set(), [])
    text = plain_blanks(blank_comments(source.data))
    code = Code([], {}, {found.decode(errors="replace") for found in re.findall(rb'"([^"\n]*)"', text)}, [])
    code.loads.extend((m[1].decode(), Span(path, *m.span(1)) if m[2] else None) for m in _LOADS.finditer(text))
    # For each open brace: the struct that it lies in, and when its statements run.
    blocks: list[tuple[str, When]] = [("", "unknown")]
    start = 0
    for mark in (mark for mark in _MARK.finditer(text) if len(mark[0]) == 1):
        struct, when = blocks[-1]
        code.reads.extend(_reads(text, Span(path, start, mark.start()), struct, when))
        head = text[start : mark.start()]
        if mark[0] == b"{" and (declared := _STRUCT.search(text, start, mark.start())):
            code.structs[declared[1].decode()] = (declared[2] or b"").decode(), Span(path, *declared.span(1))
            blocks.append((declared[1].decode(), "unknown"))
        elif mark[0] == b"{":
            is_constructor = struct and re.search(rb"\b%s\s*\(" % struct.encode(), head)
            blocks.append((struct, "always" if is_constructor else _guarded(when, head)))
        elif mark[0] == b"}" and len(blocks) > 1:
            blocks.pop()
        elif re.search(rb"\breturn\s*$", head):
            blocks = [(name, "unknown") for name, _ in blocks]
        start = mark.end()
    return code


def _guarded(when: When, head: bytes) -> When:
    if when == "unknown" or not _GUARD.search(head):
        return when
    return "success" if _ON_SUCCESS.fullmatch(head) else "unknown"


def _reads(text: bytes, statement: Span, struct: str, when: When) -> Iterator[Read]:
    def read(match: re.Match[bytes], group: int, role: Role) -> Read:
        runs = _guarded(when, text[statement.start : match.start()])
        return Read(match[group].decode(errors="replace"), role, Span(statement.path, *match.span(group)), struct, runs)

    roles: tuple[Role, ...] = ("shape", "dtype", "format")
    for match in _TENSOR.finditer(text, statement.start, statement.end):
        yield from (
            read(match, group, role)._replace(may_be_list=bool(match[1])) for group, role in enumerate(roles, 2)
        )
    for match in _DTYPE.finditer(text, statement.start, statement.end):
        yield read(match, 1, "dtype")._replace(may_be_list=False)
    for match in _VALUE.finditer(text, statement.start, statement.end):
        yield read(match, 2, _ROLES.get(match[1], "text"))._replace(has_default=match[3] == b",")


class Harness(Struct, frozen=True):
    """The code that loads one CSV file."""

    # By the struct that its rows become, and that struct's bases. Empty if the struct is not known.
    reads: dict[str, Read]
    # Of all the operator's test code.
    literals: set[str]

    def knows(self, column: str) -> bool:
        """Names can be built, as in `name + "_data"`."""
        return column in self.literals or any(
            (part[0] == "_" and column.endswith(part)) or (part[-1] == "_" and column.startswith(part))
            for part in self.literals
            if len(part) > 1
        )


def code_beside(project: Project, path: str) -> dict[str, Code]:
    folder = host_tests_folder(path)
    paths = walk(project.files, folder) if folder else ()
    return {other: read_code(project, other) for other in paths if is_param_header(other) or is_driver(other)}


def harness_of(project: Project, path: str) -> Harness | None:
    files = code_beside(project, path)
    if not any(code.reads for code in files.values()):
        return None
    driver = files.get(os.path.splitext(path)[0] + ".cpp")
    # A struct in a driver is that driver's alone.
    visible = [code for other, code in files.items() if code is driver or is_param_header(other)]
    bases = {name: base for code in visible for name, (base, _) in code.structs.items()}
    loaded = [name for name, own in (driver.loads if driver else ()) if own] or [
        name for name in bases if re.search(rf"(?:{_STAGE_WORDS[stage_of(path)]})(?:ut)?param$", name.lower())
    ]
    chain = loaded[:1] if len(set(loaded)) == 1 else []
    while chain and bases.get(chain[-1]) and bases[chain[-1]] not in chain:
        chain.append(bases[chain[-1]])
    reads: dict[str, Read] = {}
    for read in (read for code in visible for read in code.reads if read.struct in chain):
        if read.column not in reads or reads[read.column].role == "text":
            reads[read.column] = read
    return Harness(reads, {literal for code in files.values() for literal in code.literals})
