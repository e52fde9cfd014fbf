"""The header and the driver decide what a column is."""

import pytest

from tests.cases.fixtures import FOO, HEADER, TILING, found, generate, operator

DRIVER = TILING.replace(".csv", ".cpp")
CASE = {"caseName": "a", "result": "SUCCESS", "inShape": "2", "inDtype": "FLOAT", "inFormat": "ND"}
CASE |= {"outShape": "2", "outDtype": "FLOAT", "outFormat": "ND", "y_dtype": "7"}
PARAM = """
struct FooTilingUtParam {
    FooTilingUtParam(const csv_map &row) {
        case_name = ReadMap(row, "caseName");
        expectResult = Str2StatusGE(ReadMap(row, "result"));
        GetTensorGE(row, "inShape", "inDtype", "inFormat", first);
        GetTensorGE(row, "outShape", "outDtype", "outFormat", last);
        number = std::stoll(ReadMap(row, "y_dtype"));
    }
};
"""
INPUTS = "{param.first, {{}, ge::DT_FLOAT, ge::FORMAT_ND}}"
TEST = f"""
#include "../foo_param.h"
TEST_P(Foo, rows) {{
    gert::TilingContextPara context("Foo", {INPUTS}, {{param.last}},
        {{{{"axis", AnyValue::CreateFrom<int64_t>(param.number)}}}}, &info);
    ExecuteTestCase(context, param.expectResult);
}}
INSTANTIATE_TEST_SUITE_P(Foo, Foo,
    testing::ValuesIn(GetCasesFromCsv<FooTilingUtParam>(ReplaceFileExtension2Csv(__FILE__))),
    PrintCaseInfoString<FooTilingUtParam>);
"""


def suite(tree, cells=(), *, rows=1, driver=TEST, param=PARAM, end="\n"):
    case = CASE | dict(cells)
    foo = tree(operator({HEADER: param, DRIVER: driver}))
    lines = [",".join((case | {"caseName": f"case{n}"}).values()) for n in range(rows)]
    foo.write(TILING, end.join([",".join(case), *lines, ""]))
    return foo


def test_aliases_camel_case_and_a_constant_from_the_driver(tree):
    assert found(suite(tree)) == []
    assert found(suite(tree, {"outDtype": "INT8"})) == ["warning[csv-not-in-definition] INT8"]


def test_a_row_outside_the_table_is_info_and_a_placeholder_is_nothing(tree):
    assert found(suite(tree, {"outDtype": "BF16"})) == ["info[csv-combination] BF16"]
    assert found(suite(tree, {"outDtype": "INT8", "outShape": "0"})) == []


def test_a_driver_that_leaves_out_a_position(tree):
    [finding] = suite(tree, driver=TEST.replace(INPUTS, "{param.first}")).findings("csv-stale-header")
    assert "`bias`" in finding.message


def test_a_hash_matters_only_if_it_is_read(tree):
    assert found(suite(tree, {"expectTilingDataHash": "todo"})) == ["hint[csv-unknown-column] expectTilingDataHash"]
    reading = PARAM.replace("number =", 'hash = ReadMap(row, "expectTilingDataHash");\nnumber =')
    comparing = TEST.replace("param.expectResult", "param.expectResult, param.hash")
    foo = suite(tree, {"expectTilingDataHash": "todo"}, param=reading, driver=comparing)
    assert found(foo) == ["warning[csv-tiling-expectation] todo"]


def test_crlf_is_an_error_only_if_it_loses_a_value(tree):
    def severities(cells):
        return [f.severity.label for f in suite(tree, cells, end="\r\n").findings("csv-line-endings")]

    assert severities({}) == ["error"]
    assert "error" not in severities({"note": ""})


@pytest.mark.parametrize(
    ("reader", "counts", "expected"),
    [
        ("GetTensorGE", "param.inputInstance, ", 1),
        ("GetTensorGE", "", 0),
        ("GetTensorListGE", "param.inputInstance, ", 0),
    ],
)
def test_a_tensor_without_a_shape_is_present_only_if_it_is_counted(tree, reader, counts, expected):
    param, driver = (
        PARAM.replace('GetTensorGE(row, "out', f'{reader}(row, "out'),
        TEST.replace("&info", counts + "&info"),
    )
    assert len(suite(tree, {"outShape": ""}, param=param, driver=driver).findings("csv-partial-tensor")) == expected


def test_one_misspelling_down_a_file_is_one_finding_with_one_fix(tree):
    foo = suite(tree, {"inDtype": "FLOAT32", "outDtype": "FLOAT32"}, rows=40)
    [finding] = foo.analysis.findings_in(foo.path(TILING))
    assert (finding.rule, finding.count, len(finding.fixes[0].edits)) == ("csv-unknown-dtype", 80, 80)


@pytest.mark.parametrize("text", ["", "caseName,res"])
def test_a_file_that_is_empty_or_cut_fails(tree, text):
    foo = suite(tree)
    foo.write(TILING, text)
    assert [finding.rule for finding in foo.findings()] == ["unreadable-file"]


@pytest.mark.parametrize("default", ["=1+1", "+a", "@a", "-a"])
def test_no_generated_cell_is_a_formula(tree, default):
    foo = tree(operator(definition=FOO + f'this->Attr("mode").AttrType(OPTIONAL).String("{default}");\n'))
    generate(foo, "tiling-csv")
    assert "mode" in foo.read(TILING) and f",{default}" not in foo.read(TILING)


def test_tests_of_one_soc_do_not_cover_another(tree):
    foo = tree(operator(definition=FOO + 'this->AICore().AddConfig("ascend950");\n'))
    generate(foo, "tiling-csv", soc="ascend950")
    titles = [lens.title for lens in foo.analysis.lenses(foo.path("foo/op_host/foo_def.cpp"))]
    assert titles == [
        "CSV tests cover 0 of 2 dtype rows on ascend910b; untested: 1, 2",
        "CSV tests cover 2 of 2 dtype rows on ascend950",
    ]


def test_extending_adds_only_what_the_header_reads_as_it_reads_it(tree):
    foo = suite(tree, param=PARAM.replace("std::stoll(", "Str2DTypeGE("), cells={"y_dtype": "INT8"})
    generate(foo, "tiling-csv")
    header, _, new = (line.split(",") for line in foo.read(TILING).splitlines())
    assert header == [*CASE, "case_annotation"] and new[header.index("y_dtype")] == "INT8"
