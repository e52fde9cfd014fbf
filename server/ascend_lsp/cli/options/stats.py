"""The flags of `stats`."""

from __future__ import annotations

import argparse

from ascend_analyzers.base.language import tr
from ascend_lsp.cli.options import add_settings_options

_FORMATS = ("text", "markdown", "json", "dot", "html")
_KINDS = ("execute", "tasks", "tile", "tensor", "block", "swimlane", "ascir", "ge")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help=tr("dumps, or output folders"))
    parser.add_argument(
        "--format", choices=_FORMATS, help=tr("default: what the suffix of --output says, or else text")
    )
    parser.add_argument("-o", "--output", metavar="FILE", help=tr("write to this file, in place of stdout"))
    parser.add_argument(
        "--graph",
        action="append",
        default=[],
        metavar="NAME",
        help=tr("only graphs with this name, part of one, or glob"),
    )
    parser.add_argument("--kind", action="append", default=[], choices=_KINDS, help=tr("only graphs of this kind"))
    parser.add_argument("--compare", action="store_true", help=tr("compare two PATHs: first before, then after"))
    parser.add_argument(
        "--node", metavar="NAME", help=tr("in a GE run, the stages where this node appears, changes or goes")
    )
    limits = parser.add_argument_group(
        tr("thresholds"),
        tr("Exit 1 if a graph breaks one. KEY is a numeric key of the JSON report. Each can be repeated."),
    )
    for flag, metavar, summary in (
        ("--max", "KEY=N", tr("the most that a figure may be")),
        ("--min", "KEY=N", tr("the least that a figure may be")),
        ("--max-growth", "KEY=N[%]", tr("with --compare: the most that a figure may grow")),
        ("--max-drop", "KEY=N[%]", tr("with --compare: the most that a figure may fall")),
    ):
        limits.add_argument(flag, action="append", default=[], metavar=metavar, help=summary)
    add_settings_options(parser)
