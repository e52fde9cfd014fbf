"""Code as rules see it. Parentheses are gone, macros are expanded, and each local name knows its declaration.

| Kind | `text` | `parts` |
|---|---|---|
| `name` | The last word; `scope` has what qualifies it, and `type` its template arguments | |
| `number`, `string` | The literal; a string's content | |
| `member` | The field; `scope` is `.` or `->` | The object |
| `call` | The function's last word; `type` has its template arguments | The callee, then the arguments |
| `index` | | The base, the index |
| `unary`, `binary`, `assign`, `update` | The operator; for `i++`, `scope` is `post` | The operands |
| `choice`, `cast`, `list`, `sizeof` | `(` for a constructor's arguments | The operands; `type` is as written |
| `lambda` | | The body; `type` is its result |
| `declare` | The name; `type` is its type, and `scope` is `const` for a constant | Its value, if it has one |
| `if` | `constexpr`, or `#` for a conditional of the build | The condition, then one or two branches |
| `loop` | `for`, `while`, `do` or `range` | The start, the condition, the step, the body |
| `switch`, `case` | `default` for that case | The value, then the statements |
| `block`, `return`, `jump` | `break`, `continue`, `goto` or `throw` for a jump | The statements; the value |
| `other` | | Whatever could be read of it |
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from msgspec import Struct, field

_NOT_A_NAME = re.compile(r"\b(?:const|constexpr|volatile|typename|struct|class|enum|static|__\w+__)\b")


class Node(Struct, eq=False, gc=False):
    kind: str
    text: str
    parts: Sequence[Node]
    # In the preprocessed text.
    start: int
    end: int
    type: str = ""
    scope: str = ""
    declared: Node | None = None

    @property
    def arguments(self) -> Sequence[Node]:
        return self.parts[1:]

    @property
    def receiver(self) -> Node | None:
        """What a method is called on."""
        return self.parts[0].parts[0] if self.kind == "call" and self.parts[0].kind == "member" else None

    @property
    def bare(self) -> Node:
        """Without the casts around it."""
        return self.parts[0].bare if self.kind == "cast" and self.parts else self

    @property
    def path(self) -> str:
        """`a.b` for a name or a chain of members, without `this`; empty for anything else."""
        if self.kind in ("name", "declare"):
            return self.text
        owner = self.parts[0].bare.path if self.kind == "member" else ""
        return owner and f"{owner}.{self.text}".removeprefix("this.")

    @property
    def base(self) -> Node:
        """Without casts and subscripts."""
        return self.bare.parts[0].base if self.bare.kind == "index" else self.bare

    def operands(self, *operators: str) -> list[Node]:
        """Those of a chain such as `a * b * c`; itself if it is none."""
        found, pending = [], [self]
        while pending:
            if (node := pending.pop()).is_binary(*operators):
                pending += reversed(node.parts)
            else:
                found.append(node)
        return found

    def is_binary(self, *operators: str) -> bool:
        return self.kind == "binary" and self.text in operators

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.text in names

    def holds(self, other: Node) -> bool:
        return self.start <= other.start and other.end <= self.end

    def walk(self) -> Iterator[Node]:
        """Itself and all that it holds, in the order of the text."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)


class Body(Struct, eq=False, dict=True, weakref=True):
    root: Node
    # The parts of a node come before it.
    nodes: list[Node]
    # What the layers above have worked out from it, by the function that did.
    derived: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def _by_kind(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for node in self.nodes:
            found.setdefault(node.kind, []).append(node)
        return found

    def all(self, kind: str) -> Sequence[Node]:
        return self._by_kind.get(kind, ())

    def calls(self, *names: str) -> list[Node]:
        return [call for call in self.all("call") if call.text in names]

    @cached_property
    def parents(self) -> dict[Node, Node]:
        return {part: node for node in self.nodes for part in node.parts}

    def around(self, node: Node) -> Iterator[Node]:
        """From its parent outwards."""
        while parent := self.parents.get(node):
            yield (node := parent)

    def taker(self, node: Node) -> Node:
        """What its value goes to, past any casts."""
        return next((outer for outer in self.around(node) if outer.kind != "cast"), self.root)

    def is_statement(self, node: Node) -> bool:
        parent = self.parents.get(node, node)
        if parent.kind in ("if", "loop"):
            return node is parent.parts[-1] or (parent.kind == "if" and node is parent.parts[1])
        return parent.kind == "block" or (parent.kind == "case" and (bool(parent.text) or node is not parent.parts[0]))

    def in_lambda(self, node: Node) -> Node | None:
        return (
            next((outer for outer in self.around(node) if outer.kind == "lambda"), None) if self.all("lambda") else None
        )

    @cached_property
    def uses(self) -> dict[Node, list[Node]]:
        """By the declaration of each local."""
        found: dict[Node, list[Node]] = {}
        for name in self.all("name"):
            if name.declared:
                found.setdefault(name.declared, []).append(name)
        return found

    @cached_property
    def mentions(self) -> dict[str, list[Node]]:
        """The names and members, by their last word."""
        found: dict[str, list[Node]] = {}
        for node in self.nodes:
            if node.kind in ("name", "member"):
                found.setdefault(node.text, []).append(node)
        return found

    @cached_property
    def writes(self) -> dict[Node, list[Node]]:
        """By the declaration of each local, what assigns to it or takes its address."""
        found: dict[Node, list[Node]] = {}
        for node in (*self.all("assign"), *self.all("update"), *(n for n in self.all("unary") if n.text == "&")):
            if node.parts[0].declared:
                found.setdefault(node.parts[0].declared, []).append(node)
        return found

    def assignments(self) -> Iterator[tuple[Node, Node]]:
        """The target and the value of each `=`, and of each declaration that has a value."""
        for node in self.nodes:
            if node.kind == "declare" and node.parts:
                yield node, node.parts[0]
            elif node.kind == "assign" and node.text == "=":
                yield node.parts[0], node.parts[1]


@lru_cache(maxsize=4096)
def type_name(written: str) -> str:
    """The name in `const ns::Data<4>*`. A smart pointer stands for what it points to."""
    written = re.sub(r".*_ptr\s*<(.*)>.*", r"\1", written)
    words = re.findall(r"[A-Za-z_]\w*", _NOT_A_NAME.sub(" ", re.sub(r"<(?:.*>|.*)|\[.*", " ", written)))
    return words[-1] if words else ""
