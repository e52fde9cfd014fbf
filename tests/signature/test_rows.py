import json

import pytest

from ascend_analyzers.base.source import Span
from tests.operator.fixtures import BINARY, DEF, KERNEL, PROTO, TILING, binary, entry, files
from tests.signature.fixtures import API, README, operator
from tests.signature.test_members import edit

BF16 = ("add-dtype", DEF, "bf16", "--like", "fp16")


def test_a_dtype_passes_every_gate_afterwards(cli, tree):
    found = tree(operator())
    assert [place["path"] for place in edit(cli, *BF16)["left"]] == [KERNEL]
    assert "op::DT_FLOAT16, op::DT_BF16}" in found.read(API) and "ge::DT_BF16}" in found.read(TILING)
    assert found.read(README).count("FLOAT16、BFLOAT16") == 2
    [answer] = cli("explain", "--op", "Foo", "--dtype", "x=bf16", "--format", "json").json["answers"]
    assert [gate["accepts"] for gate in answer["gates"]] == [True] * 5


def test_a_list_that_another_soc_uses_is_only_listed(cli, tree):
    found = tree(operator().replace('"ascend910b");', '"ascend910b");\nthis->AICore().AddConfig("ascend310p");'))
    left = [place["message"] for place in edit(cli, *BF16)["left"] if place["path"] == API]
    assert "DT_BF16" not in found.read(API)
    assert left == ["this list lacks `DT_BF16`, but `ascend310p` or another tensor uses it too"]


def test_a_branch_on_the_dtype_is_listed(cli, tree):
    tree(
        operator(before="const int SCALE_INDEX = 1;\nint Width(ge::DataType t) { return t == ge::DT_FLOAT16 ? 2 : 4; }")
    )
    assert [place["line"] for place in edit(cli, *BF16)["left"] if place["path"] == TILING] == [2]


def test_a_test_of_the_soc_is_listed(cli, tree):
    tree(operator(before="const int SCALE_INDEX = 1;\nbool Fast(Soc soc) { return soc == SocVersion::ASCEND910B; }"))
    left = [place["message"] for place in edit(cli, "add-soc", DEF, "ascend950")["left"]]
    assert "this tests for `ascend910b`, but not for `ascend950`" in left


def test_a_list_that_keeps_a_removed_dtype_is_listed(cli, tree):
    found = tree(operator())
    assert {place["path"] for place in edit(cli, "remove-row", DEF, "2")["left"]} == {API, TILING}
    assert found.read(README).count("| FLOAT |") == 3


def test_a_branch_on_the_size_of_a_dtype_is_listed(cli, tree):
    tree(operator(before="const int SCALE_INDEX = 1;\nbool Wide(ge::DataType t) { return GetSizeByDataType(t) == 4; }"))
    assert [place["line"] for place in edit(cli, *BF16)["left"] if place["path"] == TILING] == [2]


HEADER = "foo/op_kernel/foo_tiling_key.h"


def left_in(path, cli, *command):
    return [place["message"] for place in edit(cli, *command)["left"] if place["path"] == path]


@pytest.mark.parametrize(
    ("code", "dtype", "left"),
    [
        ("#define TPL_FP16 1", "bf16", ["the tiling key has no value for `DT_BF16`"]),
        ("#define TPL_FP16 1\n#define TPL_BF16 2", "bf16", []),
        ("using Dag = DAGSch<Outputs>;", "bf16", ["this graph has to compute `DT_BF16` too"]),
        (
            "template <> class Round<half> {};",
            "bf16",
            ["the kernel branches on the type here, and has no branch for `DT_BF16`"],
        ),
        ("using U = conditional_t<IsSameType<T, int32_t>::value, A, B>;", "bf16", []),
        ("bool a = is_same_v<KV, half>, b = is_same_v<KV, bfloat16_t>;", "bf16", []),
        (
            "bool a = is_same_v<KV, half>, b = is_same_v<BIAS, bfloat16_t>;",
            "bf16",
            ["the kernel branches on the type here, and has no branch for `DT_BF16`"],
        ),
        (
            "void In() { DataCopyPad(a, b, n * sizeof(T)); }",
            "int4",
            ["`DT_INT4` has less than a byte; check this size"],
        ),
        ("void In() { DataCopyPad(a, b, n * sizeof(T)); }", "bf16", []),
    ],
)
def test_what_the_kernel_needs_for_a_dtype(cli, tree, code, dtype, left):
    tree(operator(others={HEADER: code}))
    assert left_in(HEADER, cli, "add-dtype", DEF, dtype, "--like", "fp16") == left


