"""What else depends on a member's position or name is edited or listed."""

from pathlib import Path

import pytest

from tests.operator.fixtures import DEF, KERNEL, PROTO, SOC, TENSORS, TILING, files
from tests.signature.fixtures import API, HOST_TEST, LAUNCHER, README, TTK, operator
from tests.signature.test_members import MODE, edit
from tests.support import definition

FIRST = ("add-input", DEF, "first", "--like", "x", "--position", "0")
CPU_DEF, CPU_KERNEL = "foo/op_kernel_aicpu/foo_aicpu_def.cpp", "foo/op_kernel_aicpu/foo_aicpu.cpp"
ON_CPU = {
    CPU_DEF: definition(
        'this->Input("x").DataType({ge::DT_FLOAT}); this->Output("y").DataType({ge::DT_FLOAT});'
        'this->AICPU().ExtendCfgInfo("opInfo.engine", "DNN_VM_AICPU");'
    ),
    CPU_KERNEL: "uint32_t Foo::Compute(CpuKernelContext& ctx) { return Run(ctx.Input(0)); }",
}


def left_in(result, path):
    return [place["message"] for place in result["left"] if place["path"] == path]


def test_constants_that_count_up_move_together(cli, tree):
    constants = "const int AXIS_IDX = 0;\nconst int FACTOR = 1;\nconst int SPARE_IDX = 2;\nconst int ATTR_NUM = 3;"
    found = tree(operator("attrs->GetFloat(FACTOR); Note(FACTOR, ATTR_NUM);", constants))
    edit(cli, "add-attribute", DEF, "spare", "--type", "Int", "--default", "0")
    assert "this count may have to change for attribute `mode`" in left_in(edit(cli, *MODE), TILING)
    assert "AXIS_IDX = 1;\nconst int FACTOR = 2;\nconst int SPARE_IDX = 3;\nconst int ATTR_NUM = 3;" in found.read(
        TILING
    )


def test_a_numeral_gives_way_to_the_next(cli, tree):
    found = tree(
        operator("attrs->GetFloat(IDX_1);", "const int IDX_0 = 0;\nconst int IDX_1 = 1;\nconst int IDX_2 = 2;")
    )
    before = found.read(TILING)
    edit(cli, *MODE)
    assert found.read(TILING) == before.replace("GetFloat(IDX_1)", "GetFloat(IDX_2)")


@pytest.mark.parametrize(
    ("words", "before", "reads", "stale"),
    [
        (MODE, "const int OUT_ATTR_IDX = 1;", "Infer(context, OUT_ATTR_IDX);", "OUT_ATTR_IDX);"),
        (MODE, "const int FACTOR = 1;", "attrs->GetFloat(FACTOR);\nInfer(context, FACTOR);", "FACTOR);"),
        (
            MODE,
            "const int SCALE_INDEX = 1;",
            "attrs->GetFloat(SCALE_INDEX);\nUse(values[SCALE_INDEX]);",
            "SCALE_INDEX]);",
        ),
        (MODE, "const int SCALE_INDEX = 1;", "attrs->GetFloat(SCALE_INDEX);\nUse(1U << SCALE_INDEX);", "SCALE_INDEX);"),
        (MODE, "", "if (attrs->GetAttrNum() >= 2) {\nattrs->GetFloat(1); }", "2) {"),
        (MODE, "", "int at = 0; context->GetInputShape(at);\nattrs->GetInt(at++);", "at++);"),
        (MODE, "", "config.scaleIndex = THEIR_SCALE;", "THEIR_SCALE;"),
        (FIRST, "", "config.inputRules = {{0, {ge::DT_FLOAT}}};", "inputRules = {{0, {ge::DT_FLOAT}}};"),
    ],
)
def test_a_number_that_is_not_moved_is_listed_where_it_is_used(cli, tree, words, before, reads, stale):
    found = tree(operator(reads, before))
    left = [place for place in edit(cli, *words)["left"] if place["path"] == TILING]
    assert stale in [found.read(TILING).splitlines()[place["line"] - 1][place["column"] - 1 :] for place in left]
    assert before in found.read(TILING)


