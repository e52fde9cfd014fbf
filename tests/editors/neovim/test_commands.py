"""`:Ascend`, its completion and its viewer."""

import shutil
from pathlib import Path

import pytest

from tests.editors.neovim.neovim import ROOT, commit_all


def test_alone_it_offers_its_subcommands(nvim, dump):
    nvim.open(dump)
    nvim.command("Ascend")
    nvim.pick("loop-nest")
    assert "z0z1Tb" in nvim.result()


def test_mistakes_are_named(nvim, definition):
    nvim.command("Ascend dtypes")
    assert nvim.message() == "ascend: this buffer is not a file"
    nvim.open(definition)
    nvim.command("Ascend genrate")
    assert "there is no `genrate`; expected add-attribute," in nvim.message()
    nvim.command("Ascend generate sock=x")
    assert nvim.message() == "ascend: unexpected `sock=x`; usage: :Ascend generate [KIND] [operator=...] [soc=...]"
    nvim.command("Ascend add-soc ascend910x")
    assert "unknown SoC `ascend910x`" in nvim.message()


def test_subcommands_and_arguments_complete(nvim, definition):
    nvim.open(definition, at="DT_FLOAT16")
    for line, expected in {
        "Ascend d": ["describe", "diff", "dtypes", "duplicate-row"],
        "silent Ascend hints o": ["on", "off"],
        "Ascend generate t": ["tiling-csv", "ttk-csv"],
        "Ascend generate ttk-csv ": ["operator=", "soc="],
        "Ascend generate ttk-csv operator=": ["operator=ScaledAdd"],
        "Ascend duplicate-row DT_BF": ["DT_BF16"],
        "Ascend remove-row ": ["1", "2", "everySoc=", "operator=", "soc="],
        "Ascend add-soc ascend910_93 like=ascend95": ["like=ascend950"],
        "Ascend rule unknown-so": ["unknown-soc"],
        "Ascend stats dumps/add_a": ["dumps/add_abs/"],
    }.items():
        # Completion gives up on a slow server.
        nvim.until(lambda line=line, expected=expected: nvim.completions(line) == expected)
    assert not nvim.value("vim.bo.modified")


def test_a_completed_path_with_a_space_runs(nvim, project, dump):
    (project / "my dumps").mkdir()
    shutil.copy(dump, project / "my dumps/图 1.txt")
    [path] = nvim.completions(r"Ascend loop-nest my\ dumps/")
    nvim.command(f"Ascend loop-nest {path}")
    assert "z0z1Tb" in nvim.result()


def test_the_dtype_table_is_aligned_and_its_rows_lead_to_their_lines(nvim, definition):
    nvim.open(definition)
    nvim.command("Ascend dtypes")
    table = [line for line in nvim.result().splitlines() if line.startswith("|")]
    assert len(table) == 4
    assert len({len(line) for line in table}) == 1
    assert "file://" not in nvim.text()
    assert nvim.value("{ vim.bo.filetype, vim.bo.modifiable }") == ["markdown", False]
    nvim.move_to("| 2")
    nvim.press("<CR>")
    assert nvim.place() == (definition, 10)


def test_links_lead_to_other_files_and_to_the_quickfix_list(nvim, definition, operator):
    nvim.open(definition)
    nvim.command("Ascend tiling")
    nvim.result()
    nvim.press("gq")
    assert "scaled_add_tiling_data.h" in dict(nvim.quickfix())
    nvim.move_to("TileScaledAdd")
    nvim.press("h<Tab><CR>")
    assert nvim.place()[0] == operator / "op_host/scaled_add_tiling.cpp"


def test_a_command_in_the_viewer_is_about_the_same_file_and_reuses_the_window(nvim, definition):
    nvim.open(definition)
    nvim.command("Ascend dtypes")
    nvim.result()
    nvim.command("Ascend tiling")
    nvim.until(lambda: "TileScaledAdd" in nvim.text())
    assert nvim.value("vim.fn.winnr('$')") == 2
    nvim.press("q")
    assert nvim.value("vim.fn.winnr('$')") == 1
    assert nvim.place()[0] == definition


def test_users_text_in_a_result_stays_text(nvim):
    markdown = [
        r"`[a](file:///a)` \[b\](file:///b) [`c[0]`](file:///c%20d#L3)",
        "```",
        "| [d](file:///d) |",
        "```",
        r"| 名字 | x\|y |",
        "| --- | --- |",
        "| [e](file:///e) | f |",
    ]
    page = nvim.value("require('ascend.markdown').lay_out(...)", "\n".join(markdown))
    assert page["lines"] == [
        r"`[a](file:///a)` \[b\](file:///b) `c[0]`",
        *markdown[1:5],
        "| ---- | ---- |",
        "| e    | f    |",
    ]
    links = [(page["lines"][k["row"]][k["start"] : k["stop"]], k["path"], k.get("line")) for k in page["links"]]
    assert links == [("`c[0]`", "/c d", 3), ("e", "/e", None)]


