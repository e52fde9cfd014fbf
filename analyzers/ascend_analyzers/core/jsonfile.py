"""JSON with spans. Values come from the fast decoder; the text is parsed for spans only when one is asked for."""

from __future__ import annotations

import json
from functools import cached_property
from typing import Any

from tree_sitter import Language, Node, Parser

from ascend_analyzers.core.source import Source, Span

Step = str | int


class JsonError(Exception):
    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span = span


def decode_json(source: Source) -> Any:
    text = source.text()
    # An editor may hand over the byte-order mark as text.
    body = text.replace("\ufeff", " ", 1) if text.startswith("\ufeff") else text
    try:
        return json.loads(body)
    except json.JSONDecodeError as error:
        position, message = _fault(body, error)
        start, end = (len(text[:index].encode()) for index in (position, position + 1))
        raise JsonError(Span(source.path, start, end), f"not valid JSON: {message}") from error
    except (RecursionError, ValueError) as error:
        cause = "it nests too deeply" if isinstance(error, RecursionError) else "a number is too long"
        raise JsonError(Span(source.path, 0, 0), f"the JSON cannot be read: {cause}") from error


def _fault(text: str, error: json.JSONDecodeError) -> tuple[int, str]:
    """The decoder stops at the token after the fault, and words things differently from release to release."""
    before = text[: error.pos].rstrip()
    if not text.strip():
        return 0, "the file is empty"
    if not text[error.pos :].strip():
        return len(before) - 1, "the file ends too early"
    if "trailing comma" in error.msg:
        return error.pos, "a comma with nothing after it"
    if before.endswith(",") and text[error.pos] in "]}":
        return len(before) - 1, "a comma with nothing after it"
    if "control character" in error.msg and text[error.pos] in "\r\n":
        return text.rfind('"', 0, error.pos), "this string is never closed"
    if "','" in error.msg:
        return len(before) - 1, "expected `,` or a closing bracket after this"
    return error.pos, error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")


class JsonSpans:
    """Finds values by their path of keys and indices. A path that leads nowhere gives the last value on the way."""

    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def _root(self) -> Node:
        import tree_sitter_json

        document = Parser(Language(tree_sitter_json.language())).parse(self.source.data).root_node
        return next((node for node in document.named_children if not node.is_error), document)

    def value(self, *path: Step) -> Span:
        return self._span(self._find(path))

    def content(self, *path: Step) -> Span:
        """A string without its quotes."""
        node = self._find(path)
        margin = int(node.type == "string")
        return Span(self.source.path, node.start_byte + margin, node.end_byte - margin)

    def key(self, *path: Step) -> Span:
        """The key that a path ends with, without its quotes."""
        node = self._find(path)
        key = node.parent.child_by_field_name("key") if node.parent else None
        return Span(self.source.path, key.start_byte + 1, key.end_byte - 1) if key else self.opening(*path)

    def opening(self, *path: Step) -> Span:
        start = self._find(path).start_byte
        return Span(self.source.path, start, min(start + 1, len(self.source.data)))

    def _span(self, node: Node) -> Span:
        return Span(self.source.path, node.start_byte, node.end_byte)

    def _find(self, path: tuple[Step, ...]) -> Node:
        node = self._root
        for step in path:
            inner = None
            if isinstance(step, int):
                inner = node.named_child(step) if node.type == "array" and step < node.named_child_count else None
            elif node.type == "object":
                spelt = json.dumps(step, ensure_ascii=False).encode()
                # As in the decoder, the last of two equal keys counts.
                pairs = (pair for pair in reversed(node.named_children) if pair.children[0].text == spelt)
                inner = next((pair.child_by_field_name("value") for pair in pairs), None)
            if inner is None:
                break
            node = inner
        return node
