"""The flags of `describe`."""

from __future__ import annotations

import argparse

from ascend_lsp.cli.options import add_settings_options


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_settings_options(parser)
