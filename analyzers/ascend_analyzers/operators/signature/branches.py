"""Where code and docs tell dtypes apart, and do not know a new one."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature import pages
from ascend_analyzers.operators.signature.handover import readers
from ascend_analyzers.operators.signature.job import Job
from ascend_analyzers.operators.signature.lists import code_text
from ascend_analyzers.operators.signature.spellings import dtype_in_names, first_of

_CPP_TYPES = {
    "DT_FLOAT": "float",
    "DT_FLOAT16": "half",
    "DT_BF16": "bfloat16_t",
    "DT_FLOAT8_E5M2": "fp8_e5m2_t",
    "DT_FLOAT8_E4M3FN": "fp8_e4m3fn_t",
}
# Compared, or in a list or a table; not assigned, returned or passed as a default.
_TOLD_APART = (
    rb"(?:[=!]=\s*(?:\w+_cast<\w+>\()?|case\s+|\{\s*(?:[\w:]+\s*,\s*)*|tuple\([^;()]*)(?:\w+::)*(%s)\b|\b(%s)\s*[=!]="
)
_SIZE = re.compile(rb"sizeof\s*\(\s*(?:T|DTYPE_\w+|[A-Za-z]+T(?:ype)?)\s*\)")
# Unlike `float` and the integers, these seldom hold anything but a tensor's elements.
_TELLING = ("half", "bfloat16_t", "fp8_e5m2_t", "fp8_e4m3fn_t")


def _is_packed(dtype: str) -> bool:
    return re.match(r"DT_(?:U?INT|FLOAT)[1-6](?!\d)", dtype) is not None


def leave_branches(job: Job, socs: Sequence[str], dtype: str, like: str, had: Collection[str]) -> None:
    """`had` is what else the tensors take that gain it."""
    _leave_host(job, socs, dtype, like, had)
    _leave_kernel(job, socs, dtype, like, is_first_choice=len(had) == 1)
    ours, theirs = (rf"\b{short_name(d).replace('BF16', 'BF(?:LOAT)?16')}(?:32)?\b" for d in (like, dtype))
    pages.leave_pages(job, ours, tr("this page does not have `{}`", dtype), unless=theirs)
    for path in (path for path in job.code(Role.ACLNN).paths if re.fullmatch(r"aclnn\w*\.h", os.path.basename(path))):
        data = job.source(path).data
        if (comment := re.search(ours.encode(), data)) and not re.search(theirs.encode(), data):
            job.leave(Span(path, *comment.span()), tr("this comment does not have `{}`", dtype))


def built_for(job: Job, paths: Iterable[str], socs: Collection[str]) -> list[str]:
    """Only `arch35` is known to be for one architecture."""
    newer = {(facts := job.before.subject.socs.get(soc)) is not None and facts.npu_arch == 3510 for soc in socs}
    own = {path: bool(re.search(r"arch35|regbase|_apt\.", path[len(job.root) :])) for path in paths}
    older = [path for path in own if re.search(r"arch[23][02]|310p|910b", path[len(job.root) :])]
    return [path for path, is_newer in own.items() if (is_newer in newer if is_newer or path in older else True)]


def _leave_host(job: Job, socs: Sequence[str], dtype: str, like: str, had: Collection[str]) -> None:
    told = re.compile(_TOLD_APART % (("|".join(sorted({like, *had})).encode(),) * 2))
    for code in (job.code(Role.HOST), job.code(Role.ACLNN)):
        for file in code.program.files_with(like, *had, among=built_for(job, code.paths, socs)):
            variables = (*file.variables, *(field for owner in file.classes for field in owner.fields))
            lists = [
                v
                for v in variables
                if v.value and v.value.kind == "list" and (file.path, v.name.text) not in job.settled
            ]
            names = {v.name.span: {node.text for node in v.value.walk()} for v in lists if v.value}
            for function in (f for f in file.functions if f.is_defined and file.path != job.before.operator.path):
                first = told.search(file.header.text, *function.span[1:])
                names |= {Span(file.path, *first.span(first.lastindex or 0)): function.words} if first else {}
            for span, words in names.items():
                if (like in words or len(words.intersection(had)) > 1) and dtype not in words:
                    job.leave(span, tr("this names other dtypes, but not `{}`", dtype))
    for scope, call in job.code(Role.HOST).calls("GetSizeByDataType"):
        if not built_for(job, [scope.file.path], socs):
            continue
        if _is_packed(dtype) and not _is_packed(like):
            job.leave(scope.word_span(call), tr("`{}` has less than a byte; check this size", dtype))
        elif scope.body.taker(call).is_binary("=="):
            job.leave(scope.owner.name.span, tr("this branches on the size of a dtype; check it for `{}`", dtype))
    host = job.code(Role.HOST)
    tilings = {path for path in built_for(job, host.paths, socs) if "infer" not in os.path.basename(path)}
    job.leave_unvisited(
        (
            scope.word_span(call)
            for scope, call in host.calls("GetDataType")
            if scope.file.path in tilings - {path for path, _ in job.settled} and dtype not in scope.file.header.words
        ),
        tr("tiling reads a dtype here; check it for `{}`", dtype),
    )


def _leave_kernel(job: Job, socs: Sequence[str], dtype: str, like: str, is_first_choice: bool) -> None:
    kernel, types = job.code(Role.KERNEL), [_CPP_TYPES.get(d, f"{short_name(d).lower()}_t") for d in (like, dtype)]
    # A test of a type, or a specialisation for one.
    test = re.compile(
        rb"(?:IsSame(?:Type)?|is_same(?:_v)?)\s*<\s*(?:DTYPE_\w+|T|[A-Za-z]+T(?:ype)?)\s*,\s*(?:\w+::)?%s\s*>"
        rb"|ORIG_DTYPE_\w+\s*==\s*%s\b|(?:class|struct)\s+\w+\s*<\s*%s\s*[,>]"
        % (types[0].encode(), like.encode(), types[0].encode())
    )
    old_name, new_name = map(dtype_in_names, (like, dtype))
    for header in (kernel.program.headers[path] for path in built_for(job, kernel.paths, socs)):
        if not {types[1], dtype, "__global__"}.isdisjoint(header.words):
            continue
        is_key = "ASCENDC_TPL_ARGS_DECL" in header.words or "tiling" in os.path.basename(header.path)
        constant = is_key and first_of(header, filter(old_name.search, header.words))
        constant = constant or first_of(header, header.words & {"ASCENDC_TPL_DTYPE_DECL", "ASCENDC_TPL_DATATYPE_DECL"})
        if constant and not any(map(new_name.search, header.words)):
            job.leave(constant, tr("the tiling key has no value for `{}`", dtype))
        elif branch := test.search(header.text):
            job.leave(
                Span(header.path, *branch.span()),
                tr("the kernel branches on the type here, and has no branch for `{}`", dtype),
            )
        elif is_first_choice and types[0] in _TELLING and (fixed := first_of(header, header.words & {types[0]})):
            job.leave(fixed, tr("this is written for `{}` alone", like))
        elif (
            _is_packed(dtype)
            and not _is_packed(like)
            and "DataCopyPad" in header.words
            and (size := _SIZE.search(header.text))
        ):
            job.leave(Span(header.path, *size.span()), tr("`{}` has less than a byte; check this size", dtype))
        elif graph := first_of(header, header.words & {"DAGSch"}):
            job.leave(graph, tr("this graph has to compute `{}` too", dtype))
    job.leave_unvisited(
        readers(kernel, built_for(job, kernel.paths, socs)), tr("this class has to compute `{}` too", dtype)
    )
    for target in (target for target in job.after().kernels if target.soc in socs and target.file):
        text = code_text(job.source(target.path))
        ours, theirs = (
            re.search(rb"\b(?:%s|%s)\b" % (d.encode(), cpp.encode()), text)
            for d, cpp in zip((like, dtype), types, strict=True)
        )
        if ours and not theirs:
            job.leave(
                Span(target.path, *ours.span()), tr("the kernel has a branch for `{}`, but none for `{}`", like, dtype)
            )
        for entry in target.file.entries[:1] if target.file and not ours and not theirs else ():
            job.leave(entry.name.span, tr("the kernel will be compiled for `{}` too", dtype))
