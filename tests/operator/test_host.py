import pytest
from inline_snapshot import snapshot

from tests.operator.fixtures import DEF, TILING, files, summary

DEFINITION = """
    this->Input("x").DataType({ge::DT_FLOAT});
    this->Input("scale").ParamType(OPTIONAL).Follow("x");
    this->Input("offset").ParamType(OPTIONAL).Follow("x");
    this->Output("y").Follow("x");
    this->Attr("axis").Int();
    this->Attr("epsilon").Float();
    this->Attr("mode").String();
    this->AICore().AddConfig("ascend910b");
"""


def tiling(body, before=""):
    head = "static ge::graphStatus Tile(gert::TilingContext* context)\n{\nauto attrs = context->GetAttrs();"
    return f"{before}\n{head}\n{body}\nreturn ge::GRAPH_SUCCESS;\n}}\nIMPL_OP_OPTILING(Foo).Tiling(Tile);"


def host(tree, body, before="", others=None, definition=DEFINITION):
    return tree(files(definition, others, tiling=tiling(body, before)))


def hints(found, path=TILING):
    return [f"{found.text(hint.span)}: {hint.label}" for hint in found.analysis.inlay_hints(found.path(path))]


def test_every_kind_of_accessor_gets_its_slots_name(tree):
    found = host(
        tree,
        """
        context->GetInputShape(0); context->GetOptionalInputDesc(2); context->GetRequiredInputTensor(0U);
        context->GetOutputShape(0)->GetDim(1); context->SetOutputDataType(0, context->GetInputDataType(0));
        attrs->GetAttrPointer<float>(1); context->GetAttrs()->GetStr(2); attrs->template GetAttrPointer<int>(
            0);
        context->GetInputDesc(2);
        // context->GetInputShape(1);
        node->GetInputDesc(1); value.GetInt(1); context->GetInputShape(i);
        #if 0
        context->GetInputShape(1);
        #endif
        """,
    )
    assert hints(found) == snapshot(
        [
            "0: x",
            "2: offset",
            "0U: x",
            "0: y",
            "0: y",
            "0: x",
            "1: epsilon",
            "2: mode",
            "0: axis",
            "2: offset (may shift)",
        ]
    )


@pytest.mark.parametrize(
    ("before", "local", "index"),
    [
        ("constexpr size_t IDX = 2;", "", "IDX"),
        ("static const std::size_t IDX{2U};", "", "IDX"),
        ("#define IDX (2)", "", "IDX"),
        ("const int ONE = 1; const int IDX = ONE + 1;", "", "static_cast<size_t>(IDX)"),
        ("enum class In : int { X, SCALE, OFFSET }; enum class Out { OFFSET };", "", "(size_t)In::OFFSET"),
        ("enum { A = 1, B };", "", "B"),
        ("constexpr int IDX = 0;", "constexpr int IDX = 2;", "IDX"),
        ("void Other() { const int idx = 0; }", "const int idx = 2;", "idx"),
        ('#include "foo_tiling.h"', "", "ns::FROM_HEADER"),
        ("", "size_t i = 1; context->GetOptionalInputDesc(i++);", "i++"),
    ],
)
def test_constants_are_followed(tree, before, local, index):
    headers = {
        "foo/op_host/foo_tiling.h": '#include "common/indices.h"\n#include "foo_tiling.h"',
        "common/indices.h": "namespace ns { constexpr int FROM_HEADER = 2; }",
    }
    found = host(tree, f"{local}\ncontext->GetOptionalInputShape({index});", before, headers)
    assert hints(found)[-1] == f"{index}: offset"


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("void Other() { const int idx = 9; }", "context->GetInputShape(idx);"),
        ("const int idx = 9;", "for (int idx = 0; idx < 2; ++idx) context->GetInputShape(idx);"),
        ("namespace a { const int IDX = 9; } namespace b { const int IDX = 0; }", "context->GetInputShape(IDX);"),
        ("const int A = B; const int B = A;", "context->GetInputShape(A);"),
        ("", "size_t i = 9; if (a) { i = 0; } context->GetInputShape(i++);"),
        ("", "size_t i = 9; Next(i); context->GetInputShape(i++);"),
        ("#define OFF 0", "\n#if OFF\ncontext->GetInputShape(9);\n#endif"),
    ],
)
def test_an_index_that_is_not_certain_is_left_alone(tree, before, body):
    found = host(tree, body, before)
    assert (hints(found), summary(found)) == ([], [])


