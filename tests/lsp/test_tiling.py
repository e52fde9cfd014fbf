import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import uri_of
from tests.operator.fixtures import DEF, KERNEL, TILING
from tests.tiling.fixtures import HEADER, macro_style, place_of


def test_a_field_leads_from_the_kernel_to_the_host(editor, tree):
    foo = tree(macro_style())
    path, offset = place_of(foo, "data.rows", KERNEL)
    editor.open(path)
    assert "`total / cores`" in editor.hover(path, offset).contents.value
    [declared] = editor.definition(path, offset)
    assert (declared.uri, editor.text(declared)) == (uri_of(foo.path(HEADER)), "rows")
    assert list(map(editor.text, editor.references(path, offset))) == ["set_rows", "rows"]
    editor.replace(editor.open(foo.path(TILING)), "total / cores", "total")
    assert "`total`" in editor.hover(path, offset).contents.value


def test_the_definition_links_its_tiling(editor, tree):
    foo = tree(macro_style())
    path, offset = place_of(foo, "class Foo")
    assert f"[`Split`]({uri_of(foo.path(TILING))}#L2)" in editor.hover(editor.open(path), offset).contents.value


def test_the_command(editor, tree):
    foo = tree(macro_style() + "//- notes.txt\n")

    def show(name):
        parameters = types.ExecuteCommandParams("ascend.showTiling", [{"uri": uri_of(foo.path(name))}])
        return editor.request(types.WORKSPACE_EXECUTE_COMMAND, parameters)

    assert "`FooData`" in show(DEF)["markdown"]
    with pytest.raises(JsonRpcException, match="is not an operator definition"):
        show("notes.txt")
