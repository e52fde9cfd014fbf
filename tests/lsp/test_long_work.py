"""Work on a dump leaves the server free, shows its progress and can be cancelled."""

import pytest
from lsprotocol import types
from pytest_lsp import client_capabilities

from tests.lsp.editor import Editor, uri_of
from tests.operator.fixtures import DEF, files

HEADER = "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,successors\n"


def tasks(*successors):
    return HEADER + "".join(f"0,{task},0,1,1,0,2,0,0,,{after}\n" for task, after in enumerate(successors))


@pytest.fixture(scope="module")
def huge_dump(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "dyn_topo.txt"
    path.write_text(tasks(*range(1, 1_000_000), ""))
    return path


@pytest.fixture
def watchful_editor():
    capabilities = client_capabilities("visual-studio-code")
    capabilities.window.work_done_progress = True
    editor = Editor(capabilities)
    yield editor
    assert editor.quit() == 0


def start_stats(editor, path):
    parameters = types.ExecuteCommandParams("ascend.showStats", [{"uri": uri_of(path)}])
    return editor.start_request(types.WORKSPACE_EXECUTE_COMMAND, parameters, "stats")


@pytest.mark.parametrize("by", ["request", "progress bar"])
def test_statistics_let_hovers_through_and_can_be_cancelled(watchful_editor, tree, huge_dump, by):
    editor, written = watchful_editor, tree(files(others={"dyn_topo.txt": tasks(1, "")}))
    path = editor.open(written.path(DEF))
    editor.diagnostics(path)
    stats, reports = start_stats(editor, huge_dump), editor.client.progress_reports
    assert editor.wait_until(lambda: any(reports.values()))
    [(token, [begin, *_])] = reports.items()
    assert (begin.title, begin.cancellable) == ("Reading dyn_topo.txt", True)
    assert "FLOAT16" in editor.hover(path, editor.content(path).index('"x"') + 1).contents.value
    assert not stats.done()

    if by == "request":
        editor.notify(types.CANCEL_REQUEST, types.CancelParams("stats"))
    else:
        editor.notify(types.WINDOW_WORK_DONE_PROGRESS_CANCEL, types.WorkDoneProgressCancelParams(token))
    assert editor.wait_until(lambda: stats.done() and reports[token][-1].kind == "end")
    assert stats.exception().code == types.LSPErrorCodes.RequestCancelled
    editor.diagnostics(editor.open(written.path("dyn_topo.txt")))


def test_only_the_latest_text_of_a_dump_has_diagnostics(editor, tree):
    path = editor.open(tree(f"//- dyn_topo.txt\n{tasks(1, 0)}").path("dyn_topo.txt"))
    editor.diagnostics(path, "pypto-cycle")
    for text in (tasks(1, 7), tasks(1, 0), tasks(1, "")):
        editor.change(path, text)
    editor.diagnostics(path)


def test_a_dump_follows_settings_that_are_being_edited(editor, tree):
    written = tree(f"//- ascend-lsp.toml\n\n//- dyn_topo.txt\n{tasks(1, 0)}")
    path = editor.open(written.path("dyn_topo.txt"))
    editor.diagnostics(path, "pypto-cycle")
    editor.open(written.path("ascend-lsp.toml"), 'ignore = ["pypto-*"]')
    editor.diagnostics(path)