def test_out_of_range(tree):
    host(
        tree,
        """
context->GetOptionalInputDesc(EXTRA);
//                            ^^^^^ warning[host-index-out-of-range] `EXTRA` (11) is out of range: `Foo` has 3 inputs
context->SetOutputDataType(1, dtype);
//                         ^ warning[host-index-out-of-range] has 1 output (`y`)
attrs->GetBool(3);
//             ^ warning[host-index-out-of-range] has 3 attributes
""",
        "constexpr size_t EXTRA = 11;",
    ).check()


def test_out_of_range_on_purpose(tree):
    assert summary(host(tree, "if (attrs->GetAttrNum() > 3) { attrs->GetBool(3); }")) == []
    dynamic = DEFINITION.replace('"scale").ParamType(OPTIONAL', '"scale").ParamType(DYNAMIC')
    assert summary(host(tree, "context->GetInputShape(5);", definition=dynamic)) == []
    private = tiling("attrs->GetListInt(3);").replace("(Tile)", '(Tile).PrivateAttr("_values", 1)')
    assert summary(tree(files(DEFINITION, tiling=private))) == []


def test_code_that_a_wider_sibling_shares_is_strict_only_in_the_registered_function(tree):
    helper = "void Check(gert::TilingContext* context) { context->GetOptionalInputDesc(4); }"
    body = "Check(context); context->GetOptionalInputDesc(5);"
    assert len(host(tree, body, helper).findings()) == 2
    sibling = {
        "foo_v2/op_host/foo_v2_tiling.cpp": '#include "../../foo/op_host/foo_tiling.h"',
        "foo/op_host/foo_tiling.h": "",
    }
    found = host(tree, body, helper, sibling)
    assert [found.text(finding.span) for finding in found.findings()] == ["5"]


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("const int I = 3*3;", "context->GetInputShape(I);"),
        ("#define SHAPE(c, i) (c)->GetInputShape(i)", "SHAPE(context, 9);"),
        ("", "auto c = context; c->GetInputShape(9);"),
        ("namespace a { const int I = 0; } namespace b { const int I = 9; }", "context->GetInputShape(b::I);"),
        ("", "size_t i = 0; i = 9; if (a) { context->GetInputShape(i++); }"),
    ],
)
def test_an_index_is_found_however_it_is_written(tree, before, body):
    assert [finding.rule for finding in host(tree, body, before).findings()] == ["host-index-out-of-range"]


def test_a_function_registered_for_two_operators_gets_hints_but_no_findings(tree):
    text = tiling("context->GetInputShape(0); attrs->GetBool(7);") + "\nIMPL_OP_OPTILING(FooV2).Tiling(Tile);"
    found = tree(files(DEFINITION, tiling=text))
    assert (hints(found), summary(found)) == (["0: x"], [])


def test_another_operators_function_in_our_directory_is_not_ours(tree):
    other = (
        "int Other(gert::TilingContext* context) { context->GetInputShape(1); }\nIMPL_OP_OPTILING(Bar).Tiling(Other);"
    )
    assert hints(host(tree, "context->GetInputShape(0);", other)) == ["0: x"]


@pytest.mark.parametrize(
    "read",
    [
        "GetAttrPointer<int32_t>(0)",
        "GetAttrPointer<const char>(2)",
        "GetAttrPointer<T>(1)",
        "GetFloat(1)",
    ],
)
def test_attribute_reads_that_fit(tree, read):
    assert summary(host(tree, f"attrs->{read};")) == []


def test_an_attribute_read_as_the_wrong_type(tree):
    found = host(tree, "attrs->GetAttrPointer<gert::ContinuousVector>(MODE); attrs->GetInt(1);", "const int MODE = 2;")
    assert summary(found) == snapshot(
        [
            "warning[host-attr-type] GetAttrPointer<gert::ContinuousVector>: "
            "attribute `mode` at `MODE` (2) is `String`, but is read as `gert::ContinuousVector`",
            "warning[host-attr-type] GetInt: attribute `epsilon` at index 1 is `Float`, but is read with `GetInt`",
        ]
    )
    assert "(MODE); attrs->GetAttrPointer<float>(1);" in found.fix("host-attr-type").read(TILING)


@pytest.mark.parametrize(
    "read",
    [
        "auto axes = attrs->GetListInt(0); axes->GetSize();",
        "auto mode = attrs->GetAttrPointer<gert::ContinuousVector>(2); mode->GetData();",
        "auto mode = attrs->GetAttrPointer<std::string>(2); mode->c_str();",
        "auto axis = attrs->GetStr(0); strlen(axis);",
        "auto mode = attrs->GetInt(2);",
    ],
)
def test_only_one_scalar_type_is_changed_to_another(tree, read):
    assert [(finding.rule, finding.fixes) for finding in host(tree, read).findings()] == [("host-attr-type", ())]


