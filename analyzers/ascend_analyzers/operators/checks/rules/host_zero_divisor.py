from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.pointers import is_tested, null_test, uses_of
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import HOST, at, brief, source_of
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.sizes import Sizes

_ABOUT_EMPTY = re.compile(rb"(?i)empty|(?:==|<=|!=|>) ?0\b|< ?1\b|\bmax\b")


@HOST.rule("host-zero-divisor", Severity.INFO)
def host_zero_divisor(code: Code) -> Iterator[Report]:
    """A divisor or the number of cores can be 0, and nothing has tested it by then.

    It is a remainder, an attribute, or comes from the dims of an input, which may be empty. An aclnn interface that
    refuses such calls makes it harmless, except in graph mode.

    Bad:

        // op_host/foo_tiling.cpp
        int64_t Share(int64_t rows, int64_t cores) {
            int64_t rest = rows % cores;
            return cores / rest;
        }

    Good:

        // op_host/foo_tiling.cpp
        int64_t Share(int64_t rows, int64_t cores) {
            int64_t rest = rows % cores;
            return rest == 0 ? 0 : cores / rest;
        }
    """
    sizes = Sizes(code)
    # Any test of a size against 0 may be the one that keeps empty inputs away.
    minds_empty = any(_ABOUT_EMPTY.search(code.program.headers[path].text) for path in code.paths)
    for scope in code.functions(" / ", " % ", "SetBlockDim"):
        divisors = [node.parts[1] for node in scope.body.all("binary") if node.text in ("/", "%")]
        for value in (*divisors, *(given for call in scope.body.calls("SetBlockDim") for given in call.arguments)):
            if scope.evaluate(value) is not None or _is_guarded(scope, value):
                continue
            if (kind := scope.number_type(scope.body.taker(value))) and kind.real:
                continue
            text, size = brief(scope, value), None if minds_empty else sizes.of(scope, value)
            if size and size.may_be_zero:
                message = (
                    tr("the divisor `{}` is 0 for an empty input", text)
                    if value in divisors
                    else tr("the number of cores, `{}`, is 0 for an empty input", text)
                )
                yield Report(scope.span(value), message, source_of(size), mistake="empty")
            elif (
                value in divisors
                and (origin := _unchecked_origin(scope, value))
                and not _is_tested_elsewhere(code, scope, value)
            ):
                yield Report(
                    scope.span(value),
                    tr("the divisor `{}` can be 0, and is not tested before", text),
                    [at(scope, origin, tr("it comes from here"))],
                    mistake=value.base.text,
                )


def _is_guarded(scope: Scope, value: Node) -> bool:
    """Whether it, or a copy of it, has been compared or handed to a function."""
    body, name = scope.body, value.base.parts[0] if value.base.kind == "unary" else value.base
    for use in (use for use in uses_of(body, name.path) if use.start < value.start):
        outer = [node for node in body.around(use) if node.kind not in ("block", "if", "loop", "case")]
        if any(
            node.is_binary("==", "!=", "<", "<=", ">", ">=") or (node.kind == "call" and "LOG" not in node.text)
            for node in outer
        ) and not all(null_test(node) for node in outer if node.kind == "binary" and node.text not in ("||", "&&")):
            return True
        if is_tested(body, use) and value.base is value.bare and value.bare.kind != "unary":
            return True
    return False


def _is_tested_elsewhere(code: Code, scope: Scope, divisor: Node) -> bool:
    """An earlier phase of tiling works the same value out, and tests it. Nothing comes before shape inference."""
    if "InferShapeContext" in scope.file.header.words:
        return False
    made = scope.value(divisor)
    name = (
        made.parts[1].base
        if made.is_binary("%")
        else divisor.base.parts[0]
        if divisor.base.kind == "unary"
        else divisor.base
    ).text
    before = rb"%\s*[\w.>-]*" if made.is_binary("%") else rb"\b"
    test = re.compile(before + re.escape(name.encode()) + rb"\W{0,2}(?:[=!<]=|>) ?0")
    return name.isidentifier() and any(function is not scope.function for function in code.naming(name, test))


def _unchecked_origin(scope: Scope, divisor: Node) -> Node | None:
    made = scope.value(divisor)
    if made.is_binary("%"):
        return made
    if made.kind != "index" and (made.kind, made.text) != ("unary", "*"):
        return None
    pointer = scope.value(made.parts[0])
    pointer = scope.value(pointer.receiver) if pointer.is_call("GetData") and pointer.receiver else pointer
    return (
        pointer if pointer.is_call("GetAttrPointer", "GetInt", "GetListInt") and not _is_guarded(scope, made) else None
    )
