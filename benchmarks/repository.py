"""A made-up operator repository with about the sizes of hicann/ops-nn.

That has 690 definitions (median 3 KB, largest 108 KB), 23 MB of host code, 16 MB of binary JSON, 3 MB of kernel
entries and 1.4 MB of prototypes.
"""

from __future__ import annotations

import json
import random
import textwrap
from pathlib import Path
from typing import NamedTuple

OPERATORS = 690
_PER_CATEGORY = 50
_DTYPES = {"DT_FLOAT": "float32", "DT_FLOAT16": "float16", "DT_INT32": "int32", "DT_INT8": "int8", "DT_BOOL": "bool"}
_SOCS = ("ascend910b", "ascend950")
_HEADING = "".join(
    f"// Line {line} of the licence that heads every file of a repository like this.\n" for line in range(9)
)


class Operator(NamedTuple):
    number: int
    inputs: list[str]
    # Each row's dtype for every input, then for the output.
    rows: list[list[str]]

    @property
    def type(self) -> str:
        return f"Sample{self.number}"

    @property
    def key(self) -> str:
        return f"sample{self.number}"

    @property
    def tensors(self) -> list[tuple[str, str, list[str]]]:
        sides = [*(("Input", name) for name in self.inputs), ("Output", "y")]
        return [(side, name, [row[column] for row in self.rows]) for column, (side, name) in enumerate(sides)]


def write_repository(root: Path, operators: int = OPERATORS) -> None:
    _write(root / "CMakeLists.txt", f'set(ASCEND_ALL_COMPUTE_UNIT "{";".join(_SOCS)}")\n')
    for number in range(operators):
        operator = _operator(number)
        folder, key = root / f"category{number // _PER_CATEGORY}" / operator.key, operator.key
        files = {
            "CMakeLists.txt": f"{_HEADING.replace('//', '#')}add_all_modules_sources(OPTYPE {key} ACLNNTYPE aclnn)\n",
            "README.md": "| Product | Supported |\n|---|---|\n| Atlas A2 | √ |\n| Atlas 200I/500 A2 | × |\n",
            f"op_graph/{key}_proto.h": _prototype(operator),
            f"op_host/{key}_def.cpp": _definition(operator),
            f"op_host/{key}_infershape.cpp": _host(operator, "InferShape", "IMPL_OP_INFERSHAPE", 3),
            f"op_host/{key}_tiling.cpp": _host(operator, "Tiling", "IMPL_OP_OPTILING", 14),
            f"op_host/arch35/{key}_tiling_arch35.cpp": _host(operator, "Tiling", "", 19),
            f"op_kernel/{key}.cpp": _kernel(operator),
            f"tests/ut/op_host/test_{key}_tiling.cpp": _host(operator, "Tiling", "", 8),
        }
        files |= {f"op_host/config/{soc}/{key}_binary.json": _binary(operator) for soc in _SOCS[: 1 + number % 2]}
        if number % 3 == 0:
            files[f"tests/st/ttk_kernel_{key}.csv"] = _cases(operator)
        for name, text in files.items():
            _write(folder / name, text)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _operator(number: int) -> Operator:
    choose = random.Random(number)
    inputs, rows = (8, 173) if number == 0 else (choose.randint(1, 6), choose.choice((2, 3, 4, 5, 6, 8, 12, 24)))
    table = {tuple(choose.choices(list(_DTYPES), k=inputs + 1)) for _ in range(rows)}
    return Operator(number, [f"x{index}" for index in range(inputs)], sorted(map(list, table)))


def _definition(operator: Operator) -> str:
    def listed(method: str, names: list[str]) -> str:
        text = f".{method}({{{', '.join(f'ge::{name}' for name in names)}}})"
        return textwrap.fill(text, 100, initial_indent=" " * 12, subsequent_indent=" " * 23)

    formats = ["FORMAT_ND"] * len(operator.rows)
    body = ""
    for side, name, dtypes in operator.tensors:
        lists = [listed("DataType", dtypes), listed("Format", formats), listed("UnknownShapeFormat", formats)]
        body += f'        this->{side}("{name}")\n            .ParamType(REQUIRED)\n' + "\n".join(lists) + ";\n"
    body += '        this->Attr("axis").AttrType(OPTIONAL).Int(0);\n        OpAICoreConfig config;\n'
    body += "        config.DynamicFormatFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);\n"
    body += "".join(f'        this->AICore().AddConfig("{soc}", config);\n' for soc in _SOCS)
    return (
        f'{_HEADING}#include "register/op_def_registry.h"\n\nnamespace ops {{\n'
        f"class {operator.type} : public OpDef {{\npublic:\n"
        f"    explicit {operator.type}(const char* name) : OpDef(name)\n    {{\n{body}    }}\n}};\n\n"
        f"OP_ADD({operator.type});\n}}\n"
    )


