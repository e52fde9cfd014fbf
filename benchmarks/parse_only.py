"""The baseline of `check`: read and parse host sources, prototypes, kernel entries and binary JSON, and no more."""

import contextlib
import json
import os
import sys

import tree_sitter
import tree_sitter_cpp


def main(root):
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in ("tests", "op_api") and not name.startswith(".")]
        parts = folder.split(os.sep)
        holds_sources = "op_host" in parts or parts[-1] == "op_kernel"
        for name in names:
            is_json = name.endswith("_binary.json")
            if is_json or name.endswith("_proto.h") or (holds_sources and name.endswith(".cpp")):
                with open(os.path.join(folder, name), "rb") as file, contextlib.suppress(ValueError):
                    (json.loads if is_json else parser.parse)(file.read())


if __name__ == "__main__":
    main(sys.argv[1])
