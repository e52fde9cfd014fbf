"""An edit of the rows reaches the SoCs, tensors and operators that are meant, and no others."""

import json

import pytest

from tests.operator.fixtures import BINARY, DEF, KERNEL, OPTIONS, SOC, TENSORS, TILING, binary, entry, files, tensor
from tests.signature.fixtures import API, README, operator
from tests.signature.test_members import edit
from tests.signature.test_rows import BF16, left_in
from tests.support import definition

BOTH = TENSORS + SOC + SOC.replace("910b", "950")


def rows(cli):
    [[described]] = cli("describe", DEF, "--format", "json").json["files"].values()
    return described["combinations"]


@pytest.mark.parametrize(("socs", "other"), [("ascend910b", 2), ("ascend910b,ascend950", 1)])
def test_a_row_is_removed_from_the_named_socs_alone(cli, tree, socs, other):
    found = tree(files(BOTH, binary=binary(entry("float32"), entry("float16"))))
    edit(cli, "remove-row", DEF, "2", "--soc", socs)
    assert rows(cli) == {"ascend910b": 1, "ascend950": other}
    assert "float16" not in found.read(BINARY) and ("OpAICoreConfig" in found.read(DEF)) == (other == 2)


def test_an_override_keeps_the_initial_values_of_its_rows(cli, tree):
    values = ".InitValue({{ScalarType::FLOAT32, 1}, {ScalarType::FLOAT16, 2}, {ScalarType::INT8, 3}})"
    body = BOTH.replace("FLOAT16}", "FLOAT16, ge::DT_INT8}").replace('Output("y")', 'Output("y")' + values)
    found = tree(files(body))
    edit(cli, "remove-row", DEF, "2", "--soc", "ascend950")
    assert ".InitValue({{ScalarType::FLOAT32, 1}, {ScalarType::INT8, 3}})" in found.read(DEF)


def test_an_operator_that_a_static_initializer_makes_too_is_not_shared(cli, tree):
    tree(files(definition(BOTH) + 'static int done = [](const char* name) { Foo foo(name); return 0; }("Foo");'))
    edit(cli, *BF16, "--soc", "ascend950")
    assert rows(cli) == {"ascend910b": 2, "ascend950": 3}


def test_an_index_does_not_lead(cli, tree):
    body = """this->Input("dims").DataType({ge::DT_INT32, ge::DT_INT64});
        this->Output("y").DataType({ge::DT_INT32, ge::DT_FLOAT});"""
    tree(files(body + SOC))
    assert edit(cli, "add-dtype", DEF, "int16", "--like", "int32")["message"].startswith("Added `DT_INT16` for `y` on")


@pytest.mark.parametrize(("call", "is_widened"), [("l0op::Contiguous", True), ("l0op::Bar", False)])
def test_a_list_that_guards_another_operator_is_only_listed(cli, tree, call, is_widened):
    found = tree(operator().replace("l0op::Foo(x, y, 0", f"{call}(x, e);\nl0op::Foo(x, y, 0"))
    left = left_in(API, cli, *BF16)
    assert ("DT_BF16" in found.read(API)) == is_widened
    assert left == ["this list lacks `DT_BF16`, but it guards `Bar` too"] * (not is_widened)


def test_a_tiling_list_that_another_operator_runs_is_only_listed(cli, tree):
    borrower = '#include "../../foo/op_host/foo_tiling.h"\nvoid Run(gert::TilingContext* c) { Tile(c); }'
    header = "ge::graphStatus Tile(gert::TilingContext* context);"
    found = tree(operator(others={"foo/op_host/foo_tiling.h": header, "bar/op_host/bar_tiling.cpp": borrower}))
    assert left_in(TILING, cli, *BF16) == ["this list lacks `DT_BF16`, but it guards `bar` too"]
    assert "DT_BF16" not in found.read(TILING)


def test_a_tiling_in_another_folder_is_listed(cli, tree):
    shared = "utils/op_host/tiling.cpp"
    tree(files(others={shared: "IMPL_OP_OPTILING(Foo).Tiling(Tile);"}))
    assert left_in(shared, cli, *BF16) == ["this code serves `Foo` too; change it for `DT_BF16`"]


def test_a_tiling_that_the_definition_sets_is_listed(cli, tree):
    tree(files(TENSORS + "this->AICore().SetTiling(optiling::Tile);" + SOC))
    assert "this tiling was written for `ascend910b`" in left_in(DEF, cli, "add-soc", DEF, "ascend950")[0]


