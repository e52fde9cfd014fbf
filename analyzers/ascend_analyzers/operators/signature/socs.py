"""What follows from a new SoC: the code that tests for one, and the docs."""

from __future__ import annotations

import os
import re

from ascend_analyzers.base.language import tr
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.code.architecture import CORES, REGBASE
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.repository.inventory import Role
from ascend_analyzers.operators.shards.rules import unlisted
from ascend_analyzers.operators.signature import pages, shared_code
from ascend_analyzers.operators.signature.dtypes import refusal_message
from ascend_analyzers.operators.signature.handover import structs
from ascend_analyzers.operators.signature.job import Job
from ascend_analyzers.operators.whole.operator import WholeOperator

_ASKS_FOR_SOC = ("GetSocVersion", "GetCurNpuArch")
# aclnn code makes up for the formats and dtypes that a kernel lacks.
_ADAPTERS = ("TransData", "TransDataSpecial", "Transpose", "Cast")
_SOURCES = re.compile(rb"add_(?:all_)?modules_sources\w*|add_kernel_sources|add_ops_compile_options")
_CMAKE_TEST = rb"(?m)^\s*(?:else)?if\s*\([^)]*\b(%s)\b"
_ANY_SOC = re.compile(_CMAKE_TEST % rb"ascend\d\w+" + rb"|\b(?:SocVersion|NpuArch)::\w+")


def _spellings(whole: WholeOperator, soc: str) -> re.Pattern[bytes]:
    facts = whole.subject.socs.get(soc)
    words = [soc, *([f"DAV_{facts.npu_arch}"] if facts and facts.npu_arch else [])]
    words += ["ascend910_95", r"IsReg_?Base\w*"] if facts and facts.npu_arch == REGBASE else []
    return re.compile(rf"(?i)\b(?:{'|'.join(words)})\b".encode())


def _leave_conditionals(job: Job, soc: str, model: str) -> None:
    """Those of the kernel on the architecture, and those of CMake on the SoC."""
    whole, kernel = job.after(), job.code(Role.KERNEL)
    ours, theirs = (facts.npu_arch if (facts := whole.subject.socs.get(name)) else None for name in (soc, model))
    new, old = (
        re.compile(rb"__NPU_ARCH__\s*[=!]=\s*%d|__CCE_AICORE__\s*[=!]=\s*%d" % (arch or 0, CORES.get(arch, 0)))
        for arch in (ours, theirs)
    )
    for header in (kernel.program.headers[path] for path in job.built_for(kernel.paths, [soc])):
        if (test := old.search(header.text)) and not new.search(header.text):
            job.leave(Span(header.path, *test.span()), tr("this tests for `{}`, but not for `{}`", model, soc))
    for script in (job.source(path) for path in job.files_in() if path.endswith("CMakeLists.txt")):
        tests = [re.search(_CMAKE_TEST % name.encode(), script.data) for name in (model, soc)]
        if tests[0] and not tests[1]:
            job.leave(Span(script.path, *tests[0].span(1)), tr("this tests for `{}`, but not for `{}`", model, soc))


def follow(job: Job, soc: str, model: str | None) -> None:
    pages.add_soc(job, soc)
    whole = job.after()
    if not whole.layout.root or not model:
        return
    old, new = _spellings(whole, model), _spellings(whole, soc)
    for code in (job.code(Role.HOST), job.code(Role.ACLNN)):
        built = set(job.built_for(code.paths, [soc])) - {whole.operator.path}
        for function in (f for f in code.defined if f.unit.path in built):
            text, (path, start, end) = code.program.headers[function.unit.path].text, function.span
            if (test := old.search(text, start, end)) and not new.search(text, start, end):
                job.leave(Span(path, *test.span()), tr("this tests for `{}`, but not for `{}`", model, soc))
    aclnn = job.code(Role.ACLNN)
    asks = (s.word_span(call) for s, call in aclnn.calls(*_ASKS_FOR_SOC) if not new.search(s.file.header.text))
    job.leave_unvisited(asks, tr("this tells SoCs apart, and does not name `{}`", soc))
    _leave_conditionals(job, soc, model)
    gates = Gates.of(whole)
    for slot, dtype in (
        next((list(row.items())[:1] for row in gates.rows(soc) or ()), []) if soc in whole.tables else ()
    ):
        if (gate := gates.refusal(soc, slot, dtype)) and gate.span:
            job.leave(gate.span, refusal_message(soc, gate))
    ours, theirs = (whole.subject.socs.get(name) for name in (soc, model))
    if ours and theirs and ours.npu_arch != theirs.npu_arch:
        for entry in (
            e for target in whole.kernels if target.soc == soc and target.file for e in target.file.entries[:1]
        ):
            job.leave(entry.name.span, tr("this kernel was written for `{}`, and may need porting", model))
        job.leave_each(job.tilings()[:1], tr("this tiling was written for `{}`, and may need porting", model))
        shared_code.leave_elsewhere(job, soc, model, [soc])
        adapters = (scope.word_span(call) for scope, call in aclnn.calls(*_ADAPTERS))
        job.leave_unvisited(adapters, tr("this converts for the kernel of `{}`; `{}` may not need it", model, soc))
        host = job.code(Role.HOST)
        job.leave_unvisited(
            structs(host, job.built_for(host.paths, [soc]), "CompileInfo"),
            tr("these are the facts that tiling needs of `{}`; `{}` may need others", model, soc),
        )
        scripts = [job.source(os.path.join(job.root, part, "CMakeLists.txt")) for part in ("", "op_host", "op_kernel")]
        job.leave_unvisited(
            [Span(script.path, *call.span()) for script in scripts if (call := _SOURCES.search(script.data))][:2],
            tr("if `{}` needs a tiling, a kernel or options of its own, name them here", soc),
        )
    _leave_other_tests(job, soc, new)
    for own in (own for own in whole.build_lists.lists if own.soc.text == soc and not own.is_whole):
        if all(name.text != whole.layout.key for name in own.operators):
            job.leave(own.soc.span, tr("this list is computed; check that it builds `{}`", whole.layout.key))
    for report in (report for report in unlisted(whole) if report.span == whole.soc_name(soc).span):
        job.leave_each((place.span for place in report.related), report.message)


def _leave_other_tests(job: Job, soc: str, new: re.Pattern[bytes]) -> None:
    """The new SoC takes the other branch, which may not be meant."""
    host = job.code(Role.HOST)
    texts = {path: host.program.headers[path].text for path in job.built_for(host.paths, [soc])}
    scripts = (path for path in job.files_in() if os.path.relpath(path, job.root).split(os.sep)[0] != "tests")
    texts |= {path: job.source(path).data for path in scripts if path.endswith("CMakeLists.txt")}
    tests = ((path, _ANY_SOC.search(text)) for path, text in texts.items() if not new.search(text))
    job.leave_unvisited(
        (Span(path, *test.span(test.lastindex or 0)) for path, test in tests if test),
        tr("this tells SoCs apart, and does not name `{}`", soc),
    )
