"""Files that are deleted, renamed or replaced under open documents, and workspaces of several folders or none."""

import os
import shutil
import subprocess

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import uri_of
from tests.lsp.test_long_work import tasks
from tests.operator.fixtures import BINARY, DEF, SOC, TENSORS, binary, entry, files
from tests.support import definition

MISSPELT = 'AICore().AddConfig("ascend910x");'
FROM_HEADER = '#include "soc.h"\n' + definition("AICore().AddConfig(SOC);")
WITH_HEADER = f'//- op_host/foo_def.cpp\n{FROM_HEADER}//- op_host/soc.h\n#define SOC "ascend910x"\n'


def every_answer(editor, path, position):
    document, range_ = editor.document(path), types.Range(position, position)
    requests = {
        types.TEXT_DOCUMENT_HOVER: types.HoverParams(document, position),
        types.TEXT_DOCUMENT_COMPLETION: types.CompletionParams(document, position),
        types.TEXT_DOCUMENT_DEFINITION: types.DefinitionParams(document, position),
        types.TEXT_DOCUMENT_REFERENCES: types.ReferenceParams(types.ReferenceContext(True), document, position),
        types.TEXT_DOCUMENT_INLAY_HINT: types.InlayHintParams(document, range_),
        types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionParams(document, range_, types.CodeActionContext([])),
        types.TEXT_DOCUMENT_CODE_LENS: types.CodeLensParams(document),
        types.TEXT_DOCUMENT_FOLDING_RANGE: types.FoldingRangeParams(document),
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: types.DocumentSymbolParams(document),
    }
    answers = {method: editor.request(method, parameters) for method, parameters in requests.items()}
    return {method.partition("/")[2] for method, answer in answers.items() if getattr(answer, "items", answer)}


@pytest.mark.parametrize("header_is_open", [False, True])
def test_a_header_that_is_renamed_away_and_back(editor, tree, header_is_open):
    written = tree(WITH_HEADER)
    path, header, moved = editor.open(written.path()), written.path("op_host/soc.h"), written.path("op_host/old.h")
    editor.diagnostics(path, "unknown-soc")
    if header_is_open:
        editor.open(header)
    os.rename(header, moved)
    if header_is_open:
        editor.diagnostics(header, "unknown-soc")
        editor.close(header)
    editor.diagnostics(path, "unresolved")
    os.rename(moved, header)
    editor.diagnostics(path, "unknown-soc")


def test_an_open_file_outlives_its_folder(editor, tree):
    written = tree(files(TENSORS + MISSPELT))
    path = editor.open(written.path(DEF))
    shutil.rmtree(written.path("foo"))
    editor.diagnostics(path, "unknown-soc")
    assert "hover" in every_answer(editor, path, editor.at(path, editor.content(path).index('"x"'))[1])
    editor.close(path)
    assert editor.search("Foo") == []


def test_renaming_an_open_file_moves_its_diagnostics_and_symbols(editor, tree):
    written = tree(MISSPELT)
    old, new = editor.open(written.path()), written.path("op_host/bar_def.cpp")
    editor.diagnostics(old, "unknown-soc")
    os.rename(old, new)
    editor.close(old)
    editor.diagnostics(editor.open(new), "unknown-soc")
    editor.diagnostics(old)
    assert [symbol.location.uri for symbol in editor.search("Foo")] == [uri_of(new)]


