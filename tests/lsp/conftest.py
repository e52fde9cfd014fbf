import pytest

pytest.register_assert_rewrite("tests.lsp.editor")


@pytest.fixture(scope="session")
def running_editors():
    """Starting a server takes seconds, so all tests share one for each client."""
    editors = {}
    yield editors
    assert [editor.quit() for editor in editors.values()] == [0] * len(editors)


@pytest.fixture(params=["visual-studio-code", "neovim", "neovim-0.12"])
def editor(request, running_editors, tmp_path):
    """An `Editor` with nothing open, whose workspace folder is the one that `tree` writes to."""
    from tests.lsp.editor import Editor

    if request.param not in running_editors:
        running_editors[request.param] = Editor(request.param)
    editor = running_editors[request.param]
    editor.set_folders(tmp_path)
    yield editor
    editor.reset()
