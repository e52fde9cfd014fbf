import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import uri_of
from tests.operator.fixtures import DEF, KERNEL, files


def run(editor, command, path):
    return editor.request(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams(command, [{"uri": uri_of(path)}]))


def test_the_dtype_table_is_shown_from_any_file_of_the_operator_and_links_to_its_rows(editor, tree):
    written = tree(files(kernel="// nothing yet"))
    markdown = run(editor, "ascend.showDtypes", written.path(KERNEL))["markdown"]
    line = editor.content(written.path(DEF)).partition("DT_FLOAT16")[0].count("\n") + 1
    assert "## `ascend910b`: 2 rows" in markdown
    assert f"| [2]({uri_of(written.path(DEF))}#L{line}) | FLOAT16 | FLOAT16 |" in markdown


def test_a_file_of_no_operator_has_no_dtype_table(editor, tree):
    with pytest.raises(JsonRpcException, match="belongs to no operator"):
        run(editor, "ascend.showDtypes", tree("//- main.cpp\nint main() {}").path("main.cpp"))


def test_status_names_the_target_that_wins(editor, tree):
    written = tree(files(others={"ascend-lsp.toml": 'soc = "ascend310p"\nextra-socs = ["ascend999"]'}))
    status = run(editor, "ascend.status", written.path(DEF))["data"]
    assert (status["soc"], status["settingsFile"]) == ("ascend310p", written.path("ascend-lsp.toml"))
    assert {"ascend910b", "ascend999"} <= set(status["socs"])
    editor.configure({"soc": "ascend950"})
    assert run(editor, "ascend.status", written.path(DEF))["data"]["soc"] == "ascend950"
