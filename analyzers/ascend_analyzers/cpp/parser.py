"""tree-sitter, and small questions about its trees."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Point, Range, Tree

_LANGUAGE = Language(tree_sitter_cpp.language())
KINDS = {number: _LANGUAGE.node_kind_for_id(number) for number in range(_LANGUAGE.node_kind_count)}
# Asking for a child by the field's number takes a third as long as by its name.
FIELDS = {_LANGUAGE.field_name_for_id(number): number for number in range(1, _LANGUAGE.field_count + 1)}
_PIECE_BYTES = 2048
# Of processor time. Valid code takes a fiftieth as long on a slow machine.
_SPARE_SECONDS, _SECONDS_PER_BYTE = 1, 2e-5


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.parser = Parser(_LANGUAGE)
        # Before 0.27 the binding never frees a piece of text that it is fed, so one of each length is used again.
        self.holders: dict[int, bytearray] = {}


_per_thread = _PerThread()


class Unparsable(Exception):
    """The parser was stopped near `offset`."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


class _Feed:
    """Recovering from errors in a few kilobytes of operators, such as `) + ) + ...`, takes tree-sitter seconds.

    It cannot be interrupted, so it gets the text in pieces, and no more of them once it falls far behind.
    """

    def __init__(self, text: bytes) -> None:
        self.furthest = 0
        self.is_stopped = False
        self._text = text
        self._started = time.thread_time()

    def __call__(self, offset: int, _: Point) -> bytearray:
        self.is_stopped |= time.thread_time() - self._started > _SPARE_SECONDS + self.furthest * _SECONDS_PER_BYTE
        piece = b"" if self.is_stopped else self._text[offset : offset + _PIECE_BYTES]
        self.furthest = max(self.furthest, offset)
        holder = _per_thread.holders.setdefault(len(piece), bytearray(piece))
        holder[:] = piece
        return holder


def parse(text: bytes, *ranges: tuple[int, int]) -> Node:
    """Parse the text, or only some ranges of it; offsets are those of the whole text either way.

    Raises `Unparsable`.
    """
    parser = _parser_of(ranges)
    # Once the first parse has ended in time, so will the second.
    return (parse_if_valid(text, parser=parser) or parser.parse(text)).root_node


def _parser_of(ranges: Sequence[tuple[int, int]]) -> Parser:
    _per_thread.parser.included_ranges = [Range((0, start), (0, end), start, end) for start, end in ranges]
    return _per_thread.parser


def parse_if_valid(text: bytes, edited: Tree | None = None, parser: Parser | None = None) -> Tree | None:
    """None if the text has an error. Raises `Unparsable`."""
    parser = parser or _parser_of(())
    fed = _fed(text, edited, parser)
    # The nodes of a tree that was fed cannot be asked for their text. This takes the whole tree over at once.
    return None if fed.root_node.has_error else parser.parse(text, fed)


def parse_once(text: bytes, *ranges: tuple[int, int]) -> Node:
    """Quicker, for a reader that takes the nodes' text from its own copy. Raises `Unparsable`."""
    parser, size = _parser_of(ranges), sum(end - start for start, end in ranges) if ranges else len(text)
    # What fits one piece could not be stopped anyway.
    return (parser.parse(text) if size <= _PIECE_BYTES else _fed(text, None, parser)).root_node


def _fed(text: bytes, edited: Tree | None, parser: Parser) -> Tree:
    feed = _Feed(text)
    try:
        fed = parser.parse(feed, edited) if edited else parser.parse(feed)
    except SystemError as error:
        # The binding wraps what is raised while it calls Python, such as `KeyboardInterrupt`.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise cause from None
    if feed.is_stopped:
        raise Unparsable(min(feed.furthest, len(text)))
    return fed


def parse_expression(text: bytes, offset: int = 0) -> Node | None:
    """Parse text that can only be an expression, as if it stood at `offset`."""
    prefix = b"_="
    start = max(0, offset - len(prefix))
    padded = bytes(start) + prefix + text + b";"
    try:
        root = parse(padded, (start, len(padded)))
    except Unparsable:
        return None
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
