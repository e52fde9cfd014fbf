"""The output formats of `check`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module

from ascend_analyzers.core.findings import Finding
from ascend_lsp.cli.formats.places import Sources
from ascend_lsp.cli.formats.statistics import STATISTICS_FORMATS, print_statistics

__all__ = ["FORMATS", "MACHINE_FORMATS", "STATISTICS_FORMATS", "Sources", "print_statistics"]

Printer = Callable[[Sequence[Finding], Sources], None]


def _printer(module: str, function: str) -> Printer:
    """A run imports only the format that it prints."""

    def print_findings(findings: Sequence[Finding], sources: Sources) -> None:
        getattr(import_module(f"{__name__}.{module}"), function)(findings, sources)

    return print_findings


FORMATS: dict[str, Printer] = {
    "full": _printer("text", "print_full"),
    "concise": _printer("text", "print_concise"),
    "json": _printer("plain_json", "print_as_json"),
    "sarif": _printer("sarif", "print_sarif"),
    "github": _printer("github", "print_annotations"),
    "gitlab": _printer("gitlab", "print_code_quality"),
    "junit": _printer("junit", "print_junit"),
}
# Their stdout is one document, so nothing else may be printed there.
MACHINE_FORMATS = frozenset({"json", "sarif", "gitlab", "junit"})
