import json
import re
import shutil
from pathlib import Path

import pytest

from tests.operator.fixtures import BINARY, DEF, KERNEL, PROTO, TENSORS, TILING, files
from tests.signature.fixtures import API, HOST_TEST, KERNEL_TEST, LAUNCHER, README, TTK, contents, operator

MODE = ("add-attribute", DEF, "mode", "--type", "Int", "--default", "3", "--position", "0")


def edit(cli, *words):
    done = cli("edit", *words, "--format", "json")
    assert done.code == 0, done.err
    return done.json


def test_an_inserted_attribute_reaches_every_file(cli, tree):
    found = tree(operator())
    assert found.findings() == []
    result = edit(cli, *MODE)
    assert result["files"] == sorted([DEF, PROTO, BINARY, TILING, LAUNCHER, HOST_TEST, README])
    assert result["breaking"]
    assert "SCALE_INDEX = 2;" in found.read(TILING) and "GetInt(1)" in found.read(TILING)
    assert "OP_ATTR(static_cast<int64_t>(3), axis, scale)" in found.read(LAUNCHER)
    assert '{{"mode", AnyValue::CreateFrom<int64_t>(3)},\n     {"axis"' in found.read(HOST_TEST)
    assert {place["path"] for place in result["left"]} == {README, API, LAUNCHER, TILING, KERNEL}
    assert found.findings() == []


def test_an_input_reaches_the_kernel_and_its_tests(cli, tree):
    found = tree(operator())
    assert not edit(cli, "add-input", DEF, "bias", "--like", "x", "--optional")["breaking"]
    assert 'this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT16});' in found.read(DEF)
    assert ".OPTIONAL_INPUT(bias, TensorType({DT_FLOAT, DT_FLOAT16}))" in found.read(PROTO)
    assert "(GM_ADDR x, GM_ADDR bias, GM_ADDR y," in found.read(KERNEL) and "GM_ADDR bias" in found.read(KERNEL_TEST)
    assert "ICPU_RUN_KF(foo, 1, a, nullptr, b, w, t)" in found.read(KERNEL_TEST)
    assert '"((4,), None,)"' in found.read(TTK)
    assert [tensor["paramType"] for tensor in json.loads(found.read(BINARY))["op_list"][1]["inputs"]] == [
        "required",
        "optional",
    ]
    assert found.findings() == []


@pytest.mark.parametrize(
    ("there", "back"),
    [
        (MODE, ("remove", DEF, "mode")),
        (("add-input", DEF, "first", "--like", "x", "--position", "0"), ("remove", DEF, "first")),
        (("add-output", DEF, "more", "--like", "x"), ("remove", DEF, "more")),
        (("rename", DEF, "axis", "dim"), ("rename", DEF, "dim", "axis")),
        (("rename", DEF, "x", "data"), ("rename", DEF, "data", "x")),
    ],
)
@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("gbk")], ids=["plain", "gbk"]
)
def test_an_edit_and_its_reverse_restore_every_byte(cli, tree, tmp_path, there, back, saved):
    found = tree(operator())
    for name in (DEF, PROTO, TILING, README):
        (tmp_path / name).write_bytes(saved(found.read(name)))
    before = contents(tmp_path)
    edit(cli, *there)
    assert contents(tmp_path) != before and found.findings() == []
    edit(cli, *back)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("before", "reads", "expected"),
    [
        ("const int ONE = 1;", "attrs->GetFloat(ONE); Pad(ONE);", "GetFloat(ONE + 1); Pad(ONE);"),
        ("enum Place { AXIS, SCALE };", "attrs->GetFloat(SCALE);", "{ ATTRIBUTE_MODE, AXIS, SCALE }"),
        ("const int A = 0, B = A + 1;", "attrs->GetInt(A); attrs->GetFloat(B);", "attrs->GetFloat(B + 1)"),
        ("", "int at = 0;\n    attrs->GetInt(at++);", "    at++; // mode\n    attrs->GetInt(at++);"),
        ("void Read(Attrs* attrs, int at) { attrs->GetFloat(at); }", "Read(attrs, 1);", "Read(attrs, 2);"),
        ("const int ATTR_SCALE_IDX = 1;", "", "ATTR_SCALE_IDX = 2;"),
        (
            "",
            "int at = 0;\nattrs->GetInt(at); context->GetInputShape(at); at++;",
            "= 0;\nattrs->GetInt(at); context->GetInputShape(at);",
        ),
        ("const int WIDER_INDEX = 5;", "attrs->GetInt(WIDER_INDEX);", "WIDER_INDEX = 6;"),
        ("const int FACTOR = 1;\nconst int HALVES = 2;", "attrs->GetFloat(FACTOR);", "HALVES = 2;"),
        ('const Table NAMES = {{1, "scale"}, {1, "other"}};', "", '{{2, "scale"}, {1, "other"}}'),
    ],
)
def test_an_index_moves_however_it_is_written(cli, tree, before, reads, expected):
    found = tree(operator(reads, before))
    original = found.read(TILING)
    edit(cli, *MODE)
    assert expected in found.read(TILING)
    edit(cli, "remove", DEF, "mode")
    assert found.read(TILING) == original


