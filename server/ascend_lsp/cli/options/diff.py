"""The flags of `diff`."""

from __future__ import annotations

import argparse

from ascend_lsp.cli.options import add_settings_options


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF")
    parser.add_argument("paths", nargs="*", metavar="PATH")
    add_settings_options(parser)
