"""Where tiling, inference and aclnn code tell dtypes apart, and do not know a new one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import methodcaller

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.index.nodes import Node
from ascend_analyzers.cpp.index.program import Scope
from ascend_analyzers.cpp.index.summary import Summary
from ascend_analyzers.hardware.attributes import Side
from ascend_analyzers.operators.code.directory import Code
from ascend_analyzers.operators.code.launches import launches
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature.handover import few
from ascend_analyzers.operators.signature.job import Job
from ascend_analyzers.operators.signature.kernel_branches import cpp_type
from ascend_analyzers.operators.signature.new_dtype import NewDtype

# Compared, or in a list or a table; not assigned, returned or passed as a default.
_TOLD_APART = (
    rb"(?:[=!]=\s*(?:\w+_cast<\w+>\()?|case\s+|\{\s*(?:[\w:]+\s*,\s*)*|tuple\([^;()]*)(?:\w+::)*(%s)\b|\b(%s)\s*[=!]="
)


def leave(job: Job, new: NewDtype) -> None:
    host, dtype = job.code(Role.HOST), new.dtype
    launched = {(own.scope.file.path, own.operator_type == job.before.type) for own in launches(job.code(Role.ACLNN))}
    foreign = {path for path, _ in launched if (path, True) not in launched}
    for code in (host, job.code(Role.ACLNN)):
        own = [path for path in job.built_for(code.paths, new.socs) if path not in foreign]
        for file in code.program.files_with(new.like, *new.had, among=own):
            for span in _lacking(job, code, file, new):
                job.leave(span, tr("this names other dtypes, but not `{}`", dtype))
    built = set(job.built_for(host.paths, new.socs))
    for scope in (scope for scope in host.functions("GetSizeByDataType") if scope.file.path in built):
        calls = scope.body.calls("GetSizeByDataType")
        if calls and new.is_first_packed:
            job.leave(scope.word_span(calls[0]), tr("`{}` has less than a byte; check this size", dtype))
        elif any(scope.body.taker(call).is_binary("==") for call in calls):
            job.leave(scope.owner.name.span, tr("this branches on the size of a dtype; check it for `{}`", dtype))
    job.leave_unvisited(_inferences(job, new), tr("dtype inference does not know `{}`", dtype))
    tilings = {path for path in built if "infer" not in os.path.basename(path)} - {path for path, _ in job.settled}
    job.leave_unvisited(
        (
            scope.word_span(call)
            for scope, call in host.calls("GetDataType")
            if scope.file.path in tilings and dtype not in scope.file.header.words
        ),
        tr("tiling reads a dtype here; check it for `{}`", dtype),
    )
    job.leave_unvisited(
        few(
            [
                scope.word_span(call)
                for scope in host.functions("SetTilingKey")
                if scope.file.path in tilings and "sizeof" in scope.file.header.words
                for call in scope.body.calls("SetTilingKey")[:1]
            ]
        ),
        tr("check the sizes of this tiling for `{}`", dtype),
    )
    aclnn = job.code(Role.ACLNN)
    job.leave_unvisited(
        (
            scope.word_span(call)
            for scope, call in aclnn.calls("GetDataType")
            if new.like in scope.file.header.words and dtype not in scope.file.header.words
        ),
        tr("aclnn reads a dtype here; check it for `{}`", dtype),
    )
    job.leave_each(_values(job, host, new), tr("this reads the values as `{}`", new.like))
    job.leave_each(_conversions(aclnn, dtype), tr("aclnn converts `{}` here, so the new kernel is not reached", dtype))
    job.leave_unvisited(_declarations(job, host), tr("this tiling may need a member for `{}`", dtype))
    visited = {place.span.path for place in job.left} | {path for path, _ in job.settled}
    if not any("tiling" in os.path.basename(path) for path in visited & built):
        job.leave_unvisited(
            [span for span in job.tilings() if span.path in built][:1],
            tr("check the sizes of this tiling for `{}`", dtype),
        )


def _values(job: Job, host: Code, new: NewDtype) -> Iterator[Span]:
    """Host code reads an input's values through a pointer of one type."""
    whole, (ours, theirs) = job.after(), (rb"GetData<%s>" % cpp_type(dtype).encode() for dtype in (new.like, new.dtype))
    asked = {use.value for use in whole.host.data_dependencies()}
    is_read = any(slot.position in asked and slot.name.text in new.tensors for slot in whole.signature[Side.INPUT])
    for header in (host.program.headers[path] for path in job.built_for(host.paths, new.socs) if is_read):
        if (at := header.text.find(ours)) >= 0 and theirs not in header.text:
            yield Span(header.path, at, at + len(ours))


