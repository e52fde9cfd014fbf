import json
from pathlib import Path

import pytest
from inline_snapshot import snapshot

from tests.operator.fixtures import BINARY, DEF, NEW_REPOSITORY, SOC, TENSORS, binary, entry, files, summary, tensor

BOTH = (entry("float32"), entry("float16"))
ATTRIBUTES = 'this->Attr("axis").Int();\nthis->Attr("mode").AttrType(OPTIONAL).String("sum");\n'
AXIS, MODE = {"name": "axis", "dtype": "int", "value": 0}, {"name": "mode", "dtype": "string", "value": "sum"}


def test_a_config_that_covers_every_row_and_more(tree):
    assert summary(tree(files(binary=binary(*BOTH, entry("int8"))))) == []


def test_a_missing_row_points_at_its_dtype_and_at_the_config(tree):
    found = tree(
        files(
            """
            this->Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
            //                                           ^^^^^^^ warning[binary-missing-dtype] 1 row: all DT_BF16
            this->Output("y").Follow("x");
            this->AICore().AddConfig("ascend910b").AddConfig("ascend950");
            """,
            binary=binary(entry("float32")),
        )
    )
    [finding] = found.check()
    assert found.show(finding.related[0].span) == f"{BINARY}:3:4 op_list"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_fix_adds_the_entry_and_leaves_the_rest_untouched(tree, newline):
    before = """\
{ "op_type" : "Foo", "_comment": "半精度待补",
\t"op_list": [
\t\t{"bin_filename": "Foo_1",
\t\t "inputs": [{"name": "x", "dtype": "float32", "format": "ND", "shape": [-2]}],
\t\t "outputs": [{"name": "y", "dtype": "float32", "format": "ND", "shape": [ -2 ]}]}
\t]
}""".replace("\n", newline)
    found = tree(files(binary="{}"))
    Path(found.path(BINARY)).write_bytes(before.encode())
    after = found.fix("binary-missing-dtype", safe=False).read(BINARY)
    head, _, tail = before.rpartition(newline + "\t]")
    added = after.removeprefix(head).removesuffix(newline + "\t]" + tail)
    assert added.replace(newline, "\n") == snapshot("""\
,
\t\t{"bin_filename": "Foo_d3333d420e5fec5144019cb2bd80d4f9",
\t\t "inputs": [{"name": "x", "dtype": "float16", "format": "ND", "shape": [-2]}],
\t\t "outputs": [{"name": "y", "dtype": "float16", "format": "ND", "shape": [ -2 ]}]}\
""")
    assert added.count("\n") == added.count(newline)
    assert summary(found) == []


def test_the_fix_keeps_the_kernels_that_differ_only_in_an_attribute(tree):
    variants = [entry("float32", f"Foo_{mode}", attrs=[AXIS, MODE | {"value": mode}]) for mode in ("sum", "max")]
    found = tree(files(TENSORS + ATTRIBUTES + SOC, binary=binary(*variants))).fix("binary-missing-dtype")
    added = json.loads(found.read(BINARY))["op_list"][2:]
    assert [(e["inputs"][0]["dtype"], e["attrs"][1]["value"]) for e in added] == [
        ("float16", "sum"),
        ("float16", "max"),
    ]
    assert summary(found) == []


def test_an_empty_list_is_filled_from_the_definition(tree):
    tensors = 'this->Input("x").ParamType(DYNAMIC).DataType({ge::DT_BF16});\nthis->Output("y").Follow("x");\n'
    found = tree(files(tensors + ATTRIBUTES + SOC, binary=binary())).fix("binary-missing-dtype")
    assert json.loads(found.read(BINARY))["op_list"] == snapshot(
        [
            {
                "bin_filename": "Foo_b64f4bdb9ce5b8495b9d84f29b1e7c9c",
                "inputs": [
                    [
                        {
                            "name": "x",
                            "index": 0,
                            "dtype": "bfloat16",
                            "format": "ND",
                            "paramType": "dynamic",
                            "shape": [-2],
                        }
                    ]
                ],
                "outputs": [
                    {
                        "name": "y",
                        "index": 0,
                        "dtype": "bfloat16",
                        "format": "ND",
                        "paramType": "required",
                        "shape": [-2],
                    }
                ],
                "attrs": [
                    {"name": "axis", "dtype": "int", "value": None},
                    {"name": "mode", "dtype": "string", "value": None},
                ],
            }
        ]
    )
    assert summary(found) == []