def test_a_hand_written_interface_may_pass_a_double(tree):
    assert len(host(tree, "attrs->GetAttrPointer<double>(1);").findings()) == 1
    assert summary(host(tree, "attrs->GetAttrPointer<double>(1);", others={"foo/op_api/aclnn_foo.cpp": "// api"})) == []


def test_a_constant_named_after_another_slot(tree):
    body = "context->GetOptionalInputDesc(OFFSET_INPUT_INDEX); context->GetOptionalInputShape(OFFSET_INPUT_INDEX);"
    found = host(tree, body, "constexpr uint32_t OFFSET_INPUT_INDEX = 1;")
    assert summary(found) == snapshot(
        [
            "warning[host-index-name] OFFSET_INPUT_INDEX: `OFFSET_INPUT_INDEX` is 1, which is input `scale`; "
            "`offset` is at 2"
        ]
    )
    assert "OFFSET_INPUT_INDEX = 2;" in found.fix("host-index-name").read(TILING)


@pytest.mark.parametrize(
    ("constant", "accessor"),
    [
        ("kScaleIdx = 1", "GetOptionalInputDesc"),
        ("X_INDEX = 0", "GetOutputShape"),
        ("OFFSET_IDX = 1", "GetInputShape"),
        ("ONE = 1", "GetInputShape"),
    ],
)
def test_constants_whose_names_mislead_nobody(tree, constant, accessor):
    assert (
        host(tree, f"context->{accessor}({constant.split()[0]});", f"const int {constant};").findings("host-index-name")
        == []
    )


def test_inference_registered_under_a_misspelt_type(tree):
    infer = """
        void Infer(gert::InferShapeContext* context) { context->GetInputShape(0); }
        IMPL_OP_INFERSHAPE(Fo).InferShape(Infer);
        //                 ^^ warning[impl-op-type] shape inference is registered for `Fo`, but not for `Foo`
    """
    found = host(tree, "", others={"foo/op_host/foo_infershape.cpp": infer})
    found.check()
    assert summary(found.fix("impl-op-type")) == []


def test_a_registration_by_macro_or_half_typed(tree):
    by_macro = "#define REGISTER(name) \\\n  IMPL_OP_OPTILING(name).Tiling(Tile)\n"
    by_macro += "IMPL_OP_OPTILING(Bar).Tiling(Tile);\nREGISTER(Foo);"
    assert summary(tree(files(DEFINITION, tiling=by_macro))) == []
    assert summary(tree(files(DEFINITION, tiling="IMPL_OP_OPTILING(Fo\n.Tiling(Tile);"))) == [
        "error[syntax-error] (: `(` is never closed"
    ]


def test_a_value_that_host_code_asks_for(tree):
    text = "const int SCALE = 1;\nIMPL_OP_OPTILING(Foo).Tiling(Tile).TilingInputsDataDependency({SCALE});"
    found = tree(files(DEFINITION, tiling=text))
    assert (summary(found), hints(found)) == snapshot(
        (
            [
                'hint[value-depend-missing] "scale": host code asks for the value of input `scale`, '
                "which lacks `ValueDepend`"
            ],
            ["SCALE: scale"],
        )
    )
    assert '"scale").ParamType(OPTIONAL).ValueDepend(OPTIONAL)' in found.fix("value-depend-missing").read(DEF)


BORROWING = """
    gert::OpTilingContextBuilder builder;
    auto holder = builder.OpType("%s").InputTensors({&tensor}).Build();
    auto built = holder.GetContext();
    TileSort(built);
    LOG("TileSort failed");
    Shared(context);
    context->GetInputShape(0);
"""
BORROWED = "foo/op_host/sort_tiling.cpp"
BORROWED_CODE = """
    void CheckSort(gert::TilingContext* context) { context->GetAttrs()->GetAttrPointer<bool>(1); }
    void Shared(gert::TilingContext* context) { context->GetOutputShape(0); }
    void TileSort(gert::TilingContext* context) { context->GetInputDesc(2); CheckSort(context); Shared(context); }
"""


def test_code_that_only_gets_a_context_built_for_another_operator_has_no_hints(tree):
    found = host(tree, BORROWING % "Sort", others={BORROWED: BORROWED_CODE})
    assert (hints(found), hints(found, BORROWED), summary(found)) == (["0: x"], ["0: y"], [])


def test_a_context_built_for_the_operator_itself_keeps_its_hints(tree):
    found = host(tree, BORROWING % "Foo", others={BORROWED: BORROWED_CODE})
    assert hints(found, BORROWED) == ["1: epsilon", "0: y", "2: offset (may shift)"]


def test_a_call_that_a_log_message_quotes_is_not_a_read(tree):
    found = host(tree, r'LOG("\"context->GetInputShape(7)\" is null", context->GetInputShape(0), "IMPL_OP(");')
    assert (hints(found), summary(found)) == (["0: x"], [])


