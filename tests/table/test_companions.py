import json

import pytest

from tests.operator.fixtures import BINARY, CMAKE, DEF, OPTIONS, PROTO, SOC, TENSORS, binary, entry, files, tensor
from tests.table.editing import dtypes, edit, refusal, run

KERNELS = binary(entry("float32"), entry("float16"))
COPY = BINARY.replace("ascend910b", "ascend910_93")


def ir(x, y='"T"', symbol="TensorType({DT_FLOAT, DT_FLOAT16})"):
    return f"REG_OP(Foo)\n.INPUT(x, {x})\n.OUTPUT(y, {y})\n.DATATYPE(T, {symbol})\n.OP_END_FACTORY_REG(Foo)\n"


def kernels(tree, path=BINARY):
    return [found["inputs"][0]["dtype"] for found in json.loads(tree.read(path))["op_list"]]


def test_a_new_row_reaches_the_binary_config_and_the_ir_and_only_the_ir_keeps_it(tree):
    found = tree(files(binary=KERNELS, proto=ir("TensorType({ge::DT_FLOAT, ge::DT_FLOAT16})")))
    before = [found.read(name) for name in (DEF, BINARY)]
    outcome = edit(found, "duplicateRow", DEF, row=1, dtype="DT_BF16")
    assert outcome.data["files"] == [name.removeprefix("foo/") for name in (DEF, BINARY, PROTO)]
    assert kernels(found) == ["float32", "float16", "bfloat16"]
    assert "ge::DT_FLOAT16, ge::DT_BF16})" in found.read(PROTO)
    assert found.findings() == []
    assert "keeps `DT_BF16`" in edit(found, "removeRow", DEF, row=2).message
    assert [found.read(name) for name in (DEF, BINARY)] == before
    assert "DT_BF16" in found.read(PROTO)


def test_each_kernel_of_the_row_is_repeated(tree):
    def variant(dtype, value):
        return entry(dtype, f"{dtype}{value}", attrs=[{"name": "a", "dtype": "bool", "value": value}])

    config = binary(variant("float32", True), variant("float32", False), variant("float16", None))
    found = tree(files(TENSORS + 'this->Attr("a").Bool();\n' + SOC, binary=config))
    edit(found, "duplicateRow", DEF, row=1, dtype="DT_BF16")
    assert [added["attrs"][0]["value"] for added in json.loads(found.read(BINARY))["op_list"][3:]] == [True, False]


def test_a_kernel_that_serves_by_width_is_neither_repeated_nor_removed(tree):
    wide = {
        side: [tensor(name, "float16", dtype_match_mode="DtypeByte")]
        for side, name in (("inputs", "x"), ("outputs", "y"))
    }
    found = tree(files(binary=binary(entry("float32"), entry("float16") | wide, entry("bool"))))
    edit(found, "duplicateRow", DEF, row=2, dtype="DT_BF16")
    edit(found, "removeRow", DEF, row=2)
    edit(found, "removeRow", DEF, row=1)
    assert kernels(found) == ["float16", "bool"]


def test_of_kernels_that_differ_in_format_only_the_rows_own_goes(tree):
    packed = entry("float16", "packed") | {"inputs": [tensor("x", "float16", format="NCHW")]}
    table = TENSORS.replace("DT_FLOAT,", "DT_FLOAT16,").replace(");", ").Format({ge::FORMAT_NCHW, ge::FORMAT_ND});", 1)
    found = tree(files(table + SOC, binary=binary(packed, entry("float16"))))
    edit(found, "removeRow", DEF, row=1)
    assert [kept["bin_filename"] for kept in json.loads(found.read(BINARY))["op_list"]] == ["Foo_float16"]


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        ({BINARY: KERNELS[:-3]}, "mend `ascend910b/foo_binary.json` first: not valid JSON"),
        ({BINARY: binary(entry("float32", outputs=[]))}, "its number of tensors"),
        ({PROTO: "REG_OP(Foo).INPUT(x"}, "mend the IR first"),
    ],
)
def test_a_file_that_cannot_follow_stops_the_edit(tree, others, reason):
    assert reason in refusal(tree(files(others=others)), "duplicateRow", DEF, row=1, dtype="DT_BF16")


@pytest.mark.parametrize("types", ["TensorType::ALL()", 'Promote({"T", "T"})', "TYPES"])
def test_an_ir_that_does_not_list_the_dtypes_is_left_alone(tree, types):
    found = tree(files(proto="#define TYPES TensorType({DT_FLOAT, DT_FLOAT16})\n" + ir(types, types)))
    assert edit(found, "duplicateRow", DEF, row=1, dtype="DT_INT8").data["files"] == ["op_host/foo_def.cpp"]


def test_adding_and_removing_a_row_that_the_ir_always_had_leaves_no_trace(tree):
    wide = ir(*["TensorType({DT_FLOAT, DT_FLOAT16, DT_INT32})"] * 2)
    found = tree(files(proto=wide))
    before = found.read(DEF)
    edit(found, "duplicateRow", DEF, row=1, dtype="DT_INT32")
    edit(found, "removeRow", DEF, row=2)
    assert (found.read(DEF), found.read(PROTO)) == (before, wide)