def test_a_dtype_that_is_only_given_is_no_branch(cli, tree):
    tree(operator(before="const int SCALE_INDEX = 1;\nge::DataType Default() { return ge::DT_FLOAT16; }"))
    assert left_in(TILING, cli, *BF16) == []


def test_kernels_with_hand_made_keys_are_listed(cli, tree):
    config = binary(entry("float32", simplified_key="diy,2/0"), entry("float16", simplified_key="diy,2/1"))
    found = tree(files(binary=config))
    before = found.read(BINARY)
    assert left_in(BINARY, cli, *BF16) == ["add kernels for `DT_BF16`; each has a hand-made `simplified_key`"]
    assert "DT_BF16" in found.read(DEF) and found.read(BINARY) == before


@pytest.mark.parametrize(("otherwise", "status"), [("ge::DT_FLOAT", 0), ("ge::DT_UNDEFINED", 2)])
def test_a_list_that_is_worked_out_from_another_follows_it(cli, tree, otherwise, status):
    found = tree(
        files(
            f"""
            std::vector<ge::DataType> main = {{ge::DT_FLOAT, ge::DT_FLOAT16}}, scalars;
            for (auto dtype : main) scalars.push_back(dtype == ge::DT_BF16 ? {otherwise} : dtype);
            this->Input("x").DataType(main).FormatList({{ge::FORMAT_ND}});
            this->Input("alpha").DataType(scalars).FormatList({{ge::FORMAT_ND}});
            this->AICore().AddConfig("ascend910b");
            """
        )
    )
    assert cli("edit", *BF16).code == status
    assert ("ge::DT_FLOAT16, ge::DT_BF16}" in found.read(DEF)) == (status == 0)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (HEADER, "#if __CCE_AICORE__ == 220\n#define FAST\n#endif"),
        ("foo/op_host/CMakeLists.txt", 'if("${UNIT}" STREQUAL "ascend910b")\nendif()'),
    ],
)
def test_a_conditional_on_the_soc_is_listed(cli, tree, path, text):
    tree(operator(others={path: text}))
    assert left_in(path, cli, "add-soc", DEF, "ascend950") == ["this tests for `ascend910b`, but not for `ascend950`"]


def test_the_code_that_takes_any_dtype_is_listed_once_a_file(cli, tree):
    others = {
        "foo/op_host/foo_plan.cpp": "int Plan(Desc* a, Desc* b) { return Size(a->GetDataType(), b->GetDataType()); }",
        "foo/op_kernel/foo.h": "void Init(Data* tiling) { Use(tiling->a, tiling->b, tiling->c, tiling->d); }",
    }
    tree(operator(others=others))
    assert [place["path"] for place in edit(cli, *BF16)["left"] if place["path"] in others] == [*others]


def test_the_compile_info_is_listed_for_another_architecture(cli, tree):
    tree(operator(others={(path := "foo/op_host/foo_tiling.h"): "struct FooCompileInfo { int cores; };"}))
    assert left_in(path, cli, "add-soc", DEF, "ascend910_93") == []
    assert len(left_in(path, cli, "add-soc", DEF, "ascend950")) == 1


@pytest.mark.parametrize(
    ("code", "is_listed"),
    [
        ("bool Ok() { return xDtype_ == ge::DT_FLOAT16 && biasDtype_ == ge::DT_BF16; }", True),
        ("bool Ok() { return (a == ge::DT_FLOAT16 || a == ge::DT_FLOAT) && b == ge::DT_BF16; }", True),
        ('const Table TYPES = {{"a", {ge::DT_FLOAT, ge::DT_FLOAT16}}, {"b", {ge::DT_BF16}}};', True),
        ("bool Ok() { return xDtype_ == ge::DT_FLOAT16 || xDtype_ == ge::DT_BF16; }", False),
        ("bool Ok() { return maskDtype_ == ge::DT_FLOAT16 && biasDtype_ == ge::DT_BF16; }", False),
    ],
)
def test_a_test_is_listed_though_another_tensor_has_the_dtype(cli, tree, code, is_listed):
    tree(operator(others={(path := "foo/op_host/foo_check.cpp"): code}))
    assert left_in(path, cli, *BF16) == ["this names other dtypes, but not `DT_BF16`"] * is_listed