def test_what_cannot_be_followed_is_listed_where_it_now_is(cli, tree):
    found = tree(operator("attrs->GetInt(0);\n    attrs->GetInt(Somewhere());"))
    [place] = [place for place in edit(cli, *MODE)["left"] if "cannot be followed" in place["message"]]
    assert found.read(TILING).splitlines()[place["line"] - 1][place["column"] - 1 :].startswith("Somewhere()")


def test_a_read_of_what_is_removed_is_listed(cli, tree):
    tree(operator())
    left = {(place["path"], place["message"]) for place in edit(cli, "remove", DEF, "scale")["left"]}
    assert (TILING, "this reads attribute `scale`, which is gone") in left


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("add-attribute", DEF, "x", "--type", "Int"), "already has input `x`"),
        (("add-attribute", DEF, 'a"b', "--type", "Int"), "has to be a C++ identifier"),
        (("add-attribute", DEF, "a", "--type", "Int", "--default", "1.5"), "no value of the type `Int`"),
        (("add-attribute", DEF, "a", "--type", "Int", "--position", "3"), "from 0 to 2"),
        (("remove", DEF, "axes"), "did you mean `axis`"),
        (("add-dtype", DEF, "float16", "--like", "float"), "it is there already"),
    ],
)
def test_a_declined_edit_writes_nothing(cli, tree, tmp_path, words, cause):
    tree(operator())
    before, done = contents(tmp_path), cli("edit", *words)
    assert (done.code, contents(tmp_path)) == (2, before) and cause in done.err


def test_code_that_another_operator_runs_is_not_renumbered(cli, tree):
    tree(operator() + "//- foo/op_host/bar.cpp\nIMPL_OP_OPTILING(Bar).Tiling(Tile);\n")
    assert "is read for `Bar` too" in cli("edit", *MODE).err


def test_a_patch_writes_nothing(cli, tree, tmp_path):
    tree(operator())
    before, done = contents(tmp_path), cli("edit", *MODE, "--diff")
    assert "+    .ATTR(mode, Int, 3)" in done.out and contents(tmp_path) == before


def test_a_generated_test_suite_follows(cli, tree, tmp_path):
    found = tree(operator())
    (tmp_path / HOST_TEST).unlink()
    assert cli("generate", "host-tests", DEF).code == 0
    edit(cli, *MODE)
    edit(cli, "add-input", DEF, "bias", "--like", "x")
    header = found.read("foo/tests/ut/op_host/foo_param.h")
    assert 'this->mode = std::stoll(ReadMap(row, "mode", "3"));' in header and '"bias_shape"' in header
    assert [finding.message for finding in found.findings("csv-stale-header")] == []


def test_a_generated_driver_passes_a_new_input_at_its_position(cli, tree, tmp_path):
    found = tree(operator())
    (tmp_path / HOST_TEST).unlink()
    assert cli("generate", "host-tests", DEF).code == 0
    [driver] = tmp_path.rglob("test_foo_tiling.cpp")
    before = driver.read_text()
    edit(cli, "add-input", DEF, "bias", "--like", "x", "--position", "0")
    passed = re.findall(r"inputInstance\[(\d)\] != 0\) \{\s+inputs.push_back\(param.(\w+)", driver.read_text())
    assert passed[:2] == [("0", "bias"), ("1", "x")]
    assert found.findings("csv-stale-header") == []
    edit(cli, "remove", DEF, "bias")
    assert driver.read_text() == before


def test_the_header_that_holds_the_indices_is_listed(cli, tree):
    header = "foo/op_host/indices.h"
    tree(operator(before='#include "indices.h"', others={header: "const int SCALE_INDEX = 1;"}))
    left = edit(cli, "add-attribute", DEF, "mode", "--type", "Int", "--default", "0")["left"]
    assert [place["message"] for place in left if place["path"] == header] == [
        "`mode` has no constant for its index, 2"
    ]


