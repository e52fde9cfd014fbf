"""`ascend-lsp check`."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from functools import cache

from ascend_analyzers.analysis import Analysis, Checked
from ascend_analyzers.core.findings import Finding, Severity, merged
from ascend_analyzers.core.names import counted
from ascend_analyzers.core.rules import INTERNAL_ERROR, UNRESOLVED
from ascend_lsp.cli.formats import FORMATS
from ascend_lsp.cli.inputs import Input, collect_inputs, nothing_recognised, report_skipped, run_all
from ascend_lsp.cli.options import overrides_from
from ascend_lsp.cli.terminal import ExitCode


def run(arguments: argparse.Namespace) -> int:
    paths = arguments.paths or ["."]
    analysis, outcome = Analysis(overrides_from(arguments)), Checked()
    inputs = collect_inputs(analysis, paths, outcome)
    first = os.path.abspath(paths[0])
    settings = analysis.project(os.path.join(first, "") if os.path.isdir(first) else first).settings
    for checked in run_all(analysis, _check, inputs, arguments.jobs):
        outcome.add(checked)
    report_skipped(outcome)
    if not outcome.subjects and not arguments.allow_empty:
        raise nothing_recognised(analysis, paths)

    findings = merged(outcome.findings)
    crashed = any(finding.rule == INTERNAL_ERROR.id for finding in findings)
    # Whatever fails the run is listed, so that a failure always shows its cause.
    least = min(settings.min_severity, settings.fail_on)
    listed = [finding for finding in findings if finding.severity >= least or finding.rule == INTERNAL_ERROR.id]
    FORMATS[arguments.format](listed, cache(analysis.source))
    if arguments.format != "json":
        sys.stdout.flush()
        print(_summary(len(set(outcome.subjects)), listed, findings), file=sys.stderr)
    if crashed or outcome.incomplete:
        return ExitCode.COULD_NOT_RUN
    return ExitCode.FINDINGS if any(f.severity >= settings.fail_on for f in findings) else ExitCode.PASSED


def _check(analysis: Analysis, item: Input) -> Checked:
    return analysis.check(item.path, named=item.named)


def _summary(subjects: int, listed: list[Finding], findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in listed)
    found = [
        counted(counts[s], "info finding" if s is Severity.INFO else s.label) for s in sorted(counts, reverse=True)
    ]
    summary = f"Checked {counted(subjects, 'file')}: {', '.join(found) or 'no findings'}."
    # Silence about an operator that was not understood must not look like a pass.
    if partial := sum(finding.rule == UNRESOLVED.id for finding in findings):
        summary += f" {counted(partial, 'operator was', 'operators were')} only partly checked."
    hidden = len(findings) - len(listed)
    return f"{summary} --min-severity hint lists {hidden} more." if hidden else summary
