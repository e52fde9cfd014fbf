from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Edit, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Function
from ascend_analyzers.operators.checks.sets import EVERYWHERE, at, brief, rewrite
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.whole.edits import fix_of

_SLIPS = [re.compile(slip) for slip in (rb"=!", rb">= ?0[uUlL]*\s*;", rb"if\s*\([\s(]*[\w.>*-]+\s*=[^=]")]
_JOINT = re.compile(rb"(&&|\|\|)")
_TEST = re.compile(rb"((?:->|[^<>=!?,{]|!(?!=))*)([=!]=|[<>]|)(?:(?!return)[^?,{])*")
_LINK = re.compile(rb"elseif(?:constexpr)?([^;{]*)")
_OPPOSITES = {(b"&&", b"=="): b"==", (b"||", b"!="): b"!=", (b"&&", b"<"): b">", (b"&&", b">"): b"<"}


@EVERYWHERE.rule("cpp-suspicious-condition", Severity.WARNING)
def cpp_suspicious_condition(code: Code) -> Iterator[Report]:
    """A condition tests one thing twice, assigns where it should compare, or always has the same outcome.

    That covers `x < 0 && x >= n`, `x != A || x != B`, `=!` for `!=`, a branch of an `if` chain that an earlier one
    hides, and an unsigned loop counter that is tested with `>= 0`.

    Bad:

        // op_host/foo_tiling.cpp
        bool IsOutside(int axis, int rank) { return axis < 0 && axis >= rank; }

    Good:

        // op_host/foo_tiling.cpp
        bool IsOutside(int axis, int rank) { return axis < 0 || axis >= rank; }
    """
    for scope in code.scopes(filter(_is_worth_a_look, code.defined)):
        body = scope.body
        for chain in body.all("binary"):
            if chain.text in ("&&", "||") and not body.parents[chain].is_binary(chain.text):
                yield from _in_chain(scope, chain)
        for test in body.all("if"):
            yield from _in_if(scope, test)
        for loop in body.all("loop"):
            test = loop.parts[1]
            kind = (
                scope.number_type(test.parts[0])
                if test.is_binary(">=") and scope.constant(test.parts[1]) == 0
                else None
            )
            if kind and not kind.signed and not any(node.kind in ("jump", "return") for node in loop.walk()):
                yield Report(
                    scope.span(test), tr("`{}` is unsigned, so this loop never ends", brief(scope, test.parts[0]))
                )


def _is_worth_a_look(function: Function) -> bool:
    """By its text alone. Most functions have a condition, and few repeat a part of one."""
    text = function.unit.text[function.start : function.end]
    if any(slip.search(text) for slip in _SLIPS):
        return True
    plain = text.translate(None, b" \t\r\n\\()")
    for link in _LINK.finditer(plain):
        if not plain.startswith(b"{", link.end()) or plain.find(link[1], 0, link.start()) >= 0:
            return True
    for statement in filter(_JOINT.search, plain.split(b";")):
        earlier, *rest = _JOINT.split(statement)
        for joint, operand in zip(rest[::2], rest[1::2], strict=True):
            test = _TEST.match(operand)
            assert test
            opposite = _OPPOSITES.get((joint, test[2]))
            if test[0] in earlier or (opposite and test[1] + opposite in earlier):
                return True
            earlier += joint + operand
    return False


def _is_plain(scope: Scope, test: Node) -> bool:
    """Written out, and free of side effects."""
    calls = (node.text for node in test.walk() if node.kind == "call")
    is_pure = all(re.match(r"(?i)get|is|has|size|TILING_KEY_IS", name) for name in calls)
    return (
        is_pure
        and not any(node.kind in ("assign", "update") for node in test.walk())
        and (scope.is_written(test) or test.is_call("TILING_KEY_IS"))
    )