@pytest.mark.parametrize("shape", ["(4, 2)", "((1),)"])
def test_a_lone_shape_gets_a_tuple_around_it(cli, tree, shape):
    found = tree(operator().replace('"((4,),)"', f'"{shape}"'))
    edit(cli, "add-output", DEF, "z", "--like", "x")
    assert f'"({shape}, {shape})"' in found.read(TTK)


@pytest.mark.parametrize("name", ["outScale_", "scale0", "scale12"])
def test_names_that_are_made_of_a_members_are_listed(cli, tree, name):
    header = "foo/op_kernel/foo.h"
    tree(operator(others={header: f"float rescaled;\nstruct Info {{ float {name}; }};"}))
    left = edit(cli, "remove", DEF, "scale")["left"]
    assert [place["line"] for place in left if place["path"] == header] == [2]


def test_a_new_attribute_is_listed_where_its_neighbour_is_carried(cli, tree):
    others = {
        "foo/op_host/foo_save.cpp": "void Save(Data& data, Plan& plan) { data.set_scale(plan.factor); }",
        "foo/op_kernel/info.h": "struct Info { float factor; };",
        "foo/op_kernel/foo.h": '#include "info.h"\nvoid Init(Info& info, Data* data) { info.factor = data->scale; }',
    }
    tree(operator(others=others))
    left = edit(cli, "add-attribute", DEF, "shift", "--type", "Float", "--default", "0")["left"]
    assert {place["path"] for place in left} >= others.keys()


def test_an_output_may_take_an_inputs_name(cli, tree):
    found = tree(operator())
    assert {place["path"] for place in edit(cli, "rename", DEF, "y", "x")["left"]} == {LAUNCHER, KERNEL}
    assert 'Output("x")' in found.read(DEF) and ".OUTPUT(x," in found.read(PROTO)


def test_a_plugin_that_knows_a_new_attribute_already_is_listed(cli, tree):
    tree(operator(others={(path := "foo/framework/foo_onnx_plugin.cpp"): 'bool Refuses() { return name == "shift"; }'}))
    left = edit(cli, "add-attribute", DEF, "shift", "--type", "Float", "--default", "0")["left"]
    assert [place["message"] for place in left if place["path"] == path] == ["this already names `shift`"]


def test_a_kernel_that_defines_gm_addr_itself_is_edited(cli, tree):
    found = tree(operator().replace("__global__", "#define GM_ADDR uint8_t*\n__global__"))
    edit(cli, "add-input", DEF, "bias", "--like", "x")
    assert "(GM_ADDR x, GM_ADDR bias, GM_ADDR y," in found.read(KERNEL)


def test_parameters_that_a_macro_gives_are_listed(cli, tree):
    entry = "__global__ void foo(GM_ADDR x, GM_ADDR y,"
    tree(operator().replace(entry, "#define TENSORS GM_ADDR x, GM_ADDR y\n__global__ void foo(TENSORS,"))
    left = edit(cli, "add-input", DEF, "bias", "--like", "x")["left"]
    assert [place["message"] for place in left if place["path"] == KERNEL] == [
        "a macro or a conditional gives the parameters; change them for input `bias`"
    ]


def test_a_config_that_is_used_again_gets_the_tensor_each_time(cli, tree):
    def restated(dtypes, soc):
        lists = f".ParamType(REQUIRED).DataType({{{dtypes}}}).FormatList({{ge::FORMAT_ND}});"
        return f'config.Input("x"){lists}\nconfig.Output("y"){lists}\nthis->AICore().AddConfig("{soc}", config);\n'

    configs = restated("ge::DT_FLOAT16", "ascend310p") + restated("ge::DT_INT8, ge::DT_BF16, ge::DT_FLOAT", "ascend950")
    found = tree(files(f"{TENSORS}OpAICoreConfig config;\n{configs}"))
    edit(cli, "add-input", DEF, "bias", "--like", "x", "--optional")
    assert found.read(DEF).count('config.Input("bias").ParamType(OPTIONAL)') == 2
    edit(cli, "rename", DEF, "bias", "offset")
    assert found.read(DEF).count('Input("offset")') == 3


