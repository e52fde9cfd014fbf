import os
import random
import shutil

import pytest

from tests.repositories import Repo
from tests.support import DEFINITION, definition

X = 'this->Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});\n'
BIAS = 'this->Input("bias").ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});\n'
Y = 'this->Output("y").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});\n'
AXIS = 'this->Attr("axis").AttrType(OPTIONAL).Int(0);\n'
MODE = 'this->Attr("mode").String();\n'
SOC = 'this->AICore().AddConfig("ascend910b");\n'
BODY = X + BIAS + Y + AXIS + MODE + SOC
MASK = BIAS.replace("bias", "mask")
PROTOTYPE = """\
REG_OP(Foo)
    .INPUT(x, TensorType({DT_INT32, DT_INT64}))
    .OUTPUT(y, TensorType({DT_FLOAT}))
    .ATTR(eps, Float, 0.001)
    .OP_END_FACTORY_REG(Foo)
"""
SHIPPED, EXPERIMENTAL = f"math/foo/{DEFINITION}", f"experimental/math/foo/{DEFINITION}"


def changes(run):
    return {c["id"]: c["verdict"] for operator in run.json["operators"] for c in operator["changes"]}


@pytest.fixture
def diff(cli):
    return lambda *arguments: cli("diff", "v1", "--format", "json", *arguments)


@pytest.fixture
def edit(tmp_path):
    def make(old, new, body=BODY):
        repo = Repo(tmp_path, body)
        repo.replace(DEFINITION, old, new)
        return repo

    return make


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (BIAS, "", "input-removed:bias"),
        ('"bias"', '"offset"', "input-renamed:bias"),
        (X + BIAS, BIAS + X, "inputs-reordered"),
        (BIAS, MASK + BIAS, "input-added:mask"),
        (BIAS, BIAS + MASK.replace("OPTIONAL", "REQUIRED"), "input-added:mask"),
        (BIAS, BIAS + MASK.replace("OPTIONAL", "DYNAMIC"), "input-added:mask"),
        ("ParamType(OPTIONAL)", "ParamType(REQUIRED)", "input-presence-changed:bias"),
        ('Input("x")', 'Input("x").ParamType(OPTIONAL)', "input-presence-changed:x"),
        ('Input("bias")', 'Input("bias").Scalar()', "input-type-changed:bias"),
        (Y, Y + MASK.replace("Input", "Output"), "output-added:mask"),
        (Y, "", "output-removed:y"),
        (AXIS, "", "attribute-removed:axis"),
        (AXIS + MODE, MODE + AXIS, "attributes-reordered"),
        (MODE, 'this->Attr("eps").AttrType(OPTIONAL).Float(1);\n' + MODE, "attribute-added:eps"),
        (MODE, MODE + 'this->Attr("eps").AttrType(OPTIONAL).Float();', "attribute-added:eps"),
        (MODE, MODE + 'this->Attr("eps").Float(1);', "attribute-added:eps"),
        ("Int(0)", "Int(-1)", "default-changed:axis"),
        ("Int(0)", "Int()", "default-changed:axis"),
        ("Int(0)", "ListInt({0})", "attribute-type-changed:axis"),
        (".String()", '.AttrType(OPTIONAL).String("a")', "attribute-presence-changed:mode"),
        (", ge::DT_FLOAT16", "", "dtypes-removed:ascend910b"),
    ],
)
def test_what_the_rules_forbid_fails(edit, diff, old, new, expected):
    edit(old, new)
    run = diff()
    assert (run.code, changes(run)) == (1, {f"Foo:{expected}": "breaking"})


