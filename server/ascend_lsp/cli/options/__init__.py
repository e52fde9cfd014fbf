"""Flags that several subcommands share. A flag that is a setting has the setting's name."""

from __future__ import annotations

import argparse
import os
from typing import TYPE_CHECKING

from ascend_analyzers.base.language import LANGUAGES, tr
from ascend_lsp.cli.terminal import CannotRun

if TYPE_CHECKING:
    from ascend_analyzers.base.workspace import Overrides

_SETTINGS = (
    *("soc", "defines", "include-dirs", "extra-socs", "extra-dtypes", "extra-formats", "fail-on", "min-severity"),
    *("select", "ignore", "exclude", "respect-gitignore", "baseline", "language"),
)


def add_settings_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        tr("settings"), tr("These win over ascend-lsp.toml. List options can be repeated.")
    )
    group.add_argument("--config", metavar="FILE", help=tr("use this settings file in place of the nearest one"))
    add_language_option(group)
    group.add_argument("--soc", help=tr("the target SoC"))
    group.add_argument("-D", "--defines", action="append", metavar="NAME[=VALUE]", help=tr("define a macro"))
    group.add_argument("-I", "--include-dirs", action="append", metavar="DIR", help=tr("look for headers here too"))
    group.add_argument("--extra-socs", action="append", metavar="NAME", help=tr("accept another SoC name"))
    group.add_argument("--extra-dtypes", action="append", metavar="DT_NAME", help=tr("accept another dtype"))
    group.add_argument("--extra-formats", action="append", metavar="FORMAT_NAME", help=tr("accept another format"))
    group.add_argument("--arch", help=tr("the architecture of AscIR dumps: 2201, 3510 or 5102"))
    group.add_argument("--ub-size", type=positive_number, metavar="BYTES", help=tr("the UB size for AscIR dumps"))
    group.add_argument(
        "--size", action="append", type=_size, metavar="NAME=VALUE", help=tr("give a size symbol a value")
    )
    group.add_argument("--exclude", action="append", metavar="PATTERN", help=tr("leave out paths, as .gitignore would"))
    group.add_argument(
        "--respect-gitignore",
        action=argparse.BooleanOptionalAction,
        help=tr("leave out what git ignores (default: yes)"),
    )
    group.add_argument(
        "--limits", action="append", metavar="NAME=N", help=tr("change a limit, such as evaluator-steps")
    )
    parser.add_argument("-v", "--verbose", action="store_true", help=tr("log details of internal errors"))


def add_language_option(parser: argparse._ActionsContainer) -> None:
    summary = tr("of all that is printed (default: the locale's, but English in formats for programs)")
    parser.add_argument("--language", choices=LANGUAGES, default=argparse.SUPPRESS, help=summary)


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(tr("expected a positive whole number, not {!r}", text))
    return int(text)


def _size(text: str) -> tuple[str, int]:
    name, equals, value = text.partition("=")
    if not name.strip() or not equals:
        raise argparse.ArgumentTypeError(tr("expected NAME=VALUE, not {!r}", text))
    return name.strip(), positive_number(value.strip())


def overrides_from(arguments: argparse.Namespace) -> Overrides:
    from ascend_analyzers.base.workspace import Overrides

    given = {name: getattr(arguments, name.replace("-", "_"), None) for name in _SETTINGS}
    values: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    if getattr(arguments, "template_dir", None):
        values["template-dir"] = arguments.template_dir
    if arguments.arch or arguments.ub_size or arguments.size:
        values["ascir"] = {"arch": arguments.arch, "ub-size": arguments.ub_size, "sizes": dict(arguments.size or ())}
    if severities := getattr(arguments, "severity", None):
        values["severity"] = dict(severities)
    if ignores := getattr(arguments, "per_path_ignores", None):
        values["per-path-ignores"] = {
            pattern: [rule for same, rules in ignores if same == pattern for rule in rules] for pattern, _ in ignores
        }
    if arguments.limits:
        pairs = (limit.partition("=") for limit in arguments.limits)
        values["limits"] = {name: int(number) if number.isdecimal() else number for name, _, number in pairs}
    if arguments.config and not os.path.isfile(arguments.config):
        raise CannotRun(tr("{}: no such settings file", arguments.config))
    return Overrides(values, os.getcwd(), settings_file=arguments.config and os.path.abspath(arguments.config))
