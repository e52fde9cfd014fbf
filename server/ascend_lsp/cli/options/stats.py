"""The flags of `stats`."""

from __future__ import annotations

import argparse

from ascend_lsp.cli.options import add_settings_options


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="dumps, or output folders")
    parser.add_argument("--format", choices=("json",), default="json")
    add_settings_options(parser)
