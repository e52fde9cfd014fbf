"""Pieces of an operator directory `foo/`."""

import json
from textwrap import dedent

DEF = "foo/op_host/foo_def.cpp"
PROTO = "foo/op_graph/foo_proto.h"
BINARY = "foo/op_host/config/ascend910b/foo_binary.json"
KERNEL = "foo/op_kernel/foo.cpp"
TILING = "foo/op_host/foo_tiling.cpp"
CMAKE = "foo/CMakeLists.txt"
OPTIONS = "scripts/kernel/binary_config/ascendc_config.json"

TENSORS = """\
this->Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
this->Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
"""
SOC = 'this->AICore().AddConfig("ascend910b");\n'
NEW_REPOSITORY = 'set(ASCEND_ALL_COMPUTE_UNIT "ascend910b;ascend910_93;ascend310p;ascend950")\n'


def files(definition=TENSORS + SOC, others=None, **named):
    """A fixture of the definition and other files, which are named by the constants above or by path."""
    texts = {DEF: definition, **{globals()[name.upper()]: text for name, text in named.items()}, **(others or {})}
    return "".join(f"//- {path}\n{dedent(text).strip(chr(10))}\n" for path, text in texts.items())


def tensor(name, dtype, **more):
    return {"name": name, "dtype": dtype, "format": "ND", "paramType": "required", **more}


def entry(dtype, name=None, **more):
    inputs, outputs = [tensor("x", dtype)], [tensor("y", dtype)]
    return {"bin_filename": name or f"Foo_{dtype}", "inputs": inputs, "outputs": outputs, **more}


def binary(*entries, op_type="Foo", indent=2):
    return json.dumps({"op_type": op_type, "op_list": entries}, indent=indent)


def summary(tree, rule=None):
    """Each finding with the text that it underlines."""
    return [f"{f.severity.label}[{f.rule}] {tree.text(f.span)}: {f.message}" for f in tree.findings(rule)]
