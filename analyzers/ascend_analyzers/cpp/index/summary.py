"""What one file declares. A function's body is lowered when it is first asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace
from tree_sitter import Node as Syntax

from ascend_analyzers.base.limits import LimitExceeded
from ascend_analyzers.base.progress import checkpoint
from ascend_analyzers.base.project import Project, cached
from ascend_analyzers.base.source import Name, Span
from ascend_analyzers.cpp.index.lowering import Lowering
from ascend_analyzers.cpp.index.nodes import Body, Node, type_name
from ascend_analyzers.cpp.lexer import LITERAL, words_in
from ascend_analyzers.cpp.parser import FIELDS, Unparsable, parse_expression, parse_once
from ascend_analyzers.cpp.preprocess.alone import preprocess_alone
from ascend_analyzers.cpp.preprocess.dialect import Dialect
from ascend_analyzers.cpp.preprocess.headers import Header, read_header
from ascend_analyzers.cpp.preprocess.unit import Unit
from ascend_analyzers.cpp.syntax.bodies import bodies_in
from ascend_analyzers.cpp.syntax.masking import masked

Path = tuple[str, ...]
_CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
_LITERAL = re.compile(LITERAL)
_LONGEST_HEAD = 300
_START = attrgetter("start")


class Variable(Struct, eq=False, dict=True):
    """A global, a field, an enumerator, or a macro for a number."""

    name: Name
    type: str
    # The namespaces and classes around it.
    scope: Path
    is_constant: bool
    text: bytes
    syntax: Syntax | None
    # An enumerator without a value of its own is the last one that has one, plus this.
    offset: int = 0
    is_macro: bool = False

    @cached_property
    def value(self) -> Node | None:
        value = Lowering(self.text).lower(self.syntax) if self.syntax else None
        return (
            value.parts[0]
            if value and value.kind == "list" and len(value.parts) == 1 and not re.search(r"[<[]", self.type)
            else value
        )


class Class(Struct, eq=False, dict=True):
    name: Name
    scope: Path
    bases: list[str]
    generics: frozenset[str]
    fields: list[Variable] = field(default_factory=list)

    @cached_property
    def named(self) -> dict[str, list[Variable]]:
        found: dict[str, list[Variable]] = {}
        for own in self.fields:
            found.setdefault(own.name.text, []).append(own)
        return found


class Function(Struct, eq=False, dict=True):
    """A definition, or a declaration without a body."""

    name: Name
    # The namespaces and classes around it, and those that qualify its name.
    scope: Path
    result: str
    # The template parameters, its class's included.
    generics: frozenset[str]
    unit: Unit
    syntax: Syntax
    declarator: Syntax
    # The text that was parsed.
    masked: bytes
    # In the preprocessed text.
    start: int
    end: int
    is_defined: bool

    @property
    def owner(self) -> str:
        """Its class, if it has one; else its namespace."""
        return self.scope[-1] if self.scope else ""

    @cached_property
    def is_sound(self) -> bool:
        """Whether all of it parsed."""
        return not (self.syntax.has_error or self._block is None or self._block.has_error)

    @cached_property
    def _block(self) -> Syntax | None:
        """The outline of a file leaves most bodies empty."""
        block = self.syntax.child_by_field_id(FIELDS["body"]) or self.syntax.children[-1]
        if block.type != "compound_statement" or block.named_child_count:
            return block
        with suppress(Unparsable):
            root = parse_once(self.masked, block.byte_range)
            return root.children[0] if root.child_count == 1 else root
        return None

    @cached_property
    def span(self) -> Span:
        return self.unit.place(self.start, self.end)

    @property
    def parameter_span(self) -> Span:
        listed = self.declarator.child_by_field_id(FIELDS["parameters"]) or self.declarator
        return self.unit.place(listed.start_byte, listed.end_byte)

    @cached_property
    def qualifiers(self) -> set[str]:
        """The words before its name."""
        head = self.unit.text[max(0, self.start - _LONGEST_HEAD) : self.declarator.start_byte]
        return set(re.findall(r"\w+", re.split(rb"[;{}]", head)[-1].decode(errors="replace")))

    @cached_property
    def words(self) -> set[str]:
        """The names in it. A log message that quotes one does not count."""
        text = self.unit.text[self.start : self.end]
        return set(words_in(_LITERAL.sub(b" ", text) if b'"' in text else text))

    def has(self, *parts: str) -> bool:
        """A quick look before the body is lowered."""
        text, start, end = self.unit.text, self.start, self.end
        for part in parts:  # noqa: SIM110, as a generator would cost more than the search
            if text.find(part.encode(), start, end) >= 0:
                return True
        return False

    def ends_with(self, pattern: re.Pattern[bytes]) -> bool:
        end = self.end
        return pattern.search(self.unit.text, max(self.declarator.end_byte, end - _LONGEST_HEAD), end) is not None

    def has_match(self, pattern: re.Pattern[bytes]) -> bool:
        return pattern.search(self.unit.text, self.declarator.end_byte, self.end) is not None

    def matches(self, pattern: re.Pattern[bytes]) -> list[Any]:
        """As `findall` gives them."""
        return pattern.findall(self.unit.text, self.declarator.end_byte, self.end)

    @property
    def has_c_linkage(self) -> bool:
        outer = self.syntax.parent
        while outer and outer.type != "linkage_specification":
            outer = outer.parent
        return outer is not None

    @cached_property
    def _lowering(self) -> Lowering:
        return Lowering(self.unit.text)

    @cached_property
    def parameters(self) -> list[Node]:
        return self._lowering.parameters(self.declarator)

    @cached_property
    def body(self) -> Body:
        """Raises `RecursionError` if it nests too deeply. A constructor's starts with its initialisers."""
        lowering, first, _ = self._lowering, list[Node](), self.parameters
        for child in self.syntax.children:
            for initialiser in child.named_children if child.type == "field_initializer_list" else ():
                first += lowering.initialiser(initialiser)
        root = lowering.lower(self._block or self.syntax.children[-1])
        root.parts = [*first, *root.parts]
        # A tree takes fifty times the memory of its text. `is_sound` is settled before it goes.
        _ = self.is_sound
        del self._block, self._lowering
        return Body(root, lowering.nodes)


