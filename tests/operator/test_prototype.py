import pytest
from inline_snapshot import snapshot

from tests.operator.fixtures import DEF, PROTO, SOC, TENSORS, files, summary

IR_TENSORS = """\
    .INPUT(x, TensorType({DT_FLOAT, DT_FLOAT16}))
    .OUTPUT(y, TensorType({DT_FLOAT, DT_FLOAT16}))
"""


def operator(tree, attributes="", links="", tensors=TENSORS, ir_tensors=IR_TENSORS):
    links = "".join(f"    .{link}\n" for link in links.split(" | ") if link)
    proto = f"REG_OP(Foo)\n{ir_tensors}{links}    .OP_END_FACTORY_REG(Foo)"
    calls = "".join(f"this->{chain};\n" for chain in attributes.split(" | ") if chain)
    return tree(files(tensors + calls + SOC, proto=proto))


@pytest.mark.parametrize(
    ("attributes", "links"),
    [
        ('Attr("a").AttrType(OPTIONAL).Float(1e-5)', "ATTR(a, Float, 0.00001f)"),
        ('Attr("a").AttrType(OPTIONAL).Float(1.0f / 6)', "ATTR(a, Float, 0.16666666)"),
        ('Attr("a").AttrType(OPTIONAL).Float(1)', "ATTR(a, Float, 1.0)"),
        ('Attr("a").AttrType(OPTIONAL).Int(ge::DT_INT8)', "ATTR(a, Type, DT_INT8)"),
        ('Attr("a").AttrType(OPTIONAL).Int(INT64_MAX)', "ATTR(a, Int, 0x7fffffffffffffff)"),
        ('Attr("a").AttrType(OPTIONAL).ListInt({1, -2})', "ATTR(a, ListInt, {1, -2,})"),
        ('Attr("a").AttrType(OPTIONAL).ListListInt({{1}, {}})', "ATTR(a, ListListInt, {{1}, {}})"),
        ('Attr("a").AttrType(OPTIONAL).String("a,b")', 'ATTR(a, String, "a," "b")'),
        ('Attr("a").AttrType(OPTIONAL).Int(3)', "ATTR(a, Int, kFromElsewhere)"),
        ('Attr("a").AttrType(OPTIONAL).Int()', "ATTR(a, Int, 4)"),
        ('Attr("a").AttrType(REQUIRED).Int(3)', "REQUIRED_ATTR(a, Int)"),
    ],
)
def test_attributes_that_agree(tree, attributes, links):
    assert summary(operator(tree, attributes, links)) == []


@pytest.mark.parametrize(
    "types",
    [
        "TensorType::NumberType()",
        "ge::TensorType({ge::DT_FLOAT32, DT_FLOAT16, DT_BFLOAT16})",
        "TensorType({FloatingDataType, DT_BF16})",
        "TensorType({SOMETHING_ELSE})",
        '"T"',
    ],
)
def test_type_lists_that_cover_the_definition(tree, types):
    ir = f"    .INPUT(x, {types})\n    .OUTPUT(y, {types})\n"
    assert summary(operator(tree, links="DATATYPE(T, TensorType({DT_FLOAT, DT_FLOAT16}))", ir_tensors=ir)) == []


def test_dtype_that_the_ir_lacks(tree):
    ir = '    .INPUT(x, "T")\n    .OUTPUT(y, TensorType::IndexNumberType())\n'
    found = operator(tree, links="DATATYPE(T, TensorType({DT_FLOAT}))", ir_tensors=ir)
    assert summary(found) == snapshot(
        [
            "info[proto-dtype] TensorType::IndexNumberType(): the IR does not list `DT_FLOAT` and `DT_FLOAT16`, "
            "which the definition accepts for `y`",
            "info[proto-dtype] TensorType({DT_FLOAT}): the IR does not list `DT_FLOAT16`, "
            "which the definition accepts for `x`",
        ]
    )
    found.fix("proto-dtype").fix("proto-dtype")
    assert found.read(PROTO) == snapshot("""\
REG_OP(Foo)
    .INPUT(x, "T")
    .OUTPUT(y, TensorType({DT_INT32, DT_INT64, DT_FLOAT, DT_FLOAT16}))
    .DATATYPE(T, TensorType({DT_FLOAT, DT_FLOAT16}))
    .OP_END_FACTORY_REG(Foo)
""")


def test_a_macro_of_the_header_lists_the_types(tree):
    tree(
        files(
            proto="""
            #define TYPES DT_FLOAT, DT_FLOT16
            //                      ^^^^^^^^^ warning[unknown-dtype] did you mean `DT_FLOAT16`?
            #if 0
            REG_OP(Old).OP_END_FACTORY_REG(Older)
            #endif
            REG_OP(Foo).INPUT(x, TensorType({TYPES})).OUTPUT(y, TensorType({TYPES})).OP_END_FACTORY_REG(Foo)
            """
        )
    ).check()


