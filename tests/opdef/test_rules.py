"""Each rule's triggers and exceptions. A case has exactly its marked findings; `other` marks their related places."""

import pytest
from msgspec.structs import replace

from ascend_analyzers.base.findings import Severity
from ascend_analyzers.operators.definition.rules import check_operator
from ascend_analyzers.operators.definition.subject import Evidence

LISTS = {
    "formats shorter than dtypes": """
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8})
        //                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^ other
            .Format({ge::FORMAT_ND});
            //      ^^^^^^^^^^^^^^^ error[list-length-mismatch] input `x` lists 1 format, but 2 dtypes
    """,
    "the odd list is blamed, not the first": """
        Input("a").DataType({ge::DT_FLOAT});
        //                  ^^^^^^^^^^^^^^ error[list-length-mismatch] lists 1 dtype, but input `b` lists 2 dtypes
        Input("b").DataType({ge::DT_FLOAT, ge::DT_INT8});
        //                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^ other
        Output("y").DataType({ge::DT_FLOAT, ge::DT_INT8});
    """,
    "a mismatch on one SoC names it": """
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").DataType({ge::DT_INT8});
        //                   ^^^^^^^^^^^^^ error[list-length-mismatch] (on `ascend950`)
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        //                         ^^^^^^^^^^^^^^^^^^^^^^^^^^^ other
        AICore().AddConfig("ascend910b").AddConfig("ascend950", config);
    """,
    "a follower does not follow an override": """
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").Follow("x");
        //                 ^^^ error[list-length-mismatch] keeps the 2 dtypes of `x` from before the override
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_BF16}).Format({ge::FORMAT_ND});
        //                         ^^^^^^^^^^^^^ other
        AICore().AddConfig("ascend950", config);
    """,
    "lengths that are exempt": """
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8}).FormatList({ge::FORMAT_ND});
        Input("any").DataTypeList({ge::DT_FLOAT, ge::DT_INT8, ge::DT_BOOL});
        Input("axes").DataType({ge::DT_INT64, ge::DT_INT64}).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED);
        Input("alpha").Scalar().DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}).To("x");
        Output("y").DataType({ge::DT_FLOAT}).Follow("x");
    """,
    "no dtype": """
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").Follow("x", FollowType::SHAPE);
        //     ^^^ error[missing-dtype] output `y` has no dtype
    """,
    "an override inherits no dtype": """
        Input("x").DataType({ge::DT_FLOAT});
        //                  ^^^^^^^^^^^^^^ other
        OpAICoreConfig config("ascend950");
        config.Input("x").Format({ge::FORMAT_ND});
        //           ^^^ error[missing-dtype] inherits none
        AICore().AddConfig("ascend950", config);
    """,
    "dtypes from a helper or from every config": """
        auto floats = [](OpParamDef& tensor) { tensor.DataType({ge::DT_FLOAT}); };
        floats(Input("x"));
        Output("y");
        OpAICoreConfig config("ascend950");
        config.Output("y").DataType({ge::DT_FLOAT});
        AICore().AddConfig("ascend950", config).AddConfig("ascend910b", config);
    """,
    "an operator for the CPU needs no table": """
        Input("x");
        Attr("lambda").Int();
        AICPU().ExtendCfgInfo("opInfo.engine", "cpu");
    """,
    "dynamic formats are counted against expanded rows": """
        Input("x").DataType({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND, ge::FORMAT_NCHW})
        //                  ^^^^^^^^^^^^^^ other
            .UnknownShapeFormat({ge::FORMAT_ND});
            //                  ^^^^^^^^^^^^^^^ error[unknown-shape-format-length] 1 entry, but the table has 2 rows
        Output("y").DataType({ge::DT_FLOAT}).UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_NCHW});
    """,
    "an override inherits dynamic formats": """
        Input("x").DataType({ge::DT_FLOAT})
            .UnknownShapeFormat({ge::FORMAT_ND});
            //                  ^^^^^^^^^^^^^^^ error[unknown-shape-format-length] 2 rows (on `ascend950`)
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        //                         ^^^^^^^^^^^^^^^^^^^^^^^^^^^ other
        AICore().AddConfig("ascend910b").AddConfig("ascend950", config);
    """,
    "both kinds of list": """
        Input("x").DataType({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND})
        //                                  ^^^^^^^^^^ other
            .Scalar().Format({ge::FORMAT_ND});
            //        ^^^^^^ error[list-kind-mixed] ignored, because input `x` already has `FormatList`
    """,
    "an empty list": """
        Input("x").DataType({});
        //                  ^^ error[list-kind-mixed] `DataType` of input `x` is empty
    """,
    "a config may switch the kind of list": """
        Input("x").DataType({ge::DT_FLOAT});
        OpAICoreConfig config("ascend950");
        config.Input("x").DataTypeList({ge::DT_FLOAT, ge::DT_BF16});
        AICore().AddConfig("ascend950", config);
    """,
    "a repeat in a crossed list": """
        Input("x").DataTypeList({ge::DT_INT8, ge::DT_BOOL,
        //                           ^^^^^^^ other
                                 ge::DT_INT8});
                                 //  ^^^^^^^ error[list-duplicate-entry] of input `x` repeats `DT_INT8`
    """,
    "a repeated row": """
        Input("x").DataType({ge::DT_INT8, ge::DT_BOOL,
        //                       ^^^^^^^ other
                             ge::DT_INT8});
                             //  ^^^^^^^ hint[duplicate-combination] row 3 repeats row 1 (`x` DT_INT8, `y` DT_INT8)
        Output("y").Follow("x");
    """,
    "rows that differ only in format": """
        Input("x").DataType({ge::DT_INT8, ge::DT_INT8}).Format({ge::FORMAT_ND, ge::FORMAT_NCHW});
    """,
    "generated rows may repeat": """
        Input("x").DataType(std::vector<ge::DataType>(3, ge::DT_INT8));
    """,
}