@pytest.mark.parametrize(
    ("old", "new", "expected", "verdict"),
    [
        ("DT_FLOAT16}", "DT_FLOAT16, ge::DT_BF16}", "dtypes-added:ascend910b", "compatible"),
        ("FORMAT_ND}", "FORMAT_ND, ge::FORMAT_NCHW}", "formats-added:ascend910b", "compatible"),
        (BIAS, BIAS + MASK.replace("DT_FLOAT", "DT_BOOL, ge::DT_INT8"), "input-added:mask", "compatible"),
        (MODE, MODE + 'this->Attr("eps").AttrType(OPTIONAL).Float(1);', "attribute-added:eps", "compatible"),
        (SOC, SOC + SOC.replace("910b", "950"), "soc-added:ascend950", "compatible"),
        (SOC, "", "soc-dropped:ascend910b", "dropped-soc"),
        ('Input("x")', 'Input("x").AutoContiguous()', "trait-changed:x.AutoContiguous", "note"),
        (
            SOC,
            'OpAICoreConfig c("ascend910b"); c.ExtendCfgInfo("opFile.value", "f");' + SOC.replace('b")', 'b", c)'),
            "option-changed:opFile.value:ascend910b",
            "note",
        ),
        ("Int(0)", "Int(FromTheSdk())", "unresolved:axis", "unresolved"),
        ("DataTypeList({ge::DT_FLOAT})", "DataTypeList(FromTheSdk())", "unresolved:ascend910b", "unresolved"),
        (X, X.replace(", ge::DT_FLOAT16", ""), "unresolved:ascend910b", "unresolved"),
        (BIAS, "DeclareBias(this);", "unresolved", "unresolved"),
        ("OP_ADD(Foo);", "#ifdef NEW\nOP_ADD(Foo);\n#endif", "unresolved", "unresolved"),
        (MODE, "this->Attr(;", "unresolved", "unresolved"),
    ],
)
def test_everything_else_is_listed(edit, diff, old, new, expected, verdict):
    edit(old, new)
    run = diff()
    assert (run.code, changes(run)) == (verdict == "unresolved", {f"Foo:{expected}": verdict})
    assert diff("--fail-on-dropped-soc", "--no-fail-on-unresolved").code == (verdict == "dropped-soc")


@pytest.mark.parametrize(
    ("old", "new"), [("Int(0)", "Int(FromTheSdk())"), (MODE, "this->Attr(;"), (BIAS, "Bias(this);")]
)
def test_making_an_operator_readable_passes(edit, diff, old, new):
    edit(new, old, BODY.replace(old, new))
    assert (diff().code, set(changes(diff()).values())) == (0, {"unresolved"})
    assert diff("--fail-on-unresolved").code == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (").", ")  // 注释\n    ."),
        ("ge::DT_FLOAT, ge::DT_FLOAT16", "ge::DT_FLOAT16, ge::DT_FLOAT, ge::DT_FLOAT16"),
        ("Int(0)", "Int(2 - 2)"),
        ("FormatList({ge::FORMAT_ND})", "Format({ge::FORMAT_ND, ge::FORMAT_ND})"),
        (Y + AXIS, AXIS + Y),
    ],
)
def test_another_spelling_is_silent(edit, cli, old, new):
    edit(old, new)
    run = cli("diff", "v1")
    assert (run.code, run.out) == (0, "")
    assert "Compared 1 definition" in run.err and "no change in meaning" in run.err


def test_rows_are_compared_as_sets(tmp_path, diff):
    def body(rows):
        lists = (", ".join(f"ge::DT_{dtype}" for dtype in column) for column in zip(*rows, strict=True))
        return 'this->Input("x").DataType({{{}}});\nthis->Output("y").DataType({{{}}});\n'.format(*lists) + SOC

    pick, dtypes = random.Random(7), ["FLOAT", "BF16", "INT8"]
    old, *others = ([(pick.choice(dtypes), pick.choice(dtypes)) for _ in range(pick.randint(4, 9))] for _ in range(9))
    repo = Repo(tmp_path, body(old))
    for new in [*others, old[::-1]]:
        repo.write(DEFINITION, body(new))
        run = diff()
        found = {c["kind"]: set(map(tuple, c["rows"])) for op in run.json["operators"] for c in op["changes"]}
        assert found.get("dtypes-removed", set()) == set(old) - set(new)
        assert found.get("dtypes-added", set()) == set(new) - set(old)
        assert run.code == bool(set(old) - set(new))


def test_a_lost_format_fails(edit, diff):
    edit(", ge::FORMAT_NCHW", "", BODY.replace("FORMAT_ND", "FORMAT_ND, ge::FORMAT_NCHW", 1))
    [change] = diff().json["operators"][0]["changes"]
    assert (change["id"], change["fails"]) == ("Foo:formats-removed:ascend910b", True)
    assert change["message"] == "2 rows removed: `x` loses NCHW"


def test_a_change_in_one_config_names_its_soc(edit, diff):
    config = f'OpAICoreConfig c; {BIAS.replace("this->", "c.")} this->AICore().AddConfig("ascend950", c);'
    edit('c.Input("bias").ParamType(OPTIONAL)', 'c.Input("bias")', BODY + config)
    assert changes(diff()) == {"Foo:input-presence-changed:bias:ascend950": "breaking"}


