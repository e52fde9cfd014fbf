import csv
import io
from pathlib import Path

import pytest

from ascend_analyzers.base.commands import CommandError, Invocation
from tests.cases.fixtures import AWKWARD, DEF, FOO, HEADER, HOST, TILING, TTK, found, generate, operator

COLUMNS = "x_shape,x_dtype,x_format,bias_shape,bias_dtype,bias_format,y_shape,y_dtype,y_format,axis"


def rows(tree, name):
    return list(csv.DictReader(io.StringIO(tree.read(name))))


def test_tiling_csv_has_a_row_for_each_dtype_row(tree):
    foo = tree(operator())
    assert "lacks the CSV loader" in generate(foo, "tiling-csv").message
    tail = "-1,18446744073709551615,,TODO: set shapes; tiling key and hash"
    assert foo.read(TILING).split("\n") == [
        f"case_name,expectResult,{COLUMNS},expectTilingKey,expectTilingDataHash,case_annotation",
        f"foo_row1_float,SUCCESS,16 16,FLOAT,ND,16 16,FLOAT,ND,16 16,FLOAT,ND,{tail}",
        f"foo_row2_bf16_float,SUCCESS,16 16,BF16,ND,16 16,FLOAT,ND,16 16,BF16,ND,{tail}",
        "",
    ]


def test_host_tests_go_where_the_build_looks(tree):
    foo = tree(operator({"tests/ut/framework_normal/common/op_host_csv_case_loader.h": ""}))
    outcome = generate(foo, "host-tests")
    assert outcome.data["notes"] == []
    stems = ["arch22/test_foo_tiling", "test_foo_shape_infershape", "test_foo_dtype_infershape"]
    expected = [f"{HOST}/{stem}{suffix}" for stem in stems for suffix in (".cpp", ".csv")] + [HEADER]
    expected += [f"{folder}/CMakeLists.txt" for folder in ("foo/tests", "foo/tests/ut", HOST, f"{HOST}/arch22")]
    assert sorted(outcome.data["created"]) == sorted(map(foo.path, expected))
    assert generate(foo, "host-tests").change is None


@pytest.mark.parametrize("definition", [FOO, AWKWARD])
def test_the_checker_finds_nothing_in_what_is_generated(tree, definition):
    foo = tree(operator(definition=definition))
    for kind in ("host-tests", "ttk-csv"):
        generate(foo, kind)
    assert found(foo) == []
    assert [lens.title for lens in foo.analysis.lenses(foo.path(DEF))] == [
        "CSV tests cover 2 of 2 dtype rows on ascend910b"
    ]


def test_ttk_csv(tree):
    foo = tree(operator(definition=AWKWARD))
    generate(foo, "ttk-csv")
    case = rows(foo, TTK)[1]
    assert case["input_shapes"] == "((16, 16, 16), None, ((16, 16),))"
    assert case["input_dtypes"] == "('bfloat16', 'int64', ('bfloat16',))"
    assert case["attributes"].endswith("'flags': [True, False], 'EOF': [[1, 2], [3]]}")
    assert (case["op_name"], case["remark"]) == ("foo", "TODO: set shapes; group")


def test_rows_that_the_loader_cannot_express_are_skipped_and_reported(tree):
    definition = FOO.replace("BF16});", "BF16}).Format({ge::FORMAT_FRACTAL_NZ_C0_16, ge::FORMAT_ND});", 1)
    foo = tree(operator(definition=definition))
    message = generate(foo, "tiling-csv").message
    assert "skipped 1 dtype row (1): the CSV loader cannot express `FRACTAL_NZ_C0_16`" in message
    assert [case["x_dtype"] for case in rows(foo, TILING)] == ["BF16"]


def test_a_choice_of_soc_is_asked_for(tree):
    foo = tree(operator(definition=FOO + 'this->AICore().AddConfig("ascend950");'))
    choices = foo.analysis.run(Invocation("ascend.generate", foo.path(DEF), None, {"kind": "tiling-csv"}))
    assert (choices.argument, choices.options) == ("soc", ["ascend950", "ascend910b"])
    assert generate(foo, "tiling-csv", soc="ascend950").data["created"] == [foo.path(TILING.replace("22", "35"))]
    with pytest.raises(CommandError, match="does not support `ascend310p`"):
        generate(foo, "tiling-csv", soc="ascend310p")


def test_a_broken_table_is_declined(tree):
    foo = tree(operator(definition=FOO.replace("ge::DT_FLOAT, ge::DT_FLOAT", "ge::DT_FLOAT")))
    with pytest.raises(CommandError, match="lists have 1 and 2 entries"):
        generate(foo, "tiling-csv")


def test_templates_can_be_overridden(tree):
    templates = {"templates/license.txt": "(c) ACME\n\nfor @type@", "templates/arch.cmake.in": "add(@op@ ${X})"}
    foo = tree(operator(templates), template_dir="templates")
    generate(foo, "host-tests")
    assert foo.read(HEADER).startswith("// (c) ACME\n//\n// for Foo\n\n// The rows")
    assert foo.read(f"{HOST}/arch22/CMakeLists.txt") == "# (c) ACME\n#\n# for Foo\n\nadd(foo ${X})\n"
    assert foo.read(TILING).startswith("case_name,")


def test_a_misspelt_placeholder_is_named(tree):
    foo = tree(operator({"templates/param.h.in": "@typo@"}), template_dir="templates")
    with pytest.raises(CommandError, match=r"param\.h\.in uses `@typo@`"):
        generate(foo, "param-h")


