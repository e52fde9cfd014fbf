"""From tree-sitter's nodes to ours. Nothing above this package sees the former."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from sys import intern

from tree_sitter import Node as Syntax

from ascend_analyzers.cpp.index.nodes import Node, type_name
from ascend_analyzers.cpp.literals import character_code, literal_text
from ascend_analyzers.cpp.numbers import ALTERNATIVE_TOKENS
from ascend_analyzers.cpp.parser import FIELDS, KINDS
from ascend_analyzers.cpp.types import PRIMITIVES

_CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"})
_MARKS = {"pointer_declarator": "*", "abstract_pointer_declarator": "*", "reference_declarator": "&"}
_TEMPLATES = ("template_function", "template_method", "template_type")
_BRANCHES = [FIELDS[name] for name in ("consequence", "alternative", "body")]
# Most names are read quicker from their text than from the tree.
_PLAIN_NAME = re.compile(r"(?:(\w+(?:::\w+)*)::)?(\w+)(?:<([\w:]+(?:, [\w:]+)*)>)?")


class Lowering:
    def __init__(self, text: bytes) -> None:
        """`text` is what was parsed, before it was masked."""
        self._text = text
        self._locals: dict[str, Node | None] = {}
        # Each declaration's name, and what it hid.
        self._hidden: list[tuple[str, Node | None]] = []
        self.nodes: list[Node] = []

    def spelling(self, syntax: Syntax | None) -> str:
        return " ".join(self._word(syntax).split()) if syntax else ""

    def _word(self, syntax: Syntax) -> str:
        return self._text[syntax.start_byte : syntax.end_byte].decode("utf-8", "replace")

    def _make(self, kind: str, text: str, parts: Sequence[Node], at: Syntax, type_: str = "", scope: str = "") -> Node:
        self.nodes.append(node := Node(kind, text, parts, at.start_byte, at.end_byte, type_, scope))
        return node

    def _leave_scope(self, declared_before: int) -> None:
        while len(self._hidden) > declared_before:
            name, self._locals[name] = self._hidden.pop()

    def lower(self, syntax: Syntax) -> Node:
        return _HANDLERS[syntax.kind_id](self, syntax)

    def _all(self, children: Iterable[Syntax]) -> list[Node]:
        found = []
        for child in children:
            found.append(_HANDLERS[child.kind_id](self, child))
        return found

    def _field(self, syntax: Syntax, name: str) -> Node:
        child = syntax.child_by_field_id(FIELDS[name])
        return self.lower(child) if child else _left_out(syntax)

    def _other(self, syntax: Syntax) -> Node:
        return self._make("other", "", self._all(syntax.named_children), syntax)

    def _inner(self, syntax: Syntax) -> Node:
        if syntax.named_child_count == 1 and (child := syntax.named_child(0)):
            return _HANDLERS[child.kind_id](self, child)
        return self._make("block", "", self._all(syntax.named_children), syntax)

    def _identifier(self, syntax: Syntax) -> Node:
        start, end = syntax.start_byte, syntax.end_byte
        name = intern(self._text[start:end].decode("utf-8", "replace"))
        self.nodes.append(node := Node("name", name, (), start, end, "", "", self._locals.get(name)))
        return node

    def split_name(self, syntax: Syntax) -> tuple[list[str], Syntax, str]:
        """The scopes, the last word and the template arguments of `a::B<T>::c<U>`."""
        scopes, arguments = [], ""
        while syntax.type in ("qualified_identifier", "dependent_name", *_TEMPLATES):
            if scope := syntax.child_by_field_id(FIELDS["scope"]):
                scopes.append(self._word(scope).partition("<")[0].strip())
            arguments = self.spelling(syntax.child_by_field_id(FIELDS["arguments"]))[1:-1].strip()
            names = syntax.children_by_field_id(FIELDS["name"]) or syntax.children
            syntax = names[-1]
        return scopes, syntax, arguments

    def _qualified(self, syntax: Syntax) -> Node:
        if plain := _PLAIN_NAME.fullmatch(self._word(syntax)):
            scope, word, arguments = plain.groups("")
            return self._make("name", word, (), syntax, arguments, scope)
        scopes, last, arguments = self.split_name(syntax)
        return self._make("name", self._word(last), (), syntax, arguments, "::".join(scopes))

    def _number(self, syntax: Syntax) -> Node:
        return self._make("number", self._word(syntax), (), syntax)

    def _character(self, syntax: Syntax) -> Node:
        return self._make("number", str(character_code(self._word(syntax).encode())), (), syntax)

    def _string(self, syntax: Syntax) -> Node:
        """A macro between the pieces, such as `PRId64`, is kept between NUL characters."""
        if (word := self._word(syntax)).count('"') == 2 and word[0] == word[-1] == '"' and "\\" not in word:
            return self._make("string", word[1:-1], (), syntax)
        pieces = syntax.named_children if syntax.type == "concatenated_string" else [syntax]
        words = [self._word(piece) for piece in pieces]
        text = "".join(literal_text(word.encode()) if word.endswith('"') else f"\0{word}\0" for word in words)
        return self._make("string", text, (), syntax)

    def _member(self, syntax: Syntax) -> Node:
        children = syntax.children
        owner, word, arguments = children[0], children[-1], ""
        if word.child_count:
            _, word, arguments = self.split_name(word)
        parts = (_HANDLERS[owner.kind_id](self, owner),)
        return self._make("member", self._word(word), parts, syntax, arguments, children[1].type)

    def _call(self, syntax: Syntax) -> Node:
        children = syntax.children
        callee = _HANDLERS[children[0].kind_id](self, children[0])
        arguments = self._all(children[-1].named_children)
        if len(arguments) == 1 and callee.kind == "name" and (callee.text in _CASTS or callee.text in PRIMITIVES):
            return self._make("cast", "", arguments, syntax, callee.type or callee.text)
        name = callee.text if callee.kind in ("name", "member") else ""
        marks = name.isupper() and [n for n, one in enumerate(arguments) if one.text == "return" and one.kind == "name"]
        if not marks:
            return self._make("call", name, (callee, *arguments), syntax, callee.type)
        call = self._make("call", name, (callee, *arguments[: marks[0]]), syntax, callee.type)
        # An unknown macro that was given `return`, and so returns on some paths.
        mark, *value = arguments[marks[0] :][:2]
        self.nodes.append(leaving := Node("return", "", value, mark.start, (value or [mark])[0].end))
        return self._make("if", "", [call, leaving], syntax)

    def _operator(self, syntax: Syntax, kind: str = "binary") -> Node:
        children = syntax.children
        left, right = children[0], children[-1]
        symbol = self._text[left.end_byte : right.start_byte].strip().decode("utf-8", "replace")
        parts = _HANDLERS[left.kind_id](self, left), _HANDLERS[right.kind_id](self, right)
        return self._make(kind, ALTERNATIVE_TOKENS.get(symbol, symbol), parts, syntax)

    def _assignment(self, syntax: Syntax) -> Node:
        return self._operator(syntax, "assign")

    def _unary(self, syntax: Syntax) -> Node:
        first, *_, last = syntax.children
        if first.is_named:
            return self._make("update", last.type, (self.lower(first),), syntax, scope="post")
        kind = "update" if first.type in ("++", "--") else "unary"
        return self._make(kind, ALTERNATIVE_TOKENS.get(first.type, first.type), (self.lower(last),), syntax)

    def _index(self, syntax: Syntax) -> Node:
        children = syntax.children
        return self._make("index", "", (self.lower(children[0]), self._inner(children[-1])), syntax)

    def _choice(self, syntax: Syntax) -> Node:
        parts = [self._field(syntax, name) for name in ("condition", "consequence", "alternative")]
        return self._make("choice", "", parts, syntax)

    def _cast(self, syntax: Syntax) -> Node:
        written = self.spelling(syntax.child_by_field_id(FIELDS["type"]))
        value = self._field(syntax, "value")
        if value.kind == "list":
            value.type, value.start = written, syntax.start_byte
        return value if value.kind == "list" else self._make("cast", "", (value,), syntax, written)

    def _list(self, syntax: Syntax) -> Node:
        return self._make("list", "(" * (syntax.type == "argument_list"), self._all(syntax.named_children), syntax)

    def _sizeof(self, syntax: Syntax) -> Node:
        return self._make("sizeof", "", (), syntax, self.spelling(syntax.named_children[-1]).strip("() "))

    def _lambda(self, syntax: Syntax) -> Node:
        outer = len(self._hidden)
        declarator = syntax.child_by_field_id(FIELDS["declarator"])
        self.parameters(declarator)
        result = (
            next((c for c in declarator.children if c.type == "trailing_return_type"), None) if declarator else None
        )
        body = self._field(syntax, "body")
        self._leave_scope(outer)
        return self._make("lambda", "", (body,), syntax, self.spelling(result).removeprefix("->").strip())

    def parameters(self, declarator: Syntax | None) -> list[Node]:
        """A default stands as a parameter's value. An ellipsis is a parameter called `...`."""
        listed = declarator.child_by_field_id(FIELDS["parameters"]) if declarator else None
        found = []
        for syntax in listed.children if listed else ():
            if syntax.type in ("...", "variadic_parameter_declaration"):
                found.append(self._make("declare", "...", (), syntax))
            elif syntax.is_named and self._word(syntax) != "void":
                value = syntax.child_by_field_id(FIELDS["default_value"])
                found.append(self._declare(syntax, syntax.child_by_field_id(FIELDS["declarator"]), value, "parameter"))
        return found

    def declared(self, declaration: Syntax, declarator: Syntax | None) -> tuple[Syntax | None, str, Syntax | None]:
        """The name, the type, and the declarator that lists parameters or else gives a value."""
        written, extent, telling = self.spelling(declaration.child_by_field_id(FIELDS["type"])), "", None
        while declarator and (kind := declarator.type).endswith("_declarator"):
            written += _MARKS.get(kind, "")
            if kind == "array_declarator":
                extent = f"[{self.spelling(declarator.child_by_field_id(FIELDS['size']))}]{extent}"
            elif kind in ("function_declarator", "init_declarator"):
                telling = telling or declarator
            inner = declarator.named_children if kind[0] in "rp" else ()
            declarator = declarator.child_by_field_id(FIELDS["declarator"]) or (inner[-1] if inner else None)
        return declarator, written + extent, telling

    def is_constant(self, declaration: Syntax) -> bool:
        return self._text.find(b"const", declaration.start_byte, declaration.end_byte) >= 0 and any(
            child.type == "type_qualifier" and b"const" in self._text[child.start_byte : child.end_byte]
            for child in declaration.children
        )

    def _declare(self, syntax: Syntax, declarator: Syntax | None, value: Syntax | None = None, role: str = "") -> Node:
        name, written, telling = self.declared(syntax, declarator)
        value = value or (telling and telling.child_by_field_id(FIELDS["value"]))
        parts = [self.lower(value)] if value else []
        if telling and not value and not role:
            # `Foo foo(a, b);` reads as the declaration of a function.
            given = (telling.child_by_field_id(FIELDS["parameters"]) or telling).named_children
            parts = [self._make("list", "(", [self._identifier(word) for word in given], telling)]
        elif parts and parts[0].kind == "list" and len(parts[0].parts) == 1 and type_name(written) in PRIMITIVES:
            parts = [*parts[0].parts]
        word = self._word(name) if name and name.type == "identifier" else ""
        node = self._make("declare", word, parts, syntax, written, role or "const" * self.is_constant(syntax))
        if name and not role:
            node.start, node.end = name.start_byte, (declarator or name).end_byte
        self._hidden.append((word, self._locals.get(word)))
        self._locals[word] = node
        return node

    def initialiser(self, syntax: Syntax) -> list[Node]:
        """`field(value)` before a constructor's body, as an assignment."""
        name, *_, given = syntax.children
        parts = [self._identifier(name), self._inner(given)] if name.type == "field_identifier" else []
        return [self._make("assign", "=", parts, syntax)] if parts else []

    def _declaration(self, syntax: Syntax) -> Node:
        value = syntax.child_by_field_id(FIELDS["value"])
        found = [
            self._declare(syntax, declarator, value) for declarator in syntax.children_by_field_id(FIELDS["declarator"])
        ]
        return found[0] if len(found) == 1 else self._make("block", "", found, syntax)

    def _block(self, syntax: Syntax) -> Node:
        outer = len(self._hidden)
        parts = self._all(syntax.named_children)
        self._leave_scope(outer)
        return self._make("block", "", parts, syntax)

    def _if(self, syntax: Syntax) -> Node:
        outer = len(self._hidden)
        *start, condition = self._all((syntax.child_by_field_id(FIELDS["condition"]) or syntax).named_children) or [
            _left_out(syntax)
        ]
        parts = [condition, *self._all(filter(None, map(syntax.child_by_field_id, _BRANCHES)))]
        self._leave_scope(outer)
        kind = "if" if syntax.type == "if_statement" else "switch"
        node = self._make(kind, "constexpr" * ((syntax.child(1) or syntax).type == "constexpr"), parts, syntax)
        return self._make("block", "", [*start, node], syntax) if start else node

    def _conditional(self, syntax: Syntax) -> Node:
        """What one branch declares is seen after the conditional."""
        other, children = syntax.child_by_field_id(FIELDS["alternative"]), syntax.named_children
        first = self._make(
            "block", "", self._all(children[syntax.type != "preproc_else" : -1 if other else None]), syntax
        )
        if syntax.type == "preproc_else":
            return first
        return self._make("if", "#", [_left_out(syntax), first, *self._all(filter(None, [other]))], syntax)

    def _loop(self, syntax: Syntax) -> Node:
        outer = len(self._hidden)
        if syntax.type == "for_range_loop":
            items = self._make("other", "", [self._field(syntax, "right")], syntax.children[0])
            parts = [
                self._declare(syntax, syntax.child_by_field_id(FIELDS["declarator"])),
                items,
                _left_out(syntax),
            ]
        else:
            parts = [self._field(syntax, name) for name in ("initializer", "condition", "update")]
        parts.append(self._field(syntax, "body"))
        self._leave_scope(outer)
        return self._make(
            "loop", "range" if syntax.type == "for_range_loop" else syntax.children[0].type, parts, syntax
        )

    def _keyword(self, syntax: Syntax) -> Node:
        word = syntax.children[0].type
        kind = "return" if word == "return" else "case" if word in ("case", "default") else "jump"
        return self._make(kind, word if word != kind else "", self._all(syntax.named_children), syntax)

    def _nothing(self, syntax: Syntax) -> Node:
        return self._make("block", "", (), syntax)