@pytest.mark.parametrize(("value", "count"), [("ge::DT_FLOAT", 1), ("context->GetInputDataType(0)", 0)])
def test_dtype_inference_is_listed_unless_it_copies_an_inputs(cli, tree, value, count):
    code = f"void Infer(gert::InferDataTypeContext* context) {{ context->SetOutputDataType(0, {value}); }}"
    tree(operator(others={(path := "foo/op_host/foo_infershape.cpp"): code}))
    assert left_in(path, cli, *BF16) == ["dtype inference does not know `DT_BF16`"] * count


def test_the_ir_gains_a_dtype_that_another_soc_had_without_it(cli, tree):
    override = """OpAICoreConfig config;
        config.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        config.Input("x").DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});
        config.Output("y").DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});
        this->AICore().AddConfig("ascend950", config);"""
    found = tree(operator().replace('"ascend910b");', f'"ascend910b");\n{override}'))
    edit(cli, *BF16, "--soc", "ascend910b")
    assert found.read(PROTO).count("DT_FLOAT16, DT_BF16}") == 2


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("return GetSocVersion() == SocVersion::ASCEND310P;", "this tells SoCs apart, and does not name `ascend950`"),
        ("return l0op::TransData(x);", "this converts for the kernel of `ascend910b`; `ascend950` may not need it"),
    ],
)
def test_aclnn_code_that_depends_on_the_hardware_is_listed(cli, tree, code, left):
    tree(operator(others={(path := "foo/op_api/prepare.cpp"): f"auto Prepare(aclTensor* x) {{ {code} }}"}))
    assert left_in(path, cli, "add-soc", DEF, "ascend950") == [left]


def test_a_kernel_of_another_format_does_not_serve_a_new_row(cli, tree):
    blocked = entry("bfloat16")
    blocked["inputs"][0]["format"] = "FRACTAL_NZ"
    found = tree(files(binary=binary(entry("float32"), entry("float16"), blocked)))
    edit(cli, *BF16)
    inputs = [kernel["inputs"][0] for kernel in json.loads(found.read(BINARY))["op_list"]]
    assert [own["format"] for own in inputs if own["dtype"] == "bfloat16"] == ["FRACTAL_NZ", "ND"]


@pytest.mark.parametrize(("dtypes", "count"), [("FLOAT32, FLOAT16", 1), ("FLOAT16", 0)])
def test_a_headers_comment_is_listed_if_it_was_up_to_date(cli, tree, dtypes, count):
    tree(operator(others={(path := "foo/op_api/aclnn_foo.h"): f"// x takes {dtypes}\nint aclnnFoo();"}))
    assert left_in(path, cli, *BF16) == ["this comment does not have `DT_BF16`"] * count


def test_another_soc_keeps_the_rows_in_which_other_tensors_had_the_dtype(cli, tree):
    definition = """
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_INT8}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y").DataType({ge::DT_INT32, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend950");
        """
    tree(files(definition))
    edit(cli, "add-dtype", DEF, "fp32", "--like", "fp16", "--soc", "ascend950")
    [[described]] = cli("describe", DEF, "--format", "json").json["files"].values()
    assert described["combinations"] == {"ascend910b": 2, "ascend950": 3}


def test_the_ir_gains_a_dtype_although_no_soc_is_declared(cli, tree):
    found = tree(operator().replace('this->AICore().AddConfig("ascend910b");', ""))
    edit(cli, *BF16)
    assert found.read(PROTO).count("DT_FLOAT16, DT_BF16}") == 2


SCALED = """
    this->Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
    this->Input("scale").DataType({ge::DT_INT32, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
    this->AICore().AddConfig("ascend910b");
    """


@pytest.mark.parametrize(
    ("choice", "gaining", "scales"),
    [((), "x", "INT32 INT32 FLOAT"), (("--tensor", "scale"), "scale", "INT32 FLOAT BF16")],
)
def test_the_tensor_that_gains_a_dtype_can_be_chosen_and_is_named(cli, tree, choice, gaining, scales):
    tree(files(SCALED))
    done = edit(cli, "add-dtype", DEF, "bf16", "--like", "float", *choice)
    [[described]] = cli("describe", "--format", "json", DEF).json["files"].values()
    assert described["inputs"][1]["dtypes"] == [f"DT_{name}" for name in scales.split()]
    assert done["message"].startswith(f"Added `DT_BF16` for `{gaining}` on `ascend910b`")


