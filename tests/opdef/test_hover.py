import pytest
from inline_snapshot import snapshot

from tests.support import definition

OPERATOR = definition("""
    Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_NCHW});
    Input("mask").ParamType(OPTIONAL).DataType({ge::DT_BOOL, ge::DT_UINT8}).AutoContiguous();
    Output("y").DataType({ge::DT_FLOAT16, ge::DT_DOUBLE});
    Attr("eps").AttrType(OPTIONAL).Float(0.5);
    OpAICoreConfig config("ascend950");
    config.Input("mask").DataType({ge::DT_INT8, ge::DT_INT8});
    AICore().AddConfig("ascend910b").AddConfig("ascend310p").AddConfig("ascend950", config);
""")


@pytest.fixture
def hover_on(tree):
    def own_part(text):
        """Other kinds add theirs below a rule."""
        markdown = tree(OPERATOR.replace(text, "$0" + text, 1)).hover()
        return markdown and markdown.partition("\n\n---\n\n")[0]

    return own_part


def test_operator(hover_on):
    assert hover_on("Foo :") == hover_on("Foo);")
    assert hover_on("Foo :") == snapshot("""\
**Foo**: operator

`ascend910b`, `ascend310p`: 2 rows

| row | x          | mask  | → y     |
| --- | ---------- | ----- | ------- |
| 1   | FLOAT16    | BOOL  | FLOAT16 |
| 2   | FLOAT NCHW | UINT8 | DOUBLE  |

`ascend950`: 2 rows

| row | x          | mask | → y     |
| --- | ---------- | ---- | ------- |
| 1   | FLOAT16    | INT8 | FLOAT16 |
| 2   | FLOAT NCHW | INT8 | DOUBLE  |

Attributes:

- `eps`: optional Float = 0.5\
""")


def test_tensor(hover_on):
    assert hover_on('"mask"') == snapshot("""\
**mask**: optional input 1, AutoContiguous

`ascend910b`, `ascend310p`: 2 rows

| row | dtype | format |
| --- | ----- | ------ |
| 1   | BOOL  | ND     |
| 2   | UINT8 | ND     |

`ascend950`, where it is required: 2 rows

| row | dtype | format |
| --- | ----- | ------ |
| 1   | INT8  | ND     |
| 2   | INT8  | ND     |\
""")


def test_attribute(hover_on):
    assert hover_on('"eps"') == snapshot("**eps**: attribute 0, optional Float = 0.5")


def test_entry(hover_on):
    assert hover_on("DT_UINT8") == hover_on("ge::DT_UINT8") == hover_on("::DT_UINT8")
    assert hover_on("DT_UINT8") == snapshot("""\
`DT_UINT8`

`ascend910b`, `ascend310p`: **row 2** of 2

| tensor | dtype  | format |
| ------ | ------ | ------ |
| x      | FLOAT  | NCHW   |
| mask   | UINT8  | ND     |
| → y    | DOUBLE | ND     |\
""")


def test_soc(hover_on):
    assert hover_on('"ascend910b"') == snapshot("""\
**ascend910b**: Atlas A2

- Chips: Ascend910B1, Ascend910B2, Ascend910B2C, Ascend910B3, Ascend910B4, Ascend910B4-1
- NpuArch: 2201
- AI (cube) cores: 20 to 24
- Vector cores: 40 to 48
- Buffers per core: UB 192 KiB, L1 512 KiB, L0A 64 KiB, L0B 64 KiB, L0C 128 KiB
- Has, beyond the common dtypes: BF16
- Lacks: FP8 E4M3 / E5M2, HIFLOAT8, FP8 E8M0, FP4

`Foo` on this SoC: 2 rows

| row | x          | mask  | → y     |
| --- | ---------- | ----- | ------- |
| 1   | FLOAT16    | BOOL  | FLOAT16 |
| 2   | FLOAT NCHW | UINT8 | DOUBLE  |\
""")


def test_method(hover_on):
    assert hover_on("AutoContiguous") == snapshot("""\
`OpParamDef::AutoContiguous()`

The aclnn interface makes the tensor contiguous.\
""")


def test_other_code_has_none(hover_on):
    assert hover_on("const char") is hover_on("namespace") is None


def test_an_entry_of_a_crossed_list_is_in_several_rows(tree):
    assert tree("""
        Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8});
        Input("index").DataTypeList({ge::DT_INT32, ge::$0DT_INT64});
    """).hover() == snapshot("""\
`DT_INT64`

No SoC: **rows 2, 4** of 4

| row | x     | index |
| --- | ----- | ----- |
| 2   | FLOAT | INT64 |
| 4   | INT8  | INT64 |\
""")


def test_an_entry_keeps_its_neighbours_while_the_lists_differ(tree):
    assert tree("""
        Input("x").DataType({ge::DT_FLOAT, ge::$0DT_INT8});
        Output("y").DataType({ge::DT_FLOAT});
    """).hover() == snapshot("""\
`DT_INT8`: **entry 2** of 2, in no SoC's rows

| tensor | dtype   |
| ------ | ------- |
| x      | INT8    |
| → y    | missing |\
""")


def test_a_table_without_rows_says_why(tree):
    text = tree('Input("$0x").DataType({ge::DT_FLOAT, ge::DT_INT8}).Format({ge::FORMAT_ND});').hover()
    assert text.endswith("no rows, because its lists have 1 and 2 entries")


def test_an_entry_in_a_variable_knows_its_row(tree):
    text = tree('std::vector<ge::DataType> types = {DT_FLOAT, $0DT_INT8};\nInput("x").DataType(types);').hover()
    assert "**row 2** of 2" in text


def test_the_target_of_follow_shows_that_input(tree):
    assert tree('Input("x").DataType({DT_FLOAT});\nOutput("y").Follow("$0x");').hover().startswith("**x**")


def test_many_tensors_are_listed_downwards(tree):
    inputs = "".join(f'Input("{name}").DataType({{DT_FLOAT, DT_INT8}});\n' for name in "abcdefghi")
    text = tree(inputs + 'AICore().AddConfig("$0ascend950");').hover()
    assert "| row | 1     | 2    |\n| --- | ----- | ---- |\n| a   | FLOAT | INT8 |" in text


def test_many_rows_are_cut_short(tree):
    text = tree('Input("$0x").DataType(std::vector<ge::DataType>(45, DT_FLOAT));').hover()
    assert text.endswith("| 40  | FLOAT | ND     |\n\n… and 5 more rows; `ascend-lsp describe` prints them all.")


def test_names_stay_text(tree):
    assert tree('Input("$0[a](b)<i>*").DataType({DT_FLOAT});').hover().startswith(r"**\[a\](b)\<i\>\***")