def _in_chain(scope: Scope, chain: Node) -> Iterator[Report]:
    seen: dict[bytes, Node] = {}
    compared: dict[bytes, Node] = {}
    for test in chain.operands(chain.text):
        first = seen.setdefault(scope.key(test), test)
        if first is not test and _is_plain(scope, test):
            yield Report(
                scope.span(test),
                tr("`{}` is tested twice; another was probably meant", brief(scope, test)),
                [at(scope, first, tr("it is first tested here"))],
            )
        elif test.is_binary("<", ">", "<=", ">=", "==", "!=") and first is test:
            earlier = compared.setdefault(scope.key(test.parts[0]), test)
            if earlier is not test and _is_plain(scope, test) and _exclude_each_other(scope, earlier, test, chain.text):
                both, other = (
                    f"{brief(scope, earlier)} {chain.text} {brief(scope, test)}",
                    "||" if chain.text == "&&" else "&&",
                )
                gap = scope.span(earlier)._replace(start=scope.span(earlier).end, end=scope.span(test).start)
                between = scope.file.header.text[gap.start : gap.end].decode(errors="replace")
                edits = (
                    [Edit(gap, between.replace(chain.text, other))]
                    if between.strip("() \t\r\n") == chain.text
                    else None
                )
                message = tr("`{}` is never true", both) if chain.text == "&&" else tr("`{}` is always true", both)
                yield Report(scope.span(test), message, fixes=fix_of(tr("Change to `{}`", other), edits))


def _exclude_each_other(scope: Scope, first: Node, second: Node, joint: str) -> bool:
    if first.text == second.text == ("==" if joint == "&&" else "!="):
        values = [scope.constant(test.parts[1]) for test in (first, second)]
        are_enumerators = all(re.match("DT_|FORMAT_", test.parts[1].text) for test in (first, second))
        return (
            values[0] != values[1]
            if None not in values
            else are_enumerators and first.parts[1].text != second.parts[1].text
        )
    below, above = sorted((first, second), key=lambda test: test.text)
    if joint != "&&" or below.text[0] != "<" or above.text[0] != ">":
        return False
    low, high = scope.constant(below.parts[1]), scope.constant(above.parts[1])
    if low is not None and high is not None:
        is_plain = low == 0 or below.parts[1].kind == above.parts[1].kind == "number"
        return is_plain and (low < high or (low == high and len(below.text + above.text) < 4))
    is_size = re.search(r"(?i)rank|dim|size|num|len", scope.text(above.parts[1])) and not scope.text(
        above.parts[1]
    ).startswith(("-", "(-"))
    return (
        (low == 0 or (below.parts[1].kind, below.parts[1].text) == ("unary", "-"))
        and high is None
        and bool(is_size)
        and "-" not in scope.text(above.parts[1]).replace("->", "").removesuffix("- 1")
    )


def _in_if(scope: Scope, test: Node) -> Iterator[Report]:
    condition = test.parts[0]
    if condition.kind == "assign" and condition.text == "=" and scope.evaluate(condition.parts[1]) is not None:
        text = scope.text(condition)
        better = text.replace("=!", "!=", 1) if "=!" in text else text.replace("=", "==", 1)
        yield Report(
            scope.span(condition),
            tr("`{}` assigns, and compares nothing", text),
            fixes=rewrite(scope, condition, better),
        )
    parent, seen = scope.body.parents[test], dict[bytes, Node]()
    if test.text == "#" or (parent.kind == "if" and parent.parts[-1] is test and len(parent.parts) == 3):
        return
    while True:
        first = seen.setdefault(scope.key(condition := test.parts[0]), condition)
        # Conditionals of the build may have chosen between two links.
        is_open = (
            first is not condition
            and b"#" in scope.file.header.text[scope.span(first).start : scope.span(condition).end]
        )
        if first is not condition and _is_plain(scope, condition) and not is_open:
            yield Report(
                scope.span(condition),
                tr("this branch is never taken: `{}` has one before it", brief(scope, condition)),
                [at(scope, first, tr("the earlier branch"))],
            )
        if len(test.parts) < 3 or (test := test.parts[2]).kind != "if":
            return