def test_a_new_soc_reaches_the_build_files(tree):
    cmake = """\
    set(UNITS "ascend910b" "ascend950")
    set(FOLDERS "arch22;arch35")
    add_modules_sources(OPTYPE foo ACLNNTYPE aclnn COMPUTE_UNIT ${UNITS} TILING_DIR ${FOLDERS})
    add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)
    add_kernel_sources(COMPUTE_UNITS ascend950)
    if (UNIT STREQUAL "ascend910b")
    endif()
    """
    options = '[{"name": "Foo", "compute_units": ["ascend910b"], "compile_options": {"ascend910b": ["-g"]}}]'
    key = BINARY.replace("binary.json", "simplified_key.ini")
    table = TENSORS + SOC + SOC.replace("910b", "950")
    found = tree(files(table, {key: "[Foo]\ndefault=0"}, binary=KERNELS, cmake=cmake, options=options))
    outcome = edit(found, "addSoc", DEF, soc="ascend910_93")
    assert SOC + SOC.replace("910b", "910_93") in found.read(DEF)
    assert found.read(CMAKE).splitlines()[:2] == [
        'set(UNITS "ascend910b" "ascend950" "ascend910_93")',
        'set(FOLDERS "arch22;arch35;arch22")',
    ]
    assert "UNITS ascend910b ascend910_93 AUTO_SYNC false)\nadd_kernel_sources(COMPUTE_UNITS ascend950)" in found.read(
        CMAKE
    )
    [read] = json.loads(found.read(OPTIONS))
    assert (read["compute_units"], read["compile_options"]["ascend910_93"]) == (["ascend910b", "ascend910_93"], ["-g"])
    assert (found.read(COPY), found.read(key.replace("910b", "910_93"))) == (found.read(BINARY), found.read(key))
    assert outcome.data["notes"] == ["The condition at CMakeLists.txt:6 names `ascend910b`, and is left to you."]


def test_a_new_soc_takes_the_config_as_it_was_for_the_one_at_the_cursor(tree):
    found = tree(f"""
{TENSORS}OpAICoreConfig c("ascend910b");
this->AICore().Add$0Config("ascend910b", c); // A2
c.Output("y").DataType({{ge::DT_INT8, ge::DT_INT8}});
this->AICore().AddConfig("ascend950", c);""")
    assert "may need porting" in edit(found, "addSoc", soc="ascend350").message
    assert '// A2\nthis->AICore().AddConfig("ascend350", c);\n' in found.body()
    assert dtypes(found)["ascend350"] == ["FLOAT FLOAT", "FLOAT16 FLOAT16"]


def test_a_new_soc_gets_neither_rows_nor_kernels_that_its_hardware_lacks(tree):
    found = tree(files(TENSORS.replace("FLOAT16", "BF16") + SOC, binary=binary(entry("float32"), entry("bfloat16"))))
    edit(found, "addSoc", DEF, soc="ascend310p")
    assert dtypes(found, DEF) == {"ascend310p": ["FLOAT FLOAT"], "ascend910b": ["FLOAT FLOAT", "BF16 BF16"]}
    assert kernels(found, BINARY.replace("910b", "310p")) == ["float32"]


def test_an_existing_config_is_completed_and_a_faulty_one_is_not_copied(tree):
    found = tree(files(binary=binary(entry("float32"))))
    outcome = run(found, "addSoc", DEF, soc="ascend910_93")
    assert outcome.change.creates == () and "not copied" in outcome.message
    found = tree(files(binary=KERNELS, others={COPY: binary(entry("bool"))}))
    edit(found, "addSoc", DEF, soc="ascend910_93")
    assert kernels(found, COPY) == ["bool", "float32", "float16"]


def test_an_operator_without_tensors_has_no_rows_but_can_gain_a_soc(tree):
    found = tree('this->Attr("sizes").ListInt();\n' + SOC)
    assert "no tensors" in refusal(found, "removeRow")
    edit(found, "addSoc", soc="ascend950")
    assert list(found.operator()["socs"]) == ["ascend910b", "ascend950"]


def test_the_first_soc_and_the_presets(tree):
    found = tree(TENSORS)
    edit(found, "addSoc", soc="ascend910b")
    assert found.body() == TENSORS + SOC
    presets = {"configurePresets": [{"cacheVariables": {"ASCEND_COMPUTE_UNIT": {"value": "ascend910b"}}}]}
    found.write("CMakePresets.json", json.dumps(presets))
    edit(found, "addSoc", soc="ascend910_93")
    assert '"ascend910b;ascend910_93"' in found.read("CMakePresets.json")


@pytest.mark.parametrize(
    ("fixture", "soc", "reason"),
    [
        (files(), "ascend910b", "already has"),
        (files(), "Ascend950", "unknown SoC `Ascend950`; did you mean `ascend950`?"),
        (files(TENSORS + 'for (auto s : {"ascend910b"}) this->AICore().AddConfig(s);'), "ascend950", "a loop"),
        (files(TENSORS + 'if (true) this->AICore().AddConfig("ascend910b");'), "ascend950", "a condition"),
        (
            files(cmake="add_modules_sources(OPTYPE foo COMPUTE_UNIT ${ALL})"),
            "ascend950",
            "CMakeLists.txt:1 is computed",
        ),
        (files('this->Input("x").DataType({ge::DT_BF16});\n' + SOC), "ascend310p", "no row is left"),
    ],
)
def test_declines_a_soc_with_the_reason(tree, fixture, soc, reason):
    assert reason in refusal(tree(fixture), "addSoc", DEF, soc=soc)
