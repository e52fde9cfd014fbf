"""A fix leaves no new finding behind in the operator's other files."""

import json

import pytest

from tests.operator.fixtures import BINARY, KERNEL, PROTO, SOC, TENSORS, binary, entry, files, summary, tensor

TYPES = "TensorType({DT_FLOAT, DT_FLOAT16})"
X, B, Y = f".INPUT(x, {TYPES})", f".INPUT(b, {TYPES})", f".OUTPUT(y, {TYPES})"
DTYPES = ("float32", "float16")
AXIS = {"name": "axis", "dtype": "int", "value": 3}
EPS = {"name": "eps", "dtype": "float", "value": None}
ATTRIBUTES = 'this->Attr("axis").Int();\nthis->Attr("eps").Float();\n'
WITH_B = TENSORS.replace("this->Output", 'this->Input("b").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});\nthis->Output')


def chain(*links):
    return "\n".join(["REG_OP(Foo)", *links, ".OP_END_FACTORY_REG(Foo)"])


def entries(**more):
    return binary(*(entry(dtype, **more) for dtype in DTYPES))


def entries_with_b():
    pairs = zip(DTYPES, reversed(DTYPES), strict=True)
    return binary(*(entry(x, inputs=[tensor("x", x, index=0), tensor("b", b, index=1)]) for x, b in pairs))


def listed(found, key, *fields):
    """Of the first entry. The file keeps the layout that `binary` gave it."""
    document = json.loads(found.read(BINARY))
    assert found.read(BINARY) == json.dumps(document, indent=2) + "\n"
    return [tuple(member.get(field) for field in fields) for member in document["op_list"][0][key]]


def test_a_rename_reaches_binary_configs_and_the_kernels_macros(tree):
    kernel = "__global__ void foo(GM_ADDR a, GM_ADDR y, GM_ADDR w, GM_ADDR t) { Run<DTYPE_X, DTYPE_X2>(); }"
    header = "foo/op_kernel/run.h"
    proto = chain(X.replace("x", "self"), Y)
    found = tree(files(others={header: "#if ORIG_DTYPE_X\n#endif"}, proto=proto, binary=entries(), kernel=kernel))
    assert summary(found.fix("proto-name", "definition")) == []
    assert "Run<DTYPE_SELF, DTYPE_X2>" in found.read(KERNEL)
    assert found.read(header) == "#if ORIG_DTYPE_SELF\n#endif\n"


@pytest.mark.parametrize("stated", ["", ".ParamType(REQUIRED)"])
def test_optionality_reaches_overrides_and_binary_configs(tree, stated):
    config = f"""OpAICoreConfig config("ascend910b");
config.Input("x"){stated}.DataType({{ge::DT_FLOAT, ge::DT_FLOAT16}});
this->AICore().AddConfig("ascend910b", config);"""
    found = tree(files(TENSORS + config, proto=chain(X.replace("INPUT", "OPTIONAL_INPUT"), Y), binary=entries()))
    assert summary(found.fix("proto-optionality", "definition")) == []
    assert listed(found, "inputs", "paramType") == [("optional",)]


def test_an_attribute_that_becomes_optional_takes_the_irs_default(tree):
    definition = TENSORS + 'this->Attr("eps").AttrType(REQUIRED).Float();\n' + SOC
    found = tree(files(definition, proto=chain(X, Y, ".ATTR(eps, Float, 0.5)"))).fix("proto-optionality", "definition")
    assert (summary(found), ".AttrType(OPTIONAL).Float(0.5);" in found.read("foo/op_host/foo_def.cpp")) == ([], True)


@pytest.mark.parametrize(
    ("rule", "links", "expected"),
    [
        ("proto-order", ["eps, Float", "axis, Int"], [("eps", "float", None), ("axis", "int", 3)]),
        ("proto-attr-type", ["axis, Int", "eps, ListFloat"], [("axis", "int", 3), ("eps", "list_float", None)]),
        (
            "proto-missing-member",
            ["axis, Int", "mode, String", "eps, Float"],
            [("axis", "int", 3), ("mode", "string", None), ("eps", "float", None)],
        ),
    ],
)
def test_a_change_of_attributes_reaches_binary_configs(tree, rule, links, expected):
    proto = chain(X, Y, *(f".REQUIRED_ATTR({link})" for link in links))
    found = tree(files(TENSORS + ATTRIBUTES + SOC, proto=proto, binary=entries(attrs=[AXIS, EPS])))
    assert summary(found.fix(rule, "definition")) == []
    assert listed(found, "attrs", "name", "dtype", "value") == expected


def test_a_new_input_reaches_binary_configs(tree):
    found = tree(files(proto=chain(B, X, Y), binary=entries())).fix("proto-missing-member")
    assert (summary(found), listed(found, "inputs", "name")) == ([], [("b",), ("x",)])


def test_reordered_inputs_keep_their_dtypes_and_get_new_indices(tree):
    found = tree(files(WITH_B + SOC, proto=chain(B, X, Y), binary=entries_with_b())).fix("proto-order", "definition")
    assert summary(found) == []
    assert listed(found, "inputs", "name", "index", "dtype") == [("b", 0, "float16"), ("x", 1, "float32")]


def test_a_tensor_that_the_entries_lack_takes_the_dtype_of_their_row(tree):
    found = tree(files(WITH_B + SOC, binary=entries())).fix("binary-param-mismatch")
    assert (summary(found), listed(found, "inputs", "name", "dtype")) == ([], [("x", "float32"), ("b", "float16")])


def test_a_tensor_that_only_the_entries_have_is_removed(tree):
    found = tree(files(binary=entries_with_b())).fix("binary-param-mismatch")
    assert (summary(found), listed(found, "inputs", "name")) == ([], [("x",)])


def test_a_misspelt_key_does_not_lead_another_fix_astray(tree):
    found = tree(files(binary=binary(entry("float32")).replace('"dtype"', '"dtpye"'))).fix("binary-missing-dtype")
    assert summary(found.fix("binary-malformed")) == []


def test_a_default_of_the_irs_type_stays_an_enumerator(tree):
    definition = TENSORS + 'this->Attr("to").AttrType(OPTIONAL).Int(3);\n' + SOC
    fixture = files(definition, proto=chain(X, Y, ".ATTR(to, Type, DT_INT64)"))
    [finding] = tree(fixture).findings()
    assert [fix.title for fix in finding.fixes] == ["Use ge::DT_INT64 in the definition", "Use DT_INT32 in the IR"]
    assert ".ATTR(to, Type, DT_INT32)" in tree(fixture).fix("proto-attr-default", "in the IR").read(PROTO)


def test_entries_that_are_alike_get_different_rows(tree):
    alike = (entry("float32", name, outputs=[]) for name in ("Foo_1", "Foo_2"))
    found = tree(files(TENSORS.replace("DT_FLOAT16", "DT_FLOAT", 1) + SOC, binary=binary(*alike)))
    assert summary(found.fix("binary-param-mismatch")) == []