MODIFIERS = {
    "following an unknown name": """
        Input("query").DataType({ge::DT_FLOAT});
        Output("y").Follow("qeury");
        //                 ^^^^^^^ error[bad-follow] not an input of the operator; did you mean `query`?
    """,
    "following an output": """
        Output("y").DataType({ge::DT_FLOAT});
        //     ^^^ other
        Output("z").Follow("y");
        //                 ^^^ error[bad-follow] only an input can be followed and `y` is an output
    """,
    "an input that follows itself": """
        Input("x").Follow("x");
        //                ^^^ error[bad-follow] which is itself
    """,
    "a chain that loops": """
        Input("a").Follow("b");
        //                ^^^ other
        Input("b").Follow("a");
        //                ^^^ error[bad-follow] loops
    """,
    "a chain that changes its kind": """
        Input("a").DataType({ge::DT_FLOAT});
        Input("b").Follow("a", FollowType::DTYPE);
        //                ^^^ other
        Output("y").Follow("b");
        //                 ^^^ error[bad-follow] `b` follows with another `FollowType`
    """,
    "a chain against the order of declaration": """
        Input("a").Follow("b");
        //                ^^^ error[bad-follow] declared later
        Input("b").Follow("c");
        //                ^^^ other
        Input("c").DataType({ge::DT_FLOAT});
    """,
    "Follow after To": """
        Input("x").DataType({ge::DT_FLOAT});
        Input("s").Scalar().To(ge::DT_INT64).Follow("x");
        //                  ^^ other
        //                                   ^^^^^^ error[bad-follow] input `s` already has `To`
    """,
    "Follow on a config": """
        Input("x").DataType({ge::DT_FLOAT});
        Output("y").Follow("x");
        OpAICoreConfig config("ascend950");
        config.Output("y").Follow("x");
        //                 ^^^^^^ error[bad-follow] has no effect on a config
        AICore().AddConfig("ascend950", config);
    """,
    "an in-place output follows its own name": """
        Input("x").DataType({ge::DT_FLOAT});
        Output("x").Follow("x");
    """,
    "To on a tensor": """
        Input("x").DataType({ge::DT_FLOAT}).To(ge::DT_INT64);
        //                                  ^^ error[bad-modifier] input `x` is not marked `Scalar`
    """,
    "To an unknown name": """
        Input("x").DataType({ge::DT_FLOAT});
        Input("s").Scalar().To("xx");
        //                     ^^^^ error[bad-modifier] `xx`, which is not an input
    """,
    "To an output": """
        Input("s").Scalar().To("y");
        //                     ^^^ error[bad-modifier] `y`, which is an output
        Output("y").DataType({ge::DT_FLOAT});
        //     ^^^ other
    """,
    "a scalar output": """
        Output("y").DataType({ge::DT_FLOAT}).ScalarList();
        //                                   ^^^^^^^^^^ error[bad-modifier] output `y` cannot be `ScalarList`
    """,
    "an initial value on an input": """
        Input("x").DataType({ge::DT_FLOAT}).InitValue(0);
        //                                  ^^^^^^^^^ error[bad-modifier] input `x` cannot have `InitValue`
    """,
    "too many initial values": """
        ScalarVar zero(ScalarType::INT32, 0);
        Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32})
        //                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ other
            .InitValue({zero, zero, zero});
            //         ^^^^^^^^^^^^^^^^^^ error[bad-modifier] 3 initial values, but 2 dtypes
    """,
    "a bin-query list of another length": """
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32})
        //                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ other
            .DataTypeForBinQuery({ge::DT_FLOAT});
            //                   ^^^^^^^^^^^^^^ error[bad-modifier] 1 entry, but `DataType` has 2
    """,
    "modifiers in their places": """
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).DataTypeForBinQuery({ge::DT_INT32, ge::DT_INT32});
        Input("s").ScalarList().To("x");
        Output("y").Follow("x").InitValue(0);
        Output("z").DataType({ge::DT_FLOAT, ge::DT_INT32}).InitValue({ScalarType::INT32, 0});
    """,
}

