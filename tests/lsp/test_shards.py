import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import uri_of
from tests.shards.fixtures import LIST, TRANSFORMER, listed, operators, path_of


def run(editor, command, arguments):
    return editor.request(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams(command, arguments))


def test_lens_its_command_and_hover(editor, tree):
    files = tree(TRANSFORMER + operators("add attention"))
    path = editor.open(files.path(path_of("attention")))
    editor.configure({"shards": {"count": 2}})
    [lens] = editor.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(editor.document(path)))
    assert editor.text_in(path, lens.range) == "Foo"
    assert lens.command.title == "ascend910b: in 2 slices, shards 1 and 2 of 2 (estimate)"
    result = run(editor, lens.command.command, lens.command.arguments)
    assert [row["shard"] for row in result["data"]["placements"][0]["rows"]] == [2, 1]
    hover = editor.hover(path, editor.content(path).index("ascend910b"))
    assert "bash build.sh --pkg --soc=ascend910b --ops=attention,2-1" in hover.contents.value


def test_editing_a_list_and_the_command_on_it(editor, tree):
    files = tree(operators("add") + listed("operator_group_1:\n  - add,2-0\n"))
    path = editor.open(files.path(LIST))
    [diagnostic] = editor.diagnostics(path, "shard-slices")
    assert editor.text_in(path, diagnostic.range) == "add,2-0"
    editor.replace(path, ",2-0", "")
    editor.diagnostics(path)
    with pytest.raises(JsonRpcException, match="for an operator's definition"):
        run(editor, "ascend.showShards", [{"uri": uri_of(path)}])