def test_a_companion_loses_its_findings_with_the_definition(editor, tree):
    written = tree(files(binary=binary(entry("float32"), entry("float16"), op_type="Bar")))
    path = editor.open(written.path(BINARY))
    editor.diagnostics(path, "binary-malformed")
    os.remove(written.path(DEF))
    editor.diagnostics(path)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_branch_switch_under_open_documents(editor, tree):
    written = tree(WITH_HEADER + f"//- dyn_topo.txt\n{tasks(1, 0)}")

    def git(*arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        subprocess.run(["git", *identity, *arguments], cwd=written.root, check=True, capture_output=True)

    def commit_to(branch):
        for arguments in (("checkout", "-b", branch), ("add", "."), ("commit", "-m", branch)):
            git(*arguments)

    git("init")
    commit_to("wrong")
    written.write("op_host/soc.h", '#define SOC "ascend910b"\n')
    written.write("ascend-lsp.toml", 'ignore = ["pypto-*"]')
    commit_to("right")
    path, dump = editor.open(written.path()), editor.open(written.path("dyn_topo.txt"))
    for branch, of_definition, of_dump in [("wrong", ["unknown-soc"], ["pypto-cycle"]), ("right", [], [])]:
        git("checkout", branch)
        editor.diagnostics(path, *of_definition)
        editor.diagnostics(dump, *of_dump)


def test_each_workspace_folder_has_its_own_settings(editor, tree):
    definitions = "".join(f"//- {folder}/foo_def.cpp\n{MISSPELT}\n" for folder in "ab")
    written = tree(definitions + '//- a/ascend-lsp.toml\nextra-socs = ["ascend910x"]\n')
    editor.set_folders(written.path("a"), written.path("b"))
    one, two = (editor.open(written.path(f"{folder}/foo_def.cpp")) for folder in "ab")
    editor.diagnostics(one)
    editor.diagnostics(two, "unknown-soc")
    editor.close(two)
    assert len(editor.search("Foo")) == 2
    editor.set_folders(written.path("a"))
    assert [symbol.location.uri for symbol in editor.search("Foo")] == [uri_of(one)]


def test_paths_in_the_editors_settings_follow_the_first_folder(editor, tree):
    written = tree(f"//- a/op/foo_def.cpp\n{MISSPELT}\n")
    editor.configure({"per-path-ignores": {"op/*.cpp": ["unknown-soc"]}})
    path = editor.open(written.path("a/op/foo_def.cpp"))
    editor.diagnostics(path, "unknown-soc")
    editor.set_folders(written.path("a"))
    editor.diagnostics(path)


def test_without_a_folder_a_file_still_has_its_neighbours(editor, tree):
    editor.set_folders()
    editor.diagnostics(editor.open(tree(WITH_HEADER).path()), "unknown-soc")


def test_untitled_documents_answer_and_write_nowhere(editor):
    path, dump = editor.open("untitled:1", definition(TENSORS + SOC)), editor.open("untitled:2", tasks(1, 0))
    editor.diagnostics(dump, "pypto-cycle")
    assert {"hover", "documentSymbol"} <= every_answer(editor, path, types.Position(5, 13))
    assert "codeAction" in every_answer(editor, dump, types.Position(1, 2))
    generate = types.ExecuteCommandParams("ascend.generate", [{"uri": path, "kind": "ttk-csv"}])
    with pytest.raises(JsonRpcException) as declined:
        editor.request(types.WORKSPACE_EXECUTE_COMMAND, generate)
    assert declined.value.code == types.LSPErrorCodes.RequestFailed


def test_documents_that_are_not_open_and_positions_past_the_end(editor, tree):
    written = tree(files(others={"dyn_topo.txt": tasks(1, 0)}))
    for position in (types.Position(0, 2**31 - 1), types.Position(2**31 - 1, 0)):
        assert "documentSymbol" in every_answer(editor, written.path(DEF), position)
        assert "codeAction" in every_answer(editor, written.path("dyn_topo.txt"), position)
        for path in (written.path("gone_def.cpp"), written.path("gone/program.json"), written.root, "untitled:9"):
            assert every_answer(editor, path, position) == set()


def test_a_blank_name_does_not_cost_the_outline(editor, tree):
    path = editor.open(tree('Input(" "); Output("");').path())
    [operator, *members] = editor.symbols(path)
    assert [symbol.name for symbol in members or operator.children] == ['" "', '""']