NAMES = {
    "reserved attribute names": """
        Attr("from").Int();
        //   ^^^^^^ error[attr-reserved-name] `from` is a Python keyword
        Attr("impl_mode").String();
        //   ^^^^^^^^^^^ error[attr-reserved-name] used by the generated Python wrapper
        Input("lambda").DataType({ge::DT_FLOAT});
    """,
    "a default on a required attribute": """
        Attr("axes").ListInt({1, 2});
        //   ^^^^^^ hint[attr-default-on-required] attribute `axes` has the default {1, 2}
        Attr("meant").AttrType(REQUIRED).Int(1);
        Attr("late").Int(1).AttrType(OPTIONAL);
        Attr("plain").Int();
    """,
    "a pasted tensor": """
        Input("x").DataType({ge::DT_FLOAT});
        //    ^^^ other
        Input("x").DataType({ge::DT_INT8});
        //    ^^^ warning[duplicate-name] input `x` is declared twice
    """,
    "an identical repeat": """
        Attr("axis").Int();
        //   ^^^^^^ other
        Attr("axis").Int();
        //   ^^^^^^ hint[duplicate-name] changes nothing
    """,
    "a repeat through a constant": """
        const char* kAxis = "axis";
        //                  ^^^^^^ other
        Attr(kAxis).Int();
        Attr(kAxis).Bool();
        //   ^^^^^ warning[duplicate-name] overwrites the first
    """,
    "names that may be used again": """
        Input("x").DataType({ge::DT_FLOAT});
        Input("x").AutoContiguous();
        Output("x").DataType({ge::DT_FLOAT});
        Attr("x").Int();
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_BF16});
        AICore().AddConfig("ascend950", config);
        config.Input("x").DataType({ge::DT_INT8});
        AICore().AddConfig("ascend910b", config);
    """,
    "misspelt enumerators": """
        Input("x").DataType({ge::DT_FLOAT32})
        //                       ^^^^^^^^^^ error[unknown-dtype] `DT_FLOAT32`; did you mean `DT_FLOAT`?
            .Format({ge::FORMAT_NZ});
            //           ^^^^^^^^^ warning[unknown-format] `FORMAT_NZ`; did you mean `FORMAT_FRACTAL_NZ`?
    """,
    "what is unknown is said once, and silences the rules that need it": """
        Input("x").DataType(kElsewhere).Format({ge::FORMAT_ND});
        //                  ^^^^^^^^^^ info[unresolved] `Foo` is only partly checked
        Output("y").DataType(kAlsoElsewhere).UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND});
        //                   ^^^^^^^^^^^^^^ other
    """,
}