def test_a_renamed_soc_is_not_dropped_and_keeps_its_rows(edit, diff):
    repo = edit("910_95", "950", BODY.replace("910b", "910_95"))
    assert changes(diff()) == {"Foo:soc-renamed:ascend910_95": "note"}
    repo.replace(DEFINITION, ", ge::DT_FLOAT16", "")
    assert changes(diff())["Foo:dtypes-removed:ascend950"] == "breaking"


def test_a_cpu_operator_is_compared_tensor_by_tensor(edit, diff):
    edit(X, X.replace(", ge::DT_FLOAT16", ""), X + Y + 'this->AICPU().ExtendCfgInfo("a", "b");')
    assert changes(diff()) == {"Foo:dtypes-removed:x:aicpu": "breaking"}


def test_what_is_not_understood_is_silent_only_while_its_code_stays(edit, diff):
    repo = edit(").", ")\n  /* a */ .", BODY + "Extend(this);")
    assert changes(diff()) == {}
    repo.replace(DEFINITION, "Extend", "Shrink")
    [change] = diff().json["operators"][0]["changes"]
    assert "both versions could not be resolved" in change["message"] and "Shrink" in change["message"]


@pytest.mark.parametrize("content", [b"\0\1\2\3" * 50, b'#include "gone.h"\nDEFINE_OPERATOR(Foo)\n', b" " * 5000])
def test_a_file_that_cannot_be_read_is_not_a_removed_operator(tmp_path, diff, content):
    Repo(tmp_path, BODY)
    (tmp_path / DEFINITION).write_bytes(content)
    assert changes(diff("--limits", "file-size=4000")) == {"Foo:unresolved": "unresolved"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_the_encoding_of_either_version_does_not_matter(tmp_path, cli, encoding):
    repo = Repo(tmp_path, BODY + 'this->Attr("名").AttrType(OPTIONAL).String("值");')
    (tmp_path / DEFINITION).write_bytes(repo.read().replace("\n", "\r\n").encode(encoding))
    repo.commit()
    assert [cli("diff", refs)[:2] for refs in ("v1", "HEAD..v1")] == [(0, ""), (0, "")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("0.001", "1e-3f", {}),
        ("TensorType({DT_INT32, DT_INT64})", "TensorType::IndexNumberType()", {}),
        ("DT_FLOAT", "DT_FLOAT32", {}),
        ("0.001", "0.01", {"Foo:default-changed:eps": "breaking"}),
        ("0.001", "kEpsilon", {"Foo:unresolved:eps": "unresolved"}),
        (".INPUT", ".OPTIONAL_INPUT", {"Foo:input-presence-changed:x": "breaking"}),
        (", DT_INT64", "", {"Foo:dtypes-removed:x": "breaking"}),
        ("DT_FLOAT", "DT_FLOAT, DT_BF16", {"Foo:dtypes-added:y": "compatible"}),
        ("TensorType({DT_FLOAT})", "TensorType::Newer()", {"Foo:unresolved:y": "unresolved"}),
        (".OP_END_FACTORY_REG(Foo)", "", {"Foo:unresolved": "unresolved"}),
        (PROTOTYPE, "", {"Foo:operator-removed": "breaking"}),
    ],
)
def test_prototypes_are_compared_too(tmp_path, diff, old, new, expected):
    Repo(tmp_path, f"//- op_graph/foo_proto.h\n{PROTOTYPE}").replace("op_graph/foo_proto.h", old, new)
    assert changes(diff()) == expected


@pytest.mark.parametrize("path", [DEFINITION, "op_graph/foo_proto.h"])
@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("FP8_E5M2", "FLOAT8_E5M2", 0), ("Int16", "INT16", 0), ("INT16", "UINT16", 1), ("FLOAT6", "BOOL", 1)],
)
def test_correcting_a_misspelt_dtype_breaks_nobody(tmp_path, diff, path, old, new, code):
    text = f"{BODY}//- op_graph/foo_proto.h\n{PROTOTYPE}".replace("FLOAT16", old).replace("INT64", old)
    Repo(tmp_path, text).replace(path, f"DT_{old}", f"DT_{new}")
    assert diff().code == code


def test_a_prototype_may_go_while_its_definition_stays(tmp_path, diff):
    Repo(tmp_path, f"{BODY}//- op_graph/foo_proto.h\n{PROTOTYPE}")
    shutil.rmtree(tmp_path / "op_graph")
    assert changes(diff()) == {"Foo:prototype-removed": "note"}


