from pathlib import Path

import pytest

from ascend_analyzers.base.commands import Choices, CommandError, Invocation
from tests.operator.fixtures import DEF, KERNEL, SOC, TENSORS, TILING, files
from tests.support import definition
from tests.tiling.fixtures import (
    HEADER,
    MACRO_DATA,
    MACRO_HOST,
    PLAIN_DATA,
    macro_style,
    overview,
    place_of,
    plain_style,
    structs,
    without_links,
)

MACRO_OVERVIEW = """\
**Tiling**

Function `Split`, registered in `foo_tiling.cpp:7`

Data `FooData` (macro style; default)

- `rows`: `uint32_t`
- `shape`: `int64_t[8]`

The values are computed at run time. Hover a field to see where the host sets it and the kernel reads it."""


def test_the_operator_shows_its_function_and_data(tree):
    assert overview(tree(macro_style())) == MACRO_OVERVIEW


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_encodings_and_line_ends_change_nothing(tree, encoding):
    foo = tree(macro_style())
    for name in (HEADER, TILING, KERNEL):
        Path(foo.path(name)).write_bytes(foo.read(name).replace("\n", "\r\n").encode(encoding))
    assert overview(foo) == MACRO_OVERVIEW


def test_links_lead_to_the_line_whatever_the_path(tree):
    foo = tree(macro_style().replace("//- foo/", "//- 算子 (1)/foo/"))
    markdown = foo.analysis.hover(*place_of(foo, "OP_ADD(Foo", f"算子 (1)/{DEF}")).markdown
    assert f"[`shape`]({foo.root.as_uri()}/%E7%AE%97%E5%AD%90%20%281%29/{HEADER}#L3)" in markdown


def test_an_operator_without_tiling_code_has_no_section(tree):
    assert overview(tree(files())) == ""


def test_structs_are_listed_with_their_keys_and_not_those_of_other_operators(tree):
    more = "".join(
        f"BEGIN_TILING_DATA_DEF({name})\nEND_TILING_DATA_DEF;\nREGISTER_TILING_DATA_CLASS({registered}, {name})\n"
        for name, registered in [("Wide", "Foo_100"), ("Grad", "FooGrad_100"), ("Part", "PartOp")]
    )
    foo = tree(macro_style(header=more + MACRO_DATA))
    assert structs(foo) == ["FooData", "Wide"]
    assert "`Wide` (macro style; for key `100`)" in overview(foo)


@pytest.mark.parametrize(
    "kernel",
    [
        "REGISTER_TILING_DEFAULT(ns::FooData);",
        'REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR == 1", FooData);',
        "void f() { GET_TILING_DATA_WITH_STRUCT(FooData<4>, data, tiling); }",
        "ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_TILING_STRUCT_SEL(FooData))",
        "using Chosen = ns::FooData;\nREGISTER_TILING_DEFAULT(Chosen);",
        "#define RUN(op, Data) \\\n GET_TILING_DATA_WITH_STRUCT(Data, data, tiling)\nvoid f() { RUN(A, FooData); }",
    ],
)
def test_the_kernel_names_plain_data(tree, kernel):
    foo = tree(files(kernel=f"{PLAIN_DATA}\nstruct FooTilingData {{ int unused; }};\n{kernel}"))
    assert structs(foo) == ["FooData"]
    assert "not found" not in overview(foo)


def test_the_host_names_plain_data(tree):
    assert structs(
        tree(files(tiling=f"{PLAIN_DATA}\nvoid f() {{ auto data = context->GetTilingData<FooData>(); }}"))
    ) == ["FooData"]


def test_a_name_alone_comments_and_dead_code_are_no_evidence(tree):
    kernel = """
    struct FooTilingData { int rows; };
    // REGISTER_TILING_DEFAULT(FooTilingData);
    #if 0
    REGISTER_TILING_DEFAULT(FooTilingData);
    #endif
    template <typename T> void Run() { GET_TILING_DATA_WITH_STRUCT(T, data, tiling); }
    """
    assert overview(tree(files(tiling=MACRO_HOST, kernel=kernel))).endswith("No tiling data was found.")


def test_data_from_outside_the_workspace_is_named(tree):
    foo = tree(files(kernel="REGISTER_TILING_DEFAULT(EleBaseTilingData16B);"))
    assert "`EleBaseTilingData16B`, named in `foo.cpp:1`. Its declaration was not found" in overview(foo)


def test_ready_made_tiling_is_named(tree):
    assert "CANN's `BroadcastBaseTiling`" in overview(tree(files(tiling="BroadcastBaseTiling<Dag> base(context);")))


def test_nested_and_base_structs_are_parts(tree):
    data = "struct Core { int count; };\nstruct Base { int size; };\nstruct FooData : public Base { Core core; };"
    shown = overview(tree(plain_style(data=data)))
    assert "and the fields of `Base`" in shown
    assert "Part of the tiling data: `Core`\n\n- `count`: `int`" in shown
    assert "Part of the tiling data: `Base`\n\n- `size`: `int`" in shown