def test_a_combination_is_missing_though_each_dtype_is_there(tree):
    tensors = 'this->Input("x").DataTypeList({ge::DT_FLOAT, ge::DT_FLOAT16});\n'
    tensors += 'this->Output("y").DataTypeList({ge::DT_FLOAT, ge::DT_FLOAT16});\n'
    assert summary(tree(files(tensors + SOC, binary=binary(*BOTH)))) == snapshot(
        [
            "warning[binary-missing-dtype] DT_FLOAT: the binary config of `ascend910b` has no kernel for 2 rows: "
            "(`x` DT_FLOAT; `y` DT_FLOAT16), (`x` DT_FLOAT16; `y` DT_FLOAT)"
        ]
    )


def test_each_soc_is_compared_with_its_own_rows(tree):
    override = """
        OpAICoreConfig config("ascend910b");
        config.Input("x").DataType({ge::DT_FLOAT});
        config.Output("y").DataType({ge::DT_FLOAT});
        this->AICore().AddConfig("ascend910b", config).AddConfig("ascend950");
    """
    only_float = binary(entry("float32"))
    found = tree(files(TENSORS + override, {BINARY.replace("910b", "950"): only_float}, binary=only_float))
    assert summary(found) == snapshot(
        [
            "warning[binary-missing-dtype] DT_FLOAT16: the binary config of `ascend950` has no kernel for 1 row: "
            "all DT_FLOAT16"
        ]
    )


@pytest.mark.parametrize(("dtype", "is_served"), [("DT_INT32", True), ("DT_INT64", False)])
def test_matching_by_width(tree, dtype, is_served):
    by_width = {"inputs": [tensor("x", "float32", dtype_match_mode="DtypeByte")], "outputs": []}
    found = tree(files(f'this->Input("x").DataType({{ge::{dtype}}});\n' + SOC, binary=binary(by_width)))
    assert (summary(found) == []) is is_served


def test_optional_tensors_bin_query_dtypes_and_catch_all_keys_are_no_gap(tree):
    optional = TENSORS + 'this->Input("b").ParamType(OPTIONAL).DataType({ge::DT_INT8, ge::DT_INT32});\n'
    entries = [e | {"inputs": [*e["inputs"], None]} for e in BOTH]
    assert summary(tree(files(optional + SOC, binary=binary(*entries)))) == []
    queried = TENSORS.replace(";", ".DataTypeForBinQuery({ge::DT_FLOAT, ge::DT_FLOAT});")
    assert summary(tree(files(queried + SOC, binary=binary(entry("float32"))))) == []
    assert summary(tree(files(binary=binary(entry("int8", simplified_key="diy,99"))))) == []


@pytest.mark.parametrize(
    ("attrs", "severity", "words"),
    [
        ([MODE, AXIS], "warning", "the order is `mode` and `axis`, but the definition's is `axis` and `mode`"),
        ([AXIS], "warning", "lack `mode`"),
        (None, "warning", "lack `axis` and `mode`"),
        ([AXIS, MODE, AXIS | {"name": "extra"}], "warning", "have `extra`, which the definition does not"),
        ([AXIS | {"name": "dim"}, MODE], "info", "attribute 0 is `dim`, but `axis` in the definition"),
        ([AXIS | {"dtype": "float"}, MODE], "info", "`axis` is `float`, but `Int` in the definition"),
    ],
)
def test_attributes_are_regenerated_with_their_values(tree, attrs, severity, words):
    entries = [e | ({"attrs": attrs} if attrs else {}) for e in BOTH]
    found = tree(files(TENSORS + ATTRIBUTES + SOC, binary=binary(*entries)))
    [finding] = found.findings()
    assert (finding.rule, finding.severity.label) == ("binary-attr-mismatch", severity)
    assert words in finding.message and finding.related[0].span.path == found.path(DEF)
    assert summary(found.fix("binary-attr-mismatch")) == []
    assert json.loads(found.read(BINARY))["op_list"][1]["attrs"][0]["value"] == (
        0 if attrs and "float" not in words else None
    )


