"""Where the fields of tiling data are set and read. A name counts only if it is reached through the right struct."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.core.source import Span
from ascend_analyzers.operator.host.outline import Block
from ascend_analyzers.tiling.code import Code
from ascend_analyzers.tiling.model import Tiling
from ascend_analyzers.tiling.structs import Field, Struct, spelling, type_name

_INDEX = rb"(?:\[(?:[^\[\]]|\[[^\[\]]*\])*\]\s*)*"
# Matched against the text before a member, reversed, since a search cannot run backwards.
_RECEIVER = re.compile(
    rb"[\s\\]*(?:\.|>-)[\s\\]*(?:\](?:[^\[\]]|\][^\[\]]*\[)*\[\s*|\)\s*\(\s*|\)\s*)*(\w+)\s*(\.|>-)?"
)
_ASSIGNMENT = re.compile(rb"\s*(%s)(?:(\+\+|--)|((?:[-+*/%%&|^]|<<|>>)?=)(?!=)([^;]*);)" % _INDEX)
_CALL = re.compile(rb"\s*\(")
_EMPTY_CALL = re.compile(rb"\s*\(\s*\)")
_TYPE_BEFORE = re.compile(rb"(?:[\s*&\\]|\btsnoc\b|\b\w+__\b)+(>[^;(){}]*?<\s*)?(\w+)")
_AFTER_DECLARED = re.compile(rb"\s*[;=,)({\[]")
_FROM_MACRO = re.compile(rb"(GET_TILING_DATA\w*|COPY_TILING_WITH_STRUCT)\s*\(([^;()]*)\Z")
_NAMED_TYPE = re.compile(rb"\s*=[^;]{0,400}?(?:GetTilingData|_cast|make_unique|make_shared)\s*<([^;()]{0,400})>\s*\(")
_COPIED = re.compile(rb"\s*=[&*(\s]*(?:\w+(?:\.|->))*(\w+)[)\s]*;")
_NOT_TYPES = {"return", "else", "delete", "case", "sizeof", "define", "do", "new", "throw"}
_SOUNDS_LIKE_TILING = re.compile(r"til|^t[dl]_?$", re.I)
_LOOK_BEHIND = 200
_DEFAULT = "<default>"


class Role(enum.Enum):
    HOST_SETS = enum.auto()
    HOST_USES = enum.auto()
    KERNEL_READS = enum.auto()
    KERNEL_SETS = enum.auto()


class Access(NamedTuple):
    span: Span
    role: Role
    # What is assigned, after any index or operator other than `=`.
    expression: str
    function: str
    # False if the type of the object is unknown, so that only names speak for it.
    certain: bool


class Member(NamedTuple):
    struct: Struct
    field: Field


class Accesses:
    def __init__(self, tiling: Tiling) -> None:
        self._tiling = tiling
        self._sources = tiling.sources
        self._members: dict[str, list[Member]] = {}
        self._declarations: dict[tuple[Code, str], list[tuple[int, str]]] = {}
        self._resolved: dict[tuple[Code, str], list[Struct]] = {}
        self._outer: dict[tuple[Code, str, str], list[str]] = {}
        for struct in tiling.structs:
            for field in struct.fields:
                self._members.setdefault(field.name.text, []).append(Member(struct, field))

    def of(self, member: Member) -> list[Access]:
        name = member.field.name.text
        same = [member, *(other for other in self._members[name] if self._mirrors(member.struct, other.struct))]
        found = []
        for code in self._sources.files.values():
            for word in (name, f"set_{name}", f"get_{name}"):
                for start in code.members.get(word, ()):
                    meant, certain = self.meant_by(code, start, word)
                    if any(one in meant for one in same):
                        found.append(self._access(code, Span(code.path, start, start + len(word)), name, certain))
        return found

    def _mirrors(self, one: Struct, other: Struct) -> bool:
        """Whether the host and the kernel each declare the struct for themselves, by one name or field for field."""
        sides = {self._sources.is_kernel(self._sources.code(struct.name.span.path)) for struct in (one, other)}
        same_fields = [field.name.text for field in one.fields] == [field.name.text for field in other.fields]
        return len(sides) == 2 and (one.name.text == other.name.text or same_fields)

    def meant_by(self, code: Code, start: int, word: str) -> tuple[list[Member], bool]:
        """The fields that a word after `.` or `->` may be, and whether its object's type says so."""
        is_call = _CALL.match(code.text, start + len(word)) is not None
        is_accessor = is_call and word.startswith(("set_", "get_"))
        candidates = self._members.get(word[4:] if is_accessor else word, []) if is_call == is_accessor else []
        receiver = _RECEIVER.match(_before(code, start)) if candidates else None
        if receiver is None or (name := receiver[1][::-1].decode()) == "this":
            return [], False
        field_types = self._field_types(name) if receiver[2] else []
        types = field_types or self._types_of(code, name, start)
        structs = [struct for written in dict.fromkeys(types) for struct in self._structs(code, written)]
        if structs:
            meant = [member for member in candidates if member.struct in structs]
            return meant, len(meant) == 1
        if not is_accessor and not any(map(_SOUNDS_LIKE_TILING.search, (name, *types))):
            return [], False
        if any(data.struct is None and data.name in types for data in self._tiling.data):
            return [], False
        visible = {file.path for file in self._sources.visible_from(code)}
        near = [member for member in candidates if member.struct.name.span.path in visible]
        return near or (candidates if self._sources.is_kernel(code) else []), False

    def _field_types(self, name: str) -> list[str]:
        return [type_name(member.field.type.encode()) for member in self._members.get(name, [])]

    def _structs(self, code: Code, name: str) -> list[Struct]:
        """The structs that a type stands for, with their bases."""
        if (code, name) not in self._resolved:
            if name == _DEFAULT:
                found = [data.struct for data in self._tiling.data if data.struct]
            elif code.is_template_parameter(name):
                found = []
            else:
                found = list(self._sources.structs_named(name, code))
            for struct in found:
                declaring = self._sources.code(struct.name.span.path)
                found += [
                    s for base in struct.bases for s in self._sources.structs_named(base, declaring) if s not in found
                ]
            self._resolved[code, name] = found
        return self._resolved[code, name]

    def _types_of(self, code: Code, name: str, offset: int) -> list[str]:
        """The type of a variable: a local or a parameter, else a member or a global here or in the nearest header."""
        function, macro = code.outline.function_at(offset), code.macro_at(offset)
        begins = function.start if function else macro.span.start if macro else offset
        if local := [written for at, written in self._declared(code, name) if begins <= at < offset]:
            return local[-1:]
        owner = function.owner if function else ""
        if (code, name, owner) not in self._outer:
            self._outer[code, name, owner] = self._outer_types(code, name, owner)
        return self._outer[code, name, owner]

    def _outer_types(self, code: Code, name: str, owner: str) -> list[str]:
        files = [file for file in self._sources.visible_from(code) if file.has(name)]
        classes = [owner]
        for wanted in classes:
            for struct in self._sources.structs_named(wanted, code) if wanted else ():
                if types := [_variable_type(f.type) for f in struct.fields if f.name.text == name]:
                    return types
                classes += [base for base in struct.bases if base not in classes]
        for file in files:
            outer = [(at, t) for at, t in self._declared(file, name) if not file.outline.function_at(at)]
            if types := [written for at, written in outer if not _in_class(file.outline.blocks, at)]:
                return types
        return []

    def _declared(self, code: Code, name: str) -> list[tuple[int, str]]:
        if (code, name) not in self._declarations:
            # Set first, so that `auto a = b; auto b = a;` ends.
            found = self._declarations[code, name] = []
            found += self._find_declarations(code, name)
        return self._declarations[code, name]

    def _find_declarations(self, code: Code, name: str) -> Iterator[tuple[int, str]]:
        for use in re.finditer(rb"%s\b" % name.encode(), code.text):
            start = use.start()
            if not _AFTER_DECLARED.match(code.text, use.end()) or re.match(rb"\w", code.text[start - 1 : start]):
                continue
            if macro := _FROM_MACRO.search(code.text, max(0, start - _LOOK_BEHIND), start):
                *given, _ = macro[2].split(b",")
                if macro[1] == b"GET_TILING_DATA" and not given:
                    yield start, _DEFAULT
                elif macro[1].endswith(b"_WITH_STRUCT") and len(given) == 1:
                    yield start, type_name(given[0])
                elif b"_MEMBER" in macro[1] and len(given) == 2:
                    yield from ((start, written) for written in self._field_types(type_name(given[1]))[:1])
            elif before := _TYPE_BEFORE.match(_before(code, start)):
                written = _variable_type(spelling(before[2][::-1] + (before[1] or b"")[::-1]))
                if written == "auto":
                    yield start, self._deduced(code, use.end())
                elif written and written not in _NOT_TYPES:
                    yield start, written

    def _deduced(self, code: Code, after_name: int) -> str:
        if named := _NAMED_TYPE.match(code.text, after_name):
            return type_name(named[1])
        if copied := _COPIED.match(code.text, after_name):
            name = copied[1].decode()
            types = set(self._field_types(name) or self._types_of(code, name, after_name))
            return types.pop() if len(types) == 1 else "auto"
        return "auto"

    def _access(self, code: Code, span: Span, name: str, certain: bool) -> Access:
        word, expression = code.text[span.start : span.end].decode(), None
        if word == f"set_{name}":
            expression = ", ".join(argument.text for argument in code.arguments(code.text.index(b"(", span.end)))
        else:
            getter = _EMPTY_CALL.match(code.text, span.end)
            if assigned := _ASSIGNMENT.match(code.text, getter.end() if getter else span.end):
                is_plain = assigned[3] == b"=" and not assigned[1]
                expression = spelling(assigned[4] if is_plain else assigned[0].removesuffix(b";"))
        if self._sources.is_kernel(code):
            role = Role.KERNEL_READS if expression is None else Role.KERNEL_SETS
        else:
            role = Role.HOST_USES if expression is None else Role.HOST_SETS
        function = code.outline.function_at(span.start)
        return Access(span, role, expression or "", function.name if function else "", certain)


def _before(code: Code, offset: int) -> bytes:
    return code.text[max(0, offset - _LOOK_BEHIND) : offset][::-1]


def _variable_type(written: str) -> str:
    """A smart pointer stands for what it points to."""
    return type_name(re.sub(r".*_ptr\s*<(.*)>.*", r"\1", written).encode())


def _in_class(blocks: list[Block], offset: int) -> bool:
    return any(block.is_class and block.body < offset < block.end for block in blocks)