def test_code_that_another_operator_includes_is_not_renumbered(cli, tree):
    shared = "void Read(Attrs* attrs) { attrs->GetInt(0); }"
    tree(operator(others={"foo/op_host/read.h": shared, "bar/op_host/bar.cpp": '#include "../../foo/op_host/read.h"'}))
    assert "is read for `bar` too" in cli("edit", *MODE).err


def test_a_launch_that_lacks_a_member_keeps_the_next(cli, tree):
    found = tree(operator().replace("OP_ATTR(axis, scale)", "OP_ATTR(scale)"))
    assert left_in(edit(cli, "remove", DEF, "axis"), LAUNCHER) and "OP_ATTR(scale)" in found.read(LAUNCHER)


def test_tiling_that_another_directory_registers_is_listed(cli, tree):
    others = {"bar/op_host/bar_tiling.cpp": "IMPL_OP_OPTILING(Foo).Tiling(Tile);"}
    namesake = {
        "new/foo/op_host/foo_tiling.cpp": others["bar/op_host/bar_tiling.cpp"],
        f"new/{DEF}": definition(TENSORS + SOC),
    }
    tree(operator(others=others | namesake))
    assert {place["path"] for place in edit(cli, *MODE)["left"] if "serves" in place["message"]} == others.keys()


def test_an_entry_that_the_build_names_is_edited(cli, tree):
    found = tree(
        operator().replace("__global__ void foo(", "#ifndef NAME\n#define NAME run\n#endif\n__global__ void NAME(")
    )
    edit(cli, *FIRST)
    assert "NAME(GM_ADDR first, GM_ADDR x," in found.read(KERNEL)


def test_an_operator_of_the_ai_cpu_alone(cli, tree):
    found = tree(operator(others=ON_CPU))
    Path(DEF).unlink()
    result = edit(cli, "add-input", "foo", "first", "--like", "x", "--position", "0")
    assert {CPU_DEF, PROTO, TILING, README} <= set(result["files"]) and "GetInputDesc(1)" in found.read(TILING)
    assert left_in(result, CPU_KERNEL) == ["change the AI CPU kernel for input `first`"]


def test_a_second_definition_is_listed_and_moves_no_index_again(cli, tree):
    tree(operator(others=ON_CPU))
    assert left_in(edit(cli, *FIRST), CPU_DEF) == ["this defines `Foo` too; make the same edit here"]
    result = edit(cli, "add-input", CPU_DEF, *FIRST[2:])
    assert result["files"] == [CPU_DEF] and left_in(result, DEF) == []


def test_one_of_two_architectures_is_named_by_its_file(cli, tree):
    paths = "foo/op_host/foo.cpp", "foo/op_host/arch35/foo.cpp"
    tree("".join(f"//- {path}\n{definition(TENSORS + SOC)}\n" for path in paths))
    result = edit(cli, "rename", paths[0], "x", "data")
    assert result["files"] == [paths[0]] and left_in(result, paths[1])


def test_a_prototype_in_a_source_file_is_listed(cli, tree):
    tree(files(others={(path := "foo/op_host/foo_proto.cpp"): "REG_OP(Foo).OP_END_FACTORY_REG(Foo)"}))
    assert left_in(edit(cli, *FIRST), path) == ["this prototype cannot be edited; make the change here too"]


def test_a_removed_members_paragraph_goes(cli, tree):
    comment = "/**\n * @li axis: The axis,\n * from 0.\n * @li scale: The factor.\n */"
    found = tree(operator().replace("/** @li axis: The axis. */", comment))
    edit(cli, "remove", DEF, "axis")
    assert found.read(PROTO).startswith("/**\n * @li scale: The factor.\n */")
    edit(cli, "remove", DEF, "scale")
    assert found.read(PROTO).startswith("/**\n */\nREG_OP")


