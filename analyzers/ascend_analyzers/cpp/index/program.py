"""Files that are built together, and what the names in their code stand for. What is not certain is unknown."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp import numbers
from ascend_analyzers.cpp.index.lookup import Declared, agreed, nearest, takes
from ascend_analyzers.cpp.index.nodes import Body, Node, type_name
from ascend_analyzers.cpp.index.summary import Class, Function, Path, Summary, Variable, summary_of
from ascend_analyzers.cpp.preprocess.dialect import Dialect
from ascend_analyzers.cpp.preprocess.headers import Header, closure
from ascend_analyzers.cpp.types import BOOL, INT, PRIMITIVES, ULONG, NumberType, sized_type

_TRUTHS = ("!", "&&", "||", *numbers.COMPARISONS)
_SPELLINGS = {kind: name for name, kind in PRIMITIVES.items() if re.fullmatch(r"u?int\d+_t|float|double|bool", name)}


class Program:
    """A file is parsed only once a name that it holds is looked up. Make one for each computation."""

    def __init__(self, project: Project, dialect: Dialect, paths: Iterable[str]) -> None:
        self.project, self.dialect = project, dialect
        self.own = list(dict.fromkeys(paths))
        self.headers: dict[str, Header] = {header.path: header for header in closure(project, dialect, self.own)}
        self._summaries: dict[str, Summary] = {}
        self._scopes: dict[Function | tuple[str, Path], Scope] = {}
        self._visible: dict[str, dict[str, None]] = {}
        self._named: dict[str, list[Function | Class | Variable]] = {}
        self._classes: dict[tuple[str, str], list[Class]] = {}
        self._constants: dict[Variable, numbers.Typed | None] = {}

    def release(self) -> None:
        """Its scopes refer back to it. They are made again if they are asked for."""
        self._scopes.clear()

    def file(self, path: str) -> Summary:
        if path not in self._summaries:
            self._summaries[path] = summary_of(self.project, self.dialect, path)
        return self._summaries[path]

    def files_with(self, *words: str, among: Iterable[str] | None = None) -> list[Summary]:
        paths = self.headers if among is None else among
        if len(words) == 1:
            word, headers = words[0], self.headers
            return [self.file(path) for path in paths if word in headers[path].words]
        return [self.file(path) for path in paths if not self.headers[path].words.isdisjoint(words)]

    def mentions(self, word: str) -> bool:
        return any(word in header.words for header in self.headers.values())

    def visible_from(self, path: str) -> dict[str, None]:
        """A file and what it includes, nearest first."""
        if path not in self._visible:
            self._visible[path] = dict.fromkeys(h.path for h in closure(self.project, self.dialect, [path]))
        return self._visible[path]

    def scope(self, function: Function) -> Scope:
        if function not in self._scopes:
            self._scopes[function] = Scope(self, self.file(function.unit.path), function.scope, function)
        return self._scopes[function]

    def outside(self, path: str, names: Path = ()) -> Scope:
        if (path, names) not in self._scopes:
            self._scopes[path, names] = Scope(self, self.file(path), names, None)
        return self._scopes[path, names]

    def code_in(self, file: Summary, words: Collection[str]) -> Iterator[tuple[Scope, Body]]:
        """The outer statements and the functions that hold one of some words."""
        yield from ((self.outside(file.path, names), body) for body, names in file.outer_code(words))
        yield from ((self.scope(f), f.body) for f in file.defining_with(*words))

    def code_with(self, words: Collection[str], among: Iterable[str] | None = None) -> Iterator[tuple[Scope, Body]]:
        """The same for many files, also where a macro of another file puts the word there."""
        macros = self.with_macros(words).difference(words)
        for file in self.files_with(*words, *macros, among=among):
            yield from self.code_in(
                file, words if macros & file.header.words else file.header.words.intersection(words)
            )

    def calls(self, name: str, among: Iterable[str] | None = None) -> Iterator[tuple[Scope, Node]]:
        return ((scope, call) for scope, body in self.code_with([name], among) for call in body.calls(name))

    def with_macros(self, words: Iterable[str]) -> set[str]:
        """The words, and the macros that lead to them."""
        found = new = set(words)
        while new:
            wanted = {word.encode() for word in new}
            macros = (
                item
                for h in self.headers.values()
                if h.macros and not new.isdisjoint(h.words)
                for item in h.macros.items()
            )
            new = {name.decode() for name, macro in macros if not wanted.isdisjoint(macro.names)} - found
            found = found | new
        return found

    def literal_of(self, variable: Variable) -> Span | None:
        """Where its value is written, if that is one number."""
        value, (path, _, after) = variable.value, variable.name.span
        if value is None or value.kind != "number" or variable.offset:
            return None
        shift = after - len(b"_=")
        return (
            Span(path, value.start + shift, value.end + shift) if variable.is_macro else self.outside(path).span(value)
        )

    def named(self, kind: type[Declared], name: str, seen_from: str | None = None) -> list[Declared]:
        """Those that the file's includes reach, if there are any: a header may rely on what came before it."""
        if name not in self._named:
            self._named[name] = [found for file in self.files_with(name) for found in file.named.get(name, ())]
        found = [declared for declared in self._named[name] if isinstance(declared, kind)]
        visible = self.visible_from(seen_from) if seen_from and len(found) > 1 else {}
        return [declared for declared in found if declared.name.span.path in visible] or found

    def aliased(self, written: str, seen_from: str) -> list[str]:
        """A type, and those that it is an alias of."""
        found = [written]
        for name in map(type_name, found):
            files = () if name in PRIMITIVES else self.files_with(name, among=self.visible_from(seen_from))
            found += [target for file in files for target in file.aliases.get(name, ()) if target not in found]
        return found

    def classes(self, written: str, seen_from: str) -> list[Class]:
        if (written, seen_from) not in self._classes:
            named = (self.named(Class, type_name(name), seen_from) for name in self.aliased(written, seen_from))
            visible = self.visible_from(seen_from)
            self._classes[written, seen_from] = min(
                filter(None, named), key=lambda found: found[0].name.span.path not in visible, default=[]
            )
        return self._classes[written, seen_from]

    def with_bases(self, classes: Iterable[Class]) -> list[Class]:
        found = list(classes)
        for derived in found:
            bases = (base for name in derived.bases for base in self.classes(name, derived.name.span.path))
            found += [base for base in bases if base not in found]
        return found

    def constant(self, variable: Variable) -> numbers.Typed | None:
        if variable not in self._constants and variable.is_constant:
            # Set first, so that a constant which is made of itself ends.
            self._constants[variable] = None
            scope, is_enumerator = self.outside(variable.name.span.path, variable.scope), variable.type == "enum"
            value = scope.evaluate(variable.value) if variable.value else (0, INT) if is_enumerator else None
            value = value and (value[0] + variable.offset, value[1])
            self._constants[variable] = scope.converted(value, variable.type)
        return self._constants.get(variable)


