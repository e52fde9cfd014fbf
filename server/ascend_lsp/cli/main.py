"""The `ascend-lsp` command. Each subcommand is imported only when it runs, to keep start-up short."""

from __future__ import annotations

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from ascend_analyzers.core.setting_values import SettingsError
from ascend_lsp import __version__
from ascend_lsp.cli.options import (
    add_check_options,
    add_generate_options,
    add_settings_options,
    add_shards_options,
    overrides_from,
)
from ascend_lsp.cli.terminal import CannotRun, ExitCode, complain


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ascend-lsp",
        description="Language server and CI checker for Ascend (CANN) operators.",
        epilog="Exit codes: 0 passed, 1 findings at or above --fail-on, 2 could not run.",
    )
    parser.add_argument("--version", action="version", version=f"ascend-lsp {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    server = commands.add_parser("server", help="run the language server, or with --check the checker")
    server.add_argument("--stdio", action="store_true", help="talk over stdin and stdout (the default)")
    server.add_argument("--check", action="store_true", help="check PATHs and exit, like `ascend-lsp check`")
    add_check_options(server)

    add_check_options(commands.add_parser("check", help="report findings in files and folders"))

    describe = commands.add_parser("describe", help="print a definition's dtype rows, or an AscIR dump's tiling")
    describe.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    describe.add_argument("--format", choices=("text", "json"), default="text")
    add_settings_options(describe)

    add_generate_options(commands.add_parser("generate", help="write test CSVs, param.h and drivers for an operator"))
    add_shards_options(commands.add_parser("shards", help="print how the kernel build is spread over CI jobs"))

    rule = commands.add_parser("rule", help="list the rules, or explain one")
    rule.add_argument("id", nargs="?", metavar="ID")
    rule.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments, extra = parser.parse_known_args(argv)
    # argparse gives up on paths that come after an option once it has taken some.
    if hasattr(arguments, "paths") and not any(word.startswith("-") for word in extra):
        arguments.paths += extra
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    verbose = getattr(arguments, "verbose", False)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s: %(message)s")
    for package in ("ascend_analyzers", "ascend_lsp"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.WARNING)
    try:
        return _run(arguments)
    except (CannotRun, SettingsError) as error:
        complain("error", str(error))
        return ExitCode.COULD_NOT_RUN
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ExitCode.COULD_NOT_RUN
    except Exception as error:
        logging.getLogger(__name__).debug("internal error", exc_info=error)
        complain("error", f"internal error: {type(error).__name__}: {error} (--verbose prints the details)")
        return ExitCode.COULD_NOT_RUN


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command == "server" and not arguments.check:
        if arguments.paths:
            raise CannotRun("`server` takes paths only with --check")
        from ascend_lsp.lsp.server import serve

        return serve(overrides_from(arguments))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if arguments.command == "describe":
        from ascend_lsp.cli.describe import run
    elif arguments.command == "shards":
        from ascend_lsp.cli.shards import run
    elif arguments.command == "generate":
        from ascend_lsp.cli.generate import run
    elif arguments.command == "rule":
        from ascend_lsp.cli.rule import run
    else:
        from ascend_lsp.cli.check import run
    code = run(arguments)
    sys.stdout.flush()
    return code