def test_a_launcher_among_the_host_code_is_edited(cli, tree):
    found = tree(operator().replace("foo/op_api/", "foo/op_host/"))
    edit(cli, *FIRST)
    assert "OP_INPUT(nullptr, x)" in found.read(LAUNCHER.replace("op_api", "op_host"))


def test_a_neighbours_code_is_not_listed(cli, tree):
    fills = "void Fill(Data& tiling) { tiling.set_scale(1); }"
    others = {
        "foo/op_host/foo_v2_def.cpp": definition(TENSORS + SOC).replace("Foo", "FooV2"),
        "foo/op_host/foo_v2_plan.cpp": fills,
        "foo/op_host/foo_plan.cpp": fills,
    }
    tree(operator(others=others))
    assert {place["path"] for place in edit(cli, *MODE)["left"]} & others.keys() == {"foo/op_host/foo_plan.cpp"}


def test_a_kernel_tests_macro_is_renamed(cli, tree):
    found = tree(operator(others={(path := "foo/tests/ut/op_kernel/CMakeLists.txt"): 'Add(foo "-DDTYPE_X=float")'}))
    edit(cli, "rename", DEF, "x", "data")
    assert "-DDTYPE_DATA=float" in found.read(path)


def test_the_expected_shapes_follow_the_outputs(cli, tree):
    test = """TEST(Foo, first_is_bad) {
        gert::InfershapeContextPara para("Foo", {{{4}, ge::DT_FLOAT}}, {{{}, ge::DT_FLOAT}});
        std::vector<std::vector<int64_t>> expected = {{4}};
        ExecuteTestCase(para, ge::GRAPH_SUCCESS, expected);
    }"""
    found = tree(operator(others={HOST_TEST: test}))
    result = edit(cli, "add-output", DEF, "first", "--like", "y", "--position", "0")
    assert "expected = {{}, {4}};" in found.read(HOST_TEST)
    assert left_in(result, HOST_TEST) == ["say which shape is expected of `first`"]
    assert left_in(edit(cli, "remove", DEF, "first"), HOST_TEST) == ["this names output `first`, which is gone"]
    assert "expected = {{4}};" in found.read(HOST_TEST)


@pytest.mark.parametrize("words", [FIRST, MODE])
def test_a_context_that_code_puts_together_is_listed(cli, tree, words):
    tree(operator(others={HOST_TEST: 'gert::TilingContextPara para("Foo", inputs, outputs, attrs, &info);'}))
    assert len(left_in(edit(cli, *words), HOST_TEST)) == 1


def test_a_field_goes_with_its_column(cli, tree, tmp_path):
    tree(operator())
    Path(HOST_TEST).unlink()
    assert cli("generate", "host-tests", DEF).code == 0
    tests = list((tmp_path / "foo/tests/ut/op_host").glob("*.[hc]*"))
    for path in tests:
        path.write_text(path.read_text().replace("axis", "axis_flag").replace('{"axis_flag"', '{"axis"'))
    edit(cli, "remove", DEF, "axis")
    assert [path.name for path in tests if "axis_flag" in path.read_text()] == []


def test_a_readme_keeps_its_style(cli, tree):
    table = "| 参数名 | 输入/输出 | 必选/可选 | 数据类型 |\n|-|-|-|-|\n| `x` | 输入 | 必选 | `float16`、`float32` |"
    found = tree(operator(others={README: table}))
    edit(cli, "add-dtype", DEF, "bf16", "--like", "fp16")
    edit(cli, "add-input", DEF, "bias", "--like", "x", "--optional")
    assert found.read(README).endswith("| `bias` | 输入 | 可选 | `float16`、`float32`、`bfloat16` |\n")


def test_a_list_without_the_model_keeps_its_meaning(cli, tree):
    found = tree(operator().replace("{op::DT_FLOAT, op::DT_FLOAT16}", "{op::DT_FLOAT}"))
    assert left_in(edit(cli, "add-dtype", DEF, "bf16", "--like", "fp16"), API)
    assert "DT_BF16" not in found.read(API)


