"""`ascend-lsp stats`."""

from __future__ import annotations

import argparse
import os

from ascend_analyzers.analysis import Analysis
from ascend_analyzers.stats.gather import exported, gather
from ascend_lsp.cli.options import overrides_from
from ascend_lsp.cli.terminal import ExitCode, complain, display_path, print_json


def run(arguments: argparse.Namespace) -> int:
    analysis = Analysis(overrides_from(arguments))
    found = [gather(analysis.project(path), path) for path in map(os.path.abspath, arguments.paths)]
    problems = [problem for each in found for problem in each.problems]
    for path, reason in problems:
        complain("error", f"{display_path(path)}: {reason}")
    print_json({"graphs": [exported(graph, display_path) for each in found for graph in each.graphs]})
    return ExitCode.COULD_NOT_RUN if problems else ExitCode.PASSED