def _conversions(aclnn: Code, dtype: str) -> Iterator[Span]:
    for scope in aclnn.functions(dtype):
        for branch in scope.body.all("if"):
            tests = (test for test in branch.parts[0].operands("||") if test.bare.is_binary("=="))
            named = [part for test in tests for part in test.bare.parts if part.bare.text == dtype]
            if named and any(node.is_call("Cast") for node in branch.parts[1].walk()):
                yield scope.span(named[0])


def _declarations(job: Job, host: Code) -> list[Span]:
    """The classes of the tiling methods that are listed."""
    listed = [span for span, _ in job.left if "tiling" in os.path.basename(span.path)]
    methods = host.scopes(f for f in host.defined if f.owner and any(map(f.span.contains, listed)))
    classes = {own.name.span for scope in methods for own in scope.classes[:1] if own.name.span.path in host.paths}
    return few(sorted(classes))


def _lacking(job: Job, code: Code, file: Summary, new: NewDtype) -> Iterator[Span]:
    """One place for each list and each function."""

    def names_others(words: set[str]) -> bool:
        return new.like in words or len(words & new.had) > 1

    for variable in (*file.variables, *(field for owner in file.classes for field in owner.fields)):
        if variable.value and variable.value.kind == "list" and (file.path, variable.name.text) not in job.settled:
            words = {node.text for node in variable.value.walk()}
            if new.dtype not in words and names_others(words):
                yield variable.name.span
            else:
                yield from _first_test(code.program.outside(file.path), variable.value.walk(), new)
    told = re.compile(_TOLD_APART % (("|".join(sorted({new.like, *new.had})).encode(),) * 2))
    declaration = job.after().operator.class_span
    for function in (f for f in file.defined if not (declaration and declaration.contains(f.span))):
        if new.dtype in function.words:
            yield from (span for scope in code.scopes([function]) for span in _first_test(scope, scope.body.nodes, new))
        elif names_others(function.words) and (first := told.search(file.header.text, *function.span[1:])):
            yield Span(file.path, *first.span(first.lastindex or 0))


def _first_test(scope: Scope, nodes: Iterable[Node], new: NewDtype) -> list[Span]:
    """Each list is a test. So are the comparisons of one thing: all of them, and those that exclude dtypes at once."""
    tests: dict[tuple[str, Node | None], list[Node]] = {}
    for node in nodes:
        named = [part.bare for part in node.parts if part.bare.kind == "name" and part.bare.text.startswith("DT_")]
        if node.kind == "list" and named:
            tests["", node] = named
        elif node.kind == "list" and len(node.parts) == 2 and node.parts[1].kind == "list":
            # A row of a table by tensor.
            tests[scope.text(node.parts[0]), node] = [n for n in node.parts[1].walk() if n.text.startswith("DT_")]
        elif node.is_binary("==", "!=") and len(named) == 1:
            subject = scope.text(node.parts[node.parts[0].bare in named])
            tests.setdefault((subject, None), []).extend(named)
            for joint in ("&&", "||") if node.text == "!=" and scope.function else ():
                chain = takewhile(methodcaller("is_binary", joint), scope.body.around(node))
                for whole in [*chain][-1:]:
                    tests.setdefault((subject, whole), []).extend(named)
    lacking = (named for (subject, _), named in tests.items() if new.is_missing(subject, {n.text for n in named}))
    return [scope.span(named[0]) for named in lacking][:1]


def _inferences(job: Job, new: NewDtype) -> Iterator[Span]:
    """Where an output and the input whose dtype it is given do not both gain it."""
    inputs, outputs = (
        {slot.position for slot in job.after().signature[side] if slot.name.text in new.tensors}
        for side in (Side.INPUT, Side.OUTPUT)
    )
    for scope, call in job.code(Role.HOST).calls("SetOutputDataType"):
        for index, value in [call.arguments] if len(call.arguments) == 2 and new.dtype not in scope.owner.words else ():
            given = scope.value(value)
            source = (
                scope.constant(given.arguments[0]) if given.is_call("GetInputDataType") and given.arguments else None
            )
            if (output := scope.constant(index)) is not None and (output in outputs) != (source in inputs):
                yield scope.word_span(call)
