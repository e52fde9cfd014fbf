from __future__ import annotations

import re
from collections.abc import Iterator

from ascend_analyzers.base.findings import Related, Severity
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.rules import Report
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.operators.checks.sets import ACROSS, Directory
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.keys import selectors, template_keys, tested_keys

_OTHER_USE = re.compile(rb"TILING_KEY_VAR(?!\s*==)|TILING_KEY_VAR(?:(?!#\s*(?:endif|if))[\s\S])*#\s*else")


@ACROSS.rule("tiling-key-unhandled", Severity.WARNING)
def tiling_key_unhandled(directory: Directory) -> Iterator[Report]:
    """A tiling key has no code in the kernel.

    Tiling sets a key that no `TILING_KEY_IS` or selector compiles, and the launch fails. Or the entry declares a key
    and has no branch for it, and that kernel is built empty. Only keys that are constants are followed.

    Bad:

        // op_kernel/foo.cpp
        __global__ __aicore__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
            if (TILING_KEY_IS(1)) { Fold<half>(x, y); }
        }
        // op_host/foo_tiling.cpp
        void Tile(gert::TilingContext* context) { context->SetTilingKey(2); }

    Good:

        // op_kernel/foo.cpp
        __global__ __aicore__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
            if (TILING_KEY_IS(1)) { Fold<half>(x, y); }
        }
        // op_host/foo_tiling.cpp
        void Tile(gert::TilingContext* context) { context->SetTilingKey(1); }
    """
    yield from _declared_without_branch(directory.kernel)
    for whole in directory.operators[:1] if len(directory.operators) == 1 else ():
        if not whole.kernels or not all(target.file and not target.file.may_have_more for target in whole.kernels):
            continue
        program = directory.kernel.program
        is_templated, is_plain = program.mentions("ASCENDC_TPL_ARGS_DECL"), program.mentions("TILING_KEY_IS")
        if is_templated:
            yield from _not_selected(directory)
        elif is_plain and all(
            any(
                "TILING_KEY_IS" in program.headers[p].words
                for p in program.visible_from(t.path)
                if p in program.headers
            )
            for t in whole.kernels
        ):
            yield from _not_tested(directory)


def _declared_without_branch(code: Code) -> Iterator[Report]:
    for scope in code.functions(matching=re.compile(rb"TILING_KEY_IS ?\([^()]*\)[) ]*;")):
        declared = [
            call for call in scope.body.calls("TILING_KEY_IS") if call.arguments and scope.body.is_statement(call)
        ]
        paths = list(code.program.visible_from(scope.file.path))
        texts = [
            code.program.headers[path].text for path in paths if "TILING_KEY_VAR" in code.program.headers[path].words
        ]
        # Any other use of the key, and a last branch for all other keys, may serve it.
        if not texts or any(_OTHER_USE.search(text) for text in texts):
            continue
        tested = [key.number for key in tested_keys(code.program, paths)]
        for call in declared if None not in tested else ():
            if (number := scope.constant(key := call.arguments[0])) is not None and tested.count(number) == sum(
                scope.constant(other.arguments[0]) == number for other in declared
            ):
                yield Report(
                    scope.span(key),
                    tr(
                        "the key `{}` ({}) is declared but has no branch, so its kernel is built empty",
                        scope.text(key),
                        number,
                    ),
                    mistake="no branch",
                )


def _not_tested(directory: Directory) -> Iterator[Report]:
    tested = list(tested_keys(directory.kernel.program))
    numbers = {key.number for key in tested}
    for scope, call in directory.host.calls("SetTilingKey") if numbers and None not in numbers else ():
        for inner, value in _constants(scope, call.arguments[0]) if call.receiver and call.arguments else ():
            # 0 is what a key has before it is chosen, and what empty inputs often get.
            if (
                (number := inner.constant(value) or 0) > 0
                and number not in numbers
                and not re.search("SUPPORT|INVALID", value.text)
                and not _is_for_another_dtype(directory, inner, value)
            ):
                message = tr("tiling sets the key {}, which no `TILING_KEY_IS` of the kernel has", number)
                yield Report(
                    inner.span(value), message, [Related(tested[0].written.span, tr("the kernel's keys start here"))]
                )


def _is_for_another_dtype(directory: Directory, scope: Scope, key: Node) -> bool:
    tensors = [cells for table in directory.operators[0].tables.values() for cells, _ in table.cells]
    declared = {entry.text for cells in tensors for entry in cells.entries}
    tests = (
        outer.parts[0].bare for outer in scope.body.around(key) if outer.kind == "if" and outer.parts[1].holds(key)
    )
    asked = (part.bare.text for test in tests if test.is_binary("==") for part in test.parts)
    return any(name.startswith("DT_") and name not in declared for name in asked)


def _constants(scope: Scope, key: Node) -> list[tuple[Scope, Node]]:
    """What a key can be, if it is only ever given whole values."""
    key = key.bare
    if key.kind == "choice":
        return [found for part in key.parts[1:] for found in _constants(scope, part)]
    if scope.constant(key) is not None:
        return [(scope, key)]
    writes = [(scope, write) for write in scope.writes(key.declared)] if key.declared else []
    return (
        [(s, write.parts[1]) for s, write in writes]
        if all(write.text == "=" and s.constant(write.parts[1]) is not None for s, write in writes)
        else []
    )


def _not_selected(directory: Directory) -> Iterator[Report]:
    program = directory.host.program
    for scope, call in directory.host.calls("GET_TPL_TILING_KEY"):
        visible = list(program.visible_from(scope.file.path))
        keys, compiled = list(template_keys(program, visible)), list(selectors(program, visible))
        if (
            len(keys) != 1
            or program.headers[keys[0].declaration.path].text.count(b"ARGS_DECL") > 1
            or not compiled
            or len(keys[0].dimensions) != len(call.arguments)
            # As with plain keys, 0 is for a tiling that has chosen none.
            or all(scope.constant(given) == 0 for given in call.arguments)
        ):
            continue
        given = zip(keys[0].dimensions, map(scope.constant, call.arguments), strict=True)
        fields = {
            field.name.text: number for field, number in given if number is not None and number in (field.numbers or ())
        }
        nearest = min(compiled, key=lambda selector: len(selector.differences(fields)))
        if wrong := nearest.differences(fields):
            message = tr("no `ASCENDC_TPL_ARGS_SEL` compiles this key; the nearest differs in {}", quoted(wrong))
            yield Report(scope.word_span(call), message, [Related(nearest.span, tr("the nearest"))])