class Summary(Struct, eq=False, dict=True, weakref=True):
    header: Header
    unit: Unit
    functions: list[Function] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    namespaces: set[str] = field(default_factory=set)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    # What stands outside functions and declares nothing, such as a registration, with the namespaces around it.
    statements: list[tuple[Syntax, Path]] = field(default_factory=list)
    is_sound: bool = True
    exceeded: LimitExceeded | None = None

    @property
    def path(self) -> str:
        return self.header.path

    @cached_property
    def named(self) -> dict[str, list[Function | Class | Variable]]:
        found: dict[str, list[Function | Class | Variable]] = {}
        everything: list[Function | Class | Variable] = [*self.functions, *self.classes, *self.variables]
        for declared in everything:
            found.setdefault(declared.name.text, []).append(declared)
        return found

    @cached_property
    def defined(self) -> list[Function]:
        return sorted((function for function in self.functions if function.is_defined), key=_START)

    def defining_with(self, *parts: str) -> list[Function]:
        """The definitions whose text has one of some parts. Most files have none, and are searched just once."""
        text, defined, found = self.unit.text, self.defined, set[int]()
        for part in map(str.encode, parts):
            position = 0
            while (position := text.find(part, position)) >= 0:
                index = bisect_right(defined, position, key=_START) - 1
                if index >= 0 and position < defined[index].end:
                    found.add(index)
                if index + 1 == len(defined):
                    break
                position = defined[index + 1].start
        return [defined[index] for index in sorted(found)]

    def outer_code(self, words: Iterable[str]) -> Iterator[tuple[Body, Path]]:
        """The statements outside functions that hold one of some words."""
        for syntax, scope in self.statements:
            if any(self.unit.text.find(word.encode(), syntax.start_byte, syntax.end_byte) >= 0 for word in words):
                yield Body((lowering := Lowering(self.unit.text)).lower(syntax), lowering.nodes), scope

    def function_at(self, offset: int) -> Function | None:
        return next((f for f in self.functions if f.is_defined and f.span.touches(self.path, offset)), None)


@cached(keep=2**22, size=lambda summary: len(summary.unit.text))
def summary_of(project: Project, dialect: Dialect, path: str) -> Summary:
    checkpoint("")
    try:
        unit, header = preprocess_alone(project, dialect, path)
        # An edit to a header seldom changes the text of those that include it.
        old = project.outdated(summary_of, dialect, path)
        if old and (old.header.text, old.unit.text, old.unit.starts) == (header.text, unit.text, unit.starts):
            summary = replace(old, header=header, variables=[own for own in old.variables if not own.is_macro])
        else:
            summary = _outline(header, unit, masked(unit.text, dialect.qualifiers))
    except (Unparsable, RecursionError, LimitExceeded) as error:
        exceeded = error if isinstance(error, LimitExceeded) else None
        return Summary(read_header(project, dialect, path), Unit(path), is_sound=False, exceeded=exceeded)
    for name, macro in header.macros.items():
        if macro.is_number:
            text = b"_=" + macro.text[macro.start : macro.end].replace(b"\\", b" ")
            value = None if name in header.unsure else parse_expression(text[2:], 2)
            word = Name(name.decode(), Span(path, macro.start - len(name), macro.start))
            summary.variables.append(Variable(word, "auto", (), True, text, value, is_macro=True))
    return summary


def _outline(header: Header, unit: Unit, text: bytes) -> Summary:
    """Without what the bodies hold, unless something that was taken for one is none."""

    def without(bodies: Sequence[tuple[int, int]]) -> Summary:
        edges = [0, *(edge for start, end in bodies for edge in (start + 1, end - 1)), len(text)]
        root = parse_once(text, *zip(edges[::2], edges[1::2], strict=True))
        summary = Summary(header, unit, is_sound=not root.has_error)
        _Outliner(summary, text).visit(root, (), frozenset(), None)
        # A class may be called as its namespace is, and be declared in another file.
        summary.namespaces -= {f.owner for f in summary.functions if f.scope.count(f.owner) > 1}
        summary.namespaces -= {own.name.text for own in summary.classes}
        return summary

    summary = without(bodies := list(bodies_in(text)))
    ends = {function.end for function in summary.functions}
    confirmed = [body for body in bodies if body[1] in ends]
    return summary if confirmed == bodies else without(())