def _left_out(syntax: Syntax) -> Node:
    return Node("block", "", (), syntax.start_byte, syntax.start_byte)


_BY_NAME: dict[str, Callable[[Lowering, Syntax], Node]] = {
    name: handler
    for names, handler in {
        "identifier this true false null primitive_type type_identifier": Lowering._identifier,
        "qualified_identifier template_function template_type": Lowering._qualified,
        "number_literal": Lowering._number,
        "char_literal": Lowering._character,
        "string_literal raw_string_literal concatenated_string": Lowering._string,
        "field_expression": Lowering._member,
        "call_expression": Lowering._call,
        "binary_expression comma_expression": Lowering._operator,
        "assignment_expression": Lowering._assignment,
        "unary_expression pointer_expression update_expression": Lowering._unary,
        "subscript_expression": Lowering._index,
        "conditional_expression": Lowering._choice,
        "cast_expression compound_literal_expression": Lowering._cast,
        "initializer_list argument_list": Lowering._list,
        "sizeof_expression": Lowering._sizeof,
        "lambda_expression": Lowering._lambda,
        "parenthesized_expression expression_statement condition_clause else_clause init_statement": Lowering._inner,
        "declaration": Lowering._declaration,
        "compound_statement try_statement": Lowering._block,
        "if_statement switch_statement": Lowering._if,
        "preproc_if preproc_elif preproc_else": Lowering._conditional,
        "for_statement while_statement do_statement for_range_loop": Lowering._loop,
        "return_statement case_statement break_statement continue_statement": Lowering._keyword,
        "goto_statement throw_statement": Lowering._keyword,
        "alias_declaration using_declaration type_definition static_assert_declaration": Lowering._nothing,
        "struct_specifier class_specifier enum_specifier catch_clause": Lowering._nothing,
    }.items()
    for name in names.split()
}
# Asking a node for the name of its kind makes a new string each time.
_HANDLERS = defaultdict(lambda: Lowering._other, {n: _BY_NAME[name] for n, name in KINDS.items() if name in _BY_NAME})
