"""An operator's tiling, put together from what its code registers and asks for. No name is taken as a hint."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec

from ascend_analyzers.core.project import Project
from ascend_analyzers.core.source import Span
from ascend_analyzers.opdef.model import Name
from ascend_analyzers.operator.host.files import HostFile, Registration, function_name, read_host_file
from ascend_analyzers.operator.host.ownership import Ownership
from ascend_analyzers.operator.whole import WholeOperator
from ascend_analyzers.tiling.code import Code
from ascend_analyzers.tiling.keys import TemplateKey, Value, template_keys, tested_keys
from ascend_analyzers.tiling.sources import Sources
from ascend_analyzers.tiling.structs import Struct, type_name

# The kernel's macros that name a struct, and in which argument.
_KERNEL_MACROS = {
    "REGISTER_TILING_DEFAULT": 0,
    "REGISTER_TILING_FOR_TILINGKEY": 1,
    "GET_TILING_DATA_WITH_STRUCT": 0,
    "GET_TILING_DATA_PTR_WITH_STRUCT": 0,
    "GET_TILING_DATA_MEMBER": 0,
    "GET_TILING_DATA_MEMBER_ADDR": 0,
    "COPY_TILING_WITH_STRUCT": 0,
    "ASCENDC_TPL_TILING_STRUCT_SEL": 0,
}
_DEFAULTS = ("REGISTER_TILING_DEFAULT", "REGISTER_TILING_DATA_CLASS")
_HOST_REQUEST = re.compile(rb"GetTilingData\s*<([^;()]{1,200})>\s*\(")
_LIBRARY = re.compile(rb"\b(BroadcastBaseTiling|ElewiseBaseTiling|Tiling4ReduceOp)\b")
_DEEPEST_MACRO = 3


class Function(NamedTuple):
    """A tiling function or class. Its name's span is its definition if that was found, else its registration."""

    name: Name
    registration: Span
    is_class: bool = False


class Evidence(NamedTuple):
    """A place that names a struct as tiling data."""

    by: str
    written: Name
    # The tiling key that it is registered for.
    key: str = ""


class Data(msgspec.Struct):
    """`struct` is None if it is declared outside the workspace."""

    name: str
    struct: Struct | None
    evidence: list[Evidence] = msgspec.field(default_factory=list)

    @property
    def is_default(self) -> bool:
        return any(evidence.by in _DEFAULTS and not evidence.key for evidence in self.evidence)

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(evidence.key for evidence in self.evidence if evidence.key))


