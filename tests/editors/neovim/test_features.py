"""Neovim's own LSP features, with nothing but `vim.lsp.enable('ascend')`."""

from tests.programs import program
from tests.shards.fixtures import TRANSFORMER, operators, path_of

SOC = 'this->AICore().AddConfig("ascend910b");'
HINTS = "vim.tbl_map(function(found) return found.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))"


def mistype_soc(definition):
    mistake = "/* 中文注释😀 */ " + SOC.replace("910b", "910bb")
    definition.write_text(definition.read_text("utf-8").replace(SOC, mistake), "utf-8")


def test_a_mistyped_soc_after_a_chinese_comment_is_underlined_and_its_fix_clears_it(nvim, definition):
    mistype_soc(definition)
    nvim.open(definition, at="ascend910bb")
    nvim.until(lambda: ("unknown-soc", '"ascend910bb"') in nvim.underlined())
    nvim.code_action("Change to `ascend910b`")
    nvim.until(lambda: not nvim.underlined())
    assert f"/* 中文注释😀 */ {SOC}" in nvim.text()


def test_it_works_beside_clangd(start, definition, operator):
    config = f"{{ cmd = {{ [[{program('clangd')}]], '--background-index=false' }}, filetypes = {{ 'cpp' }} }}"
    nvim = start(f"vim.lsp.config('clangd', {config}) vim.lsp.enable('clangd')")
    mistype_soc(definition)
    nvim.open(definition, at="ascend910bb")
    nvim.until("vim.iter(vim.diagnostic.get(0)):any(function(found) return found.source == 'clang' end)")
    nvim.until(lambda: ("unknown-soc", '"ascend910bb"') in nvim.underlined())
    nvim.code_action("Change to `ascend910b`")
    nvim.until(lambda: not nvim.underlined())
    assert f"/* 中文注释😀 */ {SOC}" in nvim.text()
    nvim.move_to('"bias"')
    assert "FLOAT16" in nvim.hover().upper()
    assert nvim.value("vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/rename' })[1].name") == "clangd"
    nvim.open(operator / "op_host/scaled_add_tiling.cpp")
    nvim.until(lambda: "bias" in str(nvim.value(HINTS)))


def test_the_shard_hover(nvim, tree):
    nvim.open(tree(TRANSFORMER + operators("add attention")).path(path_of("attention")), at="ascend910b")
    assert "bash build.sh --pkg --soc=ascend910b --ops=attention,3-1" in nvim.hover()


def test_the_tiling_axis_hover(nvim, dump):
    nvim.open(dump, at="z0z1t(2)")
    hover = nvim.hover()
    assert "TILE_IN" in hover
    assert "z0z1t_size" in hover


def test_an_index_has_an_inlay_hint_until_hints_are_switched_off(nvim, operator):
    nvim.command("set columns=200")
    nvim.open(operator / "op_host/scaled_add_tiling.cpp")
    nvim.until(lambda: "BIAS_INDEX bias" in nvim.screen())
    nvim.command("Ascend hints off")
    assert "GetOptionalInputShape(BIAS_INDEX)" in nvim.screen()
    nvim.command("Ascend hints")
    nvim.until(lambda: "BIAS_INDEX bias" in nvim.screen())


def test_a_lens_shows_until_lenses_are_switched_off(nvim, dump):
    nvim.open(dump, at="Graph: add_abs")
    nvim.until(lambda: "loop nest" in nvim.screen())
    nvim.command("Ascend lenses off")
    nvim.until(lambda: "loop nest" not in nvim.screen())
    nvim.command("Ascend lenses on")
    nvim.until(lambda: "loop nest" in nvim.screen())


def test_hints_and_lenses_can_start_off(start, dump):
    nvim = start("vim.g.ascend = { inlay_hints = false, code_lenses = false }")
    nvim.open(dump, at="z0z1t(2)")
    # Lenses would have been asked for, and so answered, before this.
    nvim.hover()
    nvim.press("gg")
    assert "loop nest" not in nvim.screen()
    assert not nvim.value("vim.lsp.inlay_hint.is_enabled({ bufnr = 0 })")


def test_a_lens_follows_a_change_in_another_file(nvim, tree):
    files = tree(TRANSFORMER + operators("add attention"))
    nvim.command("set columns=200")
    nvim.open(files.path(path_of("attention")))
    nvim.until(lambda: "up to 3 slices" in nvim.screen())
    files.write("ascend-lsp.toml", "shards = 2\n")
    nvim.until(lambda: "in 2 slices, shards 1 and 2 of 2" in nvim.screen())


def test_a_lens_opens_the_viewer_even_with_a_users_own_on_attach(start, tree):
    nvim = start("vim.lsp.config('ascend', { on_attach = function() end, on_init = function() end })")
    nvim.command("set columns=200")
    nvim.open(tree(TRANSFORMER + operators("add attention")).path(path_of("attention")), at="class Foo")
    nvim.until(lambda: "up to 3 slices" in nvim.screen())
    nvim.lua("vim.lsp.codelens.run()")
    assert "built in 3 slices" in nvim.result()
    nvim.press("q")
    nvim.until(lambda: "up to 3 slices" in nvim.screen())


def test_a_dump_folds_and_starts_unfolded(nvim, dump):
    nvim.open(dump, at="[2] load1")
    nvim.until("vim.fn.foldlevel('.') > 0")
    assert nvim.value("vim.fn.foldclosed('.')") == -1
