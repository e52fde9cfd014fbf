"""`ascend-lsp describe --dtype` and `--support`: which operators accept what, and where."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ascend_analyzers.api.basics import is_named_like_definition
from ascend_analyzers.api.check import Checked, Checker, Input
from ascend_analyzers.api.operators import (
    CPU_BACK_ENDS,
    Answer,
    Direction,
    Status,
    Support,
    WholeOperator,
    aclnn_verdict,
    dtype_spelled,
    dtypes_meant,
    in_soc_order,
    short_name,
    support_of,
)
from ascend_analyzers.base.language import tr, word
from ascend_analyzers.base.names import counted, did_you_mean
from ascend_analyzers.base.rules import INTERNAL_ERROR
from ascend_lsp.cli.tables import TABLE_FORMATS
from ascend_lsp.cli.terminal import CannotRun, display_path, harmless, print_json


class Query(NamedTuple):
    soc: str | None
    dtype: str | None

    def __str__(self) -> str:
        return " on ".join(filter(None, (self.dtype, self.soc)))


def dtype_asked_for(spellings: Sequence[str] | None, analysis: Checker, inputs: Sequence[Input]) -> str | None:
    if not spellings:
        return None
    text, *others = spellings
    if others or "," in text:
        raise CannotRun(tr("--dtype takes one dtype; `--support --format json` lists them all"))
    if dtype := dtype_spelled(text):
        return dtype
    extra = sorted({name for item in inputs for name in analysis.project(item.path).settings.extra_dtypes})
    if dtype := dtype_spelled(text, extra):
        return dtype
    hint = did_you_mean(dtypes_meant(text, extra)) or tr("; if it is new, add it to `extra-dtypes`")
    raise CannotRun(tr("the dtype `{}` is unknown{}", text, hint))


def support_by_file(analysis: Checker, checked: Checked, query: Query) -> dict[str, list[Support]]:
    """A definition that yields no operator stands for an unknown one, under its file's name."""
    crashed = any(finding.rule == INTERNAL_ERROR.id for finding in checked.findings)
    found = {
        path: [Support(os.path.basename(path), path, 1, doubt=reason)]
        for path, reason in checked.skipped
        if is_named_like_definition(path)
    }
    for path in checked.subjects:
        reason = checked.findings[0].message if checked.findings else tr("the definition could not be read")
        operators = [] if crashed else list(_operators_in(analysis, path, query))
        found[path] = operators or [Support(os.path.basename(path), path, 1, doubt=reason)]
    return found


def _operators_in(analysis: Checker, path: str, query: Query) -> Iterator[Support]:
    for subject in analysis.operators(path):
        place = (subject.operator.class_name or subject.operator.name).span
        support = support_of(subject, analysis.source(path).position(place.start)[0] if place.path == path else 1)
        whole, socs = (
            WholeOperator(analysis.project(path), subject),
            [query.soc] if query.soc else subject.operator.configs,
        )
        verdicts = {soc: found for soc in socs if query.dtype and (found := aclnn_verdict(whole, soc, query.dtype))}
        yield replace(support, aclnn=verdicts)


def print_support(operators: Sequence[Support], query: Query, format_name: str) -> None:
    operators = sorted(operators, key=lambda operator: (operator.name.lower(), operator.path, operator.line))
    if query.soc or query.dtype:
        answers = [answer for operator in operators for answer in _answers(operator, query)]
        answers.sort(key=lambda answer: answer.status is Status.UNKNOWN)
        rows = _listing(answers, query)
    else:
        socs = in_soc_order(soc for operator in operators for soc in operator.targets)
        grid = [[operator.answer(soc) for soc in socs] for operator in operators]
        answers = [answer for row in grid for answer in row]
        answers += [Answer(each, None, Status.UNKNOWN, reason=each.doubt) for each in operators if each.doubt]
        rows = _matrix(operators, socs, grid, no="no" if format_name == "csv" else "-")
    if format_name == "json":
        print_json({"soc": query.soc, "dtype": query.dtype, "support": list(map(_entry, answers))})
        return
    if len(rows) > 1 or format_name != "text":
        TABLE_FORMATS[format_name](rows)
    sys.stdout.flush()
    print(harmless(_summary(operators, answers, query)), file=sys.stderr)


def _answers(operator: Support, query: Query) -> list[Answer]:
    answers = [operator.answer(query.soc, query.dtype)] if query.soc else operator.answers(query.dtype)
    return [answer for answer in answers if answer.status is not Status.NO]


def _listing(answers: Sequence[Answer], query: Query) -> list[list[str]]:
    def details(answer: Answer) -> list[str]:
        lists = map(answer.names, Direction) if query.dtype else [list(map(short_name, answer.dtypes))]
        return [", ".join(names) for names in lists]

    header = ["operator", "soc", "status", *(("inputs", "outputs") if query.dtype else ("dtypes",)), "path", "reason"]
    rows = [
        [
            a.operator.name,
            a.soc or "?",
            word(a.status.value),
            *details(a),
            display_path(a.operator.path),
            a.reason or "",
        ]
        for a in answers
    ]
    return [list(map(word, header)), *rows]


def _matrix(
    operators: Sequence[Support], socs: Sequence[str], grid: Sequence[Sequence[Answer]], no: str
) -> list[list[str]]:
    rows = [list(map(word, ["operator", *socs, "path", "reason"]))]
    for operator, answers in zip(operators, grid, strict=True):
        cells = [word(no if answer.status is Status.NO else answer.status.value) for answer in answers]
        reason = next((answer.reason for answer in answers if answer.status is Status.UNKNOWN), operator.doubt)
        rows.append([operator.name, *cells, display_path(operator.path), reason or ""])
    return rows


def _entry(answer: Answer) -> dict[str, object]:
    tensors = {
        f"{side.value}s": [{"name": t.name, "dtypes": t.dtypes} for t in answer.tensors if t.direction is side]
        for side in Direction
    }
    return {
        "operator": answer.operator.name,
        "path": display_path(answer.operator.path),
        "line": answer.operator.line,
        "soc": answer.soc,
        "status": answer.status.value,
        **tensors,
        "reason": answer.reason,
    }


def _summary(operators: Sequence[Support], answers: Sequence[Answer], query: Query) -> str:
    yes, unknown = ({id(a.operator) for a in answers if a.status is status} for status in (Status.YES, Status.UNKNOWN))
    summary = counted(len(operators), "operator")
    if query.soc or query.dtype:
        summary = tr("{}: {} of {}", query, len(yes), summary)
    if unknown:
        summary += tr("; {} unknown", len(unknown)) if query.soc else tr("; {} with an unknown answer", len(unknown))
    on_cpu = sum(bool(each.targets) and set(each.targets) <= set(CPU_BACK_ENDS) for each in operators)
    if query.soc and on_cpu:
        return tr("{}. Not listed: {} without a SoC.", summary, counted(on_cpu, "CPU operator"))
    return f"{summary}."