def test_tests_of_a_lost_dtype_are_listed(cli, tree):
    tree(operator())
    assert left_in(edit(cli, "remove-row", DEF, "1"), HOST_TEST) == ["no SoC has `DT_FLOAT` for input `x` any more"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("foo/op_kernel/foo.h", "template <class T> int Step() { return sizeof(T) == 4 ? 1 : 2; }"),
        ("foo/op_kernel/foo.h", "void Widen(Tensor<half> x) { Cast(y, x); }"),
        ("foo/op_host/foo_plan.cpp", "void Plan(Context* context) { context->SetTilingKey(sizeof(float)); }"),
        ("foo/op_host/foo_plan.h", "const Table TYPES = {{X_NAME, {ge::DT_FLOAT}}};"),
        ("foo/op_api/foo_cast.cpp", "void Pick(Tensor* x) { Note(x->GetDataType(), DT_FLOAT16); }"),
    ],
)
def test_code_that_depends_on_a_dtypes_size_or_name_is_listed(cli, tree, path, code):
    tree(operator(others={path: code}))
    assert left_in(edit(cli, "add-dtype", DEF, "int8", "--like", "fp16"), path)


def test_a_new_line_ends_as_most_do(cli, tree):
    found = tree(operator())
    Path(DEF).write_bytes(b"// Licence\n" + found.read(DEF).replace("\n", "\r\n").encode())
    edit(cli, *MODE)
    assert Path(DEF).read_bytes().replace(b"\r\n", b"").count(b"\n") == 1


def test_the_call_of_a_launcher_that_loses_an_argument_is_listed(cli, tree):
    tree(operator())
    assert left_in(edit(cli, "remove", DEF, "axis"), API) == ["`axis` is no longer passed on"]


def test_a_kernel_header_that_another_operator_includes_keeps_its_macros(cli, tree):
    others = {
        "foo/op_kernel/types.h": "using T = DTYPE_X;",
        "bar/op_kernel/bar.cpp": '#include "../../foo/op_kernel/types.h"',
    }
    tree(operator(others=others))
    assert "are used by `bar` too" in cli("edit", "rename", DEF, "x", "data").err


def test_a_constant_that_lists_inputs_too_stays(cli, tree):
    reads = "context->GetOutputShape(Y_IDX); std::vector<int> all = {Y_IDX}; context->GetInputShape(all[0]);"
    found = tree(operator(reads, "const int Y_IDX = 0;"))
    edit(cli, "add-output", DEF, "first", "--like", "y", "--position", "0")
    assert "Y_IDX = 0;" in found.read(TILING) and "GetOutputShape(Y_IDX + 1)" in found.read(TILING)


def test_the_entry_for_the_test_build_follows(cli, tree):
    head = "void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}"
    found = tree(files(kernel=f"#ifdef __CCE_KT_TEST__\n__global__ {head}\n#else\n__global__ {head}\n#endif"))
    edit(cli, *FIRST)
    assert found.read(KERNEL).count("(GM_ADDR first, GM_ADDR x,") == 2


def test_a_communication_group_follows_its_attribute(cli, tree):
    found = tree(files(f'{TENSORS}this->Attr("group").String();\nthis->MC2().HcclGroup({{"group"}});\n{SOC}'))
    edit(cli, "rename", DEF, "group", "team")
    assert 'HcclGroup({"team"})' in found.read(DEF)
    assert left_in(edit(cli, "remove", DEF, "team"), DEF) == ["this names attribute `team`, which is gone"]


@pytest.mark.parametrize(
    "code",
    [
        "IMPL_OP(Foo).OpExecuteFunc(Run).HostInputs({%d});",
        "void Read(Context* context) { GetConstInt(context, %d, n); }",
    ],
)
def test_a_position_that_cann_is_given_moves(cli, tree, code):
    found = tree(operator(others={(path := "foo/op_graph/foo_more.cpp"): code % 0}))
    edit(cli, *FIRST)
    assert found.read(path).strip() == code % 1