def test_check_lists_the_workspace_and_lands_on_the_fault(nvim, definition):
    text = definition.read_text("utf-8")
    definition.write_text(text.replace('AddConfig("ascend950")', 'AddConfig(/* 中文😀 */ "ascend95O")'), "utf-8")
    nvim.command("Ascend check")
    assert any(text.endswith("[unknown-soc]") for _, text in nvim.quickfix())
    nvim.command(f"cc {[text.endswith('[unknown-soc]') for _, text in nvim.quickfix()].index(True) + 1}")
    assert nvim.place()[0] == definition
    assert nvim.value("vim.fn.getline('.'):sub(vim.fn.col('.'))") == '"ascend95O");'


def test_check_says_when_all_is_well_and_when_it_cannot_run(nvim, project):
    nvim.command("Ascend check math")
    assert nvim.message() == f"ascend: no findings in {project / 'math'}"
    nvim.command("Ascend check no such folder")
    assert "no such folder" in nvim.message()
    nvim.command(f"Ascend check {ROOT / 'examples/mistakes'}")
    assert "halve_def.cpp" in dict(nvim.quickfix())


@pytest.mark.parametrize(
    ("lua", "locale"),
    [("", "zh_CN"), ("vim.lsp.config('ascend', { settings = { ['ascend-lsp'] = { language = 'zh' } } })", "en")],
)
def test_diagnostics_check_and_messages_share_a_language(start, definition, lua, locale):
    definition.write_text(definition.read_text("utf-8").replace('"ascend950"', '"ascend95O"'), "utf-8")
    nvim = start(lua, LANGUAGE=locale)
    nvim.open(definition)
    nvim.command("Ascend check math")
    [listed] = [text for _, text in nvim.quickfix() if text.endswith("[unknown-soc]")]
    assert not listed.isascii()
    assert "条诊断" in nvim.message()
    nvim.until("#vim.diagnostic.get(0) > 0")
    assert listed.removesuffix(" [unknown-soc]") in [found["message"] for found in nvim.value("vim.diagnostic.get(0)")]


def test_check_uses_the_editors_settings(start, definition, project):
    settings = "{ soc = 'ascend310p', defines = { LAST = '\"ascend999\"' }, ['extra-socs'] = { 'ascend999' } }"
    nvim = start(f"vim.lsp.config('ascend', {{ settings = {{ ['ascend-lsp'] = {settings} }} }})")
    definition.write_text(definition.read_text("utf-8").replace('"ascend950"', "LAST"), "utf-8")
    nvim.command("Ascend check math")
    [message] = [text for _, text in nvim.quickfix() if text.endswith("[target-soc-unsupported]")]
    assert "ascend999" in message
    assert not any(text.endswith("[unknown-soc]") for _, text in nvim.quickfix())


def test_check_leaves_out_what_the_editors_settings_ignore_and_describe_still_runs(start, definition, project):
    settings = "{ soc = 'ascend910_93', ['per-path-ignores'] = { ['/math'] = { 'target-*' } }, baseline = false }"
    nvim = start(f"vim.lsp.config('ascend', {{ settings = {{ ['ascend-lsp'] = {settings} }} }})")
    nvim.command("cd math")
    nvim.command("Ascend check")
    assert [name for name, _ in nvim.quickfix()] == ["soft_clip_def.cpp"]
    assert Path(nvim.value("vim.api.nvim_buf_get_name(vim.fn.getqflist()[1].bufnr)")).is_file()
    nvim.command(f"Ascend describe {project / 'dumps/add_abs'}")
    assert "z0z1" in nvim.result()


def test_support_lists_the_operators_that_take_a_dtype(nvim):
    nvim.command("Ascend support float16")
    assert "ScaledAdd" in nvim.result()


def test_the_target_soc_is_picked_and_survives_a_restart(nvim, definition):
    nvim.open(definition)
    nvim.command("Ascend soc")
    nvim.pick("ascend310p")
    nvim.until(lambda: "target-soc-unsupported" in dict(nvim.underlined()))
    assert nvim.message() == "ascend: the target SoC is ascend310p"
    before = nvim.servers()
    nvim.command("Ascend restart")
    nvim.until(lambda: nvim.servers(0) not in ([], before))
    nvim.command("Ascend status")
    assert "target SoC ascend310p, settings file none" in nvim.message()


def test_rule_explains_the_finding_at_the_cursor(nvim, definition):
    definition.write_text(definition.read_text("utf-8").replace("ascend950", "ascend95O"), "utf-8")
    nvim.open(definition, at="ascend95O")
    nvim.until(lambda: "unknown-soc" in dict(nvim.underlined()))
    nvim.command("Ascend rule")
    assert nvim.result().startswith("## unknown-soc")


def test_describe(nvim, definition):
    nvim.edit(definition)
    nvim.command("Ascend describe")
    assert "ScaledAdd" in nvim.result()


def test_diff_shows_what_changed_since_head(nvim, project, definition):
    commit_all(project)
    definition.write_text(definition.read_text("utf-8").replace('"alpha"', '"gain"'), "utf-8")
    nvim.command("Ascend diff")
    assert "gain" in nvim.result()


def test_cancelling_drops_a_command(nvim, definition):
    nvim.open(definition)
    nvim.command("Ascend dtypes\nAscend check\nAscend cancel")
    assert nvim.message() == "ascend: cancelled"
    nvim.command("Ascend status")
    assert "version" in nvim.message()
    assert nvim.value("vim.fn.winnr('$')") == 1
    nvim.command("Ascend cancel")
    assert nvim.message() == "ascend: nothing is running"