def test_other_spellings_of_attribute_types(tree):
    attrs = [AXIS | {"dtype": "uint32"}, MODE | {"dtype": "str"}, {"name": "pads", "dtype": "listInt"}]
    definition = TENSORS + ATTRIBUTES + 'this->Attr("pads").ListInt();\n' + SOC
    assert summary(tree(files(definition, binary=binary(*(e | {"attrs": attrs} for e in BOTH))))) == []


def test_tensor_names_and_param_types(tree):
    entries = [e | {"inputs": [e["inputs"][0] | {"name": "self", "paramType": "optional"}]} for e in BOTH]
    found = tree(files(binary=binary(*entries)))
    assert summary(found) == snapshot(
        [
            "info[binary-param-mismatch] self: input 0 is `self` in the binary config of `ascend910b`, "
            "but `x` in the definition",
            "info[binary-param-mismatch] optional: input `x` is `optional` in the binary config of `ascend910b`, "
            "but `required` in the definition",
        ]
    )
    assert summary(found.fix("binary-param-mismatch").fix("binary-param-mismatch")) == []


def test_tensor_count(tree):
    found = tree(files(TENSORS + 'this->Input("b").Follow("x");\n' + SOC, binary=binary(*BOTH)))
    assert summary(found) == snapshot(
        [
            "warning[binary-param-mismatch] inputs: the definition has 2 inputs, "
            "against 1 in the binary config of `ascend910b`; only one of them has `b`"
        ]
    )


def test_a_virtual_input_and_a_renamed_in_place_output(tree):
    tensors = TENSORS.replace('"y"', '"x"') + 'this->Input("v").ParamType(VIRTUAL).Follow("x");\n'
    assert summary(tree(files(tensors + SOC, binary=binary(*BOTH)))) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (binary(*BOTH, op_type="Bar"), "Bar: `op_type` is `Bar`, but the definition registers `Foo`"),
        (binary(entry("float32", "Same"), entry("float16", "Same")), "Same: `bin_filename` `Same` is used twice"),
        (binary(*BOTH).replace("paramType", "param_type"), "param_type: unknown key `param_type` (4 times)"),
        (binary(*BOTH).replace("outputs", "output"), "output: unknown key `output` (2 times)"),
    ],
)
def test_what_is_malformed_is_repaired(tree, text, words):
    found = tree(files(binary=text))
    [line] = summary(found)
    assert line.startswith(f"error[binary-malformed] {words}")
    assert summary(found.fix("binary-malformed")) == []


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ('{"中文": 1,\n"op_list": [1,]}', "2:14 ,", "a comma with nothing after it"),
        ('{"op_type": "Foo"\n"op_list": []}', '1:17 "', "expected `,`"),
        ('{"op_type": "Fo\n}', '1:13 "', "this string is never closed"),
        ('{"op_type": "Foo", "op_list": [{', "1:32 {", "the file ends too early"),
        ('{"op_type": "Foo", "op_list": {}}', "1:31 {", "`op_list` must be a JSON array"),
        ('{"op_type": "Foo", "op_list": [{"inputs": [3]}]}', "1:44 3", "a tensor must be a JSON object"),
        ("[]", "1:1 [", "the file must be a JSON object"),
        ("", "1:1 ", "the file is empty"),
        ("[" * 100_000, "1:1 ", "nests too deeply"),
        ("\0\1\2\3\xff", "1:1 ", "a binary file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_one_finding_at_the_fault(tree, text, place, words):
    found = tree(files(TENSORS + SOC + SOC, binary="{}"))
    Path(found.path(BINARY)).write_bytes(text.encode())
    malformed, other = found.findings()
    assert (malformed.rule, other.rule) == ("binary-malformed", "duplicate-soc")
    assert found.show(malformed.span) == f"{BINARY}:{place}" and words in malformed.message


@pytest.mark.parametrize(("encoding", "words"), [("utf-8-sig", "byte-order mark"), ("utf-16", "UTF-16-LE")])
def test_an_encoding_that_stops_the_build_is_reported_and_the_rows_are_still_compared(tree, encoding, words):
    found = tree(files(binary="{}"))
    Path(found.path(BINARY)).write_bytes(binary(entry("float32")).encode(encoding))
    malformed, missing = found.findings()
    assert words in malformed.message and missing.rule == "binary-missing-dtype"


def test_a_misspelt_dtype_is_not_also_a_missing_row(tree):
    found = tree(files(binary=binary(entry("float32"), entry("float16") | {"outputs": [tensor("y", "flaot16")]})))
    assert summary(found) == snapshot(
        ["warning[unknown-dtype] flaot16: unknown dtype `flaot16`; did you mean `float16`?"]
    )
    assert summary(found.fix("unknown-dtype")) == []


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("ascend910_95/foo_binary.json", "never reads the config folder `ascend910_95`, which this build calls"),
        ("ascend95O/foo_binary.json", "which is not a SoC; did you mean `ascend950`?"),
        ("ascend950/foo.json", "ignores `foo.json` and generates the kernels of `ascend950`"),
    ],
)
def test_a_config_that_the_build_does_not_find_is_renamed(tree, path, words):
    others = {f"foo/op_host/config/{path}": binary(*BOTH), "CMakeLists.txt": NEW_REPOSITORY}
    found = tree(files(TENSORS + SOC.replace("910b", "950"), others))
    [finding] = found.findings()
    assert (finding.rule, finding.severity.label) == ("config-file-ignored", "warning") and words in finding.message
    assert summary(found.fix("config-file-ignored")) == []
    assert found.read("foo/op_host/config/ascend950/foo_binary.json")