def test_another_operators_ir(tree):
    found = tree(
        files(proto="REG_OP(Bar)\n//     ^^^ warning[proto-op-type] registers `Foo`\n.OP_END_FACTORY_REG(Bar)")
    )
    found.check()
    assert found.fix("proto-op-type").read(PROTO) == "REG_OP(Foo)\n.OP_END_FACTORY_REG(Foo)\n"


def test_an_ir_in_another_directory_is_not_this_operators(tree):
    elsewhere = {"experimental/foo/op_graph/foo_proto.h": "REG_OP(Foo).ATTR(a, Int, 1).OP_END_FACTORY_REG(Foo)"}
    assert summary(tree(files(others=elsewhere))) == []


def test_one_of_several_chains_is_ours(tree):
    proto = f"REG_OP(Bar).OP_END_FACTORY_REG(Bar)\nREG_OP(Foo)\n{IR_TENSORS}.OP_END_FACTORY_REG(Foo)"
    assert summary(tree(files(proto=proto))) == []


@pytest.mark.parametrize(
    ("title", "changed", "expected"),
    [
        ("definition", DEF, 'this->Attr("b").Int();\nthis->Attr("a").Bool();\n'),
        ("IR", PROTO, "    .REQUIRED_ATTR(a, Bool)\n    .REQUIRED_ATTR(b, Int)\n"),
    ],
)
def test_order(tree, title, changed, expected):
    found = operator(tree, 'Attr("a").Bool() | Attr("b").Int()', "REQUIRED_ATTR(b, Int) | REQUIRED_ATTR(a, Bool)")
    assert summary(found) == [
        'error[proto-order] "a": the definition has the attributes `a` and `b` in this order, '
        "but the IR has `b` and `a`"
    ]
    assert expected in found.fix("proto-order", title, safe=False).read(changed)
    assert summary(found) == []


def test_a_missing_member_does_not_make_the_later_ones_differ(tree):
    found = operator(
        tree,
        'Attr("a").Int() | Attr("c").AttrType(OPTIONAL).String("s") | Attr("d").AttrType(OPTIONAL).Bool(true)',
        'REQUIRED_ATTR(a, Int) | ATTR(b, ListInt, {1, 2}) | ATTR(c, String, "s")',
    )
    assert summary(found) == snapshot(
        [
            "warning[proto-missing-member] b: attribute `b` is in the IR but not in the definition",
            'warning[proto-missing-member] "d": attribute `d` is in the definition but not in the IR',
        ]
    )
    found.fix("proto-missing-member", "to the definition").fix("proto-missing-member", "to the IR")
    assert summary(found) == []
    assert 'Int();\nthis->Attr("b").AttrType(OPTIONAL).ListInt({1, 2});\nthis->Attr("c")' in found.read(DEF)
    assert '"s")\n    .ATTR(d, Bool, true)\n    .OP_END' in found.read(PROTO)


def test_a_trailing_optional_attribute_of_the_ir_is_a_hint(tree):
    assert summary(operator(tree, links="ATTR(a, Int, 1)")) == snapshot(
        ["hint[proto-missing-member] a: attribute `a` is in the IR but not in the definition"]
    )


def test_missing_tensors_are_added_on_either_side(tree):
    found = operator(
        tree,
        tensors=TENSORS + 'this->Output("mean").Follow("x");\n',
        ir_tensors=IR_TENSORS.replace(
            "    .OUTPUT", "    .OPTIONAL_INPUT(bias, TensorType({DT_FLOAT32}))\n    .OUTPUT"
        ),
    )
    found.fix("proto-missing-member", "to the definition").fix("proto-missing-member", "to the IR")
    assert summary(found) == []
    assert 'this->Input("bias").ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT});' in found.read(DEF)
    assert ".OUTPUT(mean, TensorType({DT_FLOAT, DT_FLOAT16}))" in found.read(PROTO)


@pytest.mark.parametrize("side", ["definition", "IR"])
@pytest.mark.parametrize(
    ("rule", "attribute", "link", "words"),
    [
        ("proto-optionality", 'Attr("a").Int()', "ATTR(a, Int, 0)", "required in the definition, but optional"),
        ("proto-optionality", 'Attr("a").AttrType(OPTIONAL).Int(2)', "REQUIRED_ATTR(a, Int)", "but required in the IR"),
        ("proto-attr-type", 'Attr("a").AttrType(OPTIONAL).Int(2)', "ATTR(a, Float, 2.5)", "`Int` in the definition"),
        ("proto-attr-default", 'Attr("a").AttrType(OPTIONAL).Float(1e-8)', "ATTR(a, Float, 0.1)", "1e-08 in the def"),
        ("proto-attr-default", 'Attr("a").AttrType(OPTIONAL).String("NCHW")', 'ATTR(a, String, "ND")', 'to "ND" in'),
        ("proto-name", 'Attr("dim").Int()', "REQUIRED_ATTR(axis, Int)", "`dim` in the definition, but `axis`"),
    ],
)
def test_either_side_can_be_mended(tree, rule, attribute, link, words, side):
    found = operator(tree, attribute, link)
    [finding] = found.findings()
    assert finding.rule == rule and words in finding.message
    assert {finding.span.path, finding.related[0].span.path} == {found.path(DEF), found.path(PROTO)}
    assert summary(found.fix(rule, f"in the {side}", safe=False)) == []


