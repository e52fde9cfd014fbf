import json
from pathlib import Path

import pytest
from lsprotocol import types

from tests.lsp.editor import uri_of
from tests.operator.fixtures import BINARY, DEF, PROTO, TILING, binary, entry, files

HOST_CODE = """
    static ge::graphStatus Tile(gert::TilingContext* context) {
        /* 中文😀 */ auto shape = context->GetInputShape($00);
    }
    IMPL_OP_OPTILING(Foo).Tiling(Tile);
"""
PROTOTYPE = """
    REG_OP(Foo)
        .INPUT(x, TensorType({DT_FLOAT, DT_FLOAT16}))
        .OUTPUT(y, TensorType({DT_FLOAT, DT_FLOAT16}))
        .OP_END_FACTORY_REG(Foo)
"""
COMPLETE = binary(entry("float32"), entry("float16"))


def test_a_missing_dtype_shows_in_both_files_and_the_fix_clears_both(editor, tree):
    operator = tree(files(binary=binary(entry("float32"))))
    definition, config = editor.open(operator.path(DEF)), editor.open(operator.path(BINARY))
    [in_definition] = editor.diagnostics(definition, "binary-missing-dtype")
    [in_config] = editor.diagnostics(config, "binary-missing-dtype")
    assert editor.text_in(definition, in_definition.range) == "DT_FLOAT16"
    assert [other.location.uri for other in in_definition.related_information] == [uri_of(config)]
    assert [other.location.uri for other in in_config.related_information] == [uri_of(definition)]

    [fix] = [action for action in editor.quick_fixes(config, in_config.range) if action.kind == "quickfix"]
    editor.apply(fix.edit)
    assert [e["inputs"][0]["dtype"] for e in json.loads(editor.content(config))["op_list"]] == ["float32", "float16"]
    editor.diagnostics(definition)
    editor.diagnostics(config)


def test_an_unsaved_definition_refreshes_its_prototype(editor, tree):
    operator = tree(files(proto=PROTOTYPE))
    prototype, definition = editor.open(operator.path(PROTO)), editor.open(operator.path(DEF))
    editor.diagnostics(prototype)
    editor.replace(definition, 'Input("x")', 'Input("input")')
    [found] = editor.diagnostics(prototype, "proto-name")
    assert editor.text_in(prototype, found.range) == "x"


def test_a_companion_that_changes_on_disk_refreshes_the_definition(editor, tree):
    operator = tree(files(binary=COMPLETE))
    definition = editor.open(operator.path(DEF))
    editor.diagnostics(definition)
    operator.write(BINARY, binary(entry("float32")))
    editor.diagnostics(definition, "binary-missing-dtype")
    Path(operator.path(BINARY)).unlink()
    editor.diagnostics(definition)


def test_an_index_has_a_hint_a_hover_and_a_definition(editor, tree):
    operator = tree(files(tiling=HOST_CODE))
    tiling = editor.open(operator.path(TILING))
    [hint] = editor.inlay_hints(tiling)
    assert (hint.label, hint.position) == ("x", editor.at(tiling, operator.cursor[1] + 1)[1])
    assert editor.hover(*operator.cursor).contents.value.startswith("**x**: required input 0")
    [target] = editor.definition(*operator.cursor)
    assert (target.uri, editor.text(target)) == (uri_of(operator.path(DEF)), '"x"')


def test_hints_are_refreshed_when_the_definition_changes(editor, tree):
    if editor.client.capabilities.workspace.inlay_hint is None:
        pytest.skip("this client cannot be told to refresh")
    operator = tree(files(tiling=HOST_CODE))
    tiling, definition = editor.open(operator.path(TILING)), editor.open(operator.path(DEF))
    editor.inlay_hints(tiling)
    editor.replace(definition, 'Input("x")', 'Input("input")')
    assert editor.wait_until(lambda: editor.refreshes == [types.WORKSPACE_INLAY_HINT_REFRESH])
    assert [hint.label for hint in editor.inlay_hints(tiling)] == ["input"]


def test_references_reach_every_companion(editor, tree):
    operator = tree(files(proto=PROTOTYPE, binary=COMPLETE, tiling=HOST_CODE))
    definition = editor.open(operator.path(DEF))
    uses = editor.references(definition, operator.read(DEF).index('"x"') + 1)
    assert {use.uri for use in uses} == {uri_of(operator.path(name)) for name in (PROTO, BINARY, TILING)}


def test_a_misnamed_config_is_renamed_by_its_fix(editor, tree):
    misnamed = BINARY.replace("foo_binary", "old_binary")
    operator = tree(files(others={misnamed: COMPLETE}))
    config = editor.open(operator.path(misnamed))
    [found] = editor.diagnostics(config, "config-file-ignored")
    [fix] = editor.quick_fixes(config, found.range)
    assert fix.edit.document_changes[0] == types.RenameFile(uri_of(config), uri_of(operator.path(BINARY)))
