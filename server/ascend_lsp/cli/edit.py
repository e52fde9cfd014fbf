"""`ascend-lsp edit`."""

from __future__ import annotations

import argparse
import os
import sys
from glob import escape, glob
from typing import Any, cast

from ascend_analyzers.api.basics import Layout
from ascend_analyzers.api.editor import Analysis
from ascend_analyzers.api.generate import definitions_for, owners_of
from ascend_analyzers.base.commands import Choices, CommandError, Invocation
from ascend_analyzers.base.findings import Change
from ascend_analyzers.base.language import tr
from ascend_analyzers.base.names import quoted
from ascend_analyzers.base.writable import Rewrite
from ascend_lsp.cli.generate import rewritten
from ascend_lsp.cli.options import overrides_from
from ascend_lsp.cli.patch import print_patch
from ascend_lsp.cli.terminal import CannotRun, ExitCode, display_path, harmless, print_json
from ascend_lsp.cli.writing import refuse_unwritable, repository_of, write_all

_ARGUMENTS = ("operator", "dtype", "like", "tensor", "row", "name", "type", "default", "optional", "index", "member")


def run(arguments: argparse.Namespace) -> int:
    given = {name: value for name in _ARGUMENTS if (value := getattr(arguments, name, None)) is not None}
    # Here `--soc` says where to edit, and is no target for the checks.
    soc_argument = "only" if arguments.verb == "remove-row" else "soc"
    given[soc_argument], arguments.soc = getattr(arguments, "new_soc", arguments.soc), None
    analysis = Analysis(overrides_from(arguments))
    path = _definition(analysis, os.path.abspath(arguments.definition))
    try:
        outcome = analysis.run(Invocation(arguments.lsp_command, path, None, given))
    except CommandError as error:
        raise CannotRun(tr("{}; nothing was written", error)) from error
    if isinstance(outcome, Choices):
        raise CannotRun(tr("choose with --{} among {}; nothing was written", outcome.argument, quoted(outcome.options)))
    assert outcome.change and outcome.data
    changes = _rewrites(analysis, outcome.change)
    if not arguments.diff:
        for change in changes:
            refuse_unwritable(change.path, repository_of(Layout.of(path).path(), [arguments.definition]))
        write_all(changes)
    files = [display_path(change.path) for change in changes]
    left = [place | {"path": display_path(place["path"])} for place in cast(list[dict[str, Any]], outcome.data["left"])]
    if arguments.format == "json":
        print_json({"message": outcome.message, "breaking": outcome.data["breaking"], "files": files, "left": left})
        return ExitCode.PASSED
    if arguments.diff:
        print_patch(changes, {})
    lines = [
        *([] if arguments.diff else files),
        outcome.message,
        *(f"  {p['path']}:{p['line']}:{p['column']}: {p['message']}" for p in left),
    ]
    print("\n".join(map(harmless, lines)), file=sys.stderr if arguments.diff else sys.stdout)
    return ExitCode.PASSED


def _definition(analysis: Analysis, path: str) -> str:
    if not os.path.exists(path):
        raise CannotRun(tr("{}: no such file or folder", display_path(path)))
    if os.path.isdir(path):
        inside = os.path.join(path, "op_host", "_.h")
        found = owners_of(analysis.project(inside), inside) or glob(os.path.join(escape(path), "*", "*_def.cpp"))
    else:
        found = [path] if path.endswith("_def.cpp") else definitions_for(analysis.project(path), path) or [path]
    if len(found) != 1:
        raise CannotRun(tr("{} has {} definitions; name the file of one", display_path(path), len(found)))
    return found[0]


def _rewrites(analysis: Analysis, change: Change) -> list[Rewrite]:
    paths = dict.fromkeys(edit.span.path for edit in change.edits)
    edited = [
        rewritten(analysis.source(path), [edit for edit in change.edits if edit.span.path == path]) for path in paths
    ]
    return sorted(
        edited + [Rewrite(path, None, text.encode()) for path, text in change.creates], key=lambda one: one.path
    )
