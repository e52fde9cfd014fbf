"""The flags of `check`."""

from __future__ import annotations

import argparse

from ascend_analyzers.base.language import tr
from ascend_lsp.cli.options import add_settings_options, positive_number

_SEVERITIES = ("error", "warning", "info", "hint")
_FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "junit")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help=tr("files or folders (default: the current folder)"))
    parser.add_argument("--format", choices=_FORMATS, default="full")
    parser.add_argument("--statistics", action="store_true", help=tr("count the findings by rule, and list none"))
    parser.add_argument("--changed-since", metavar="REF", help=tr("check only what changes since a git ref touch"))
    parser.add_argument("--min-severity", choices=_SEVERITIES, help=tr("the least severity to list (default: warning)"))
    parser.add_argument("--fail-on", choices=_SEVERITIES, help=tr("the least severity that fails (default: error)"))
    parser.add_argument(
        "-j", "--jobs", type=positive_number, metavar="N", help=tr("worker processes (default: all cores)")
    )
    parser.add_argument("--allow-empty", action="store_true", help=tr("pass if the paths hold nothing to check"))
    parser.add_argument("--force-exclude", action="store_true", help=tr("apply `exclude` to the paths given here too"))
    parser.add_argument("--no-cache", action="store_true", help=tr("neither read nor write the cache of results"))
    parser.add_argument(
        "--cache-dir",
        metavar="DIR",
        help=tr("keep the cache here (default: $ASCEND_LSP_CACHE_DIR, or the user's cache folder)"),
    )
    _add_rule_options(parser)
    _add_baseline_options(parser)
    _add_fix_options(parser)
    add_settings_options(parser)


def _add_rule_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        tr("rules"), tr("RULES are ids or families such as 'csv-*', separated by commas.")
    )
    group.add_argument("--select", action="extend", type=_rules, metavar="RULES", help=tr("report only these rules"))
    group.add_argument("--ignore", action="extend", type=_rules, metavar="RULES", help=tr("do not report these rules"))
    group.add_argument(
        "--severity", action="append", type=_severity, metavar="RULE=LEVEL", help=tr("change a severity")
    )
    group.add_argument(
        "--per-path-ignores",
        action="append",
        type=_path_ignore,
        metavar="PATTERN:RULES",
        help=tr("ignore in some paths"),
    )


def _add_baseline_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr("baseline"), tr("The default file is the nearest ascend-lsp-baseline.json."))
    group.add_argument("--baseline", metavar="FILE", help=tr("report only the findings that this file does not hold"))
    group.add_argument(
        "--no-baseline", dest="baseline", action="store_const", const=False, help=tr("report the known findings too")
    )
    group.add_argument(
        "--write-baseline", nargs="?", const="", metavar="FILE", help=tr("record today's findings as known, and pass")
    )


def _add_fix_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(tr("fixes"))
    group.add_argument("--fix", action="store_true", help=tr("apply the safe fixes, and report what is left"))
    group.add_argument("--diff", action="store_true", help=tr("print the fixes as a patch, and change nothing"))
    group.add_argument("--unsafe-fixes", action="store_true", help=tr("with --fix or --diff, include fixes that guess"))


def _rules(text: str) -> list[str]:
    if rules := text.replace(",", " ").split():
        return rules
    raise argparse.ArgumentTypeError(tr("expected a rule's id, or a family such as 'csv-*'"))


def _severity(text: str) -> tuple[str, str]:
    rule, equals, level = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(tr("expected RULE=LEVEL, not {!r}", text))
    return rule.strip(), level.strip()


def _path_ignore(text: str) -> tuple[str, list[str]]:
    pattern, colon, rules = text.rpartition(":")
    if not colon:
        raise argparse.ArgumentTypeError(tr("expected PATTERN:RULES, not {!r}", text))
    return pattern, _rules(rules)
