"""Where a pointer is tested for null, and where it is dereferenced."""

from __future__ import annotations

from ascend_analyzers.cpp.index.nodes import Body, Node

NULLS = ("nullptr", "NULL")
_READS_STRINGS = ("strcmp", "strncmp", "strlen", "strcasecmp")


def null_test(condition: Node) -> tuple[Node, bool] | None:
    """The pointer that is compared with null, and whether it is null when the condition holds."""
    if condition.is_binary("==", "!="):
        for pointer, other in (condition.parts, condition.parts[::-1]):
            if other.kind == "name" and other.text in NULLS:
                return pointer.bare, condition.text == "=="
    return (condition.arguments[0].bare, True) if condition.is_call("IsNullptr") and condition.arguments else None


def nullness(condition: Node, holds: bool) -> tuple[str, bool]:
    """The path of what an outcome is about, and whether that is then null."""
    pointer, is_null = null_test(condition) or (condition.bare, False)
    return pointer.path, is_null == holds


def is_tested(body: Body, pointer: Node) -> bool:
    taker = body.taker(pointer)
    is_condition = taker.kind in ("if", "choice") and taker.parts[0].bare is pointer
    return (
        is_condition
        or null_test(taker) is not None
        or (taker.kind in ("unary", "binary") and taker.text in ("!", "&&", "||"))
    )


def is_dereferenced(body: Body, pointer: Node) -> bool:
    taker = body.taker(pointer)
    is_arrow = taker.kind == "member" and taker.scope == "->"
    return is_arrow or (taker.kind, taker.text) == ("unary", "*") or taker.is_call(*_READS_STRINGS)


def uses_of(body: Body, path: str) -> list[Node]:
    """Those of a name or a chain of members, in the order of the text."""
    alike = body.mentions.get(path.rpartition(".")[2], ())
    return sorted((use for use in alike if use.path == path), key=lambda use: use.start)
