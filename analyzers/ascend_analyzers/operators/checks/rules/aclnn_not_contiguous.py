from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.operators.checks.sets import ACLNN
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.interfaces import interfaces

_ONE_ELEMENT = rb"\b%s->(?:Numel|Size|GetViewShape\(\)\.GetShapeSize)\(\)\s*(?:[!=]=|>)\s*1\b"


@ACLNN.rule("aclnn-not-contiguous", Severity.INFO)
def aclnn_not_contiguous(code: Code) -> Iterator[Report]:
    """A caller's tensor goes to a kernel as it is, while the call's other inputs are made contiguous first.

    A kernel reads a view with strides as if it were dense. It does no harm if the tensor has one element.

    Bad:

        // op_api/aclnn_foo.cpp
        aclnnStatus aclnnFooGetWorkspaceSize(
            const aclTensor* a, const aclTensor* b, const aclTensor* c, aclOpExecutor* e) {
            auto denseA = l0op::Contiguous(a, e);
            auto denseB = l0op::Contiguous(b, e);
            return Finish(l0op::Foo(denseA, denseB, c, 0.5f, e));
        }

    Good:

        // op_api/aclnn_foo.cpp
        aclnnStatus aclnnFooGetWorkspaceSize(
            const aclTensor* a, const aclTensor* b, const aclTensor* c, aclOpExecutor* e) {
            auto denseA = l0op::Contiguous(a, e);
            auto denseB = l0op::Contiguous(b, e);
            return Finish(l0op::Foo(denseA, denseB, l0op::Contiguous(c, e), 0.5f, e));
        }
    """
    for scope in (scope for scope in interfaces(code) if scope.owner.has("Contiguous")):
        body = scope.body
        for call in (
            c for c in body.all("call") if c.parts[0].scope == "l0op" and not re.match("Contiguous|ViewCopy", c.text)
        ):
            # The last is the executor, and the one before it often the output.
            given = [(argument, argument.declared) for argument in call.arguments[:-2] if argument.declared]
            made = [
                a for a, local in given if local.scope != "parameter" and scope.value(a).is_call("Contiguous", "Cast")
            ]
            for argument, local in given if len(made) > 1 else ():
                is_input = local.scope == "parameter" and local.type == "aclTensor*" and "const" in scope.text(local)
                takers = (body.taker(use).text for use in body.uses[local])
                if (
                    is_input
                    and not scope.writes(local)
                    and not any(re.search("ontiguous|View(Copy|Strides)", t) for t in takers)
                    and "out" not in local.text.lower()
                    and not re.search(_ONE_ELEMENT % local.text.encode(), scope.file.header.text)
                ):
                    message = tr(
                        "`{}` goes to `{}` without `Contiguous`, unlike `{}`", local.text, call.text, made[0].text
                    )
                    yield Report(scope.span(argument), message)
