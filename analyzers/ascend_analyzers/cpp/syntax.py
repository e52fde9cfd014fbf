"""tree-sitter, and small questions about its trees."""

from __future__ import annotations

import threading

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Range

_LANGUAGE = Language(tree_sitter_cpp.language())
_per_thread = threading.local()


def parse(text: bytes, *ranges: tuple[int, int]) -> Node:
    """Parse the text, or only some ranges of it; offsets are those of the whole text either way."""
    if ranges:
        included = [Range((0, start), (0, end), start, end) for start, end in ranges]
        return Parser(_LANGUAGE, included_ranges=included).parse(text).root_node
    return thread_parser().parse(text).root_node


def thread_parser() -> Parser:
    if not hasattr(_per_thread, "parser"):
        _per_thread.parser = Parser(_LANGUAGE)
    parser: Parser = _per_thread.parser
    return parser


def parse_expression(text: bytes, offset: int = 0) -> Node | None:
    """Parse text that can only be an expression, as if it stood at `offset`."""
    prefix = b"_="
    start = max(0, offset - len(prefix))
    padded = bytes(start) + prefix + text + b";"
    root = parse(padded, (start, len(padded)))
    if root.has_error or root.named_child_count != 1:
        return None
    return root.named_children[0].named_children[0].child_by_field_name("right")


def child_of_type(node: Node, *types: str) -> Node | None:
    return next((child for child in node.children if child.type in types), None)


def is_untyped_braces(node: Node) -> bool:
    """The grammar lacks `= {}` as a default argument, and makes up a missing type before the braces."""
    parent = node.parent if node.type == "compound_literal_expression" else None
    return parent is not None and parent.type == "optional_parameter_declaration" and node.children[0].is_missing


def first_error(node: Node) -> Node | None:
    """The first error in a construct itself. Blocks inside it answer for their own, if they are ever run."""
    pending = [node]
    while pending:
        current = pending.pop()
        if is_untyped_braces(current):
            continue
        if current.is_error or current.is_missing:
            return current
        pending += [
            child
            for child in reversed(current.children)
            if child.has_error and child.type not in ("compound_statement", "field_declaration_list")
        ]
    return None