@pytest.mark.parametrize("newline, ending", [("\n", "\n"), ("\n", ""), ("\r\n", "\r\n")])
def test_extending_keeps_every_cell(tree, newline, ending):
    foo = tree(operator())
    header = "case_name,expectResult,core_num,x_dtype,output_y_dtype,case_annotation"
    foo.write(TILING, newline.join([header, "foo_row2_bf16_float,SUCCESS,24,FLOAT,FLOAT,中文"]) + ending)
    [old] = rows(foo, TILING)
    assert "added 10 columns and 1 row" in generate(foo, "tiling-csv").message
    kept, new = rows(foo, TILING)
    assert {column: text for column, text in kept.items() if text} == old
    assert [new[c] for c in ("case_name", "core_num", "output_y_dtype")] == ["foo_row2_bf16_float_2", "24", "BF16"]
    assert list(new)[-1] == "case_annotation" and foo.read(TILING).count(newline) == 3
    assert generate(foo, "tiling-csv").change is None


def test_extending_a_ttk_file_with_a_short_row(tree):
    text = """\
        testcase_name,op_name,input_shapes,input_dtypes,output_dtypes,output_shapes,priority
        a,foo,"((2,), None)","('float32',)","('float32',)",ELEWISE"""
    foo = tree(operator({TTK: text}))
    generate(foo, "ttk-csv")
    old, new = rows(foo, TTK)
    assert (old["output_shapes"], old["attributes"], new["attributes"]) == ("ELEWISE", "", "{'axis': -1}")
    assert found(foo) == []


@pytest.mark.parametrize("text", ["caseName,m\na,1\n", "case_name,x_dtype\na\n"])
def test_a_file_that_is_not_understood_is_kept(tree, text):
    foo = tree(operator())
    foo.write(TILING, text)
    assert "cannot be extended" in generate(foo, "tiling-csv").message
    assert Path(foo.path(TILING)).read_text() == text


def test_an_empty_file_is_filled(tree):
    foo = tree(operator())
    foo.write(TILING, "")
    assert "added 2 rows" in generate(foo, "tiling-csv").message
    assert len(rows(foo, TILING)) == 2


def test_an_operator_without_tensors_gets_one_case(tree):
    foo = tree(operator(definition='this->Attr("n").Int(); this->AICore().AddConfig("ascend910b");'))
    generate(foo, "host-tests")
    generate(foo, "ttk-csv")
    assert [case["n"] for case in rows(foo, TILING)] == ["1"] and found(foo) == []


def test_no_driver_is_written_for_a_struct_that_the_header_lacks(tree):
    foo = tree(operator({f"{HOST}/arch22/foo_param.h": "struct FooTilingUtParam {};"}))
    outcome = generate(foo, "host-tests")
    assert [Path(path).name for path in outcome.data["created"] if path.endswith((".cpp", ".h"))] == [
        "test_foo_tiling.cpp"
    ]
    assert "foo_param.h has no `FooInferShapeUtParam`" in outcome.message


def test_optional_inputs_are_given_where_they_alone_tell_rows_apart(tree):
    rows_of_bias = FOO.replace("DT_BF16", "DT_FLOAT").replace("FLOAT});\nthis->Output", "BF16});\nthis->Output")
    foo = tree(operator(definition=rows_of_bias))
    generate(foo, "ttk-csv")
    assert ["None" in case["input_shapes"] for case in rows(foo, TTK)] == [True, False]


@pytest.mark.parametrize(("bias", "covered"), [("{{4}, {4}}", 1), ("{{}, {}}", 2)])
def test_an_optional_tensor_that_is_given_counts_for_coverage(tree, bias, covered):
    test = f"""gert::TilingContextPara para("Foo", {{{{{{{{4}}, {{4}}}}, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{{bias}, ge::DT_FLOAT, ge::FORMAT_ND}}}}, {{{{{{{{4}}, {{4}}}}, ge::DT_FLOAT, ge::FORMAT_ND}}}}, &info);"""
    rows_of_bias = FOO.replace("DT_BF16", "DT_FLOAT").replace("FLOAT});\nthis->Output", "BF16});\nthis->Output")
    foo = tree(operator({f"{HOST}/test_foo_tiling.cpp": test}, rows_of_bias))
    assert foo.analysis.lenses(foo.path(DEF))[0].title.startswith(f"C++ tests cover {covered} of 2")


def test_a_context_that_is_built_by_hand_counts_for_coverage(tree):
    test = "auto holder = gert::TilingContextFaker().NodeInputTd(0, ge::DT_BF16, ND, ND).Build();"
    foo = tree(operator({f"{HOST}/test_foo_tiling.cpp": test}))
    assert [lens.title for lens in foo.analysis.lenses(foo.path(DEF))] == [
        "C++ tests cover 1 of 2 dtype rows; untested: 1"
    ]


def test_a_cpp_test_covers_only_the_socs_of_its_folder(tree):
    test = "gert::TilingContextFaker().NodeInputTd(0, ge::DT_BF16, ND, ND).Build();"
    foo = tree(operator({f"{HOST}/arch35/test_foo_tiling.cpp": test}, FOO + 'this->AICore().AddConfig("ascend950");'))
    assert [lens.title.split(";")[0] for lens in foo.analysis.lenses(foo.path(DEF))] == [
        "C++ tests cover 0 of 2 dtype rows on ascend910b",
        "C++ tests cover 1 of 2 dtype rows on ascend950",
    ]