def _prototype(operator: Operator) -> str:
    types = f"TensorType({{{', '.join(_DTYPES)}}})"
    members = "".join(f"    .{side.upper()}({name}, {types})\n" for side, name, _ in operator.tensors)
    return (
        f'{_HEADING * 2}#include "graph/operator_reg.h"\n\nnamespace ge {{\nREG_OP({operator.type})\n{members}'
        f"    .ATTR(axis, Int, 0)\n    .OP_END_FACTORY_REG({operator.type})\n}}\n"
    )


def _binary(operator: Operator) -> str:
    def tensor(name: str, index: int, dtype: str) -> dict[str, object]:
        required = {"format": "ND", "paramType": "required", "shape": [-2]}
        return {"name": name, "index": index, "dtype": _DTYPES[dtype], **required}

    entries = [
        {
            "bin_filename": f"{operator.type}_{number}",
            "inputs": [tensor(name, index, row[index]) for index, name in enumerate(operator.inputs)],
            "outputs": [tensor("y", 0, row[-1])],
            "attrs": [{"name": "axis", "dtype": "int", "value": None}],
        }
        for number, row in enumerate(operator.rows)
    ]
    return json.dumps({"op_type": operator.type, "op_list": entries}, indent=6)


def _host(operator: Operator, stage: str, macro: str, functions: int) -> str:
    text = f'{_HEADING}#include "register/op_impl_registry.h"\n\nnamespace optiling {{\n'
    text += "".join(f"constexpr size_t {name.upper()}_INDEX = {i};\n" for i, name in enumerate(operator.inputs))
    for number in range(functions):
        name = operator.inputs[number % len(operator.inputs)]
        text += f"""
static ge::graphStatus Step{number}(gert::{stage}Context* context)
{{
    auto shape = context->GetInputShape({name.upper()}_INDEX);
    OP_CHECK_IF(shape == nullptr, OP_LOGE(context->GetNodeName(), "{name} has no shape"), return ge::GRAPH_FAILED);
    int64_t total = 1;
    // Each core takes whole blocks, and the last one the rest.
    for (size_t i = 0; i < shape->GetStorageShape().GetDimNum(); ++i) {{
        total *= std::max<int64_t>(shape->GetStorageShape().GetDim(i), 1);
    }}
    int64_t perCore = (total + platform.cores - 1) / platform.cores;
    if (perCore % BLOCK_SIZE != 0 && total > platform.ubSize / sizeof(float)) {{
        perCore = (perCore / BLOCK_SIZE + 1) * BLOCK_SIZE;
    }}
    tiling.set_perCore(perCore);
    return ge::GRAPH_SUCCESS;
}}
"""
    return text + (f"\n{macro}({operator.type}).{stage}(Step0);\n}}\n" if macro else "}\n")


def _kernel(operator: Operator) -> str:
    parameters = ", ".join(f"GM_ADDR {name}" for name in (*operator.inputs, "y", "workspace", "tiling"))
    branches = "".join(
        f"    if (TILING_KEY_IS({key})) {{\n        Kernel<DTYPE_X0, {key}> kernel;\n"
        "        kernel.Init(x0, y, workspace, &data, &pipe);\n        kernel.Process();\n    }\n"
        for key in range(24)
    )
    return (
        f'{_HEADING}#include "kernel_operator.h"\n\n__global__ __aicore__ void {operator.key}({parameters})\n'
        f"{{\n    GET_TILING_DATA(data, tiling);\n{branches}}}\n"
    )


def _cases(operator: Operator) -> str:
    lines = ["testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes"]
    for number in range(100):
        *inputs, output = (_DTYPES[dtype] for dtype in operator.rows[number % len(operator.rows)])
        shape = (number + 1, 32)
        cells = ((shape,) * len(inputs), tuple(inputs), (shape,), (output,), {"axis": number % 2})
        lines.append(f"case{number},{operator.key}," + ",".join(f'"{cell}"' for cell in cells))
    return "\n".join(lines) + "\n"
