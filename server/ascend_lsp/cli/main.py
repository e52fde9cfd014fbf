"""The `ascend-lsp` command. Each subcommand is imported only when it runs, to keep start-up short."""

from __future__ import annotations

import argparse
import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from ascend_analyzers.base.language import later, tr
from ascend_analyzers.base.setting_values import SettingsError
from ascend_lsp import __version__
from ascend_lsp.cli.garbage import collect_less_often
from ascend_lsp.cli.language import speak_for, speak_for_parsing
from ascend_lsp.cli.options import add_language_option, overrides_from
from ascend_lsp.cli.terminal import CannotRun, ExitCode, complain

# Each has a module of its name in `options`, with `add_options`, and one here, with `run`.
_COMMANDS = {
    "server": later("run the language server, or with --check the checker"),
    "check": later("report findings in files and folders"),
    "describe": later("print the dtypes that operators accept, or an AscIR dump's tiling"),
    "diff": later("print how operators changed since a git ref, and whether that breaks callers"),
    "edit": later("change an operator's signature in all its files, and list what is left"),
    "explain": later("explain an error from a log, a tiling key or a refused dtype"),
    "generate": later("write test CSVs, param.h and drivers for an operator"),
    "shards": later("print how the kernel build is spread over CI jobs"),
    "stats": later("print statistics of GE, TorchAir, PyPTO and AscIR graph dumps"),
    "rule": later("list the rules, or explain one"),
}


def build_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """Only a command that is among the words gets its flags."""
    parser = argparse.ArgumentParser(
        prog="ascend-lsp",
        description=tr("Language server and CI checker for Ascend (CANN) operators."),
        epilog=tr("Exit codes: 0 passed, 1 findings at or above --fail-on, 2 could not run."),
    )
    parser.add_argument("--version", action="version", version=f"ascend-lsp {__version__}")
    add_language_option(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=tr(summary))
        if name in words:
            import_module(f"ascend_lsp.cli.options.{name}").add_options(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if sys.stderr is None:
        # With stderr closed, `print` would put what is meant for it into the report.
        sys.stderr = io.StringIO()
    words = sys.argv[1:] if argv is None else argv
    speak_for_parsing(words)
    parser = build_parser(words)
    arguments, extra = parser.parse_known_args(argv)
    # argparse gives up on paths that come after an option once it has taken some.
    if hasattr(arguments, "paths") and not any(word.startswith("-") for word in extra):
        arguments.paths += extra
    elif extra:
        parser.error(tr("unrecognized arguments: {}", " ".join(extra)))
    verbose = getattr(arguments, "verbose", False)
    if verbose or (arguments.command == "server" and not arguments.check):
        _start_logging(verbose=verbose)
    try:
        speak_for(arguments)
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
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            complain("error", tr("cannot write the output: no space left on device"))
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return ExitCode.COULD_NOT_RUN
        if verbose:
            sys.excepthook(type(error), error, error.__traceback__)
        complain("error", tr("internal error: {}: {} (--verbose prints the details)", type(error).__name__, error))
        return ExitCode.COULD_NOT_RUN


def run_process() -> int:
    """`main`, for a process that does nothing else."""
    if sys.getfilesystemencoding() == "ascii":
        _restart_in_utf8()
    collect_less_often()
    _skip_css_selectors()
    code = main()
    # Spares the last collection, which nothing needs.
    gc.freeze()
    return code


def _skip_css_selectors() -> None:
    """Beautiful Soup only decodes text for us. Its optional selectors take a tenth of a short run to import."""
    sys.modules.setdefault("soupsieve", None)  # type: ignore[arg-type]
    warnings.filterwarnings("ignore", module="bs4.css")


def _restart_in_utf8() -> None:
    """In ASCII, a Chinese path from settings, `#include` or an editor names no file. Python chooses only at start."""
    with suppress(OSError, ValueError):
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def _start_logging(*, verbose: bool) -> None:
    import logging

    logging.basicConfig(level=logging.WARNING, format="%(levelname)s: %(message)s")
    for package in ("ascend_analyzers", "ascend_lsp"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.WARNING)


def _run(arguments: argparse.Namespace) -> int:
    if sys.stdout is None:
        raise CannotRun(tr("stdout is closed; to discard the output, redirect it"))
    if arguments.command == "server" and not arguments.check:
        if arguments.paths:
            raise CannotRun(tr("`server` takes paths only with --check"))
        from ascend_lsp.lsp.server import serve

        return serve(overrides_from(arguments))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    command = "check" if arguments.command == "server" else arguments.command
    code: int = import_module(f"ascend_lsp.cli.{command}").run(arguments)
    sys.stdout.flush()
    return code