@pytest.mark.parametrize(("default", "verdict"), [("0.001", "compatible"), ("0.5", "breaking")])
def test_a_definition_may_catch_up_with_an_optional_attribute_of_its_prototype(edit, diff, default, verdict):
    body = f'{BODY}this->Attr("eps").Float();\n//- op_graph/foo_proto.h\n{PROTOTYPE}'
    edit(".Float()", f".AttrType(OPTIONAL).Float({default})", body)
    assert changes(diff()) == {"Foo:attribute-presence-changed:eps": verdict}


def test_only_what_a_changed_header_reaches_is_compared(tmp_path, cli, diff):
    body = definition('this->Input("x").DataTypeList(TYPES);' + SOC)
    repo = Repo(
        tmp_path,
        f'//- {SHIPPED}\n#include "outer.h"\n{body}'
        f"//- math/bar/op_host/bar_def.cpp\n{definition(BODY).replace('Foo', 'Bar')}"
        '//- common/inc/outer.h\n#include "types.h"\n'
        "//- shared/types.h\n#define TYPES {ge::DT_FLOAT, ge::DT_INT8}\n",
    )
    os.symlink("../../shared/types.h", tmp_path / "common/inc/types.h")
    repo.commit()
    repo.git("tag", "-f", "v1")
    repo.replace("shared/types.h", ", ge::DT_INT8", "")
    assert changes(diff()) == changes(diff("math/foo")) == {"Foo:dtypes-removed:ascend910b": "breaking"}
    assert diff().json["summary"]["compared"] == 1
    assert diff("math/bar").code == 0
    repo.commit()
    assert [cli("diff", refs).code for refs in ("v1..HEAD", "HEAD..v1")] == [1, 0]


def test_a_config_in_another_file_counts(tmp_path, diff):
    config = "namespace ops { REGISTER_OP_AICORE_CONFIG(Foo, ascend950, []() { return OpAICoreConfig(); }); }"
    Repo(tmp_path, f"{BODY}//- op_host/arch35/config.cpp\n{config}\n")
    shutil.rmtree(tmp_path / "op_host/arch35")
    assert changes(diff()) == changes(diff(DEFINITION)) == {"Foo:soc-dropped:ascend950": "dropped-soc"}


def test_added_and_removed_operators(tmp_path, diff):
    repo = Repo(tmp_path, f"//- {SHIPPED}\n{BODY}")
    shutil.rmtree(tmp_path / "math")
    repo.write("nn/bar/op_host/bar.cpp", definition(BODY).replace("Foo", "Bar"))
    assert changes(diff()) == {"Foo:operator-removed": "breaking", "Bar:operator-added": "compatible"}
    assert changes(diff("math/foo")) == {"Foo:operator-removed": "breaking"}


def test_an_operator_that_is_no_longer_registered_was_removed(edit, diff):
    edit("OP_ADD", "// OP_ADD")
    assert changes(diff()) == {"Foo:operator-removed": "breaking"}


def test_a_base_class_is_no_operator(tmp_path, diff):
    Repo(tmp_path, BODY + "//- op_host/base.cpp\n" + definition(X).replace("OP_ADD(Foo);", "").replace("Foo", "Base"))
    (tmp_path / "op_host/base.cpp").unlink()
    assert changes(diff()) == {}


def test_one_of_several_operators_in_a_file_may_go_or_be_hidden(tmp_path, diff):
    bar = definition(BODY).replace("Foo", "Bar")
    repo = Repo(tmp_path, f"//- op_host/ops.cpp\n{definition(BODY)}{bar}")
    repo.replace("op_host/ops.cpp", bar, f"#ifdef WITH_BAR\n{bar}#endif\n")
    assert changes(diff()) == {"Bar:unresolved": "unresolved"}
    assert changes(diff("-D", "WITH_BAR")) == {}
    repo.replace("op_host/ops.cpp", bar, "")
    assert changes(diff("op_host/ops.cpp")) == {"Bar:operator-removed": "breaking"}


def test_an_ignored_include_folder_serves_both_versions(tmp_path, diff):
    body = definition(BODY.replace("Int(0)", "Int(AXIS)"))
    repo = Repo(tmp_path, f'#include "made.h"\n{body}//- .gitignore\nout\n//- out/made.h\n#define AXIS 3\n')
    repo.replace(DEFINITION, "AXIS", "AXIS + 1")
    assert changes(diff("-I", "out")) == {"Foo:default-changed:axis": "breaking"}


