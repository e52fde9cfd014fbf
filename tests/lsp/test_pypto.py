from lsprotocol import types

from tests.pypto.dumps import GATE, GATE_TILES, tasks, text_of


def test_diagnostics_follow_edits(editor, tmp_path):
    path = editor.open(tmp_path / "dyn_topo.txt", tasks((0, 0, 44), (0, 1)))
    [found] = editor.diagnostics(path, "pypto-unknown-successor")
    assert editor.text_in(path, found.range) == "44"
    editor.replace(path, "44", "1")
    editor.diagnostics(path)


def test_hover_the_kernels_line_and_the_lens(editor):
    path, offset = editor.open(GATE_TILES), text_of(GATE_TILES).index("TILE_EXP")
    assert "`EXP`" in editor.hover(path, offset).contents.value
    assert list(map(editor.text, editor.definition(path, offset))) == ["y[:] = pypto.exp(h)"]
    document = editor.document(editor.open(GATE / "dyn_topo.txt"))
    [lens] = editor.request(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(document))
    assert (lens.command.title[:7], lens.command.command) == ("3 tasks", "ascend.showStats")


def test_the_kernels_line_is_that_of_its_unsaved_buffer(editor):
    path, offset = editor.open(GATE_TILES), text_of(GATE_TILES).index("TILE_EXP")
    editor.replace(editor.open(GATE / "kernel.py"), "pypto.exp(h)", "pypto.exp(h)  # 指数")
    assert list(map(editor.text, editor.definition(path, offset))) == ["y[:] = pypto.exp(h)  # 指数"]
