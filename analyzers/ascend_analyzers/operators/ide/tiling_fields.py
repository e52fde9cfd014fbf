"""Where the fields of tiling data are set and read. A name counts only if it is reached through the right struct."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.nodes import Body, Node, type_name
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Class, Variable
from ascend_analyzers.operators.whole.tiling import Tiling

_SOUNDS_LIKE_TILING = re.compile(r"til|^t[dl]_?$", re.I)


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
    struct: Class
    field: Variable


class Accesses:
    def __init__(self, tiling: Tiling) -> None:
        self._tiling = tiling
        self._members: dict[str, list[Member]] = {}
        for struct in tiling.structs:
            for field in struct.fields:
                self._members.setdefault(field.name.text, []).append(Member(struct, field))

    def of(self, member: Member) -> Iterator[Access]:
        name = member.field.name.text
        same = {member, *(other for other in self._members[name] if self._mirrors(member.struct, other.struct))}
        words = (name, f"set_{name}", f"get_{name}")
        for scope, body in self._tiling.program.code_with(words):
            for node in (node for node in body.all("member") if node.text in words):
                meant, certain = self.meant_by(scope, body, node)
                if not same.isdisjoint(meant):
                    yield self._access(scope, body, node, certain)

    def _mirrors(self, one: Class, other: Class) -> bool:
        """Whether the host and the kernel each declare the struct for themselves, by one name or field for field."""
        sides = {struct.name.span.path in self._tiling.kernel for struct in (one, other)}
        same_fields = [field.name.text for field in one.fields] == [field.name.text for field in other.fields]
        return len(sides) == 2 and (one.name.text == other.name.text or same_fields)

    def meant_by(self, scope: Scope, body: Body, node: Node) -> tuple[list[Member], bool]:
        """The fields that a member may be, and whether its object's type says so."""
        tiling, path, call = self._tiling, scope.file.path, body.parents.get(node)
        is_call = call is not None and call.kind == "call" and call.parts[0] is node
        is_accessor = is_call and node.text.startswith(("set_", "get_"))
        candidates = (
            self._members.get(node.text[4:] if is_accessor else node.text, []) if is_call == is_accessor else []
        )
        holder = node.parts[0]
        while holder.kind in ("index", "unary"):
            holder = holder.parts[0]
        if not candidates or holder.text == "this":
            return [], False
        outer = self._members.get(scope.value(holder).text, []) if scope.value(holder).kind == "member" else []
        types = [written for written in [scope.type_of(holder)] if written and not scope.is_generic(written)]
        types = types or [member.field.type for member in outer]
        structs = [struct for written in types for struct in tiling.structs_named(written, path)]
        structs += [data.struct for data in tiling.data if data.struct and "TilingDefault" in map(type_name, types)]
        if structs:
            meant = [member for member in candidates if member.struct in tiling.program.with_bases(structs)]
            return meant, len(meant) == 1
        names = [type_name(scope.type_of(holder)), *map(type_name, types)]
        if not is_accessor and not any(map(_SOUNDS_LIKE_TILING.search, (holder.text, *names))):
            return [], False
        if any(data.struct is None and data.name in names for data in tiling.data):
            return [], False
        near = [member for member in candidates if member.struct.name.span.path in tiling.program.visible_from(path)]
        return near or (candidates if path in tiling.kernel else []), False

    def _access(self, scope: Scope, body: Body, node: Node, certain: bool) -> Access:
        expression, inner, word = None, node, scope.word_span(node)
        for outer in body.around(node):
            if outer.parts[0] is inner and outer.kind == "call" and node.text.startswith("set_"):
                expression = ", ".join(map(scope.text, outer.arguments))
            elif outer.parts[0] is inner and outer.kind in ("assign", "update"):
                is_plain = outer.text == "=" and inner is node
                rest = scope.text(outer).partition(scope.text(node))[2].removeprefix("()").strip() or outer.text
                expression = scope.text(outer.parts[1]) if is_plain else rest
            elif outer.parts[0] is inner and outer.kind in ("call", "index", "member"):
                inner = outer
                continue
            break
        roles = (
            (Role.KERNEL_READS, Role.KERNEL_SETS)
            if word.path in self._tiling.kernel
            else (Role.HOST_USES, Role.HOST_SETS)
        )
        return Access(
            word,
            roles[expression is not None],
            expression or "",
            scope.function.name.text if scope.function else "",
            certain,
        )
