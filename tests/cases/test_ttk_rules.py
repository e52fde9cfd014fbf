import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_analyzers.operators.cases.literals import outline
from ascend_analyzers.operators.cases.ttk import is_nested
from tests.cases.fixtures import FOO, TTK, found, operator

GOOD = {
    "testcase_name": "a",
    "op_name": "foo",
    "input_shapes": "((2, 30), None)",
    "input_dtypes": "('fp32',)",
    "output_shapes": "(2, 30)",
    "output_dtypes": "float32",
    "attributes": "{'axis': 1}",
}


def with_cells(tree, cells, definition=FOO, path=TTK):
    foo, text = tree(operator(definition=definition)), io.StringIO()
    csv.writer(text).writerows([GOOD | cells, [], (GOOD | cells).values()])
    foo.write(path, text.getvalue())
    return foo


@pytest.mark.parametrize(
    "cells",
    [
        {},
        {"output_shapes": "ELEWISE(0,)", "input_shapes": " [[], [4]] "},
        {"input_shapes": "((2,),) * 2", "input_data_ranges": "((-inf, float('nan')),)"},
        {"attributes": "{'x': [1], 'impl_mode': 'a',\n '#note': 1}"},
        {"input_dtypes": "('bf16', 'int8')", "output_dtypes": "('bfloat16',)"},
        {"remark": "x" * 200_000},
    ],
)
def test_good_cells(tree, cells):
    assert found(with_cells(tree, cells)) == []


@pytest.mark.parametrize(
    "cells, finding",
    [
        ({"input_shapes": "((2,"}, 'error[ttk-syntax] "((2,"'),
        ({"input_shapes": "((2), (3,))"}, 'error[ttk-syntax] "((2), (3,))"'),
        ({"attributes": "[1]"}, "error[ttk-syntax] [1]"),
        ({"output_dtypes": ""}, "error[ttk-missing-value] "),
        ({"input_shapes": "(2, 3)"}, 'error[ttk-tensor-count] "(2, 3)"'),
        ({"input_shapes": "(None, None)"}, 'error[ttk-tensor-kind] "(None, None)"'),
        ({"output_shapes": "(((2,),),)"}, 'error[ttk-tensor-kind] "(((2,),),)"'),
        ({"input_shapes": "((-1,), None)"}, 'warning[ttk-negative-dim] "((-1,), None)"'),
        ({"input_dtypes": "('f32',) * 1", "output_dtypes": "half"}, "warning[ttk-unknown-dtype] half"),
        ({"output_dtypes": "'f32','f32'"}, "warning[ttk-dtype-count] \"'f32','f32'\""),
        ({"output_dtypes": "int8"}, "warning[ttk-not-in-definition] int8"),
        ({"output_dtypes": "bf16"}, "warning[ttk-combination] bf16"),
        ({"attributes": "{'axes': 1}"}, "hint[ttk-unknown-attribute] axes"),
        ({"input_format": ""}, "warning[ttk-header] input_format"),
    ],
)
def test_bad_cells(tree, cells, finding):
    assert found(with_cells(tree, cells)) == [finding]


def test_cells_are_never_evaluated(tree, tmp_path):
    assert found(with_cells(tree, {"attributes": f"open({str(tmp_path / 'made')!r}, 'w')"})) == []
    assert not (tmp_path / "made").exists()


def test_fixes(tree):
    foo = with_cells(tree, {"attributes": "{'axes': 1}", "output_dtypes": "FLOAT"})
    foo.write(TTK, foo.read(TTK) + ",,,,,,\r\n")
    foo.fix("ttk-unknown-attribute").fix("ttk-unknown-dtype").fix("ttk-missing-value", safe=True)
    assert foo.read(TTK).endswith("float32,{'axis': 1}\r\n")


def test_required_attribute_and_dynamic_input(tree):
    definition = FOO.replace('Input("x")', 'Input("x").ParamType(DYNAMIC)') + 'this->Attr("n").Int();'
    rules = [finding.rule for finding in with_cells(tree, {}, definition).findings()]
    assert rules == ["ttk-tensor-kind", "ttk-missing-attribute"]


def test_the_folder_chooses_the_soc(tree):
    definition = f"""{FOO}OpAICoreConfig config;
        config.Output("y").DataType({{ge::DT_INT8, ge::DT_INT8}});
        this->AICore().AddConfig("ascend950", config);"""
    assert found(with_cells(tree, {"output_dtypes": "int8"}, definition, TTK.replace("22", "35"))) == []
    assert found(with_cells(tree, {"output_dtypes": "int8"}, definition)) == ["warning[ttk-not-in-definition] int8"]


def test_api_cases_are_checked_for_syntax_only(tree):
    foo = tree(operator({"foo/tests/st/cases.csv": "api_name,attributes\naclnnFoo,{'a': 1}\naclnnFoo,{'a'"}))
    assert found(foo) == ["hint[ttk-file-name] api_name", "error[ttk-syntax] {'a'"]


@pytest.mark.parametrize(
    ("path", "is_skipped"),
    [("ttk_kernel_a.csv", False), ("arch35/ttk_geir_a.csv", False), ("cases/ttk_kernel_a.csv", True)],
)
def test_ci_looks_into_the_folders_of_architectures_alone(tree, path, is_skipped):
    assert len(with_cells(tree, {}, path=f"foo/tests/st/{path}").findings("ttk-file-name")) == is_skipped


def test_ignored_columns_that_hold_something_are_one_hint(tree):
    foo = with_cells(tree, {"owner": "a", "ticket": "b", "spare": ""})
    [finding] = foo.analysis.findings_in(foo.path(TTK))
    assert finding.count == 2


SHAPE = st.lists(st.integers(-3, 1000), max_size=4).map(tuple)


@given(st.lists(st.none() | SHAPE | st.lists(SHAPE, min_size=1, max_size=3).map(tuple), max_size=4).map(tuple))
def test_an_outline_keeps_what_the_rules_look_at(shapes):
    def traits(entries):
        return [(entry is None, entry == (), is_nested(entry), "-" in repr(entry)) for entry in entries]

    assert traits(outline(repr(shapes))) == traits(shapes)