def test_a_cases_aliases_follow_the_inputs(cli, tree):
    sheet = operator().replace(",attributes", ",attributes,output_inplace_indexes").replace('0}"', '0}","(0,)"')
    found = tree(sheet)
    edit(cli, *FIRST)
    assert found.read(TTK).rstrip().endswith('"(1,)"')
    assert left_in(edit(cli, "remove", DEF, "x"), TTK) == ["change these cases for input `x`"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("foo/examples/test_geir_foo.cpp", "void Build() { ADD_INPUT(1, x, shape); }"),
        ("foo/op_host/foo_more.cpp", "const int X_INDEX = 0;\nvoid Check() { Compare(X_INDEX); }"),
    ],
)
def test_a_short_name_that_is_gone_is_listed(cli, tree, path, code):
    tree(operator(others={path: code}))
    edit(cli, "add-input", DEF, "more", "--like", "x")
    assert left_in(edit(cli, "remove", DEF, "x"), path) == ["this names input `x`, which is gone"]


def test_an_attribute_that_is_declared_twice_is_renamed_twice(cli, tree):
    found = tree(files(TENSORS + 'this->Attr("axis").Int();\n' * 2 + SOC))
    edit(cli, "rename", DEF, "axis", "dim")
    assert found.read(DEF).count('Attr("dim")') == 2


def test_a_value_that_is_named_after_its_attribute_stays(cli, tree):
    found = tree(operator("Note(SCALE);", "const int SCALE = 1;"))
    edit(cli, *MODE)
    assert "SCALE = 1;" in found.read(TILING)


def test_a_list_of_constants_after_another_sides_moves_there_and_back(cli, tree):
    constants = "const int OUT = 0;\nconst int SPARE_IDX = 0;\nconst int FACTOR = 1;\nconst int LAST = 2;"
    found = tree(operator("context->GetOutputShape(OUT); attrs->GetFloat(FACTOR);", constants))
    edit(cli, "add-attribute", DEF, "last", "--type", "Int", "--default", "0")
    before = found.read(TILING)
    edit(cli, *MODE)
    assert "SPARE_IDX = 1;" in found.read(TILING)
    edit(cli, "remove", DEF, "mode")
    assert found.read(TILING) == before


def test_a_row_in_camel_case_is_listed_on_a_rename(cli, tree):
    tree(operator().replace("| scale |", "| Scale |"))
    assert left_in(edit(cli, "rename", DEF, "scale", "factor"), README) == ["this still says `scale`"]


def test_an_attribute_that_a_helper_makes_is_not_taken_for_another(cli, tree):
    test = 'TilingContextPara para("Foo", {{{4}, ge::DT_FLOAT}}, {{{4}, ge::DT_FLOAT}}, {Scale("big")});'
    found = tree(operator(others={HOST_TEST: test}))
    assert left_in(edit(cli, "remove", DEF, "axis"), HOST_TEST) and found.read(HOST_TEST).strip() == test


def test_a_launch_with_several_lists_of_attributes(cli, tree):
    found = tree(operator().replace("OP_ATTR(axis, scale)", "OP_ATTR(axis), OP_ATTR(scale)"))
    edit(cli, "add-attribute", DEF, "flag", "--type", "Bool", "--default", "true", "--position", "1")
    assert "OP_ATTR(axis), OP_ATTR(true, scale)" in found.read(LAUNCHER)
    edit(cli, "remove", DEF, "axis")
    assert "OP_OUTPUT(y), OP_ATTR(true, scale)" in found.read(LAUNCHER)


def test_attributes_in_a_variable_are_edited(cli, tree):
    test = """std::vector<OpAttr> attrs_({{"axis", AV::CreateFrom<int64_t>(0)}});
        TilingContextPara para("Foo", {{{4}, ge::DT_FLOAT}}, {{{4}, ge::DT_FLOAT}}, attrs_);"""
    found = tree(operator(others={HOST_TEST: test}))
    edit(cli, *MODE)
    assert 'attrs_({{"mode", AV::CreateFrom<int64_t>(3)}, {"axis"' in found.read(HOST_TEST)