def test_a_moved_operator_is_followed_even_out_of_the_given_paths(tmp_path, diff):
    repo = Repo(tmp_path, f"//- {SHIPPED}\n{BODY}")
    repo.move("math/foo", "nn/foo")
    assert (diff().code, changes(diff())) == (0, {"Foo:operator-moved": "note"})
    repo.replace(f"nn/foo/{DEFINITION}", "Int(0)", "Int(1)")
    for paths in ([], ["math"], ["nn"]):
        [operator] = diff(*paths).json["operators"]
        assert (operator["old_path"], operator["path"]) == (SHIPPED, f"nn/foo/{DEFINITION}")
        assert [change["kind"] for change in operator["changes"]] == ["default-changed", "operator-moved"]


@pytest.fixture
def copies(tmp_path):
    return Repo(tmp_path, f"//- {SHIPPED}\n{BODY}//- {EXPERIMENTAL}\n{BODY.replace(MODE, '')}")


def test_copies_that_move_together_are_not_mixed_up(copies, diff):
    copies.move("math/foo", "zeta/foo")
    copies.move("experimental/math/foo", "experimental/alpha/foo")
    assert changes(diff()) == {"Foo:operator-moved": "note"}
    assert [operator["old_path"] for operator in diff().json["operators"]] == [EXPERIMENTAL, SHIPPED]


def test_an_experimental_copy_does_not_hide_a_removal(copies, diff):
    shutil.rmtree(copies.root / "math")
    assert changes(diff()) == {"Foo:operator-removed": "breaking"}


def test_a_removed_copy_is_compared_with_the_one_that_remains(copies, diff):
    shutil.rmtree(copies.root / "experimental")
    assert changes(diff()) == {"Foo:attribute-added:mode": "breaking", "Foo:operator-moved": "note"}


def test_a_soc_may_pass_to_a_definition_for_its_architecture(edit, diff):
    newer = SOC.replace("910b", "950")
    edit(newer, "", BODY + newer).write("op_host/arch35/foo_def.cpp", BODY.replace(SOC, newer))
    assert changes(diff()) == {"Foo:operator-added": "compatible"}


def test_waivers_by_flag(edit, cli, diff):
    edit("Int(0)", "Int(1)")
    for waiver in ("Foo:default-changed:axis", "Foo:default-changed", "Foo", "*:default-*"):
        assert diff("--waive", waiver).code == 0
    for waiver in ("Fo", "Foo:default-changed:mode", "Foo:default-changed:axis:ascend910b"):
        run = cli("diff", "v1", "--waive", waiver)
        assert run.code == 1 and f"the waiver `{waiver}` matches no change" in run.err


@pytest.mark.parametrize(("path", "unused"), [("experimental", 0), ("experimantal", 1)])
def test_a_waiver_for_a_whole_folder_need_not_be_used(copies, diff, path, unused):
    copies.write("ascend-lsp.toml", f'[[diff.waivers]]\nid = "*"\npath = "{path}"\nreason = "not shipped"\n')
    assert len(diff().json["unused_waivers"]) == unused


def test_waivers_in_settings_have_a_reason_and_may_have_a_path(copies, diff):
    copies.write(
        "ascend-lsp.toml",
        '[[diff.waivers]]\nid = "Foo"\npath = "experimental/"\nreason = "not shipped"\n'
        '[[diff.waivers]]\nid = "Bar:input-removed:x"\nreason = "old"\n',
    )
    copies.replace(EXPERIMENTAL, "Int(0)", "Int(1)")
    run = diff()
    assert (run.code, run.json["operators"][0]["changes"][0]["waived"]) == (0, "not shipped")
    assert [waiver["id"] for waiver in run.json["unused_waivers"]] == ["Bar:input-removed:x"]
    assert diff("math").json["unused_waivers"] == []
    copies.replace(SHIPPED, "Int(0)", "Int(1)")
    assert diff().code == 1


def test_excluded_operators_are_left_out_unless_they_are_asked_for(copies, diff):
    copies.write("ascend-lsp.toml", 'exclude = ["experimental"]')
    copies.replace(EXPERIMENTAL, "Int(0)", "Int(1)")
    assert [diff(*paths).code for paths in ([], ["experimental"], [EXPERIMENTAL])] == [0, 1, 1]