def test_a_test_header_that_is_not_edited_is_listed(cli, tree, tmp_path):
    tree(operator())
    (tmp_path / HOST_TEST).unlink()
    assert cli("generate", "host-tests", DEF).code == 0
    for path in (tmp_path / "foo/tests/ut/op_host").glob("*.[hc]*"):
        path.write_text(re.sub(r"\bx\b", "given", path.read_text()))
    left = edit(cli, "add-input", DEF, "bias", "--like", "x")["left"]
    assert "the test header does not read input `bias`" in [place["message"] for place in left]
    assert len({(place["path"], place["message"]) for place in left}) == len(left)


@pytest.mark.parametrize("value", ['R"({"a":1,\n"b":2})"', "')'", '"}"'])
def test_brackets_in_a_literal_end_no_list(cli, tree, value):
    found = tree(operator().replace("CreateFrom<float>(2)", f"CreateFrom<float>({value})"))
    edit(cli, "remove", DEF, "scale")
    assert '{{"axis", AnyValue::CreateFrom<int64_t>(0)}}, {1}, {1});' in found.read(HOST_TEST)


def test_a_read_by_an_enumerator_that_goes_is_listed(cli, tree):
    found = tree(operator("attrs->GetInt(AXIS);\nattrs->GetFloat(SCALE);", "enum Attrs { AXIS, SCALE };"))
    left = edit(cli, "remove", DEF, "axis")["left"]
    assert "this reads attribute `axis`, which is gone" in [place["message"] for place in left]
    assert "enum Attrs { SCALE };" in found.read(TILING)


def test_a_cell_that_needed_no_quotes_gets_them(cli, tree):
    found = tree(operator().replace(""","((4,),)","('float32',)","{""", """,[[4]],['float32'],"{"""))
    edit(cli, "add-output", DEF, "z", "--like", "y")
    assert ""","[[4], [4]]","['float32', 'float32']","{""" in found.read(TTK)


def test_spare_braces_around_a_tests_tensors_are_no_tensor(cli, tree):
    tensor = "{{{4}, {4}}, ge::DT_FLOAT, ge::FORMAT_ND}"
    found = tree(operator().replace(f'"Foo", {{{tensor}}}', f'"Foo", {{{{{tensor}}}}}'))
    edit(cli, "add-input", DEF, "bias", "--like", "x")
    assert f'"Foo",{{{{{tensor},{tensor}}}}}'.replace(" ", "") in "".join(found.read(HOST_TEST).split())


def test_a_test_that_lacks_a_removed_attribute_keeps_its_others(cli, tree):
    found = tree(operator().replace('{"axis", AnyValue::CreateFrom<int64_t>(0)},', ""))
    before = found.read(HOST_TEST)
    edit(cli, "remove", DEF, "axis")
    assert found.read(HOST_TEST) == before


def test_a_core_count_in_braces_is_no_list_of_instances(cli, tree):
    found = tree(operator().replace("}}, {1}, {1});", "}}, &info, {8});"))
    edit(cli, "add-input", DEF, "bias", "--like", "x")
    assert "&info, {8});" in found.read(HOST_TEST)


BINDING = "torch/binding.cpp"
BOUND = """
    void Run(at::Tensor x) { EXEC_NPU_CMD(aclnnFoo, x, 0, 1.0, y); }
    void Other(at::Tensor x) { EXEC_NPU_CMD(aclnnFooGrad, x); } // EXEC_NPU_CMD(aclnnFoo, x)
    TORCH_LIBRARY(ours, m) { m.def("npu_foo(Tensor x) -> Tensor"); m.def("npu_foo_grad(Tensor x) -> Tensor"); }
    """


@pytest.mark.parametrize(
    ("api", "at_the_call"),
    [
        ({}, "this binding does not have `mode`"),
        ({API: "// By the generator."}, "`aclnnFoo` is generated from the definition, so its parameters have changed"),
    ],
)
def test_a_pytorch_binding_is_listed(cli, tree, api, at_the_call):
    tree(operator(others={BINDING: BOUND, **api}))
    left = [(place["line"], place["message"]) for place in edit(cli, *MODE)["left"] if place["path"] == BINDING]
    assert left == [(1, at_the_call), (3, "this binding does not have `mode`")]


@pytest.mark.parametrize("taken", ["void Init(GM_ADDR source);", "void Bind(GM_ADDR xGm_);"])
def test_a_new_tensor_is_listed_where_the_kernel_takes_the_others(cli, tree, taken):
    tree(operator(others={"foo/op_kernel/foo.h": taken}))
    left = edit(cli, "add-input", DEF, "bias", "--like", "x")["left"]
    assert "foo/op_kernel/foo.h" in {place["path"] for place in left}


