"""Lists of constants are taken out of the text before it is parsed. Nothing may show that."""

import pytest

from tests.opdef.test_reading import read

LIST = "{ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT8}"


@pytest.mark.parametrize(
    "body",
    [
        f'this->Input("x").DataType({LIST});',
        f'this->Input("x").DataType({LIST[:-1]}, /* last */ }});',
        f'std::vector<ge::DataType> all = {LIST};\nthis->Input("x").DataType(all);',
        f'std::vector<ge::DataType> all({LIST});\nthis->Input("x").DataType(all);',
        f'auto all = {LIST};\nthis->Input("x").DataType(all);',
        f'auto add = [this](std::vector<ge::DataType> all = {LIST}) {{ this->Input("x").DataType(all); }};\nadd();',
    ],
)
def test_every_entry_is_read(tree, body):
    assert read(tree(body)) == "x:FLOAT,FLOAT16,INT8"


@pytest.mark.parametrize("literal", [f'"({LIST})"', f'R"(\n({LIST}))"', f'"\\\n({LIST})"'])
def test_a_list_inside_a_string_is_kept(tree, literal):
    assert read(tree(f'this->Attr("a").String({literal});')).endswith(f"({LIST})")