class Scope:
    """The names that code in one function sees, or in one namespace of a file."""

    def __init__(self, program: Program, file: Summary, names: Path, function: Function | None) -> None:
        self.program, self.file, self.names, self.function = program, file, names, function
        self._types: dict[Node, str] = {}
        self._values: dict[Node, numbers.Typed | None] = {}
        self._callees: dict[Node, list[Function]] = {}

    @property
    def owner(self) -> Function:
        """For a scope that is known to be a function's."""
        assert self.function
        return self.function

    @property
    def body(self) -> Body:
        return self.owner.body

    def key(self, node: Node) -> bytes:
        """Equal for expressions that are written alike."""
        return b"".join(self.file.unit.text[node.start : node.end].split())

    def span(self, node: Node) -> Span:
        """Where it is written in this file or, if a macro made it, where the macro is called."""
        return self.file.unit.place(node.start, node.end)

    def word_span(self, node: Node) -> Span:
        """That of the last word of a name, a member or a call's callee, or of the name that is declared."""
        node = node.parts[0] if node.kind == "call" else node
        text, word = self.file.unit.text, node.text.encode()
        if node.scope == "parameter":
            start = text.rfind(word, node.start, node.parts[0].start if node.parts else node.end)
        else:
            start = text.find(word, node.parts[0].end if node.kind == "member" else node.start, node.end)
        return self.file.unit.place(start, start + len(word)) if start >= 0 else self.span(node)

    def type_span(self, local: Node) -> Span:
        """That of the name of the type which a local is declared with."""
        word = local.type.rstrip("*&").encode()
        start = self.file.unit.text.rfind(word, 0, local.start)
        return self.file.unit.place(start, start + len(word))

    def declaration_span(self, parameter: Node) -> Span:
        """With the qualifiers before it, which the parser does not see."""
        text = self.file.unit.text
        after = max(text.rfind(mark, 0, parameter.start) for mark in (b"(", b",")) + 1
        return self.file.unit.place(
            parameter.start - len(text[after : parameter.start].lstrip(b" \t\r\n\\")), parameter.end
        )

    def text(self, node: Node) -> str:
        """As it is written, on one line."""
        _, start, end = self.span(node)
        written = (
            self.file.header.text[start:end] if self.is_written(node) else self.file.unit.text[node.start : node.end]
        )
        return " ".join(written.replace(b"\\\n", b"").decode(errors="replace").split())

    def is_written(self, node: Node) -> bool:
        """Whether it can be edited where it stands."""
        return self.file.unit.is_written(node.start, node.end)

    @cached_property
    def classes(self) -> list[Class]:
        """The function's own, and then its bases."""
        is_method = self.names and self.names[-1] not in self.file.namespaces
        own = self.program.named(Class, self.names[-1], self.file.path) if is_method else []
        return self.program.with_bases(nearest(own, self.names[:-1]))

    def classes_of(self, node: Node) -> list[Class]:
        """Those that an object may be of, and their bases."""
        if node.text == "this" and node.kind == "name":
            return self.classes
        written = self.type_of(node)
        return (
            [] if self.is_generic(written) else self.program.with_bases(self.program.classes(written, self.file.path))
        )

    def is_generic(self, written: str) -> bool:
        return type_name(written) in self._generics

    @cached_property
    def _generics(self) -> frozenset[str]:
        return frozenset(self.function.generics if self.function else ()).union(*(own.generics for own in self.classes))

    def variables(self, node: Node) -> list[Variable]:
        """The globals or fields that a name or a member may be."""
        if node.kind not in ("name", "member") or node.declared or self.is_generic(node.text):
            return []
        owners = self.classes_of(node.parts[0]) if node.kind == "member" else [] if node.scope else self.classes
        fields = [found for owner in owners for found in owner.named.get(node.text, ())]
        if fields or node.kind == "member":
            return fields
        return self._meant(self.program.named(Variable, node.text, self.file.path), node.scope)

    def _meant(self, found: list[Declared], qualifier: str) -> list[Declared]:
        if qualifier:
            wanted = set(qualifier.split("::"))
            found = [declared for declared in found if wanted <= set(declared.scope)]
        near = nearest(found, self.names)
        return [declared for declared in near if declared.name.span.path == self.file.path] or near

    def callees(self, call: Node) -> list[Function]:
        """The definitions that a call may reach, by class, name and number of arguments."""
        if call not in self._callees:
            self._callees[call] = self._find_callees(call)
        return self._callees[call]

    def _find_callees(self, call: Node) -> list[Function]:
        callee, program = call.parts[0], self.program
        found = [] if callee.declared else program.named(Function, call.text)
        if not found:
            return []
        owners = self.classes_of(callee.parts[0]) if callee.kind == "member" else [] if callee.scope else self.classes
        by_owner = ([f for f in found if _is_method(f, owner, program)] for owner in owners)
        methods = next(filter(None, by_owner), [])
        if not methods and callee.kind == "name":
            free = [f for f in found if f.owner in callee.scope.split("::") or not program.named(Class, f.owner)]
            visible = program.visible_from(self.file.path)
            # Each source may have a static function of the same name, so one counts only if it is declared here.
            seen = {f.scope for f in free if f.name.span.path in visible}
            free = [
                f for f in free if f.scope in seen and (f.name.span.path in visible or "static" not in f.qualifiers)
            ]
            methods = [f for f in free if f.is_defined] and self._meant([f for f in free if f.is_defined], callee.scope)
        count = len(call.arguments)
        defaults = any(takes(f, count) for f in found if not f.is_defined)
        return [f for f in methods if f.is_defined and (takes(f, count) or (defaults and len(f.parameters) > count))]

    def value(self, node: Node) -> Node:
        """What a local that is never assigned again was made of; else the node itself. Casts are passed over."""
        node = node.bare
        while (local := node.declared) and local.parts and local.scope != "parameter" and not self.writes(local):
            node = local.parts[0].bare
        return node

    def writes(self, local: Node) -> Sequence[Node]:
        return self.function.body.writes.get(local, ()) if self.function else ()

    def type_of(self, node: Node) -> str:
        """As it is declared; empty if it is unknown."""
        if node not in self._types:
            self._types[node] = ""
            self._types[node] = self._type_of(node)
        return self._types[node]

    def _type_of(self, node: Node) -> str:
        kind, parts = node.kind, node.parts
        if kind in ("declare", "cast", "list"):
            is_deduced = kind == "declare" and parts and type_name(node.type) == "auto"
            return self.type_of(parts[0]) if is_deduced else node.type.replace("auto", "")
        if node.declared:
            return self.type_of(node.declared)
        if kind in ("name", "member"):
            return "bool" if node.text in ("true", "false") else agreed(map(self._type_declared, self.variables(node)))
        if kind == "call":
            return self._result_of(node)
        if kind == "index" or (kind, node.text) == ("unary", "*"):
            whole = self.type_of(parts[0])
            held = re.search(r"(?:vector|array|Tensor|Vector) ?< ?(.*?)(?:,.*)?>&?$|(.*?)(?:\*&?|\[[^\[]*\])$", whole)
            return (held[1] or held[2]) if held else ""
        if kind == "unary" and node.text == "&":
            return self.type_of(parts[0]) and self.type_of(parts[0]) + "*"
        if kind in ("unary", "binary") and node.text in _TRUTHS:
            return "bool"
        if kind in ("assign", "update"):
            return self.type_of(parts[0])
        number = self._arithmetic_type(node)
        return _SPELLINGS.get(number, "") if number else "char*" if kind == "string" else ""

    def _type_declared(self, variable: Variable) -> str:
        scope = self.program.outside(variable.name.span.path, variable.scope)
        return scope.type_of(variable.value) if type_name(variable.type) == "auto" and variable.value else variable.type

    def _result_of(self, call: Node) -> str:
        if callees := self.callees(call):
            return agreed("" if type_name(f.result) in ("auto", *f.generics) else f.result for f in callees)
        if call.receiver and call.text.startswith("get_"):
            fields = (found for owner in self.classes_of(call.receiver) for found in owner.fields)
            return agreed(found.type for found in fields if found.name.text == call.text[4:])
        known = self.program.dialect.results.get(call.text, "")
        return known if type_name(known) != "T" else call.type and known.replace("T", call.type)

    def _arithmetic_type(self, node: Node) -> NumberType | None:
        if node.kind in ("number", "sizeof"):
            return ULONG if node.kind == "sizeof" else (numbers.parse_literal(node.text) or (0, None))[1]
        operands = node.parts[1:] if node.kind == "choice" else node.parts[: 1 if node.text in ("<<", ">>") else 2]
        kinds = [self.number_type(operand) for operand in operands if node.kind in ("unary", "binary", "choice")]
        return numbers.common_type(kinds[0], kinds[-1]) if kinds and kinds[0] and kinds[-1] else None

    def number_type(self, of: Node | str) -> NumberType | None:
        written = of if isinstance(of, str) else self.type_of(of)
        if not written or "*" in written or "[" in written or self.is_generic(written):
            return None
        for name in self.program.aliased(written, self.file.path):
            words = name.replace("&", " ").split()
            kind = sized_type(words) if {"unsigned", "long", "short"} & {*words} else PRIMITIVES.get(type_name(name))
            if isinstance(kind, NumberType) and "*" not in name:
                return kind
        return None

    def constant(self, node: Node) -> int | None:
        value = self.evaluate(node)
        return value[0] if value and isinstance(value[0], int) else None

    def evaluate(self, node: Node) -> numbers.Typed | None:
        if node not in self._values:
            self._values[node] = None
            self._values[node] = self._evaluate(node)
        return self._values[node]

    def _evaluate(self, node: Node) -> numbers.Typed | None:
        kind, parts = node.kind, node.parts
        if kind == "number":
            return numbers.parse_literal(node.text)
        if local := node.declared:
            is_fixed = local.parts and (
                local.scope == "const" or not (local.scope or self.writes(local) or self.is_lent(local))
            )
            return self.converted(self.evaluate(local.parts[0]), local.type) if is_fixed else None
        if kind in ("name", "member"):
            values = {self.program.constant(variable) for variable in self.variables(node)}
            value = values.pop() if len(values) == 1 else None
            return (int(node.text == "true"), BOOL) if node.text in ("true", "false") else value
        if kind == "sizeof":
            size = self.number_type(node.type)
            return (max(1, size.bits // 8), ULONG) if size else None
        first = self.evaluate(parts[0]) if parts and kind in ("cast", "unary", "binary", "choice") else None
        if first is None or kind == "cast":
            return self.converted(first, node.type)
        if kind == "choice":
            return self.evaluate(parts[1] if first[0] else parts[2])
        if kind == "unary":
            return numbers.unary(node.text, first) if node.text in "+-~!" else None
        second = self.evaluate(parts[1])
        return second and numbers.binary(node.text, first, second)

    def is_lent(self, local: Node) -> bool:
        """It may be given to a reference parameter, unless the function is the platform's and only takes values."""
        body = self.function.body if self.function else None
        takers = (body.parents.get(use) for use in body.uses.get(local, ())) if body else ()
        return any(t and t.kind == "call" and t.text not in self.program.dialect.results for t in takers)

    def converted(self, value: numbers.Typed | None, written: str) -> numbers.Typed | None:
        kind = value and self.number_type(written)
        number = numbers.convert(value[0], kind) if value and kind else None
        return (number, kind) if kind and number is not None else value


def _is_method(function: Function, owner: Class, program: Program) -> bool:
    """Two kernels of one operator may each have a class of the same name."""
    path = function.name.span.path
    is_near = path == owner.name.span.path or owner.name.span.path in program.visible_from(path)
    return function.owner == owner.name.text and is_near