class Tiling:
    """Files are read when first asked for. Make one for each request, so that it sees them as they are then."""

    def __init__(self, project: Project, root: str, whole: WholeOperator | None) -> None:
        self.project = project
        self.root = root
        self.whole = whole
        self.sources = Sources(project, root, whole)

    @cached_property
    def functions(self) -> list[Function]:
        found = []
        if self.whole and (site := self.whole.operator.callbacks.get("SetTiling")):
            code = self.sources.code(site.argument.path)
            name = function_name(code.text[site.argument.start : site.argument.end])
            found.append(self._function(name, site.argument, is_class=False))
        for registration in self._registrations():
            for link in ("Tiling", "Template"):
                if name := registration.functions.get(link, ""):
                    found.append(self._function(name, registration.operator_type.span, link == "Template"))
        for code in self.sources.own_host:
            for given in (call.arguments for call in code.calls("IMPL_OP_OPTILING_LEGACY")):
                if len(given) > 1 and self._is_ours(given[0].text):
                    found.append(self._function(function_name(given[1].text.encode()), given[0].span, is_class=False))
        return sorted({function.name: function for function in found}.values(), key=lambda f: f.is_class)

    @cached_property
    def data(self) -> list[Data]:
        """The default struct comes first."""
        found: dict[Span | str, Data] = {}
        evidence = [*self._registered_data(), *self._kernel_data(), *self._host_data(self.sources.own_host)]
        for item in evidence or self._borrowed_data():
            code, name = self.sources.code(item.written.span.path), type_name(item.written.text.encode())
            if code.is_template_parameter(name):
                continue
            structs = self.sources.structs_named(name, code)
            for struct in structs:
                found.setdefault(struct.name.span, Data(struct.name.text, struct)).evidence.append(item)
            if name and not structs and "#" not in item.written.text:
                found.setdefault(name, Data(name, None)).evidence.append(item)
        declared = {data.name for data in found.values() if data.struct}
        kept = (data for data in found.values() if data.struct or data.name not in declared)
        return sorted(kept, key=lambda data: (data.struct is None, not data.is_default))

    @cached_property
    def structs(self) -> list[Struct]:
        """The tiling data, and the structs that it holds or derives from."""
        found = [data.struct for data in self.data if data.struct]
        for struct in found:
            found += [part for part in dict.fromkeys(self.parts_of(struct)) if part not in found]
        return found

    def parts_of(self, struct: Struct) -> Iterator[Struct]:
        types = (type_name(member.type.encode()) for member in struct.fields)
        for name in dict.fromkeys([*struct.bases, *types]):
            if not re.fullmatch(r"u?int\d*(_t)?|float|double|bool|char|size_t", name):
                yield from self.sources.structs_named(name, self.sources.code(struct.name.span.path))

    @cached_property
    def library(self) -> Name | None:
        """CANN's ready-made tiling, whose data is declared in its own headers."""
        matches = ((code, _LIBRARY.search(code.text)) for code in self.sources.own_host)
        return next((code.name(*match.span()) for code, match in matches if match), None)

    @cached_property
    def template_keys(self) -> list[TemplateKey]:
        return [key for code in self.sources.built_kernel for key in template_keys(self.project, code)]

    @cached_property
    def tested_keys(self) -> list[Value]:
        found: dict[int | str, Value] = {}
        for key in (key for code in self.sources.built_kernel for key in tested_keys(self.project, code)):
            found.setdefault(key.written.text if key.number is None else key.number, key)
        return list(found.values())

    @cached_property
    def key_setters(self) -> list[Name]:
        """The expressions that the host makes the key from."""
        files = self.sources.own_host
        templated = [call for code in files for call in code.calls("GET_TPL_TILING_KEY")]
        spelt = [Name(f"{c.name.text}({', '.join(a.text for a in c.arguments)})", c.name.span) for c in templated]
        calls = (call for code in files for call in code.calls("SetTilingKey"))
        given = [c.arguments[0] for c in calls if self._is_method_call(c.name)]
        return [*spelt, *(key for key in given if not key.text.startswith("GET_TPL_TILING_KEY"))]

    def _is_method_call(self, name: Name) -> bool:
        return name.span.start in self.sources.code(name.span.path).members.get(name.text, ())

    def _is_ours(self, operator_type: str) -> bool:
        return self.whole is None or operator_type == self.whole.type

    def _registrations(self) -> Iterator[Registration]:
        if self.whole is None:
            return
        for code in self.sources.host:
            if code.has(self.whole.type):
                found = read_host_file(self.project, code.path).registrations
                yield from (registration for registration in found if self._is_ours(registration.operator_type.text))

    def _function(self, name: str, registration: Span, is_class: bool) -> Function:
        word = re.compile(rb"\b%s\b" % re.escape(name.encode()))
        for code in (self.sources.code(registration.path), *self.sources.host):
            for block in code.outline.blocks if code.has(name) else ():
                is_it = block.name == name and block.is_class == is_class
                if is_it and (found := word.search(code.text, block.start, block.body)):
                    return Function(code.name(*found.span()), registration, is_class)
        return Function(Name(name, registration), registration, is_class)

    def _registered_data(self) -> Iterator[Evidence]:
        for code in self.sources.host if self.whole else self.sources.own_host:
            for call in code.calls("REGISTER_TILING_DATA_CLASS"):
                registered = call.arguments[0].text
                keyed = None if self.whole and self._is_ours(registered) else re.fullmatch(r"(\w+)_(\d+)", registered)
                if len(call.arguments) == 2 and self._is_ours(keyed[1] if keyed else registered):
                    yield Evidence(call.name.text, call.arguments[1], keyed[2] if keyed else "")

    def _kernel_data(self) -> Iterator[Evidence]:
        for code in self.sources.built_kernel:
            for macro, position in _KERNEL_MACROS.items():
                for call in (call for call in code.calls(macro) if position < len(call.arguments)):
                    key = call.arguments[0].text.strip('"').removeprefix("TILING_KEY_VAR == ") if position else ""
                    yield from (Evidence(macro, name, key) for name in self._given_for(call.arguments[position]))

    def _given_for(self, written: Name, depth: int = _DEEPEST_MACRO) -> Iterator[Name]:
        """The name itself or, if it is a macro's parameter, what the macro's users pass for it."""
        macro = self.sources.code(written.span.path).macro_at(written.span.start)
        if macro is None or written.text not in macro.parameters:
            yield written
        elif depth:
            position = macro.parameters.index(written.text)
            uses = (call for code in self.sources.built_kernel for call in code.calls(macro.name))
            passed = (use.arguments[position] for use in uses if position < len(use.arguments))
            for given in {name.text: name for name in passed}.values():
                yield from self._given_for(given, depth - 1)

    def _host_data(self, files: list[Code]) -> Iterator[Evidence]:
        for code in files:
            yield from (Evidence("GetTilingData", code.name(*m.span(1))) for m in _HOST_REQUEST.finditer(code.text))

    def _borrowed_data(self) -> list[Evidence]:
        """What another directory's code asks for, if the operator's tiling function leads there."""
        asked = list(self._host_data(self.sources.host))
        files = {code.path: HostFile(code.path, code.text) for code in self.sources.host}
        ownership = Ownership(list(files.values()), (("", f.name.span.path, f.name.text) for f in self.functions))
        return [e for e in asked if ownership.reached_by(files[e.written.span.path], e.written.span.start)]