SOCS = {
    "names that are no family": """
        AICore().AddConfig("ascend91b");
        //                 ^^^^^^^^^^^ error[unknown-soc] `ascend91b`; did you mean `ascend910b`
        AICore().AddConfig("Ascend310P3");
        //                 ^^^^^^^^^^^^^ error[unknown-soc] a chip, not a family; did you mean `ascend310p`?
        AICore().AddConfig("Ascend950");
        //                 ^^^^^^^^^^^ error[unknown-soc] lower case; did you mean `ascend950`?
        AICore().AddConfig("ascend960DT").AddConfig("ascend910_55");
    """,
    "names that the repository or its settings add": """
        AICore().AddConfig("ascend999").AddConfig("ascend998").AddConfig("kirinx90");
        //- build.sh
        SUPPORT_COMPUTE_UNIT_SHORT=("ascend999")
        //- ascend-lsp.toml
        extra-socs = ["ascend998"]
    """,
    "an old name where only the new one is built": """
        AICore().AddConfig("ascend910_95");
        //                 ^^^^^^^^^^^^^^ error[renamed-soc] `ascend910_95` is the old name of `ascend950`
        //- CMakeLists.txt
        set(ASCEND_ALL_COMPUTE_UNIT "ascend910b;ascend950")
        //                                      ^^^^^^^^^ other
    """,
    "a new name where only the old one is built": """
        AICore().AddConfig("mc62");
        //                 ^^^^^^ warning[renamed-soc] builds only `mc62cm12a`
        //- CMakeLists.txt
        set(ASCEND_ALL_COMPUTE_UNIT mc62cm12a)
        //                          ^^^^^^^^^ other
    """,
    "an old name without a list": """
        AICore().AddConfig("mc62cm12a");
        //                 ^^^^^^^^^^^ hint[renamed-soc] the old name of `mc62`
    """,
    "an old name that is built, or declared beside the new one": """
        AICore().AddConfig("ascend910_95").AddConfig("mc62cm12a").AddConfig("mc62");
        //- build.sh
        SUPPORT_COMPUTE_UNIT_SHORT=("ascend910_95" "mc62")
    """,
    "a dtype that the hardware lacks": """
        Input("x").DataType({ge::DT_FLOAT,
            ge::DT_BF16});
            //  ^^^^^^^ warning[soc-dtype-unsupported] `ascend310p` has no hardware support for `DT_BF16`
        AICore().AddConfig("ascend910b").AddConfig("ascend310b").AddConfig("ascend310p");
        //                                                                 ^^^^^^^^^^^^ other
    """,
    "dtypes are judged after overrides": """
        Input("x").DataType({ge::DT_HIFLOAT8});
        OpAICoreConfig config("ascend910b");
        config.Input("x").DataType({ge::DT_BF16});
        AICore().AddConfig("ascend950").AddConfig("mc62").AddConfig("ascend910b", config);
    """,
    "settings change what a SoC lacks": """
        Input("x").DataType({ge::DT_BF16, ge::DT_INT4});
        //                                    ^^^^^^^ warning[soc-dtype-unsupported] for `DT_INT4`, declared for `x`
        AICore().AddConfig("ascend310p");
        //                 ^^^^^^^^^^^^ other
        //- ascend-lsp.toml
        extra-socs.ascend310p.unsupported-dtypes = ["DT_INT4"]
    """,
    "a SoC added twice": """
        AICore().AddConfig("ascend950").AddConfig("ascend950");
        //                 ^^^^^^^^^^^ other
        //                                        ^^^^^^^^^^^ warning[duplicate-soc] added twice
    """,
    "a SoC added twice through a constant": """
        const char* kSoc = "ascend950";
        AICore().AddConfig(kSoc).AddConfig(kSoc);
        //                 ^^^^ other
        //                                 ^^^^ warning[duplicate-soc] `ascend950` is added twice
    """,
    "a SoC in exclusive branches": """
        #ifdef NEW
        AICore().AddConfig("ascend950");
        #else
        AICore().AddConfig("ascend950");
        #endif
        if (IsNew()) { AICore().AddConfig("ascend910b"); } else { AICore().AddConfig("ascend910b"); }
        //  ^^^^^ info[unresolved]
    """,
    "an operator without the target SoC": """
        class Foo : public OpDef {
        //    ^^^ warning[target-soc-unsupported] `ascend950`; it declares only `ascend910b`
            Foo(const char* name) : OpDef(name) { AICore().AddConfig("ascend910b"); }
            //                                                       ^^^^^^^^^^^^ other
        };
        OP_ADD(Foo);
        //- ascend-lsp.toml
        soc = "ascend950"
    """,
    "the target SoC under a macro of the build": """
        AICore().AddConfig("ascend910b");
        #ifdef FOR_NEW_CHIP
        AICore().AddConfig("ascend950");
        //       ^^^^^^^^^^^^^^^^^^^^^ info[unresolved] if the build defines `FOR_NEW_CHIP`
        #endif
        #if 0
        AICore().AddConfig("ascend310p");
        #endif
        //- ascend-lsp.toml
        soc = "ascend950"
    """,
    "an attribute without a type": """
        Attr("layout").AttrType(OPTIONAL);
        //   ^^^^^^^^ warning[attr-no-type]
        Attr("flag").AttrType(OPTIONAL); Attr("flag").Bool(true);
        AICore().AddConfig("ascend910b");
    """,
    "a method of another builder": """
        Attr("step").ParamType(OPTIONAL).Int(1);
        //           ^^^^^^^^^ warning[misplaced-method] did you mean `AttrType`
        AICore().AddConfig("ascend910b");
    """,
    "characters that an input method typed": """
        class\u00a0Foo : public OpDef {
        //   ^ error[syntax-error] U+00A0 looks like a space
            Foo(const char* name) ： OpDef(name) { AICore().AddConfig("ascend910x"); /* ： */ }
            //                    ^ error[syntax-error] U+FF1A looks like `:`
            //                                                       ^^^^^^^^^^^^ error[unknown-soc]
        };
        OP_ADD(Foo);
    """,
    "operators that the target does not concern": """
        //- old_name/a_def.cpp
        AICore().AddConfig("ascend910_95");
        //- cpu/b_def.cpp
        AICPU().ExtendCfgInfo("opInfo.engine", "cpu");
        //- computed/c_def.cpp
        AICore().AddConfig(kSoc);
        //                 ^^^^ info[unresolved]
        //- build.sh
        SUPPORT_COMPUTE_UNIT_SHORT=("ascend910_95")
        //- ascend-lsp.toml
        soc = "ascend950"
    """,
}

