"""Statistics of graph dumps."""

import gzip
from pathlib import Path

import pytest

HEADER = "seqNo,taskId,rootIndex,rootHash,opmagic,leafIndex,leafHash,coreType,psgId,successors\n"


def tasks(*successors):
    rows = (f"0,{task},0,7,{10000 + task},1,9,0,0,,{','.join(map(str, to))}\n" for task, to in enumerate(successors))
    return HEADER + "".join(rows)


@pytest.fixture
def run(project):
    """The longest path is 0, 2, 3."""
    path = project / "my run/dyn_topo.txt"
    path.parent.mkdir()
    path.write_text(tasks([1, 2], [], [3], []))
    return path


def figure(markdown, name):
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in markdown.splitlines())
    return next(row[1:] for row in rows if row[:1] == [name])


def test_stats_of_the_open_dump_lead_to_its_lines(nvim, run):
    nvim.open(run)
    nvim.command("Ascend stats")
    assert figure(nvim.result(), "Depth")[0] == "3"
    nvim.press("<S-Tab><CR>")
    assert nvim.place() == (run, 5)


@pytest.mark.parametrize("path", ["my run/dyn_topo.txt", r"my\ run", "~/packed.txt.gz"])
def test_stats_of_a_dump_that_is_not_open_start_the_server(nvim, run, home, path):
    (home / "packed.txt.gz").write_bytes(gzip.compress(run.read_bytes()))
    assert nvim.servers() == []
    nvim.command(f"Ascend stats {path}")
    assert figure(nvim.result(), "Depth")[0] == "3"
    assert nvim.value("vim.tbl_count(vim.lsp.get_clients()[1].attached_buffers)") == 0


def test_stats_of_something_else_say_why_not(nvim):
    nvim.command("Ascend stats CMakeLists.txt")
    assert nvim.message() == "ascend: CMakeLists.txt: not a GE, PyPTO or AscIR graph dump"
    nvim.command("Ascend stats `touch made`")
    assert nvim.message() == "ascend: `touch made`: no such file or folder"


def test_a_code_action_on_an_ascir_dump_opens_the_viewer(nvim, dump):
    nvim.open(dump, at="load1 :")
    nvim.code_action("Show graph statistics")
    assert figure(nvim.result(), "Depth")[0] == "6"
    assert nvim.value("vim.fn.winnr('$')") == 2


def test_the_critical_path_goes_to_the_quickfix_list(nvim, run):
    nvim.command("Ascend critical-path my run")
    assert {name for name, _ in nvim.quickfix()} == {"dyn_topo.txt"}
    assert [item["lnum"] for item in nvim.value("vim.fn.getqflist()")] == [2, 4, 5]
    assert nvim.message() == "ascend: 3 steps"


def test_a_long_critical_path_says_what_is_left_out(nvim, run):
    run.write_text(tasks(*([task + 1] for task in range(49)), []))
    nvim.command("Ascend critical-path my run")
    assert nvim.message() == "ascend: 40 steps, and 10 more"


def test_the_critical_path_is_found_in_chinese_too(start, run):
    run.write_text(tasks(*([task + 1] for task in range(49)), []))
    nvim = start(LANGUAGE="zh_CN")
    nvim.command("Ascend critical-path my run")
    assert nvim.message() == "ascend: 40 步，另有 10 步"


def test_several_graphs_are_offered_for_a_critical_path(nvim):
    nvim.command("Ascend critical-path dumps/add_abs")
    nvim.pick("add_abs_0_B0Y0")
    assert all("ascgraph_00008" in name for name, _ in nvim.quickfix())


def test_a_comparison_is_shown_and_then_drawn(nvim, run, project):
    (project / "old").mkdir()
    (project / "old/dyn_topo.txt").write_text(tasks([1, 2, 3], [], [], []))
    nvim.open(run)
    nvim.command("Ascend compare old/dyn_topo.txt")
    assert figure(nvim.result(), "Depth")[:2] == ["2", "3"]
    nvim.command("Ascend browse")
    [page] = nvim.until("seen.opened")
    html = Path(page).read_text("utf-8")
    assert html.lower().startswith("<!doctype html>")
    assert "old/dyn_topo.txt" in html


def test_without_a_browser_the_page_is_named(nvim, run):
    nvim.lua("function vim.ui.open() return nil, 'no handler found' end")
    nvim.command("Ascend browse my run")
    assert "no handler found; the page is in /" in nvim.message()
