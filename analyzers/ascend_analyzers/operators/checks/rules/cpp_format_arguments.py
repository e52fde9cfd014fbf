from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import counted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import Node, type_name
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import OFF_DEVICE, brief, rewrite
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.repository.inventory import Role

_FORMATS = {"printf": 0, "PRINTF": 0, "fprintf": 1, "sprintf": 1, "snprintf": 2, "sprintf_s": 2, "snprintf_s": 3}
_LOG = re.compile(r"OPS?_LOG_?([DIWE])|\w+_INNER_ERR_REPORT\w*|OPS_REPORT_\w+_ERR")
_CONVERSION = re.compile(r"%[-+ #0]*(\*|\d*)(?:\.(\*|\d*))?(hh|h|ll|l|z|j|t|L)?([diuxXofFeEgGscp%]?)")


@OFF_DEVICE.rule("cpp-format-arguments", Severity.WARNING)
def cpp_format_arguments(code: Code) -> Iterator[Report]:
    """A printf format and its arguments differ in number or kind.

    The log then crashes or prints rubbish, usually just when it should say what went wrong. An integer of another
    width than its conversion is a hint, unless it is known to be small.

    Bad:

        // op_host/foo_tiling.cpp
        void Log(const std::string& layout) { OP_LOGE("Foo", "unknown layout %s", layout); }

    Good:

        // op_host/foo_tiling.cpp
        void Log(const std::string& layout) { OP_LOGE("Foo", "unknown layout %s", layout.c_str()); }
    """
    for scope in code.functions("%", "LOG"):
        for call in scope.body.all("call"):
            place = (
                _format_place(code, scope, call)
                if any(given.kind == "string" for given in call.arguments[:4])
                else None
            )
            if (
                place is not None
                and (rest := call.arguments[place:])
                and rest[0].kind == "string"
                and "\0" not in rest[0].text
            ):
                yield from _mismatches(scope, call, rest[0], rest[1:])


def _format_place(code: Code, scope: Scope, call: Node) -> int | None:
    if log := _LOG.fullmatch(call.text):
        first, *others = call.arguments
        # In aclnn code only the error log has a first argument before its format.
        is_bare = code.role is Role.ACLNN and call.text.startswith("OP_") and log[1] != "E"
        return (
            0
            if first.kind == "string"
            and ((is_bare and not (others and others[0].kind == "string")) or "%" in first.text)
            else 1
        )
    if call.text in _FORMATS or not any("%" in given.text for given in call.arguments if given.kind == "string"):
        return _FORMATS.get(call.text)
    callees = [f for f in scope.callees(call) if f.has("printf") and f.parameters and f.parameters[-1].text == "..."]
    return len(callees[0].parameters) - 2 if callees else None


def _mismatches(scope: Scope, call: Node, format_: Node, given: Sequence[Node]) -> Iterator[Report]:
    found = [match for match in _CONVERSION.finditer(format_.text) if match[4] != "%"]
    wanted = [
        conversion for match in found for conversion in (*(None for part in match.groups()[:2] if part == "*"), match)
    ]
    # A pack, or a macro that is not in sight, may stand for any number of arguments.
    if not all(match[4] for match in found) or any(
        node.kind == "other" or (node.kind == "call" and node.text.isupper()) for node in given
    ):
        return
    if len(wanted) != len(given):
        message = tr(
            "the format of `{}` takes {}, but gets {}", call.text, counted(len(wanted), "argument"), len(given)
        )
        yield Report(scope.span(format_), message, severity=None if len(wanted) > len(given) else Severity.INFO)
        return
    for match, argument in zip(wanted, given, strict=True):
        yield from _wrong_kind(scope, match, argument) if match else ()


def _wrong_kind(scope: Scope, conversion: re.Match[str], argument: Node) -> Iterator[Report]:
    if conversion[4] == "s" and argument.is_call("c_str", "GetString"):
        return
    written, letter, text = scope.type_of(argument), conversion[4], brief(scope, argument)
    number, span = scope.number_type(written), scope.span(argument)
    message = tr("`{}` gets `{}`, whose type is `{}`", conversion[0], text, written.rstrip("&"))
    if type_name(written) == "string" and "*" not in written:
        yield Report(
            span,
            message,
            fixes=rewrite(scope, argument, f"{scope.text(argument)}.c_str()")
            if letter == "s" and argument.kind != "binary"
            else [],
        )
    elif (number and letter != "p" and (letter == "s" or number.real != (letter in "fFeEgG"))) or (
        written == "char*" and letter not in "sp"
    ):
        yield Report(span, message)
    elif number and letter in "diuxXo" and number.bits == 64 and not conversion[3] and not _is_small(scope, argument):
        yield Report(span, message, severity=Severity.HINT, mistake="width")


def _is_small(scope: Scope, argument: Node) -> bool:
    """A constant, a rank, a count or an index into them, which prints right."""
    value, name, number = scope.value(argument), argument.bare.declared, scope.constant(argument)
    is_counter = name is not None and scope.body.taker(name).kind == "loop"
    return is_counter or value.is_call("GetDimNum", "size", "Size") or (number is not None and abs(number) < 2**31)
