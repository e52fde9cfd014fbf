"""Where a kernel tells types apart, and does not know a new one."""

from __future__ import annotations

import os
import re

from ascend_analyzers.base.findings import Related
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.cpp.preprocess.headers import Header, read_header
from ascend_analyzers.hardware.dtypes import short_name
from ascend_analyzers.operators.repository.includes import CANN
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.signature.handover import computing, few, readers, tiling_key
from ascend_analyzers.operators.signature.job import Job
from ascend_analyzers.operators.signature.new_dtype import NewDtype
from ascend_analyzers.operators.signature.spellings import dtype_in_names, first_of, is_made_of

_CPP_TYPES = {
    "DT_FLOAT": "float",
    "DT_FLOAT16": "half",
    "DT_BF16": "bfloat16_t",
    "DT_BOOL": "bool",
    "DT_INT4": "int4b_t",
    "DT_FLOAT4_E2M1": "fp4x2_e2m1_t",
    "DT_FLOAT4_E1M2": "fp4x2_e1m2_t",
    "DT_FLOAT8_E8M0": "fp8_e8m0_t",
    "DT_FLOAT8_E5M2": "fp8_e5m2_t",
    "DT_FLOAT8_E4M3FN": "fp8_e4m3fn_t",
}
_DTYPES = {cpp: dtype for dtype, cpp in _CPP_TYPES.items()}
# What is tested, and for which type. A specialisation tests its class.
_TYPE_TEST = re.compile(
    rb"(?:IsSame(?:Type)?|is_same(?:_v)?)\s*<\s*(?:typename\s+)?([\w:]+)\s*,\s*(?:\w+::)?(\w+)\s*>"
    rb"|(ORIG_DTYPE_\w+)\s*[=!]=\s*(DT_\w+)|(?:class|struct)\s+(\w+)\s*<\s*(\w+)\s*[,>]"
)
_SIZE = re.compile(rb"sizeof\s*\(\s*(?:T|DTYPE_\w+|[A-Za-z]+T(?:ype)?)\s*\)")
_SIZE_TEST = re.compile(rb"sizeof\s*\(\s*(?:T\d?|DTYPE_\w+|[A-Za-z]+T(?:ype)?)\s*\)(?=\s*==)")
# Unlike `float` and the integers, these seldom hold anything but a tensor's elements.
_TELLING = ("half", "bfloat16_t", "fp8_e5m2_t", "fp8_e4m3fn_t")


def leave(job: Job, new: NewDtype) -> None:
    kernel = job.code(Role.KERNEL)
    built = job.built_for(kernel.paths, new.socs)
    for header in (kernel.program.headers[path] for path in built):
        if "__global__" not in header.words and (place := _in_header(header, new)):
            job.leave(*place)
    for target in job.after().kernels:
        if target.soc in new.socs and target.file:
            header = read_header(job.project, CANN, target.path)
            model, own = (first_of(header, (dtype, cpp_type(dtype))) for dtype in (new.like, new.dtype))
            if branch := _first_test(header, new) if own else model:
                job.leave(branch, tr("the kernel has a branch for `{}`, but none for `{}`", new.like, new.dtype))
            entries = (entry.name.span for entry in target.file.entries)
            job.leave_unvisited(entries, tr("the kernel will be compiled for `{}` too", new.dtype))


def leave_generic(job: Job, new: NewDtype) -> None:
    """What tells no types apart yet, and may have to."""
    kernel = job.code(Role.KERNEL)
    built = job.built_for(kernel.paths, new.socs)
    job.leave_unvisited(tiling_key(kernel, built), tr("the tiling key may need a field for `{}`", new.dtype))
    job.leave_unvisited(
        computing(kernel, built) or readers(kernel, built), tr("this has to compute `{}` too", new.dtype)
    )
    headers = [kernel.program.headers[path] for path in built]
    is_wider = new.dtype == "DT_FLOAT" and new.had <= {"DT_FLOAT16", "DT_BF16"}
    casting = (header for header in headers if is_wider or cpp_type(new.like) in header.words)
    job.leave_unvisited(
        few([*filter(None, (first_of(header, ["Cast"]) for header in casting))], 6),
        tr("this file converts types; check it for `{}`", new.dtype),
    )


def leave_lost(job: Job, dtype: str, tensor: str | None, message: str) -> None:
    """In each file, the first branch for it or else its value of the tiling key. With `tensor`, others keep it."""
    kernel = job.code(Role.KERNEL)
    for header in (kernel.program.headers[path] for path in kernel.paths):
        spans = [
            Span(header.path, *test.span())
            for test in _TYPE_TEST.finditer(header.text)
            for subject, tested in [_tested(test)]
            if tested == dtype and (tensor is None or is_made_of(subject.decode(), [tensor]))
        ]
        constant = None if tensor else first_of(header, filter(dtype_in_names(dtype).search, header.words))
        job.leave_unvisited([*spans, *filter(None, [constant])], message)


def cpp_type(dtype: str) -> str:
    return _CPP_TYPES.get(dtype, f"{short_name(dtype).lower()}_t")


def _tested(test: re.Match[bytes]) -> tuple[bytes, str]:
    subject, written = filter(None, test.groups())
    word = written.decode()
    return subject, _DTYPES.get(word) or "DT_" + word.removeprefix("DT_").removesuffix("_t").upper()


def _first_test(header: Header, new: NewDtype) -> Span | None:
    tests: dict[bytes, dict[str, Span]] = {}
    for test in _TYPE_TEST.finditer(header.text):
        subject, dtype = _tested(test)
        tests.setdefault(subject, {}).setdefault(dtype, Span(header.path, *test.span()))
    for subject, tested in tests.items():
        if new.is_missing(subject.decode(), set(tested)) or (new.like in tested and new.dtype not in tested):
            return tested.get(new.like) or next(iter(tested.values()))
    return None


def _in_header(header: Header, new: NewDtype) -> Related | None:
    dtype, words = new.dtype, header.words
    is_known = not words.isdisjoint((dtype, cpp_type(dtype)))
    is_key = "ASCENDC_TPL_ARGS_DECL" in words or "tiling" in os.path.basename(header.path)
    constant = is_key and first_of(header, filter(dtype_in_names(new.like).search, words))
    constant = constant or first_of(header, words & {"ASCENDC_TPL_DTYPE_DECL", "ASCENDC_TPL_DATATYPE_DECL"})
    if constant and not is_known and not any(map(dtype_in_names(dtype).search, words)):
        return Related(constant, tr("the tiling key has no value for `{}`", dtype))
    if branch := _first_test(header, new):
        return Related(branch, tr("the kernel branches on the type here, and has no branch for `{}`", dtype))
    if new.has_new_size and (test := _SIZE_TEST.search(header.text)):
        return Related(
            Span(header.path, *test.span()), tr("this branches on the size of a dtype; check it for `{}`", dtype)
        )
    if is_known:
        return None
    if len(new.had) == 1 and (fixed := first_of(header, words & {cpp_type(new.like)} & {*_TELLING})):
        return Related(fixed, tr("this is written for `{}` alone", new.like))
    if new.is_first_packed and "DataCopyPad" in words and (size := _SIZE.search(header.text)):
        return Related(Span(header.path, *size.span()), tr("`{}` has less than a byte; check this size", dtype))
    graph = first_of(header, words & {"DAGSch"})
    return graph and Related(graph, tr("this graph has to compute `{}` too", dtype))