def test_a_new_mode_is_listed_on_its_way_to_the_kernel(cli, tree):
    others = {
        "foo/op_graph/foo_gen_task.cpp": "int Generate() { return 0; }",
        "foo/op_host/foo_data.h": "struct FooTilingData { int rows; };",
        "foo/op_host/foo_shape.cpp": "int Infer(Context*) { return 0; }\nIMPL_OP_INFERSHAPE(Foo).InferShape(Infer);",
        "foo/op_kernel/foo_key.h": "ASCENDC_TPL_ARGS_DECL(Foo, ASCENDC_TPL_BOOL_DECL(BIG, 0, 1));",
    }
    tree(operator(others=others))
    assert {place["path"] for place in edit(cli, *MODE)["left"]} >= others.keys()


def test_a_removed_member_is_listed_at_the_launchers_declaration(cli, tree):
    declared = "namespace l0op { void Foo(const aclTensor*, const aclTensor*, int64_t, float, aclOpExecutor*); }"
    tree(operator(others={"foo/op_api/foo.h": declared}))
    assert "foo/op_api/foo.h" in {place["path"] for place in edit(cli, "remove", DEF, "axis")["left"]}


def test_a_host_test_with_too_few_tensors_loses_none(cli, tree):
    found = tree(operator())
    before = found.read(HOST_TEST).replace(", {1}, {1})", ")")
    edit(cli, "add-input", DEF, "first", "--like", "x", "--position", "0")
    Path(HOST_TEST).write_text(before)
    assert HOST_TEST in {place["path"] for place in edit(cli, "remove", DEF, "first")["left"]}
    assert found.read(HOST_TEST) == before


def test_a_tensor_that_is_changed_in_place_goes_from_both_sides(cli, tree):
    found = tree(operator())
    before = [found.read(path).split() for path in (DEF, PROTO, BINARY, KERNEL, LAUNCHER)]
    edit(cli, "add-input", DEF, "state", "--like", "x", "--position", "0")
    edit(cli, "add-output", DEF, "next", "--like", "x")
    edit(cli, "rename", DEF, "next", "state")
    assert edit(cli, "remove", DEF, "state")["message"].startswith("Removed the input and output `state`")
    assert [found.read(path).split() for path in (DEF, PROTO, BINARY, KERNEL, LAUNCHER)] == before


@pytest.mark.parametrize(
    ("default", "setting", "moved", "is_listed"),
    [
        ("1U", "", "scaleIndex = 2U;", False),
        ("0", "config.scaleIndex = 1;", "scaleIndex = 2;", False),
        ("1", "config.scaleIndex = Find();", "scaleIndex = 1;", True),
    ],
)
def test_an_index_that_is_kept_in_a_struct(cli, tree, default, setting, moved, is_listed):
    reads = f"Config config; {setting} attrs->GetFloat(config.scaleIndex);"
    found = tree(operator(reads, f"struct Config {{ int scaleIndex = {default}; }};"))
    left = [place["message"] for place in edit(cli, *MODE)["left"]]
    assert moved in found.read(TILING) and len(re.findall(r"= 2U?;", found.read(TILING))) == (not is_listed)
    assert any("cannot be followed" in message for message in left) == is_listed


def test_a_host_test_gets_a_copy_of_the_right_tensor(cli, tree):
    found = tree(operator())
    edit(cli, "add-input", DEF, "mask", "--like", "x", "--optional", "--position", "0")
    edit(cli, "add-input", DEF, "bias", "--like", "x", "--optional")
    short = 'TilingContextPara para("Foo", {%s}, {{{4}, ge::DT_FLOAT}}, {}, {%s}, {1});'
    Path(HOST_TEST).write_text(short % ("{{7}, ge::DT_FLOAT}, {{8}, ge::DT_FLOAT}", "0, 1, 1"))
    edit(cli, "add-input", DEF, "more", "--like", "x")
    assert re.findall(r"\{\{(\d)\}", found.read(HOST_TEST)) == ["7", "8", "7", "4"]


def test_a_required_tensor_gets_a_shape_where_its_model_is_left_out(cli, tree):
    found = tree(operator())
    edit(cli, "add-input", DEF, "bias", "--like", "x", "--optional")
    edit(cli, "add-input", DEF, "more", "--like", "bias")
    assert '"((4,), None, (4,),)"' in found.read(TTK)


