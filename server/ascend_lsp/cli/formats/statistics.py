"""`check --statistics`: how many findings each rule has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ascend_analyzers.api.fixes import usable_fixes
from ascend_analyzers.base.findings import Finding, Severity
from ascend_analyzers.base.language import word
from ascend_lsp.cli.tables import print_table
from ascend_lsp.cli.terminal import print_json


class _Tally(NamedTuple):
    rule: str
    severity: Severity
    findings: int
    files: int
    # The findings that have a safe fix, and those that have only unsafe ones.
    safe_fixes: int
    unsafe_fixes: int


def print_statistics(findings: Sequence[Finding], format_name: str) -> None:
    """The commonest rule comes first. A rule has a row for each severity that it reported."""
    groups: dict[tuple[str, Severity], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.severity), []).append(finding)
    tallies = sorted(map(_tally, groups.values()), key=lambda tally: (-tally.findings, -tally.severity, tally.rule))
    entries = [tally._asdict() | {"severity": tally.severity.label} for tally in tallies]
    if format_name == "json":
        print_json({"statistics": entries})
    elif entries:
        titles = [word(key.replace("_", " ")) for key in _Tally._fields]
        print_table([titles, *([word(str(value)) for value in entry.values()] for entry in entries)])


def _tally(group: Sequence[Finding]) -> _Tally:
    safe = [fixes[0].safe for finding in group if (fixes := usable_fixes(finding, unsafe=True))]
    files = {finding.span.path for finding in group}
    return _Tally(group[0].rule, group[0].severity, len(group), len(files), safe.count(True), safe.count(False))