@pytest.mark.parametrize("entry", [KERNEL, "foo/op_kernel/arch35/foo.cpp"])
def test_kernels_include_each_other_as_they_are_installed(tree, entry):
    kernel = '#include "../bar/arch35/data.h"\nREGISTER_TILING_DEFAULT(FooData);'
    lender = {"math/bar/op_kernel/arch35/data.h": PLAIN_DATA}
    foo = tree(files(others={entry: kernel, **lender}).replace("//- foo/", "//- nn/foo/"))
    assert structs(foo, f"nn/{DEF}") == ["FooData"]


def test_a_dependency_may_register_the_tiling(tree):
    lender = {"bar/op_host/foo_tiling.h": MACRO_DATA, "bar/op_host/bar_tiling.cpp": MACRO_HOST}
    foo = tree(files(cmake="add_modules_sources(OPTYPE foo DEPENDENCIES bar)", others=lender))
    assert overview(foo) == MACRO_OVERVIEW.replace("foo_tiling.cpp", "bar_tiling.cpp")


def test_of_borrowed_code_only_what_the_function_reaches_counts(tree):
    shared = f"""
    {PLAIN_DATA}
    struct BarData {{ int other; }};
    int Split(Context* context) {{ context->GetTilingData<FooData>(); }}
    int Other(Context* context) {{ context->GetTilingData<BarData>(); }}
    """
    host = '#include "bar/op_host/shared.h"\nIMPL_OP_OPTILING(Foo).Tiling(Split);'
    assert structs(tree(files(tiling=host, others={"bar/op_host/shared.h": shared}))) == ["FooData"]


@pytest.mark.parametrize(
    ("registration", "expected"),
    [
        ("IMPL_OP_OPTILING_LEGACY(Foo, Split, Parse, Info);", "Function `Split`"),
        ('REGISTER_TILING_TEMPLATE("Foo", Small, 1);', "Template classes: `Small`"),
    ],
)
def test_other_registrations(tree, registration, expected):
    assert expected in overview(tree(files(tiling=registration)))


def msopgen(name, field):
    body = definition(TENSORS + SOC + "this->AICore().SetTiling(optiling::Split);").replace("Foo", name)
    return f"""\
//- op_host/{name.lower()}_tiling.h
BEGIN_TILING_DATA_DEF(TilingData)
TILING_DATA_FIELD_DEF(int, {field});
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS({name}, TilingData)
//- op_host/{name.lower()}.cpp
#include "{name.lower()}_tiling.h"
namespace optiling {{ static int Split(gert::TilingContext* context) {{ return 0; }} }}
{body}"""


def test_operators_that_share_a_folder_keep_their_own_data(tree):
    both = tree(msopgen("Foo", "rows") + msopgen("Bar", "columns"))
    shown = overview(both, "op_host/bar.cpp", "Bar")
    assert "`columns`" in shown
    assert "`rows`" not in shown
    [found] = both.analysis.definition(*place_of(both, "optiling::Split", "op_host/bar.cpp"))
    assert both.show(found) == "op_host/bar.cpp:2:33 Split"
    assert "`columns`" in both.analysis.hover(*place_of(both, "SetTiling", "op_host/bar.cpp")).markdown


def test_the_command_asks_which_operator_and_refuses_others(tree):
    both = tree(msopgen("Foo", "rows") + msopgen("Bar", "columns") + "//- op_kernel/common.h\n")
    path = both.path("op_kernel/common.h")
    assert both.analysis.run(Invocation("ascend.showTiling", path)) == Choices(
        "operator", "Show the tiling of", ["Bar", "Foo"]
    )
    assert "`rows`" in both.analysis.run(Invocation("ascend.showTiling", path, None, {"operator": "Foo"})).markdown
    with pytest.raises(CommandError, match="`Baz` is not defined here; the operators are Bar, Foo"):
        both.analysis.run(Invocation("ascend.showTiling", path, None, {"operator": "Baz"}))


def test_a_hover_is_cut_short_and_the_command_is_not(tree):
    foo = tree(plain_style(data=f"struct FooData {{ {''.join(f'int f{n};' for n in range(50))} }};"))
    assert "- `f39`: `int`\n- and 10 more" in overview(foo)
    assert "- `f49`: `int`" in without_links(foo.analysis.run(Invocation("ascend.showTiling", foo.path(DEF))).markdown)


def test_a_template_class_counts_although_the_macro_is_in_sight(tree):
    macro = "#define REGISTER_OPS_TILING_TEMPLATE(type, name, rank) static Register kept = Register(#type)\n"
    code = macro + "class Small {};\nREGISTER_OPS_TILING_TEMPLATE(Foo, Small, 1);"
    assert "`Small`" in overview(tree(files(tiling=code)))