def test_tensor_optionality(tree):
    tensors = """
        this->Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
        //                         ^^^^^^^ warning[proto-optionality] dynamic in the definition, but required
        this->Input("v").ParamType(VIRTUAL).DataType({ge::DT_FLOAT});
        this->Output("y").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
    """
    ir = IR_TENSORS.replace("    .OUTPUT", "    .OPTIONAL_INPUT(v, TensorType::ALL())\n    .OUTPUT")
    operator(tree, tensors=tensors, ir_tensors=ir).check()


def test_a_default_that_the_ir_makes_optional_is_one_warning_with_a_safe_fix(tree):
    found = operator(tree, 'Attr("eps").Float(0.5)', "ATTR(eps, Float, 0.5)")
    assert summary(found) == snapshot(
        [
            'warning[attr-default-on-required] "eps": attribute `eps` has the default 0.5 but no `AttrType(OPTIONAL)`, '
            "so it is required, though the IR makes it optional"
        ]
    )
    assert summary(found.fix("attr-default-on-required", safe=True)) == []


@pytest.mark.parametrize(
    ("ours", "theirs", "severity"),
    [
        ("out", "y", "info"),
        ("output_mean", "output_maen", "warning"),
        ("result1", "result", "info"),
        ("y", "x", "warning"),
    ],
)
def test_how_serious_another_name_is(tree, ours, theirs, severity):
    found = operator(
        tree, tensors=TENSORS.replace('"y"', f'"{ours}"'), ir_tensors=IR_TENSORS.replace("(y", f"({theirs}")
    )
    assert [(f.rule, f.severity.label) for f in found.findings()] == [("proto-name", severity)]


def test_renaming_an_input_renames_what_follows_it(tree):
    tensors = 'this->Input("self").DataType({ge::DT_FLOAT});\nthis->Output("y").Follow("self");\n'
    assert summary(operator(tree, tensors=tensors).fix("proto-name", "definition")) == []


@pytest.mark.parametrize(
    "chain",
    [
        ".ATTR(a, Int)\n.OP_END_FACTORY_REG(Foo)",
        ".REQUIRED_ATTR(a, Int)\n.OP_END_FACTORY_REG(foo)",
        ".REQUIRED_ATTR(a, Int)",
        ".REQUIRED_ATTR(a, Int\n.OP_END_FACTORY_REG(Foo)",
        ".REQUIRED_ATTR(a, \n.OP_END_FACTORY_REG(Foo)",
        ".REQUIRED_ATTR()\n.OP_END_FACTORY_REG(Foo)",
        ".REQUIRED_ATR(a, Int)\n.OP_END_FACTORY_REG(Foo)",
        ".REQ\n.OP_END_FACTORY_REG(Foo)",
        "REQUIRED_ATTR(a, Int)\n.OP_END_FACTORY_REG(Foo)",
        ".",
    ],
)
def test_a_malformed_chain_is_one_finding_and_the_other_checks_go_on(tree, chain):
    definition = TENSORS + 'this->Attr("a").Int();\nthis->AICore().AddConfig("ascend910x");'
    found = tree(files(definition, proto=f"REG_OP(Foo)\n{IR_TENSORS}{chain}"))
    malformed, other = found.findings()
    assert (malformed.rule, other.rule) == ("proto-malformed", "unknown-soc")
    assert found.analysis.source(malformed.span.path).position(malformed.span.start)[0] in (4, 5)


@pytest.mark.parametrize(
    "chain",
    [
        ".ATTR(a, Int).OP_END_FACTORY_REG(Foo)",
        ".REQUIRED_ATTR(a, Int).OP_END_FACTORY_REG(foo)",
        ".REQUIRED_ATTR(a, Int)",
    ],
)
def test_a_malformed_chain_is_repaired(tree, chain):
    found = tree(files(TENSORS + 'this->Attr("a").Int();\n' + SOC, proto=f"REG_OP(Foo)\n{IR_TENSORS}{chain}"))
    assert summary(found.fix("proto-malformed")) == []


def test_an_ir_without_a_definition_is_checked_on_its_own(tree):
    tree("""
        //- bar/op_graph/bar_proto.h
        REG_OP(Bar).INPUT(x, TensorType({DT_IN16})).OP_END_FACTORY_REG(Baz)
        //                               ^^^^^^^ warning[unknown-dtype]
        //                                                             ^^^ error[proto-malformed] closes as `Baz`
    """).check()


def test_a_definition_that_is_partly_unknown_is_not_compared(tree):
    found = operator(tree, links="REQUIRED_ATTR(a, Int)", tensors=TENSORS + "AddAttributes(*this);\n")
    assert [finding.rule for finding in found.findings()] == ["unresolved"]
