"""The flags of `describe`."""

from __future__ import annotations

import argparse

from ascend_lsp.cli.options import add_settings_options


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    parser.add_argument(
        "--format",
        choices=("text", "json", "markdown", "csv"),
        default="text",
        help="markdown and csv imply --support",
    )
    group = parser.add_argument_group("support query", "--soc narrows either to one SoC.")
    group.add_argument("--dtype", action="append", help="list the operators that accept this dtype, such as bf16")
    group.add_argument("--support", action="store_true", help="print which operator supports which SoC")
    add_settings_options(parser)
