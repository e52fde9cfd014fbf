from inline_snapshot import snapshot

from tests.support import DEFINITION

OPERATOR = """
    Input("输入").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_NCHW});
    Output("y").DataType({ge::DT_INT8, ge::DT_INT8});
    Attr("eps").AttrType(OPTIONAL).Float(0.5);
    OpAICoreConfig config("ascend950");
    config.Output("y").DataType({ge::DT_BF16, ge::DT_BF16});
    AICore().AddConfig("ascend910b").AddConfig("ascend310p").AddConfig("ascend950", config);
"""


def test_tables(cli, tree):
    tree(OPERATOR)
    assert cli("describe", ".").out == snapshot("""\
Foo  op_host/foo_def.cpp:3
  输入  required input
  y     required output
  eps   attribute, optional Float = 0.5

  ascend910b, ascend310p: 2 rows
    row  输入        → y
    1    FLOAT16     INT8
    2    FLOAT NCHW  INT8

  ascend950: 2 rows
    row  输入        → y
    1    FLOAT16     BF16
    2    FLOAT NCHW  BF16
""")


def test_one_soc(cli, tree):
    tree(OPERATOR)
    only = cli("describe", "--soc", "ascend950", ".").out
    assert "ascend950: 2 rows" in only
    assert "ascend910b" not in only
    assert "mc62: not supported" in cli("describe", "--soc", "mc62", ".").out


def test_json(cli, tree):
    tree(OPERATOR)
    document = cli("describe", "--format", "json", DEFINITION).json
    [operator] = document["files"][DEFINITION]
    assert document["graphs"] == []
    assert operator["socs"]["ascend950"]["merged"]["outputs"][0]["dtypes"] == ["DT_BF16", "DT_BF16"]


def test_an_infinite_default_is_valid_json(cli, tree):
    tree('Attr("Infinity").Float(-INFINITY);')
    run = cli("describe", "--format", "json", ".")
    assert '"name": "Infinity", "required": true, "type": "Float", "default": -1e999' in run.out


def test_a_partial_description_says_why(cli, tree):
    tree('Input("x").DataType(kElsewhere);')
    run = cli("describe", ".")
    assert run.code == 0
    assert "some lists are unknown" in run.out
    assert "`kElsewhere`" in run.err


def test_a_syntax_error_fails_but_other_findings_do_not(cli, tree):
    tree('AICore().AddConfig("ascend91b");')
    assert cli("describe", ".").code == 0
    tree('Input("x").DataType({ge::')
    assert cli("describe", ".").code == 1