class _Outliner:
    def __init__(self, summary: Summary, masked_text: bytes) -> None:
        self._summary, self._unit, self._masked = summary, summary.unit, masked_text
        self._reader = Lowering(summary.unit.text)

    def visit(self, syntax: Syntax, scope: Path, generics: frozenset[str], owner: Class | None) -> None:
        kind, part = syntax.type, syntax.child_by_field_name
        if kind in ("function_definition", "declaration", "field_declaration", "type_definition"):
            self._declaration(syntax, scope, generics, owner)
        elif kind in _CLASSES:
            self._class(syntax, part("name"), scope, generics)
        elif kind == "enum_specifier":
            self._enum(syntax, scope)
        elif kind == "alias_declaration":
            self._alias(self._reader.spelling(part("name")), self._reader.spelling(part("type")))
        elif kind == "expression_statement":
            self._summary.statements.append((syntax, scope))
        elif kind not in ("friend_declaration", "compound_statement"):
            if kind == "namespace_definition":
                scope += tuple(re.findall(r"\w+", self._reader.spelling(part("name"))))
                self._summary.namespaces.update(scope)
            elif kind == "template_declaration":
                listed = (part("parameters") or syntax).named_children
                generics = generics.union(
                    *(re.findall(r"(\w+)\s*(?:=|$)", self._reader.spelling(p))[:1] for p in listed)
                )
            for child in syntax.named_children:
                if child.type != "template_parameter_list":
                    self.visit(child, scope, generics, owner)

    def _name(self, syntax: Syntax) -> Name:
        return Name(self._reader.spelling(syntax), self._unit.place(syntax.start_byte, syntax.end_byte))

    def _alias(self, name: str, target: str) -> None:
        self._summary.aliases.setdefault(name, []).append(target)

    def _declaration(self, syntax: Syntax, scope: Path, generics: frozenset[str], owner: Class | None) -> None:
        kind = syntax.type
        declarators, written = (
            syntax.children_by_field_id(FIELDS["declarator"]),
            syntax.child_by_field_id(FIELDS["type"]),
        )
        if written and written.type in _CLASSES and kind == "type_definition" and declarators:
            self._class(written, written.child_by_field_id(FIELDS["name"]) or declarators[0], scope, generics)
        elif written and written.child_by_field_id(FIELDS["body"]):
            self.visit(written, scope, generics, owner)
        for declarator in declarators:
            name, type_, telling = self._reader.declared(syntax, declarator)
            if name is None:
                continue
            qualifiers, word, _ = self._reader.split_name(name)
            if kind == "type_definition":
                self._alias(self._reader.spelling(word), type_)
            elif telling and telling.type == "function_declarator":
                function = Function(
                    self._name(word),
                    (*scope, *qualifiers),
                    type_,
                    generics,
                    self._unit,
                    syntax,
                    telling,
                    self._masked,
                    syntax.start_byte,
                    syntax.end_byte,
                    kind == "function_definition",
                )
                self._summary.functions.append(function)
            else:
                value = (telling or syntax).child_by_field_name("value" if telling else "default_value")
                is_static = (
                    owner
                    and self._unit.text.find(b"static", *syntax.byte_range) >= 0
                    and any(child.type == "storage_class_specifier" for child in syntax.children)
                )
                is_constant = self._reader.is_constant(syntax)
                variable = Variable(self._name(word), type_, (*scope, *qualifiers), is_constant, self._unit.text, value)
                (owner.fields if owner and not is_static else self._summary.variables).append(variable)

    def _class(self, syntax: Syntax, name: Syntax | None, scope: Path, generics: frozenset[str]) -> None:
        body = syntax.child_by_field_id(FIELDS["body"])
        if body is None or name is None:
            return
        clause = next((child for child in syntax.children if child.type == "base_class_clause"), None)
        listed = (base for base in clause.named_children if base.type != "access_specifier") if clause else ()
        bases = [type_name(self._reader.spelling(base)) for base in listed]
        found = Class(self._name(self._reader.split_name(name)[1]), scope, bases, generics)
        self._summary.classes.append(found)
        self.visit(body, (*scope, found.name.text), generics, found)

    def _enum(self, syntax: Syntax, scope: Path) -> None:
        name, body = (
            self._reader.spelling(syntax.child_by_field_id(FIELDS["name"])),
            syntax.child_by_field_id(FIELDS["body"]),
        )
        value, offset = None, -1
        for enumerator in body.named_children if body else ():
            if word := enumerator.child_by_field_id(FIELDS["name"]):
                given = enumerator.child_by_field_id(FIELDS["value"])
                value, offset = (given, 0) if given else (value, offset + 1)
                found = Variable(self._name(word), "enum", (*scope, name), True, self._unit.text, value, offset)
                self._summary.variables.append(found)
