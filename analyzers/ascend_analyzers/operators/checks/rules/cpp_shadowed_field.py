from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.flow.pointers import uses_of
from ascend_analyzers.cpp.index.summary import Class
from ascend_analyzers.operators.checks.sets import EVERYWHERE
from ascend_analyzers.operators.code.directory import Code


@EVERYWHERE.rule("cpp-shadowed-field", Severity.WARNING)
def cpp_shadowed_field(code: Code) -> Iterator[Report]:
    """A local that is never used has the name of a field, which nothing else sets.

    The type in front makes a declaration of what was meant as an assignment.

    Bad:

        // op_kernel/foo.h
        class Foo {
            void Init(GM_ADDR workspace) { GM_ADDR scratch = workspace + 512; }
            void Run() { Use(scratch); }
            GM_ADDR scratch;
        };

    Good:

        // op_kernel/foo.h
        class Foo {
            void Init(GM_ADDR workspace) { scratch = workspace + 512; }
            void Run() { Use(scratch); }
            GM_ADDR scratch;
        };
    """
    declaration = re.compile(rb"[;{}]\s*\w+[ *]+(\w+) ?=")
    for function in code.defined:
        owners = code.program.file(function.unit.path).named.get(function.owner, ())
        fields = {field.name.text: field for owner in owners if isinstance(owner, Class) for field in owner.fields}
        names = {word.decode() for word in function.matches(declaration)}.intersection(fields) if fields else ()
        for scope in code.scopes([function] if names else ()):
            for local in (
                local for local in scope.body.all("declare") if local.text in names and local.scope != "parameter"
            ):
                uses = (
                    use
                    for other in code.functions(local.text)
                    if other.owner.owner == function.owner
                    for use in uses_of(other.body, local.text)
                )
                if (
                    local not in scope.body.uses
                    and not code.writes(local.text)
                    and any(not use.declared for use in uses)
                ):
                    message = tr(
                        "this declares a local `{}` that is never used, and leaves the field of that name unset",
                        local.text,
                    )
                    yield Report(
                        scope.word_span(local), message, [Related(fields[local.text].name.span, tr("the field"))]
                    )
