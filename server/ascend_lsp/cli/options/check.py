"""The flags of `check`."""

from __future__ import annotations

import argparse

from ascend_lsp.cli.options import add_settings_options, positive_number

_SEVERITIES = ("error", "warning", "info", "hint")
_FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "junit")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: the current folder)")
    parser.add_argument("--format", choices=_FORMATS, default="full")
    parser.add_argument("--statistics", action="store_true", help="count the findings by rule, and list none")
    parser.add_argument("--changed-since", metavar="REF", help="check only what changes since a git ref touch")
    parser.add_argument("--min-severity", choices=_SEVERITIES, help="the least severity to list (default: warning)")
    parser.add_argument("--fail-on", choices=_SEVERITIES, help="the least severity that fails (default: error)")
    parser.add_argument("-j", "--jobs", type=positive_number, metavar="N", help="worker processes (default: all cores)")
    add_settings_options(parser)
