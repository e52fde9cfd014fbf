from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities

from tests.lsp.editor import Editor
from tests.operator.fixtures import BINARY, DEF, SOC, TENSORS, binary, entry, files

AT_ROW = "/* 表😀 */ " + TENSORS.replace("FLOAT16", "$0FLOAT16", 1) + SOC
KERNELS = binary(entry("float32"), entry("float16"))


class User:
    """Gives prepared answers to the server's questions, and keeps the edits that it sends."""

    def __init__(self, editor):
        self.editor, self.answers, self.questions, self.edits = editor, [], [], []
        self.while_asked = lambda: None
        handlers = editor.client.protocol.fm.features
        handlers[types.WORKSPACE_APPLY_EDIT] = self._receive
        handlers[types.WINDOW_SHOW_MESSAGE_REQUEST] = self._answer

    def _receive(self, params):
        self.edits.append(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    def _answer(self, params):
        self.questions.append([action.title for action in params.actions])
        self.while_asked()
        return types.MessageActionItem(self.answers.pop(0)) if self.answers else None

    def execute(self, command, *arguments):
        return self.editor.request(types.WORKSPACE_EXECUTE_COMMAND, types.ExecuteCommandParams(command, arguments))

    def choose(self, tree, title):
        _, position = self.editor.at(*tree.cursor)
        [action] = [
            a
            for a in self.editor.actions(tree.cursor[0], types.Range(position, position), "refactor")
            if a.title == title
        ]
        assert action.kind == "refactor"
        return self.execute(action.command.command, *action.command.arguments)


@pytest.fixture
def user(editor):
    handlers = editor.client.protocol.fm.features
    before = dict(handlers)
    yield User(editor)
    handlers.clear()
    handlers.update(before)


def test_one_action_edits_every_file_from_the_unsaved_text(user, editor, tree):
    found = tree(files(AT_ROW, binary=KERNELS))
    path, config = editor.open(found.path(DEF)), editor.open(found.path(BINARY))
    editor.change(config, "\n\n" + KERNELS)
    user.choose(found, "Duplicate row 2 as DT_BF16")
    [edit] = user.edits
    editor.apply(edit)
    assert editor.content(path).count("{ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16}") == 2
    assert editor.content(config).count('"bfloat16"') == 2
    editor.diagnostics(path)
    assert user.questions == []


def test_a_plain_editor_is_asked_page_by_page(user, editor, tree):
    found = tree(files(AT_ROW))
    editor.open(found.path(DEF))
    user.answers = ["More…", "DT_BOOL"]
    assert "Added row 3 with `DT_BOOL`" in user.choose(found, "Duplicate row 2 as dtype…")["message"]
    assert (user.questions[0][0], len(user.questions), len(user.edits)) == ("DT_BF16", 2, 1)


def test_a_dismissed_question_changes_nothing(user, editor, tree):
    found = tree(files(AT_ROW))
    editor.open(found.path(DEF))
    assert user.choose(found, "Duplicate row 2 as dtype…")["choices"]["argument"] == "dtype"
    assert (len(user.questions), user.edits) == (1, [])


def test_an_answer_is_not_applied_to_text_that_has_changed(user, editor, tree):
    found = tree(files(AT_ROW))
    user.answers = ["DT_BF16"]
    user.while_asked = lambda: found.write(DEF, "\n" + found.read(DEF))
    with pytest.raises(JsonRpcException, match="the file changed"):
        user.choose(found, "Duplicate row 2 as dtype…")
    assert user.edits == []


def test_a_command_returns_its_choices_and_creates_the_new_config(user, editor, tree):
    found = tree(files(binary=KERNELS))
    uri = Path(found.path(DEF)).as_uri()
    choices = user.execute("ascend.addSoc", {"uri": uri})["choices"]
    assert (choices["argument"], choices["options"][0], user.questions) == ("soc", "ascend910_93", [])
    user.execute("ascend.addSoc", {"uri": uri, "soc": "ascend910_93"})
    created = user.edits[0].document_changes[0]
    assert (created.kind, to_fs_path(created.uri)) == ("create", found.path(BINARY.replace("910b", "910_93")))
    with pytest.raises(JsonRpcException, match="already has `ascend910b`"):
        user.execute("ascend.addSoc", {"uri": uri, "soc": "ascend910b"})


def test_an_editor_with_a_picker_is_never_asked(tree):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.experimental = {"ascendPicker": True}
    user = User(Editor(capabilities))
    try:
        result = user.choose(tree(files(AT_ROW)), "Duplicate row 2 as dtype…")
    finally:
        user.editor.quit()
    assert (result["choices"]["options"][0], user.questions) == ("DT_BF16", [])
