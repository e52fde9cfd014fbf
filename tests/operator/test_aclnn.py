import pytest

from tests.operator.fixtures import DEF, SOC, files, summary

GENERATED = "add_modules_sources(OPTYPE foo ACLNNTYPE aclnn)"
X = 'this->Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});\n'
REFUSED = {
    'Output("y").Follow("x").Version(1)': "output `y` has a `Version`",
    'Input("b").Follow("x").Version(1)': "input `b` has a `Version`",
    'Attr("a").Int().Version(2)': "attribute `a` has a `Version` but is not optional",
    'Output("y").Follow("x").ValueDepend(OPTIONAL)': "output `y` cannot have `ValueDepend`",
    'Input("s").Scalar().To("x").ValueDepend(OPTIONAL)': "both a scalar and `ValueDepend`",
    'Input("n").DataType({ge::DT_FLOAT, ge::DT_INT64}).ValueDepend(REQUIRED)': "not `DT_FLOAT` and `DT_INT64`",
    'Input("n").DataType({ge::DT_INT64, ge::DT_INT32}).ValueDepend(REQUIRED)': "row 2 with `DT_INT32` has no twin",
}


@pytest.mark.parametrize(("chain", "words"), REFUSED.items())
def test_what_the_generator_refuses(tree, chain, words):
    definition = f"{X}this->{chain};\n{SOC}"
    assert summary(tree(files(definition, cmake=GENERATED.replace("aclnn)", "aclnn_exclude)")))) == []
    found = tree(files(definition, cmake=GENERATED))
    [finding] = found.findings()
    assert finding.rule == "aclnn-unsupported" and words in finding.message
    assert found.text(finding.related[0].span) == "aclnn"
    assert summary(found.fix("aclnn-unsupported", "Remove")) == []


@pytest.mark.parametrize(
    "chain",
    [
        'Input("b").ParamType(OPTIONAL).Follow("x").Version(1)',
        'Attr("a").AttrType(OPTIONAL).Int(1).Version(1)',
        'Input("n").DataType({ge::DT_FLOAT, ge::DT_FLOAT}).ValueDepend(REQUIRED)',
        'Input("n").DataTypeList({ge::DT_INT32, ge::DT_INT64}).ValueDepend(REQUIRED)',
    ],
)
def test_what_the_generator_accepts(tree, chain):
    assert summary(tree(files(f"{X}this->{chain};\n{SOC}", cmake=GENERATED))) == []


def test_the_missing_twin_row_is_added(tree):
    chain = 'this->Input("n").DataType({ge::DT_INT64, ge::DT_INT32}).ValueDepend(REQUIRED);\n'
    found = tree(files(X + chain + SOC, cmake=GENERATED)).fix("aclnn-unsupported", "Add the row")
    assert "ge::DT_FLOAT16, ge::DT_FLOAT16});" in found.read(DEF) and "ge::DT_INT32, ge::DT_INT64})" in found.read(DEF)
    assert summary(found) == []


@pytest.mark.parametrize(("target", "count"), [("op_host_aclnnInner", 1), ("op_host_aclnnExc", 0)])
def test_a_definition_that_is_added_by_hand_goes_by_its_target(tree, target, count):
    cmake = f"target_sources({target} PRIVATE foo_def.cpp)\n{GENERATED}"
    assert len(tree(files(f'{X}this->Attr("a").Int().Version(2);\n{SOC}', cmake=cmake)).findings()) == count
