from pathlib import Path

from lsprotocol import types

from tests.lsp.editor import uri_of
from tests.support import definition

CLEAN = 'this->AICore().AddConfig("ascend910b");'
MISSPELT = 'this->AICore().AddConfig("ascend910x");'
WITH_HEADER = """
    //- op_host/foo_def.cpp
    #include "soc.h"
    this->AICore().AddConfig(SOC);
    //- op_host/soc.h
    #define SOC "ascend910b"
"""


def test_diagnostics_follow_the_unsaved_buffer(editor, tree):
    path = editor.open(tree(CLEAN).path())
    editor.diagnostics(path)
    editor.replace(path, "910b", "910x")
    [found] = editor.diagnostics(path, "unknown-soc")
    assert (found.severity, found.source) == (types.DiagnosticSeverity.Error, "ascend-lsp")
    assert editor.text_in(path, found.range) == '"ascend910x"'
    editor.replace(path, "910x", "950")
    editor.diagnostics(path)


def test_a_client_is_pushed_to_or_pulls_but_never_both(editor, tree):
    path = editor.open(tree(MISSPELT).path())
    editor.diagnostics(path, "unknown-soc")
    editor.close(path)
    editor.search("")
    assert editor.pulls == (editor.client.capabilities.workspace.diagnostics is not None)
    assert editor.client.diagnostics == ({} if editor.pulls else {uri_of(path): ()})


def test_a_burst_of_edits_ends_with_the_last_text(editor, tree):
    path = editor.open(tree(CLEAN).path())
    for length in range(len(MISSPELT) + 1):
        editor.change(path, definition(MISSPELT[:length]))
    editor.replace(path, "};", "};\n")
    editor.replace(path, "910x", "910_95")
    [found] = editor.diagnostics(path, "renamed-soc")
    assert found.severity == types.DiagnosticSeverity.Hint


def test_columns_after_chinese_text_and_emoji(editor, tree):
    path = editor.open(tree(f"/* 中文😀 */ {MISSPELT}").path())
    [found] = editor.diagnostics(path, "unknown-soc")
    comment = {"utf-8": 17, "utf-16": 11}[editor.server.position_encoding]
    assert found.range.start == types.Position(5, comment + MISSPELT.index('"'))
    assert editor.text_in(path, found.range) == '"ascend910x"'


def test_lines_end_only_where_the_protocol_says(editor, tree):
    text = definition(f"/* a\fb\u2028c */\n{MISSPELT}").replace("\n", "\r\n")
    path = editor.open(tree(CLEAN).path(), text)
    [found] = editor.diagnostics(path, "unknown-soc")
    assert found.range.start.line == 6


def test_the_other_place_is_related_information(editor, tree):
    path = editor.open(tree('this->Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8}).Format({ge::FORMAT_ND});').path())
    [found] = editor.diagnostics(path, "list-length-mismatch")
    assert [editor.text(other.location) for other in found.related_information] == ["{ge::DT_FLOAT, ge::DT_INT8}"]


def test_a_header_edited_in_a_buffer_refreshes_the_definition_until_it_is_closed(editor, tree):
    files = tree(WITH_HEADER)
    path, header = editor.open(files.path()), editor.open(files.path("op_host/soc.h"))
    editor.diagnostics(path)
    editor.replace(header, "910b", "910x")
    [in_header] = editor.diagnostics(header, "unknown-soc")
    [in_definition] = editor.diagnostics(path, "unknown-soc")
    assert editor.text_in(header, in_header.range) == '"ascend910x"'
    assert in_definition.range.start.line == 6
    assert [editor.text(other.location) for other in in_definition.related_information] == ['"ascend910x"']
    editor.close(header)
    editor.diagnostics(path)


def test_a_header_changed_on_disk_is_noticed_without_file_events(editor, tree):
    files = tree(WITH_HEADER)
    path = editor.open(files.path())
    editor.diagnostics(path)
    files.write("op_host/soc.h", '#define SOC "ascend910xx"')
    editor.diagnostics(path, "unknown-soc")


def test_a_settings_file_that_appears_on_disk_is_noticed(editor, tree):
    files = tree(MISSPELT)
    path = editor.open(files.path())
    editor.diagnostics(path, "unknown-soc")
    files.write("ascend-lsp.toml", 'extra-socs = ["ascend910x"]')
    editor.diagnostics(path)


def test_an_untitled_document_is_checked(editor):
    path = editor.open("untitled:Untitled-1", definition(MISSPELT))
    [found] = editor.diagnostics(path, "unknown-soc")
    editor.apply(editor.quick_fixes(path, found.range)[0].edit)
    editor.diagnostics(path)


def test_a_file_that_was_never_saved_is_checked_whatever_its_path(editor, tmp_path):
    path = editor.open(str(tmp_path / "新 算子#1 100%" / "bar_def.cpp"), definition(MISSPELT))
    editor.diagnostics(path, "unknown-soc")
    assert not Path(path).exists()


def test_other_code_gets_no_answers(editor, tmp_path):
    path = editor.open(str(tmp_path / "main.cpp"), "int main() { this->; ge::")
    editor.diagnostics(path)
    assert editor.completions(path, 19) == editor.completions(path, 25) == editor.symbols(path) == []
    assert editor.hover(path, 5) is None