def test_a_context_is_known_by_its_type_whatever_its_name(tree):
    helper = "void F(gert::TilingContext* tc, Node* op) { tc->GetInputDesc(0); op->GetInputDesc(1);\n"
    helper += "auto all = tc->GetAttrs(); all->GetFloat(1); }"
    assert hints(host(tree, "", helper)) == ["0: x", "1: epsilon"]


def test_a_type_that_a_macro_names_is_not_a_wrong_one(tree):
    assert summary(tree(files(tiling="#define OP Foo\nIMPL_OP_OPTILING(OP).Tiling(Tile);"))) == []


def test_a_data_dependency_out_of_range(tree):
    found = tree(files(tiling="IMPL_OP_OPTILING(Foo).Tiling(Tile).TilingInputsDataDependency({1});"))
    assert summary(found) == ["warning[host-index-out-of-range] 1: index 1 is out of range: `Foo` has 1 input (`x`)"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("const int64_t* e = attrs->GetInt(1);", "const float* e = attrs->GetAttrPointer<float>(1);"),
        ("const auto* e = attrs->GetInt(1);", "const auto* e = attrs->GetAttrPointer<float>(1);"),
        ("auto e = context->GetAttrs()->GetInt(1);", "auto e = context->GetAttrs()->GetAttrPointer<float>(1);"),
        ("e = *attrs->GetInt(1);", "e = *attrs->GetAttrPointer<float>(1);"),
    ],
)
def test_the_fix_for_an_attributes_type_still_compiles(tree, before, after):
    assert host(tree, before).fix("host-attr-type").read(TILING) == tiling(after).lstrip() + "\n"


def test_no_fix_for_a_pointer_that_is_declared_elsewhere(tree):
    [finding] = host(tree, "epsilon_ = attrs->GetInt(1);").findings()
    assert (finding.rule, finding.fixes) == ("host-attr-type", ())


def test_the_type_that_is_read_can_show_that_a_constant_is_only_misnamed(tree):
    assert summary(host(tree, "attrs->GetFloat(MODE_INDEX);", "const int MODE_INDEX = 1;")) == []


ASKS_FOR_X = "IMPL_OP_OPTILING(Foo).Tiling(Tile).TilingInputsDataDependency({0});"


@pytest.mark.parametrize(("interface", "fixes"), [("aclnn", 0), ("aclnn_exclude", 1)])
def test_value_depend_is_not_offered_where_it_would_stop_the_generator(tree, interface, fixes):
    cmake = f"add_modules_sources(OPTYPE foo ACLNNTYPE {interface})"
    [finding] = tree(files(tiling=ASKS_FOR_X, cmake=cmake)).findings()
    assert (finding.rule, len(finding.fixes)) == ("value-depend-missing", fixes)


def test_value_depend_on_another_input_points_to_a_wrong_index(tree):
    tensors = 'this->Input("x"); this->Input("sizes").ValueDepend(OPTIONAL); this->Output("y");'
    [finding] = tree(files(tensors, tiling=ASKS_FOR_X)).findings("value-depend-missing")
    assert "not for that of input `sizes`" in finding.message and not finding.fixes


@pytest.mark.parametrize(("owner", "expected"), [("this->", 1), ("config.", 0)])
def test_a_definition_that_is_only_a_config_leaves_attributes_to_the_ir(tree, owner, expected):
    definition = f"""
        OpAICoreConfig config("ascend910b");
        {owner}Input("x").DataType({{ge::DT_FLOAT}});
        this->AICore().AddConfig("ascend910b", config);
    """
    tiling = "void Tile(Context* context) { context->GetAttrs()->GetInt(0); }\nIMPL_OP_OPTILING(Foo).Tiling(Tile);"
    assert len(tree(files(definition, tiling=tiling)).findings("host-index-out-of-range")) == expected


@pytest.mark.parametrize(
    ("text", "cause"), [("\0", "a binary file"), ("a;" * 2_500_000, "`limits.file-size`")], ids=["NUL", "size"]
)
def test_host_code_that_cannot_be_read_is_not_taken_for_a_pass(tree, text, cause):
    [finding] = host(tree, text).findings()
    assert finding.severity.label == "error" and cause in finding.message


def test_an_edit_to_a_header_moves_an_index(tree):
    header = TILING.rpartition("/")[0] + "/indices.h"
    found = host(tree, "context->GetInputShape(AT);", '#include "indices.h"', {header: "enum { AT };"})
    assert hints(found) == ["AT: x"]
    found.write(header, "enum { FIRST, AT };")
    found.analysis.files.refresh()
    assert hints(found) == ["AT: scale"]
