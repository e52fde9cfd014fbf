"""The report in a real browser."""

import re

import pytest

from ascend_analyzers.stats.compare import compare
from ascend_analyzers.stats.html import html_report
from ascend_analyzers.stats.sheets import sheets_of
from tests.programs import chromium
from tests.stats.dumps import CYCLE, DIAMOND, HOSTILE, chain, drawn

EDITOR = "window.posted = []; window.acquireVsCodeApi = () => ({postMessage: (message) => posted.push(message)})"


class Report:
    def __init__(self, page):
        self.page = page

    def settled(self):
        self.page.wait_for_selector("#stage[aria-busy=false]", state="attached")
        return self

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def labels(self, selector=".node"):
        return self.texts(f"{selector} .label")

    def click(self, selector, index=0):
        self.page.locator(selector).nth(index).click()
        return self.settled()

    def find(self, text):
        self.page.fill("#search", text)
        self.page.press("#search", "Enter")
        return self.settled()

    def style(self, selector, name):
        script = "(all, name) => all.map((each) => getComputedStyle(each)[name])"
        return self.page.eval_on_selector_all(selector, script, name)

    def box(self, index):
        return self.page.locator(".node").nth(index).bounding_box()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    """Any error, breach of the page's policy, or request for another file fails the test."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    path = tmp_path / "report.html"
    page.on("request", lambda asked: re.match(f"blob:|{re.escape(path.as_uri())}", asked.url) or faults.append(asked))

    def open_report(*graphs, script=None, before=None):
        sheets = sheets_of(graphs, before and compare([before], graphs))
        path.write_text(html_report(sheets, [], str), encoding="ascii")
        if script:
            page.add_init_script(script)
        page.goto(path.as_uri())
        return Report(page).settled()

    yield open_report
    page.close()
    assert faults == []


def test_the_policy_allows_only_the_pages_own_script_and_style():
    page = html_report(sheets_of([drawn(DIAMOND)], None), [], str)
    policy = re.search(r'http-equiv="Content-Security-Policy" content="(.*?)"', page)[1]
    assert re.match(r"default-src 'none'; script-src 'sha256-\S+'; style-src 'sha256-\S+';", policy)
    assert "unsafe" not in policy
    assert "Copyright (c) 2012-2014 Chris Pettitt" in page


def test_a_small_graph_is_laid_out_coloured_and_marked(show):
    report = show(drawn(DIAMOND, [10, 20, 50, 10]))
    assert report.labels() == ["task0", "task1", "task2", "task3"]
    top, left, right, bottom = (report.box(index)["y"] for index in range(4))
    assert top < left == pytest.approx(right, abs=3) and right < bottom
    assert report.texts("#status") == ["4 nodes"]
    assert report.labels(".node.critical") == ["task0", "task2", "task3"]
    assert (len(report.texts(".edge")), len(report.texts(".edge.critical"))) == (4, 2)
    assert report.texts("#legend > span") == ["AIC", "AIV", "critical path"]
    cube, vector, _ = report.style("#legend i", "backgroundColor")
    assert report.style(".node .card", "fill") == [cube, vector, cube, vector] and cube != vector
    assert report.texts("#widths .bar") == ["Level 1: 1 node", "Level 2: 2 nodes", "Level 3: 1 node"]
    assert [text.split(": ")[1] for text in report.texts("#costs .bar")] == ["2 nodes", "1 node", "1 node"]
    assert "Critical path70 cycles" in report.texts("#figures tr")
    assert report.click("#widths .bar", 1).labels() == ["task1", "task2"]
    assert report.click("#critical").labels() == ["task0", "task2", "task3"]


def test_zoom_pan_and_search(show):
    report = show(drawn(DIAMOND))
    page, first = report.page, report.box(0)
    assert report.click("#zoom-in").box(0)["width"] > first["width"] * 1.3
    assert report.click("#fit").box(0) == pytest.approx(first)
    page.mouse.move(50, 300)
    page.mouse.down()
    page.mouse.move(130, 300, steps=2)
    page.mouse.up()
    assert report.box(0)["x"] == pytest.approx(first["x"] + 80, abs=1)
    assert report.find("LEAF1").labels(".node.match") == ["task1", "task3"]
    assert report.labels(".node.selected") == ["task1"]
    assert report.find("(").texts("#results h2") == ["No node found"]


def test_names_stay_text(show):
    report = show(drawn(DIAMOND, labels=HOSTILE, name=HOSTILE[0]))
    for index, name in enumerate(HOSTILE):
        assert report.click(".node", index).texts("#details h2") == [name]
    assert report.texts("h1") == [HOSTILE[0]]
    assert report.page.title().startswith(HOSTILE[0])
    assert report.page.evaluate("[window.pwned, document.querySelectorAll('img, b').length]") == [None, 0]


def test_in_vs_code_a_click_opens_the_line_and_the_theme_applies(show):
    report = show(drawn(DIAMOND), script=EDITOR).click(".node", 2)
    assert report.page.evaluate("posted") == [{"type": "open", "path": "/runs/算子/program.json", "line": 12}]
    report.page.evaluate("document.documentElement.style.setProperty('--vscode-editor-background', 'rgb(1, 2, 3)')")
    assert report.style("body", "backgroundColor") == ["rgb(1, 2, 3)"]


def test_light_and_dark(show):
    report = show(drawn(DIAMOND))
    light = report.style("body", "backgroundColor")
    report.page.emulate_media(color_scheme="dark")
    assert (light, report.style("body", "backgroundColor")) == (["rgb(255, 255, 255)"], ["rgb(22, 25, 29)"])
    report.page.evaluate("document.body.className = 'vscode-light'")
    assert report.style("body", "backgroundColor") == light


def test_a_deep_graph_collapses_by_level_and_opens_down_to_its_nodes(show):
    report = show(drawn(chain(30_000)))
    assert report.labels()[:2] == ["Levels 1–5,000", "Levels 5,001–10,000"]
    while report.labels(".node.collapsed"):
        assert len(report.labels()) <= 8
        report.click(".node", 1)
    assert report.labels() == [f"task{node}" for node in range(6200, 6400)]
    assert report.click("#trail button").texts("#status")[0].startswith("30,000 nodes")
    report.page.select_option("#mode", "type")
    assert report.settled().labels() == ["leaf0", "leaf1"]
    assert report.find("task27777").labels(".node.selected") == ["task27777"]
    assert report.texts("#details td button") == ["task27776", "task27778"]


def test_a_wide_graph_collapses_by_type_and_then_in_order(show):
    report = show(drawn([[] for _ in range(2304)], types=3))
    assert report.labels() == ["leaf0", "leaf1", "leaf2"]
    assert report.click(".node").labels()[0] == "task0 … task297"
    assert len(report.click(".node").labels(".node:not(.collapsed)")) == 100


def test_a_dense_graph_says_what_is_left_out(show):
    report = show(drawn([list(range(50, 100))] * 50 + [[]] * 50))
    assert len(report.labels()) == 100
    assert "1,000 edges not drawn" in report.texts("#status")[0]


def test_without_a_worker_the_graph_is_drawn_in_rows(show):
    report = show(drawn(DIAMOND), script="window.Worker = undefined")
    assert "plain rows" in report.texts("#status")[0]
    assert report.box(0)["y"] < report.box(1)["y"] < report.box(3)["y"]


def test_the_picker_reaches_graphs_that_are_cyclic_or_empty(show):
    report = show(drawn(DIAMOND), drawn([*CYCLE, [3]], name="stuck"), drawn([], name="empty"))
    report.page.select_option("#picker", index=1)
    assert (len(report.settled().labels()), len(report.texts(".edge"))) == (4, 4)
    assert "cycle" in report.texts("#notes p")[0]
    report.page.select_option("#picker", index=2)
    assert (report.settled().labels(), report.texts("#status")) == ([], ["0 nodes"])


def test_a_comparison_shows_both_sides(show):
    assert "Depth35+2 (+66.7%)" in show(drawn(chain(5)), before=drawn(DIAMOND)).texts("#figures tr")