def test_a_flag_wins_over_the_setting(edit, diff):
    edit(SOC, "").write("ascend-lsp.toml", "[diff]\nfail-on-dropped-soc = true\n")
    flags = ([], ["--no-fail-on-dropped-soc"], ["--waive", "*:soc-dropped:ascend910b"])
    assert [diff(*given).code for given in flags] == [1, 0, 0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[[diff.waivers]]\nid = "Foo"', "the entry `Foo` of `diff.waivers` has no `reason`"),
        ('[[diff.waivers]]\nreason = "a"', "has no `id`"),
        ('[[diff.waivers]]\nid = "Foo"\nreson = "a"', "did you mean `reason`"),
        ('[diff]\nwaivers = ["Foo"]', "each with an `id` and a `reason`"),
        ('[diff]\nfail-on-unresolved = "yes"', "true or false"),
    ],
)
def test_bad_settings_are_named(tmp_path, diff, settings, message):
    Repo(tmp_path, f"{BODY}//- ascend-lsp.toml\n{settings}\n")
    run = diff()
    assert run.code == 2 and "ascend-lsp.toml:" in run.err and message in run.err


@pytest.mark.parametrize(("path", "message"), [("nowhere", "no such file"), ("docs", "found no operator")])
def test_paths_without_an_operator_are_an_error(tmp_path, diff, path, message):
    Repo(tmp_path, f"//- {SHIPPED}\n{BODY}//- docs/a.md\n")
    run = diff(path)
    assert run.code == 2 and message in run.err


@pytest.fixture
def mixed(edit):
    others = SOC.replace("910b", "950") + SOC.replace("910b", "310p")
    repo = edit(", ge::DT_FLOAT16", "", BODY + others)
    repo.replace(DEFINITION, SOC.replace("910b", "310p"), 'this->Attr("eps").AttrType(OPTIONAL).Float(0.5);')
    return repo


def test_text(mixed, cli):
    run = cli("diff", "v1")
    assert run.out == (
        "Foo (definition) op_host/foo_def.cpp:3\n"
        "  breaking     ascend910b, ascend950: 1 row removed: `x` and `y` lose FLOAT16\n"
        "                 x        bias   → y\n"
        "                 FLOAT16  FLOAT  FLOAT16\n"
        "               id: Foo:dtypes-removed:ascend910b\n"
        "               id: Foo:dtypes-removed:ascend950\n"
        "  compatible   optional attribute `eps` was appended, with default `0.5`\n"
        "\n"
        "Dropped SoCs:\n"
        "\n"
        "Foo (definition) op_host/foo_def.cpp:3\n"
        "  dropped-soc  ascend310p: no longer supported\n"
        "               id: Foo:soc-dropped:ascend310p\n"
        "\n"
    )
    assert run.err.endswith("the work tree: 2 breaking changes, 1 dropped SoC, 1 compatible change.\n")


def test_markdown(mixed, cli):
    lines = cli("diff", "v1", "--format", "markdown", "--waive", "Foo:soc-dropped", "--waive", "Bar").out.splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        "## Operator changes",
        "### `Foo` (definition)",
        "## Dropped SoCs",
        "### `Foo` (definition)",
        "## Unused waivers",
    ]
    assert "  | FLOAT16 | FLOAT  | FLOAT16 |" in lines
    assert "- **waived**: ascend310p: no longer supported (given with --waive)" in lines


def test_names_stay_text(edit, cli):
    edit('"axis"', r'"a`<img src=x>\n# \x1b[2J"')
    text, page = cli("diff", "v1").out, cli("diff", "v1", "--format", "markdown").out
    assert "\x1b" not in text + page and "\n# " not in text + page
    assert r"\<img src=x\>" in page


@pytest.mark.parametrize(("interface", "verdict"), [("aclnn", "breaking"), ("aclnn_exclude", "note")])
def test_value_depend_changes_a_generated_interface(tmp_path, diff, interface, verdict):
    cmake = f"add_modules_sources(OPTYPE foo ACLNNTYPE {interface})"
    repo = Repo(tmp_path, f"//- {DEFINITION}\n{BODY}//- op_host/CMakeLists.txt\n{cmake}\n")
    repo.replace(DEFINITION, 'Input("x")', 'Input("x").ValueDepend(OPTIONAL)')
    assert changes(diff()) == {"Foo:trait-changed:x.ValueDepend": verdict}
