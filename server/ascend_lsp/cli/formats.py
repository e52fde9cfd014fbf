"""The output formats of `check`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence

from ascend_analyzers.core.findings import Finding, Fix
from ascend_analyzers.core.source import Source, Span
from ascend_lsp.cli.excerpts import Label, excerpt
from ascend_lsp.cli.terminal import Paint, display_path, harmless, print_json

Sources = Callable[[str], Source]


def print_full(findings: Sequence[Finding], sources: Sources) -> None:
    paint = Paint(sys.stdout)
    for finding in findings:
        print(_headline(finding, paint))
        labels = [Label(finding.span, "", finding.severity.label), *(Label(*r) for r in finding.related)]
        for path in dict.fromkeys(label.span.path for label in labels):
            here = [label for label in labels if label.span.path == path]
            print(*excerpt(sources(path), here, paint), sep="\n")
        for fix in finding.fixes:
            print(f"{paint('hint', 'fix')}{'' if fix.safe else ' (unsafe)'}: {harmless(fix.title)}")
        print()


def print_concise(findings: Sequence[Finding], sources: Sources) -> None:
    paint = Paint(sys.stdout)
    for finding in findings:
        line, column = sources(finding.span.path).position(finding.span.start)
        print(f"{harmless(display_path(finding.span.path))}:{line}:{column}: {_headline(finding, paint)}")


def _headline(finding: Finding, paint: Paint) -> str:
    severity = finding.severity.label
    return f"{paint(severity, f'{severity}[{finding.rule}]')}: {paint('bold', harmless(finding.message))}"


def print_as_json(findings: Sequence[Finding], sources: Sources) -> None:
    def place(span: Span) -> dict[str, object]:
        source = sources(span.path)
        keys = ("path", "line", "column", "end_line", "end_column")
        values = (display_path(span.path), *source.position(span.start), *source.position(span.end))
        return dict(zip(keys, values, strict=True))

    def repair(fix: Fix) -> dict[str, object]:
        edits = [{**place(edit.span), "text": edit.text} for edit in fix.edits]
        renames = [{"from": display_path(old), "to": display_path(new)} for old, new in fix.moves]
        return {"title": fix.title, "safe": fix.safe, "edits": edits, **({"renames": renames} if renames else {})}

    entries = [
        {
            "rule": finding.rule,
            "severity": finding.severity.label,
            "message": finding.message,
            **place(finding.span),
            "related": [{"message": related.message, **place(related.span)} for related in finding.related],
            "fixes": [repair(fix) for fix in finding.fixes],
        }
        for finding in findings
    ]
    print_json({"findings": entries})


FORMATS: dict[str, Callable[[Sequence[Finding], Sources], None]] = {
    "full": print_full,
    "concise": print_concise,
    "json": print_as_json,
}
