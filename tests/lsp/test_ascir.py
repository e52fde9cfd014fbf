import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.ascir.dumps import FINAL, PARENT, offset_of, text_of


def execute(editor, command, *arguments):
    return editor.request(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams(command, list(arguments)))


def test_diagnostics_follow_edits_and_settings(editor, tmp_path):
    path = editor.open(tmp_path / "dump.txt", text_of(FINAL).replace(": ascir.ops.Abs", ": ascir.ops.Abz"))
    [found] = editor.diagnostics(path, "ascir-unknown-op")
    assert editor.text_in(path, found.range) == "Abz"
    editor.replace(path, "Abz", "Acos")
    editor.diagnostics(path)
    editor.configure({"ascir": {"arch": 2201}})
    editor.diagnostics(path, "ascir-op-arch")


def test_hover_definition_outline_and_folds(editor):
    path, offset = editor.open(FINAL), offset_of(text_of(FINAL), "{z0$0z1t:1}")
    editor.configure({"soc": "ascend910b"})
    assert "at most 7848 fits UB on 2201 (192 KiB)\n" in editor.hover(path, offset).contents.value
    assert list(map(editor.text, editor.definition(path, offset))) == ["z0z1t"]
    assert {editor.text(location) for location in editor.references(path, offset)} == {"z0z1t"}
    assert editor.symbols(path)[0].name == "add_abs_0_B0Y0_S0G0C0"
    folds = editor.request(types.TEXT_DOCUMENT_FOLDING_RANGE, types.FoldingRangeParams(editor.document(path)))
    lines = [line.strip() for line in text_of(FINAL).splitlines()]
    ends = {lines[fold.start_line]: lines[fold.end_line] for fold in folds}
    assert (ends["Sizes:"], ends["for %z0z1Tb in z0z1Tb_size {"]) == ("z0z1Tb_size: VAR", "}")
    assert ends["[0] data0 : ascir.ops.Data"] == ".mem = GM[tensor_id=0, pos=GM]"


def test_the_lens_shows_the_loop_nest_with_its_vector_function(editor):
    path = editor.open(PARENT)
    [lens, _] = editor.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(editor.document(path)))
    [action, _] = editor.actions(path, lens.range, "source")
    assert (action.title, lens.command.command) == ("Show loop nest", "ascend.showLoopNest")
    markdown = execute(editor, lens.command.command, *lens.command.arguments)["markdown"]
    assert "  for z0z1Tb in range(z0z1Tb_size):  # per-core loop\n    load" in markdown
    assert "# refreshes preg_0" in markdown
    assert editor.content(to_fs_path(editor.client.shown_documents[-1].uri)) == markdown


def test_the_command_refuses_another_file(editor, tmp_path):
    path = editor.open(tmp_path / "notes.txt", "notes")
    with pytest.raises(JsonRpcException, match="not an AscIR dump"):
        execute(editor, "ascend.showLoopNest", path.as_uri())