CONFIGS = {
    "a config without dynamic shapes": """
        OpAICoreConfig config;
        AICore().AddConfig("ascend950", config);
        //                              ^^^^^^ warning[config-not-dynamic] the config for `ascend950` lacks
        config.DynamicShapeSupportFlag(false);
        //                             ^^^^^ other
        AICore().AddConfig("ascend910b", config);
        //                               ^^^^^^ warning[config-not-dynamic] the config for `ascend910b` lacks
    """,
    "dynamic shapes from a SoC name, a helper or a key": """
        OpAICoreConfig named("ascend950"), filled, keyed;
        [](OpAICoreConfig& config) { config.DynamicShapeSupportFlag(true); }(filled);
        keyed.ExtendCfgInfo("dynamicShapeSupport.flag", "true");
        AICore().AddConfig("ascend950", named).AddConfig("ascend910b", filled).AddConfig("mc62", keyed);
    """,
    "a config that is never passed on": """
        OpAICoreConfig config;
        //             ^^^^^^ hint[config-unused] `config` is never passed to `AddConfig`, so its settings are lost
        config.DynamicFormatFlag(false);
        AICore().AddConfig("ascend950");
        //       ^^^^^^^^^ other
    """,
    "a config that repeats the defaults": """
        OpAICoreConfig config;
        config.DynamicFormatFlag(true);
        AICore().AddConfig("ascend950");
    """,
    "a lost kernel file or tensor is a warning": """
        OpAICoreConfig a, b;
        //             ^ warning[config-unused] its `opFile` is lost
        //                ^ warning[config-unused] its tensors are lost
        a.ExtendCfgInfo("opFile.value", "foo_apt");
        b.Input("x").DataType({ge::DT_FLOAT});
    """,
    "a change after the last use": """
        OpAICoreConfig config("ascend950");
        //             ^^^^^^ other
        AICore().AddConfig("ascend950", config);
        config.DynamicFormatFlag(false);
        //     ^^^^^^^^^^^^^^^^^ hint[config-unused] is changed after it was last added
    """,
    "a config that is only copied": """
        OpAICoreConfig base("ascend950");
        OpAICoreConfig copy = base;
        AICore().AddConfig("ascend950", copy);
    """,
    "a config names another tensor": """
        Input("query").DataType({ge::DT_FLOAT});
        //    ^^^^^^^ other
        OpAICoreConfig config("ascend950");
        config.Input("qeury").DataType({ge::DT_BF16});
        //           ^^^^^^^ warning[config-unknown-param] `qeury`, which the operator lacks
        AICore().AddConfig("ascend950", config);
    """,
    "tensors only on configs": """
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_BF16});
        AICore().AddConfig("ascend950", config);
    """,
    "another ParamType, omitted or stated": """
        Input("x").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        //                   ^^^^^^^^ other
        Output("y").DataType({ge::DT_FLOAT});
        //     ^^^ other
        OpAICoreConfig config("ascend950");
        config.Input("x").DataType({ge::DT_BF16});
        //           ^^^ hint[config-param-type] REQUIRED, but the operator makes it OPTIONAL
        config.Output("y").DataType({ge::DT_BF16})
            .ParamType(DYNAMIC);
            //         ^^^^^^^ hint[config-param-type] `y` DYNAMIC, but the operator makes it REQUIRED
        AICore().AddConfig("ascend950", config);
    """,
}