def test_a_conversion_that_hides_the_new_kernel_is_listed(cli, tree):
    cast = "if (x->GetDataType() == op::DT_BF16) { x = l0op::Cast(x, op::DT_FLOAT, e); }\n"
    tree(operator().replace("l0op::Foo(x, y, 0", cast + "l0op::Foo(x, y, 0"))
    assert "aclnn converts `DT_BF16` here, so the new kernel is not reached" in left_in(API, cli, *BF16)


def test_a_check_of_one_combination_is_listed(cli, tree):
    check = """bool Bad(ge::DataType xType, ge::DataType other) {
        return xType == ge::DT_BF16 ? false : (xType != ge::DT_FLOAT16 || other != ge::DT_FLOAT); }"""
    tree(files(tiling=check))
    assert left_in(TILING, cli, *BF16) == ["this names other dtypes, but not `DT_BF16`"]


def test_an_output_that_does_not_follow_its_input_needs_inference(cli, tree):
    body = TENSORS.replace('"y").DataType({ge::DT_FLOAT, ge::DT_FLOAT16', '"y").DataType({ge::DT_FLOAT, ge::DT_FLOAT')
    tree(files(body + SOC, tiling="void Infer(Context* c) { c->SetOutputDataType(0, c->GetInputDataType(0)); }"))
    assert left_in(TILING, cli, *BF16) == ["dtype inference does not know `DT_BF16`"]


def test_readme_rows_of_other_names_go_by_position(cli, tree):
    found = tree(operator().replace("| x |", "| self（aclTensor*） |").replace("| y |", "| out |"))
    edit(cli, *BF16)
    assert found.read(README).count("BFLOAT16") == 2


def test_a_readme_cell_without_the_model_is_only_listed(cli, tree):
    found = tree(operator().replace("结果 | FLOAT、FLOAT16", "结果 | INT32"))
    assert "this page does not have `DT_BF16`" in left_in(README, cli, *BF16)
    assert "| INT32 |" in found.read(README)


def test_products_may_be_a_list(cli, tree):
    products, page = "# Foo\n\n- <term>Ascend 950PR</term>：不支持\n", "foo/docs/aclnnFoo.md"
    found = tree(files(others={README: products, page: products}))
    assert left_in(page, cli, "add-soc", DEF, "ascend950") == ["this page says that `ascend950` is not supported"]
    assert "：支持" in found.read(README)


def test_a_product_table_without_the_soc_is_listed(cli, tree):
    tree(files(others={README: "| 产品 | 支持 |\n|---|---|\n| Atlas A2 训练系列产品 | √ |\n"}))
    assert left_in(README, cli, "add-soc", DEF, "ascend950") == ["this page does not have `ascend950`"]


@pytest.mark.parametrize(
    ("before", "after"),
    [('="bar"', '="foo;bar"'), ("=(bar)", "=(foo bar)"), ('=(\n  "bar"\n)', '=(\n  "foo"\n  "bar"\n)')],
)
def test_a_new_soc_joins_the_build_script(cli, tree, before, after):
    script = 'if a; then\nCUSTOM_OPS="foo"\nSOC_ARG=ascend910b\nelse\nCUSTOM_OPS{}\nSOC_ARG=ascend950\nfi\n'
    found = tree(files(others={"build_aclnn.sh": script.format(before)}))
    edit(cli, "add-soc", DEF, "ascend950")
    assert found.read("build_aclnn.sh") == script.format(after)


def test_a_soc_that_has_options_is_still_listed_as_a_compute_unit(cli, tree):
    options = '[\n{"name": "Foo", "compute_units": ["ascend910b"], "compile_options": {"ascend950": ["-O2"]}}\n]'
    found = tree(files(options=options))
    edit(cli, "add-soc", DEF, "ascend950")
    assert '["ascend910b", "ascend950"], "compile_options": {"ascend950": ["-O2"]}}' in found.read(OPTIONS)


def test_the_branch_for_a_removed_dtype_is_listed(cli, tree):
    kernel = (
        "__global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR w, GM_ADDR t) { Run(IsSameType<DTYPE_X, half>::value); }"
    )
    tree(files(kernel=kernel))
    assert left_in(KERNEL, cli, "remove-row", DEF, "2")[0].startswith("no SoC has `DT_FLOAT16`")


def test_an_abbreviation_of_a_renamed_member_is_listed(cli, tree):
    tiling = """const int COUNT_AT = 0;
        void Tile(Context* c) { c->GetOutputShape(COUNT_AT); }
        IMPL_OP_OPTILING(Foo).Tiling(Tile);"""
    tree(files(TENSORS.replace('"y"', '"recv_count"') + SOC, tiling=tiling))
    assert left_in(TILING, cli, "rename", DEF, "recv_count", "sums") == ["this is named after `recv_count`"]


