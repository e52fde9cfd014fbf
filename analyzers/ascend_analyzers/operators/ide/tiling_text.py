"""Tiling as Markdown."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.markdown import code, escape, file_link
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.source import Source, Span
from ascend_analyzers.cpp.index.summary import Class
from ascend_analyzers.operators.code.keys import Dimension, Value
from ascend_analyzers.operators.ide.tiling_fields import Access, Accesses, Member, Role
from ascend_analyzers.operators.whole.tiling import MACRO_BASE, Data, Tiling

_MOST_STRUCTS_WITH_FIELDS = 4
_MOST_FIELDS = 40
_MOST_ITEMS = 12
_MOST_VALUES = 24
_LONGEST_EXPRESSION = 160
_RUN_TIME = tr(
    "The values are computed at run time. Hover a field to see where the host sets it and the kernel reads it."
)


class Display:
    """A hover cuts long lists short; a `complete` document does not."""

    def __init__(self, tiling: Tiling, *, complete: bool = False) -> None:
        self._tiling = tiling
        self._complete = complete
        self._source = cache(lambda path: tiling.project.try_read(path) or Source(path, b""))

    @cached_property
    def accesses(self) -> Accesses:
        return Accesses(self._tiling)

    def overview(self) -> str:
        """Empty if the operator has no tiling code at all."""
        functions, data, key = list(self._functions()), list(self._data()), self.key()
        if not (functions or data or key):
            return ""
        parts = [
            "**Tiling**",
            *(functions or [tr("No tiling function was found.")]),
            *(data or [tr("No tiling data was found.")]),
            key,
            _RUN_TIME if self._tiling.structs else "",
        ]
        return "\n\n".join(filter(None, parts))

    def struct(self, struct: Class) -> str:
        data = next((data for data in self._tiling.data if data.struct == struct), None)
        title = self._title(data) if data else tr("Part of the tiling data: {}", self._link(*struct.name))
        named = [code(base) for base in struct.bases if base != MACRO_BASE]
        bases = tr(", and the fields of {}", ", ".join(named)) if named else ""
        fields = [f"{self._link(*field.name)}: {code(field.type)}" for field in struct.fields]
        return f"{title}{bases}\n\n{self._list(fields, _MOST_FIELDS)}".strip()

    def field(self, member: Member) -> str:
        struct, field = member
        found = list(self.accesses.of(member))
        by_role = {role: [access for access in found if access.role is role] for role in Role}
        sets, uses, reads = by_role[Role.HOST_SETS], by_role[Role.HOST_USES], by_role[Role.KERNEL_READS]
        declared = code(field.type)
        parts = [tr("**{}**: {}, in the tiling data {}", escape(field.name.text), declared, self._link(*struct.name))]
        if sets:
            parts += [tr("The host sets it:"), self._accesses(sets)]
        elif uses:
            parts += [tr("No assignment was found in the host code, which uses it here:"), self._accesses(uses)]
        else:
            parts += [tr("No assignment was found in the host code.")]
        if by_role[Role.KERNEL_SETS]:
            parts += [tr("Code among the kernel's files sets it:"), self._accesses(by_role[Role.KERNEL_SETS])]
        parts += (
            [tr("The kernel reads it:"), self._accesses(reads)]
            if reads
            else [tr("No read was found in the kernel code.")]
        )
        return "\n\n".join(parts)

    def key(self) -> str:
        tiling, parts = self._tiling, []
        for key in tiling.template_keys:
            dimensions = [self._dimension(dimension) for dimension in key.dimensions]
            parts += [tr("Key dimensions, {}:", self._place(key.declaration)), self._list(dimensions, _MOST_VALUES)]
        if tiling.tested_keys:
            keys = [self._link(_value(key), key.written.span) for key in tiling.tested_keys]
            parts.append(tr("Keys that the kernel tests: {}", ", ".join(self._cut(keys, _MOST_VALUES))))
        if tiling.key_setters:
            setters = [f"{self._code(at.text(key))}, {self._place(at.span(key))}" for at, key in tiling.key_setters]
            parts += [tr("The host makes the key:"), self._list(setters, _MOST_ITEMS // 2)]
        return "\n\n".join(filter(None, parts))

    def _functions(self) -> Iterator[str]:
        for function in (function for function in self._tiling.functions if not function.is_class):
            yield tr("Function {}, registered in {}", self._link(*function.name), self._place(function.registration))
        if classes := [self._link(*function.name) for function in self._tiling.functions if function.is_class]:
            yield tr("Template classes: {}", ", ".join(self._cut(classes, _MOST_ITEMS)))

    def _data(self) -> Iterator[str]:
        tiling = self._tiling
        shown = tiling.structs if self._complete else tiling.structs[:_MOST_STRUCTS_WITH_FIELDS]
        yield from map(self.struct, shown)
        if others := [self._link(*struct.name) for struct in tiling.structs[len(shown) :]]:
            yield tr("More structs: {}", ", ".join(self._cut(others, _MOST_VALUES)))
        for data in (data for data in tiling.data if data.struct is None):
            named = self._place(data.evidence[0].written.span)
            yield tr("Data {}, named in {}. Its declaration was not found; it may be CANN's.", code(data.name), named)
        if tiling.library and not tiling.data:
            yield tr(
                "The data is that of CANN's {}, which is declared outside the workspace.", self._link(*tiling.library)
            )

    def _title(self, data: Data) -> str:
        assert data.struct
        keys = ", ".join(self._cut([self._code(key) for key in data.keys], _MOST_ITEMS // 2))
        notes = [tr("macro style") if MACRO_BASE in data.struct.bases else tr("plain style")]
        if data.is_default:
            notes.append("default")
        if keys:
            notes.append(tr("for key {}", keys))
        return tr("Data {} ({})", self._link(*data.struct.name), "; ".join(notes))

    def _dimension(self, dimension: Dimension) -> str:
        if not dimension.kind:
            return tr("{}: a macro, whose dimensions are not shown", self._link(*dimension.name))
        bits = "" if dimension.bits is None else f", {counted(dimension.bits, 'bit')}"
        values = ", ".join(self._cut([code(_value(value)) for value in dimension.values], _MOST_VALUES))
        return f"{self._link(*dimension.name)} ({escape(dimension.kind)}{bits}): {values or tr('values unknown')}"

    def _accesses(self, accesses: Sequence[Access]) -> str:
        lines = []
        for access in accesses:
            place = self._place(access.span) + (tr(" in {}", code(access.function)) if access.function else "")
            expression = f": {self._code(access.expression)}" if access.expression else ""
            lines.append(f"{place}{expression}{('' if access.certain else tr(' (matched by name)'))}")
        return self._list([*dict.fromkeys(lines)], _MOST_ITEMS)

    def _code(self, text: str) -> str:
        return code(text if self._complete or len(text) <= _LONGEST_EXPRESSION else f"{text[:_LONGEST_EXPRESSION]}…")

    def _cut(self, items: list[str], most: int) -> list[str]:
        return (
            items if self._complete or len(items) <= most + 1 else [*items[:most], tr("and {} more", len(items) - most)]
        )

    def _list(self, items: list[str], most: int) -> str:
        return "\n".join(f"- {item}" for item in self._cut(items, most))

    def _line(self, span: Span) -> int:
        return self._source(span.path).line_of(span.start) + 1

    def _place(self, span: Span) -> str:
        return self._link(f"{os.path.basename(span.path)}:{self._line(span)}", span)

    def _link(self, text: str, span: Span) -> str:
        return file_link(self._code(text), span.path, self._line(span))


def _value(value: Value) -> str:
    text = value.written.text
    if value.number is not None and not text[0].isdigit():
        text += f" = {value.number}"
    return tr("{} to {}", text, _value(value.last)) if value.last else text