CASES = LISTS | MODIFIERS | NAMES | SOCS | CONFIGS


@pytest.mark.parametrize("case", CASES)
def test_rule(tree, case):
    files = tree(CASES[case])
    related = {files.show(other.span) for finding in files.check() for other in finding.related}
    assert sorted(related) == files.marked("other")


def test_a_flood_of_repeated_rows_is_cut_short_and_says_so(tree):
    findings = tree(f'Input("x").DataType({{{"ge::DT_INT8, " * 14}}});').findings()
    assert len(findings) == 10
    assert findings[-1].message == "row 11 repeats row 1 (`x` DT_INT8), and repeats go on for 3 more rows"


def test_too_many_rows_name_the_limit(tree):
    fixture = 'Input("x").DataTypeList({ge::DT_INT8, ge::DT_BOOL}).FormatList({ge::FORMAT_ND, ge::FORMAT_NCHW});'
    [finding] = tree(fixture, limits={"expanded-rows": 3}).findings()
    assert finding.message == "the lists of `Foo` expand to 4 rows, which exceeds `limits.expanded-rows` (3)"


def test_settings_add_dtypes_and_formats(tree):
    fixture = 'Input("x").DataType({ge::DT_FLOAT2}).Format({ge::FORMAT_NEXT});'
    assert tree(fixture, extra_dtypes=["DT_FLOAT2"], extra_formats=["FORMAT_NEXT"]).findings() == []


def test_evidence_from_other_files_changes_severities(tree):
    files = tree("""
        Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16});
        Attr("axis").Int(1);
        AICore().AddConfig("ascend310p");
    """)
    [subject] = files.analysis.operators(files.path())

    class Companions(Evidence):
        def optional_in_ir(self, attribute):
            return subject.operator.name.span

        def precompiled_dtypes(self, soc):
            return frozenset({"DT_FLOAT"})

    findings = check_operator(replace(subject, evidence=Companions()))
    assert {finding.rule: finding.severity for finding in findings} == {
        "attr-default-on-required": Severity.WARNING,
        "soc-dtype-unsupported": Severity.HINT,
    }
