"""The public aclnn functions, and what happens first to each pointer that a caller hands them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.cpp.flow.pointers import is_dereferenced, is_tested, null_test
from ascend_analyzers.cpp.flow.traces import Seen, trace
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.statuses import failure_when, is_status

SUFFIX = "GetWorkspaceSize"
# They take any pointer, null or not, and test none.
_BYSTANDERS = re.compile(r"DFX_\w+|L[02]_DFX\w*|OPS?_LOG\w+")


def interfaces(code: Code) -> Iterator[Scope]:
    public = (f for f in code.defined if re.fullmatch(rf"aclnn(?!Inner)\w+{SUFFIX}", f.name.text))
    return code.scopes(function for function in public if "static" not in function.qualifiers)


def pointer_parameters(scope: Scope) -> Iterator[Node]:
    pattern = r"(acl(?!OpExecutor)\w+|char)\*"
    return (parameter for parameter in scope.owner.parameters if re.fullmatch(pattern, parameter.type.replace(" ", "")))


def fate(scope: Scope, parameter: Node) -> Iterator[Seen]:
    """Its null tests and dereferences, until it goes where it cannot be followed."""
    for seen in trace(scope, parameter):
        body = seen.scope.body
        if is_tested(body, seen.node) or is_dereferenced(body, seen.node):
            yield seen
        elif seen.escapes and not _BYSTANDERS.fullmatch(body.taker(seen.node).text):
            return


def refusal(seen: Seen) -> tuple[Scope, Node] | None:
    """The status that a null test returns, itself or through the `bool` functions around it."""
    test = seen.scope.body.taker(seen.node)
    is_comparison = null_test(test) is not None
    scope = seen.scope
    failure = failure_when(scope, test if is_comparison else seen.node, is_comparison and test.text != "!=")
    for outer, argument in reversed(seen.via):
        if failure and failure.text == "false":
            scope, failure = outer, failure_when(outer, outer.body.taker(argument), False)
        elif (
            failure and (replaced := _replacement(outer, outer.body.taker(argument))) and replaced.text != failure.text
        ):
            scope, failure = outer, replaced
    return (scope, failure) if failure else None


def _replacement(scope: Scope, call: Node) -> Node | None:
    """The status that a caller returns in place of a helper's."""
    taker = scope.body.taker(call)
    test = scope.body.taker(scope.body.uses[taker][0]) if scope.body.uses.get(taker) else taker
    failure = failure_when(scope, test, test.text == "!=") if test.is_binary("==", "!=") else None
    return failure if failure and is_status(failure) else None
