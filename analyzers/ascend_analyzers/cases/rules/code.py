"""Rules on a `param.h` and on drivers."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ascend_analyzers.cases.harness import code_beside, read_code
from ascend_analyzers.cases.host import names_of, tensors_by_prefix
from ascend_analyzers.cases.places import is_param_header, tested_operator
from ascend_analyzers.cases.rules.sets import CODE_RULES, CodeFile
from ascend_analyzers.cases.rules.structure import NO_CASES
from ascend_analyzers.core.findings import Related, Severity
from ascend_analyzers.core.rules import Report
from ascend_analyzers.operator.layout import letters_of


@CODE_RULES.rule("csv-stale-header", Severity.WARNING)
def csv_stale_header(file: CodeFile) -> Iterator[Report]:
    """A `param.h` has fallen behind its definition: it lacks a tensor or an attribute, or reads a tensor that is gone.

    Tensors and attributes bind by position, so a missing one shifts all later ones. It is a hint where the header may
    only use another name, or serves no tiling test, which alone needs everything.
    """
    code = read_code(file.project, file.path)
    subject = tested_operator(file.project, file.path) if is_param_header(file.path) and code.reads else None
    if subject is None or not code.structs or not subject.operator.complete or subject.definitions.findings:
        return
    names = names_of(subject)
    tensors = tensors_by_prefix(names)
    strings = {letters_of(text) for other in code_beside(file.project, file.path).values() for text in other.literals}
    tiling = next((span for name, (_, span) in code.structs.items() if "Tiling" in name), None)
    place = tiling or next(iter(code.structs.values()))[1]

    prefixes = {letters_of(r.column.rpartition("_")[0]): r for r in reversed(code.reads) if r.role == "format"}
    gone = [read for prefix, read in prefixes.items() if prefix not in tensors]
    seen = [t for prefix, t in tensors.items() if {prefix, f"{prefix}shape", f"{prefix}dtype"} & strings]
    unread = [named.tensor for named in names.tensors if not any(named.tensor is tensor for tensor in seen)]
    severity = None if tiling and len(gone) != len(unread) else Severity.HINT
    for tensor in unread:
        related = [Related(tensor.name.span, "declared here")]
        yield Report(place, f"the test header does not read {tensor.label}", related, severity=severity)
    for read in gone:
        message = f"the test header reads a tensor `{read.column.rpartition('_')[0]}` that the definition lacks"
        yield Report(read.span, message, severity=Severity.HINT if unread else None)

    declared = {letters_of(name) for named in names.attributes for name in (named.column, named.attribute.name.text)}
    bases = {base for base, _ in code.structs.values()}
    shared = {letters_of(read.column) for read in code.reads if read.struct in bases}
    for attribute, column, _ in names.attributes:
        if not {letters_of(column), letters_of(attribute.name.text)} & strings:
            severity = None if tiling and shared <= declared else Severity.HINT
            related = [Related(attribute.name.span, "declared here")]
            yield Report(place, f"the test header does not read {attribute.label}", related, severity=severity)


@CODE_RULES.extend(NO_CASES)
def missing_csv(file: CodeFile) -> Iterator[Report]:
    path = os.path.splitext(file.path)[0] + ".csv"
    for _, span in read_code(file.project, file.path).loads if file.path.endswith(".cpp") else ():
        if span and not file.project.files.is_file(path):
            yield Report(span, f"the suite has no cases, because `{os.path.basename(path)}` is missing")