def test_a_lone_field_that_is_not_read_as_an_index_stays(cli, tree):
    found = tree(operator(before="const int SCALE_INDEX = 1;\nstruct Cursor { int axisIndex = 0; };"))
    edit(cli, *MODE)
    assert "axisIndex = 0;" in found.read(TILING)


def test_a_misspelt_field_beside_known_indices_is_listed(cli, tree):
    setting = """void Set(Config& config) {
        config.xIndex = 0; config.yIndex = 0; config.attrScaleIndex = 1;
        config.attrAxsiIndex = 0;
        config.rowIndex = 0;
    }"""
    found = tree(operator(others={"foo/op_host/foo_config.cpp": setting}))
    left = [place["line"] for place in edit(cli, *MODE)["left"] if place["path"] == "foo/op_host/foo_config.cpp"]
    assert left == [3] and "attrScaleIndex = 2;" in found.read("foo/op_host/foo_config.cpp")


def test_other_operators_that_give_it_arguments_are_listed(cli, tree):
    others = {
        "bar/op_api/bar.cpp": "void Bar() { ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x), OP_OUTPUT(y)); }",
        "bar/op_api/aclnn_bar.cpp": "int Bar() { return aclnnInnerFooGetWorkspaceSize(x, y); }",
        "bar/op_graph/fusion_pass/merge.cpp": 'bool Fits(Node node) { return node.type == "Foo"; }',
    }
    unrelated = {"bar/op_api/other.cpp": "void Other() { ADD_TO_LAUNCHER_LIST_AICORE(FooGrad, OP_INPUT(x)); }"}
    tree(operator(others=others | unrelated))
    left = edit(cli, "add-input", DEF, "first", "--like", "x", "--position", "0")["left"]
    assert {place["path"] for place in left if place["path"].startswith("bar/")} == others.keys()


@pytest.mark.parametrize(
    ("position", "paths"), [("0", {"foo/op_host/foo_shape.cpp", "foo/op_host/foo_plan.cpp"}), ("1", set())]
)
def test_shared_code_that_reads_by_position_is_listed(cli, tree, position, paths):
    others = {
        "foo/op_host/foo_shape.cpp": "IMPL_OP_INFERSHAPE(Foo).InferShape(Ops::Base::InferShape4Elewise);",
        "foo/op_host/foo_plan.cpp": '#include "../../common/plan.h"',
        "foo/op_host/foo_log.cpp": '#include "../../common/dump.h"',
        "common/plan.h": "int Plan(Context* context);",
        "common/plan.cpp": "int Plan(Context* context) { return Size(context->GetInputShape(0)); }",
        "common/dump.h": "void Dump(Context* context, int index) { Print(context->GetInputShape(index)); }",
    }
    found = tree(operator(others=others))
    left = edit(cli, "add-input", DEF, "more", "--like", "x", "--position", position)["left"]
    assert {place["path"] for place in left if "shared code" in place["message"]} == paths
    assert "GetInputShape(0)" in found.read("common/plan.cpp")


@pytest.mark.parametrize("run", ["auto kernel = foo<1, 2>; ICPU_RUN_KF(kernel, ", "ICPU_RUN_KF(foo<1>, "])
def test_a_kernel_test_that_runs_a_template(cli, tree, run):
    found = tree(operator().replace("ICPU_RUN_KF(foo, ", run))
    edit(cli, "add-input", DEF, "bias", "--like", "x")
    assert f"{run}1, a, nullptr, b, w, t)" in found.read(KERNEL_TEST)


def test_a_kernel_test_that_runs_a_wrapper_is_listed(cli, tree):
    tree(operator(others={KERNEL_TEST: "void Run() { ICPU_RUN_KF(Wrapped, 1, a, b, w, t); }"}))
    assert KERNEL_TEST in {place["path"] for place in edit(cli, "add-input", DEF, "bias", "--like", "x")["left"]}


def test_the_folders_above_a_repository_mean_nothing(cli, tree, tmp_path, monkeypatch):
    tree(operator(others={BINDING: BOUND}))
    shutil.copytree(".", moved := tmp_path.with_name(f"{tmp_path.name}-moved") / "framework" / "repository")
    monkeypatch.chdir(moved)
    assert BINDING in {place["path"] for place in edit(cli, *MODE)["left"]}
