"""Answering what a log, a user or an editor asks."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Sequence

from ascend_analyzers.base.commands import CommandError, Invocation, Outcome
from ascend_analyzers.base.features import Hover
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.project import Project
from ascend_analyzers.base.source import Span
from ascend_analyzers.operators.definition.subject import subjects_in
from ascend_analyzers.operators.explain.answer import Answer, as_markdown
from ascend_analyzers.operators.explain.calls import binary_entry, explain_dtypes, explain_missing_binary
from ascend_analyzers.operators.explain.finding import operators_named
from ascend_analyzers.operators.explain.keys import explain_key
from ascend_analyzers.operators.explain.logs import Question, kernel_question, questions_in
from ascend_analyzers.operators.gates.gates import Gates
from ascend_analyzers.operators.rules.owners import definitions_for
from ascend_analyzers.operators.whole.operator import WholeOperator
from ascend_analyzers.operators.whole.tiling import Tiling

_USUAL_SOCS = ("ascend910b", "ascend910_93", "ascend950", "ascend310p")


def questions_of(text: str) -> list[Question]:
    """A few lines of a log, or a kernel's name alone."""
    named = kernel_question(text.strip())
    return [named] if named.operator else questions_in(io.BytesIO(text.encode(errors="replace")))


def explain(project: Project, top: str, questions: Sequence[Question], operator: str = "") -> list[Answer]:
    """`operator` wins over the one in a question. Raises `CommandError` if there is no answer at all."""
    answers, missing = list[Answer](), list[str]()
    for question in questions:
        name = operator or question.operator
        found = operators_named(project, top, name) if name else []
        asked = question._replace(operator=question.operator if question.operator.startswith("aclnn") else name)
        answers += [answer for gates in found for answer in _answers(gates, asked, asked.soc or project.settings.soc)]
        missing += [] if found else [name]
    if not questions:
        raise CommandError(
            tr(
                "nothing here is an error that can be explained: a missing binary, a tiling key, a kernel's name "
                "or a refused dtype"
            )
        )
    if not answers:
        raise CommandError(
            tr("there is no operator {} in this tree", quoted(dict.fromkeys(filter(None, missing)), "or"))
            if any(missing)
            else tr("the error does not name its operator; give it with `--op`")
        )
    return answers + [
        Answer(name, None, "unknown", tr("there is no such operator in this tree"))
        for name in dict.fromkeys(missing)
        if name
    ]


def _answers(gates: Gates, question: Question, soc: str | None) -> Sequence[Answer]:
    whole = gates.whole
    socs = [soc] if soc else list(whole.operator.configs if whole else ()) or _USUAL_SOCS
    if question.dtypes:
        return [explain_dtypes(gates, question, each) for each in socs]
    if whole is None:
        return [Answer(question.operator, soc, "unknown", tr("the directory has no definition"))]
    if question.key is None and not question.bin_file:
        return [explain_missing_binary(gates, question, each) for each in socs]
    entries = list(binary_entry(whole, question.bin_file)) if question.bin_file else []
    keyless = Answer(whole.type, soc, "unknown", tr("the kernel's name has no tiling key"), whole.name_span)
    answers = [keyless] if question.key is None else explain_key(whole, question.key, soc)
    return [answer._replace(places=[*entries, *answer.places]) for answer in answers]


def run(project: Project, invocation: Invocation) -> Outcome:
    """`text` is the selection or the clipboard. A bare number is a key of the open file's operator."""
    text, path = invocation.text("text") or "", invocation.path
    top = invocation.text("root") or [*project.ancestors(os.path.dirname(path))][-1]
    questions = [Question(key=int(text))] if re.fullmatch(r"\s*[0-9]{1,20}\s*", text) else questions_of(text)
    own = path if definitions_for(project, path) else ""
    answers = explain(project, top, [q if q.operator else q._replace(operator=own) for q in questions])
    return Outcome(
        markdown="\n\n".join(as_markdown(project, answer) for answer in answers),
        data={"verdicts": [a.verdict for a in answers]},
    )


def hover(project: Project, path: str, offset: int) -> Hover | None:
    """On a number or a constant that a line, or a CSV's column, calls a tiling key."""
    source = project.read(path)
    line = source.line_span(source.line_of(offset))
    words = re.compile(rb"\b(?:([0-9]{1,20})[uUlL]*|[A-Z]\w+)\b").finditer(
        source.data, max(line.start, offset - 80), min(line.end, offset + 80)
    )
    number = next((match for match in words if match.start() <= offset <= match.end()), None)
    if number is None:
        return None
    before = source.data[line.start : number.start()]
    header = source.data[: source.line_span(0).end].split(b",")[before.count(b",") :][:1]
    if not re.search(rb"(?i)tiling_?key\w*\W*$", b"".join(header) if path.endswith(".csv") else before[-80:]):
        return None
    answers = list[Answer]()
    for whole in (
        WholeOperator(project, s) for found in definitions_for(project, path) for s in subjects_in(project, found)
    ):
        tested = () if number[1] else Tiling(project, whole.layout.path(), whole).tested_keys
        named = (own.number for own in tested if own.written.text == number[0].decode())
        key = int(number[1]) if number[1] else next(named, None)
        answers += [] if key is None else explain_key(whole, key, project.settings.soc)
    best = [answer for answer in answers if answer.verdict == "compiled"] or answers
    return (
        Hover(Span(path, *number.span()), "\n\n".join(as_markdown(project, answer) for answer in best))
        if best
        else None
    )