def test_other_folders_and_files(tree):
    others = {
        "foo/op_host/config/ascend950/foo_binary.json": binary(*BOTH),
        "foo/op_host/config/fuse/FUSE_8_AiCore_Foo_runtime_kb.json": '{"id": 1}\n{"id": 2}',
    }
    assert summary(tree(files(others=others))) == snapshot(
        [
            "hint[config-file-ignored] Foo: there is a binary config for `ascend950`, "
            "which the definition does not declare"
        ]
    )


def test_a_dtype_without_hardware_is_a_hint_if_no_kernel_is_built_for_it(tree):
    definition = TENSORS.replace("FLOAT16", "BF16") + SOC.replace("910b", "310p")
    for entries, severity in (([entry("float32")], "hint"), ([entry("float32"), entry("bfloat16")], "warning")):
        found = tree(files(definition, {BINARY.replace("910b", "310p"): binary(*entries)}))
        assert [finding.severity.label for finding in found.findings("soc-dtype-unsupported")] == [severity]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("; 注释 [Bar]\n[Foo]\ndefault=1", []),
        (
            "[Bar]\ndefault=0",
            ["hint[simplified-key-section] Bar: the section is `Bar`, but the build looks for `[Foo]`"],
        ),
        (
            "[Bar]\r\ndefault = None",
            [
                "warning[simplified-key-section] Bar: the section is `Bar`, "
                "but the build looks for `[Foo]` and uses 0, not None"
            ],
        ),
        ("[Fo\ndefault=0", ["error[syntax-error] [: `[` is never closed"]),
    ],
)
def test_simplified_key(tree, text, expected):
    found = tree(files(others={BINARY.replace("binary.json", "simplified_key.ini"): text}))
    assert summary(found) == expected
    if "Bar]" in text and expected:
        assert summary(found.fix("simplified-key-section")) == []


def test_a_neighbours_config_is_not_ours(tree):
    neighbour = {
        "foo/op_host/bar_def.cpp": "class Bar : public OpDef { Bar(const char* n) : OpDef(n) { "
        'this->Input("z").DataType({ge::DT_INT8}); ' + SOC + "} };\nOP_ADD(Bar);"
    }
    assert summary(tree(files(others=neighbour, binary=binary(*BOTH)))) == []


def test_the_fix_says_that_a_hand_made_key_is_only_copied(tree):
    config = binary(entry("float32", simplified_key="diy,0/2"))
    [found] = tree(files(binary=config)).findings("binary-missing-dtype")
    assert found.fixes[0].title.endswith("the copied `simplified_key` is yours to correct")