def test_an_unknown_tensor_gains_nothing(cli, tree):
    tree(files(SCALED))
    done = cli("edit", *BF16, "--tensor", "bias")
    assert done.code == 2 and "`Foo` has no tensor `bias`; there are `x`" in done.err


def test_a_new_combination_of_known_dtypes_is_not_called_done(cli, tree):
    body = """
        this->Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT16, ge::DT_BF16}).FormatList({ge::FORMAT_ND});
        this->Input("at").DataType({ge::DT_INT32, ge::DT_INT64, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        this->AICore().AddConfig("ascend910b");
        """
    tree(files(body, kernel="__global__ void foo(GM_ADDR x, GM_ADDR at, GM_ADDR workspace, GM_ADDR tiling) {}"))
    assert left_in(KERNEL, cli, *BF16) == ["the kernel will be compiled for `DT_BF16` too"]


def test_a_refusal_is_listed_though_another_branch_knows_the_dtype(cli, tree):
    check = """const int SCALE_INDEX = 1;
        bool Refuses(ge::DataType t, bool old) {
            if (old) return t != ge::DT_BF16;
            return t != ge::DT_FLOAT && t != ge::DT_FLOAT16;
        }"""
    tree(operator(before=check))
    assert [place["line"] for place in edit(cli, *BF16)["left"] if place["path"] == TILING] == [4]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("constexpr float FP16_MAX = 65504;", ["`DT_FLOAT16` has a constant here, and `DT_BF16` has none"]),
        ("constexpr float FP16_MAX = 65504, BF16_MAX = 3e38;", []),
        ("template <class T> __aicore__ void Scale(T* x) {}", ["this has to compute `DT_BF16` too"]),
        (
            "ASCENDC_TPL_ARGS_DECL(Foo, ASCENDC_TPL_BOOL_DECL(BIG, 0, 1));",
            ["the tiling key may need a field for `DT_BF16`"],
        ),
    ],
)
def test_kernel_code_that_names_no_type(cli, tree, code, left):
    tree(operator(others={"foo/op_kernel/parts.h": code}))
    assert left_in("foo/op_kernel/parts.h", cli, *BF16) == left


def test_a_tiling_that_never_looks_at_the_dtype_is_listed(cli, tree):
    tree(files(tiling="int Tile(gert::TilingContext* context) { return 0; }\nIMPL_OP_OPTILING(Foo).Tiling(Tile);"))
    assert left_in(TILING, cli, *BF16) == ["check the sizes of this tiling for `DT_BF16`"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("foo/op_host/foo_plan.cpp", "bool Small(Soc soc) { return soc == SocVersion::ASCEND310P; }"),
        ("foo/op_host/CMakeLists.txt", 'if("${UNIT}" STREQUAL "ascend310p")\nendif()'),
    ],
)
def test_a_test_of_a_third_soc_is_listed(cli, tree, path, text):
    tree(operator(others={path: text}))
    left = left_in(path, cli, "add-soc", DEF, "ascend910_93")
    assert left == ["this tells SoCs apart, and does not name `ascend910_93`"]


def test_an_interface_that_refuses_the_new_soc_is_listed(cli, tree):
    check = "CHECK_RET(!IsRegBase(), ACLNN_ERR_PARAM_INVALID);\nOP_CHECK_NULL(x,"
    tree(operator().replace("OP_CHECK_NULL(x,", check))
    assert "on `ascend950`, a check of `aclnnFoo` fails" in left_in(API, cli, "add-soc", DEF, "ascend950")


def test_the_action_on_a_tensor_adds_the_dtype_to_that_one(tree):
    found = tree(files(SCALED.replace('"scale"', '"$0scale"')))
    path, offset = found.cursor
    [action] = [own for own in found.analysis.actions(Span(path, offset, offset)) if own.title == "Add a dtype…"]
    assert list(found.analysis.run(action.invocation).options) == ["DT_INT32", "DT_FLOAT"]