def test_a_new_kernel_gets_the_number_of_its_dtype(cli, tree):
    def kernel(dtype, number):
        return entry(dtype, attrs=[{"name": name, "dtype": "int", "value": number} for name in ("dst_type", "padType")])

    attributes = 'this->Attr("dst_type").Int(); this->Attr("padType").Int();'
    found = tree(files(TENSORS + attributes + SOC, binary=binary(kernel("float32", 0), kernel("float16", 1))))
    edit(cli, *BF16)
    assert [own["value"] for own in json.loads(found.read(BINARY))["op_list"][-1]["attrs"]] == [27, 1]


def test_an_independent_optional_tensor_keeps_its_dtypes_and_its_kernels(cli, tree):
    body = """this->Input("bias").ParamType(OPTIONAL)
        .DataType({ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_FLOAT16});
        this->Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_FLOAT16});"""
    kernels = (
        entry(y, y + bias) | {"inputs": [tensor("bias", bias, paramType="optional")]}
        for y in ("float32", "float16")
        for bias in ("float32", "float16")
    )
    found = tree(files(body + SOC, binary=binary(*kernels)))
    edit(cli, *BF16, "--tensor", "y")
    added = json.loads(found.read(BINARY))["op_list"][4:]
    assert [own["inputs"][0]["dtype"] for own in added] == ["float32", "float16"]


def test_a_tiling_list_of_some_dtypes_is_only_listed(cli, tree):
    found = tree(operator().replace("TILED = {ge::DT_FLOAT, ", "TILED = {"))
    assert "this list lacks `DT_BF16`" in left_in(TILING, cli, *BF16) and "DT_BF16" not in found.read(TILING)


def test_a_message_beside_a_widened_list_is_listed(cli, tree):
    tree(operator().replace('"no"', '"must be DT_FLOAT or DT_FLOAT16"'))
    assert left_in(TILING, cli, *BF16) == ["this message does not have `DT_BF16`"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("foo/op_graph/fusion_pass/foo_fusion_pass.cpp", "std::set<DataType> fused = {DT_FLOAT, DT_FLOAT16};"),
        (README, "`x` may be float32 or float16."),
    ],
)
def test_other_places_that_name_the_model_are_listed(cli, tree, path, text):
    tree(files(others={path: text}))
    assert len(left_in(path, cli, *BF16)) == 1


def test_values_that_are_read_as_one_type_are_listed(cli, tree):
    tiling = "void Tile(Context* c) { c->GetInputTensor(0)->GetData<int32_t>(); }\n"
    tiling += "IMPL_OP_OPTILING(Foo).Tiling(Tile).TilingInputsDataDependency({0});"
    tree(files(TENSORS.replace("FLOAT16", "INT32") + SOC, tiling=tiling))
    assert "this reads the values as `DT_INT32`" in left_in(TILING, cli, "add-dtype", DEF, "int64", "--like", "int32")


@pytest.mark.parametrize("soc", ["ascend910b", "ascend950"])
def test_a_row_stays_for_a_soc_that_shares_only_some_lists(cli, tree, soc):
    config = 'OpAICoreConfig config("ascend950"); config.Output("y").DataType({ge::DT_INT8, ge::DT_INT32});\n'
    tree(files(TENSORS + SOC + config + 'this->AICore().AddConfig("ascend950", config);'))
    edit(cli, "remove-row", DEF, "2", "--soc", f"{soc},{soc}")
    assert rows(cli) == {"ascend910b": 2, "ascend950": 2} | {soc: 1}


@pytest.mark.parametrize("cell", ["FLOAT、FLOAT16、DOUBLE", "<b>FLOAT</b><br>FLOAT16"])
def test_a_readme_cell_that_says_more_keeps_a_removed_dtype(cli, tree, cell):
    found = tree(operator().replace("结果 | FLOAT、FLOAT16", f"结果 | {cell}"))
    assert left_in(README, cli, "remove-row", DEF, "2") == ["no SoC has `DT_FLOAT16` for output `y` any more"]
    assert cell in found.read(README)


def test_a_new_readme_row_does_not_take_its_neighbours_type(cli, tree):
    found = tree(operator().replace("| scale |", "| scale（double） |"))
    edit(cli, "add-attribute", DEF, "mode", "--type", "Int", "--default", "1")
    assert "| mode |" in found.read(README)


def test_a_computed_build_list_is_only_listed(cli, tree):
    script = 'if a; then\nCUSTOM_OPS="foo"\nSOC_ARG=ascend910b\nelse\nCUSTOM_OPS="${X};bar"\nSOC_ARG=ascend950\nfi\n'
    found = tree(files(others={"build_aclnn.sh": script}))
    assert len(left_in("build_aclnn.sh", cli, "add-soc", DEF, "ascend950")) == 1
    assert found.read("build_aclnn.sh") == script
