"""The verbs and flags of `edit`."""

from __future__ import annotations

import argparse

from ascend_analyzers.base.language import tr
from ascend_lsp.cli.options import add_settings_options


def add_options(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)

    def verb(name: str, command: str, summary: str, /, **words: str) -> argparse.ArgumentParser:
        own = verbs.add_parser(name, help=summary, description=summary)
        own.set_defaults(lsp_command=f"ascend.{command}")
        own.add_argument("definition", metavar="DEF", help=tr("the operator's definition, or its directory"))
        for word, metavar in words.items():
            own.add_argument(word, metavar=metavar)
        own.add_argument("--operator", metavar="TYPE", help=tr("which one, if the file defines several"))
        own.add_argument("--diff", action="store_true", help=tr("print the patch, and write nothing"))
        own.add_argument("--format", choices=("text", "json"), default="text")
        add_settings_options(own)
        return own

    own = verb(
        "add-dtype",
        "addDtype",
        tr("repeat the rows of one dtype for another; with --soc, on that SoC alone"),
        dtype="DTYPE",
    )
    own.add_argument("--like", required=True, metavar="DTYPE", help=tr("the dtype whose rows are repeated"))
    own.add_argument("--tensor", metavar="NAME", help=tr("the tensor that gains it (default: the main one)"))
    verb("remove-row", "removeRow", tr("remove a row, counted from 1; with --soc A,B, on those SoCs alone"), row="N")
    own = verb("add-soc", "addSoc", tr("add a SoC"), new_soc="SOC")
    own.add_argument("--like", metavar="SOC", help=tr("the SoC to copy (default: the nearest)"))
    attribute = verb("add-attribute", "addAttribute", tr("add an attribute"), name="NAME")
    attribute.add_argument(
        "--type", required=True, help=tr("Int, Float, Bool, String, ListInt, ListFloat, ListBool or ListListInt")
    )
    attribute.add_argument("--default", metavar="VALUE", help=tr("without one, the attribute is required"))
    tensors = [
        verb("add-input", "addInput", tr("add an input"), name="NAME"),
        verb("add-output", "addOutput", tr("add an output"), name="NAME"),
    ]
    for own in tensors:
        own.add_argument(
            "--like", required=True, metavar="TENSOR", help=tr("the tensor whose dtypes and formats it gets")
        )
        own.add_argument("--optional", action="store_true", help=tr("a call may leave it out"))
    for own in (attribute, *tensors):
        own.add_argument(
            "--position", dest="index", type=int, metavar="N", help=tr("counted from 0 (default: the end)")
        )
    verb("rename", "renameMember", tr("rename an input, an output or an attribute"), member="OLD", name="NEW")
    verb("remove", "removeMember", tr("remove an input, an output or an attribute"), member="NAME")
