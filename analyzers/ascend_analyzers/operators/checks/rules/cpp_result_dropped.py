from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.pointers import null_test
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Function
from ascend_analyzers.operators.checks.sets import EVERYWHERE, at
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.statuses import failure_of, kind_of_type, logs_error, statements_of
from ascend_analyzers.operators.repository.inventory import Role

_STATEMENT_CALL = re.compile(rb"[;{}]\s*([\w:.>-]+) ?(?:<[^;(){}]*>)?\(")


@EVERYWHERE.rule("cpp-result-dropped", Severity.WARNING)
def cpp_result_dropped(code: Code) -> Iterator[Report]:
    """A call's result is dropped, although it says whether the call failed, or is all that the call does.

    Cast the call to `void` if that is meant. A function that fails only on a null pointer from its context is not
    reported.

    Bad:

        // op_host/foo_tiling.cpp
        bool Split(int rows) {
            if (rows == 0) { OP_LOGE("Foo", "no rows"); return false; }
            return true;
        }
        void Tile(int rows) { Split(rows); }

    Good:

        // op_host/foo_tiling.cpp
        bool Split(int rows) {
            if (rows == 0) { OP_LOGE("Foo", "no rows"); return false; }
            return true;
        }
        bool Tile(int rows) { return Split(rows); }
    """
    has_result = cache(partial(_has_result, code))
    for function in code.defined:
        names = [name for name in map(_last_word, set(function.matches(_STATEMENT_CALL))) if has_result(name)]
        for scope in code.scopes([function] if names else ()):
            for call in filter(scope.body.is_statement, scope.body.calls(*names)):
                yield from _dropped(code, scope, call)


@lru_cache(maxsize=4096)
def _last_word(callee: bytes) -> str:
    return re.split(r"\W", callee.decode())[-1]


def _has_result(code: Code, name: str) -> bool:
    """Parsing every header that a kernel includes would take longer than all its rules."""
    files = code.program.files_with(name, among=code.paths) if code.role is Role.KERNEL else None
    found = (
        code.program.named(Function, name) if files is None else (f for file in files for f in file.named.get(name, ()))
    )
    return any(isinstance(f, Function) and f.result not in ("void", "") for f in found)


def _dropped(code: Code, scope: Scope, call: Node) -> Iterator[Report]:
    callees = list(code.scopes(f for f in scope.callees(call) if f.is_sound))
    failures = [_failure(callee) for callee in callees]
    if callees and all(failures) and (failure := failures[0]):
        message = tr("the result of `{}` is dropped, so the code goes on after it fails", call.text)
        yield Report(scope.word_span(call), message, [at(callees[0], failure, tr("it fails here"))], mistake=call.text)
    elif callees and all(map(_only_computes, callees)):
        message = tr("`{}` only computes its result, which is dropped: it takes its arguments by value", call.text)
        yield Report(scope.word_span(call), message, [Related(callees[0].owner.name.span, tr("it is defined here"))])


def _failure(scope: Scope) -> Node | None:
    kind = kind_of_type(scope.owner.result)
    for test in scope.body.all("if") if kind in ("bool", "status") or "aclTensor" in scope.owner.result else ():
        # The last `else` of a chain is for a value that callers are not to give.
        is_chained = scope.body.parents[test].kind == "if" and test.parts[0].operands("||")[0].is_binary("==")
        for branch in test.parts[1 : 2 if is_chained else None]:
            logs = [node for node in statements_of(branch) if logs_error(node) and node.text != "OP_LOGE_NULL"]
            is_null_test = all(map(null_test, test.parts[0].operands("||")))
            if logs and not is_null_test and not scope.body.in_lambda(test) and (failure := failure_of(branch)):
                return failure
    return None


def _only_computes(scope: Scope) -> bool:
    function, body = scope.owner, scope.body
    by_value = function.parameters and all(
        scope.number_type(p.type) or scope.is_generic(p.type) for p in function.parameters
    )
    if scope.classes or not by_value or any("&" in p.type or "*" in p.type for p in function.parameters):
        return False
    targets = (node.parts[0] for node in (*body.all("assign"), *body.all("update")))
    calls_out = any(
        not re.fullmatch(r"(?i)f?(min|max|abs|floor|ceil)f?|is_?(nan|inf|finite)", c.text) for c in body.all("call")
    )
    return function.result != "void" and not calls_out and all(target.declared for target in targets)
