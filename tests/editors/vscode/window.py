"""One window of the editor, used through its keyboard and mouse."""

import json
import re
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlencode

from playwright.sync_api import TimeoutError as NotYet
from playwright.sync_api import expect

from tests.editors.vscode.code_server import PATIENCE_SECONDS

expect.set_options(timeout=PATIENCE_SECONDS * 1000)
_ATTEMPT_MS = 4000
# The box and the colour of the first place where the editor shows some text.
_FIND_TEXT = """([selector, wanted]) => {
  const lines = [...document.querySelectorAll(selector)].sort((a, b) => a.offsetTop - b.offsetTop);
  for (const line of lines) {
    const start = line.textContent.replaceAll("\\u00a0", " ").indexOf(wanted);
    if (start < 0) continue;
    const range = document.createRange(), walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    for (let seen = 0, node; (node = walker.nextNode()); seen += node.length) {
      if (seen <= start) range.setStart(node, Math.min(start - seen, node.length));
      if (seen < start + wanted.length) range.setEnd(node, Math.min(start + wanted.length - seen, node.length));
    }
    const { x, y, width, height } = range.getBoundingClientRect();
    return { x, y, width, height, colour: getComputedStyle(range.startContainer.parentElement).color };
  }
}"""
_EDITOR = ".editor-group-container.active .editor-instance .monaco-editor"


@contextmanager
def opened(context, server, *, file=None, **place):
    """`place` is a `folder`, a `workspace` file, or nothing for a window with one file."""
    query = {key: str(path) for key, path in place.items()} or {"ew": "true"}
    if file:
        query["payload"] = json.dumps([["openFile", f"vscode-remote://{server.address}{quote(str(file))}"]])
    with context.new_page() as page:
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.goto(f"http://{server.address}/?{urlencode(query, quote_via=quote)}", wait_until="commit")
        window = Window(page, place.get("folder"))
        ready = page.locator(_EDITOR if file else ".explorer-folders-view .monaco-list-row").first
        if "workspace" in place:
            # The editor starts from its cached copy of a workspace file, at first empty, and can miss the real one.
            no_folder = page.get_by_role("heading", name="No Folder Opened")
            expect(ready.or_(no_folder).first).to_be_visible()
            with suppress(NotYet):
                ready.wait_for(timeout=_ATTEMPT_MS)
            window.until(lambda: no_folder.is_visible() and page.reload(wait_until="commit"), ready)
        expect(ready).to_be_visible()
        yield window
        # Leaving the page ends its extension host; closing it would keep that waiting for a reconnection.
        page.goto("about:blank")


class Window:
    def __init__(self, page, root):
        self.page, self.root = page, root
        self.editor = page.locator(_EDITOR).first
        self.errors = self.editor.locator(".squiggly-error")
        self.warnings = self.editor.locator(".squiggly-warning")
        self.status = page.locator('[id="ascend-lsp.ascend-lsp.status"]')
        self.picker = page.locator(".quick-input-widget")
        self.result = page.frame_locator("iframe.webview").frame_locator("#active-frame")

    def until(self, action, locator):
        """Does something again until it has its effect: a provider or a command may not be registered yet."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        wait = _ATTEMPT_MS
        while True:
            action()
            try:
                return locator.first.wait_for(timeout=wait)
            except NotYet:
                if time.monotonic() > deadline:
                    raise
                wait *= 1.5

    def eventually(self, holds):
        """For what is on disk, which Playwright cannot wait for."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not holds():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)

    def _option(self, label, rest=".*"):
        name = self.page.locator(".label-name").filter(has_text=re.compile(f"^{re.escape(label)}{rest}$"))
        return self.picker.locator(".monaco-list-row").filter(has=name).locator("visible=true").first

    def _type_in_palette(self, text):
        self.page.keyboard.press("Escape")
        self.until(lambda: self.page.keyboard.press("F1"), self.picker)
        self.picker.locator("input[type=text]").fill(text)

    def command(self, title):
        """By its whole title, since a longer one comes first if it was used recently."""
        option = self._option(title, rest="(…|\\.\\.\\.)?")
        self.until(lambda: self._type_in_palette(f">{title}"), option)
        option.click()

    def pick(self, label, prompt):
        self.picker.get_by_placeholder(prompt).fill(label)
        self._option(label).click()

    def quick_open(self, name):
        path = self.root / name if self.root else name
        self.until(lambda: self._type_in_palette(str(path)), self._option(path.name))
        self._option(path.name).click()
        return path

    def choose_file(self, path):
        expect(self._option("..")).to_be_visible()
        self.picker.locator("input[type=text]").fill(f"{path.parent}/")
        self._option(path.name).click()

    def open(self, name):
        path = self.quick_open(name)
        expect(self.editor).to_have_attribute("data-uri", re.compile(f"{re.escape(quote(str(path)))}$"))

    def find(self, text):
        return self.page.wait_for_function(_FIND_TEXT, arg=[f"{_EDITOR} .view-line", text]).json_value()

    def _middle_of(self, text):
        box = self.find(text)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, text, **options):
        self.page.mouse.click(*self._middle_of(text), **options)

    def hover(self, text, expected):
        def point():
            self.page.mouse.move(0, 0)
            self.page.mouse.move(*self._middle_of(text), steps=3)

        hover = self.page.locator(".monaco-hover").filter(has_text=expected).locator("visible=true")
        self.until(point, hover)
        return hover

    def code_action(self, text, title):
        def ask():
            self.page.keyboard.press("Escape")
            self.click(text)
            self.page.keyboard.press("Control+.")

        action = self.page.locator(".action-widget .monaco-list-row").filter(has_text=title).first
        self.until(ask, action)
        # The list ignores clicks until the mouse has moved over it.
        action.hover(force=True)
        action.click()

    def menu(self, right_click, *titles):
        """A menu keeps the entries that it had when it opened, and closes when the editor under it moves."""

        def point_at_last():
            self.page.keyboard.press("Escape")
            self.page.keyboard.press("Escape")
            right_click()
            with suppress(NotYet, AssertionError):
                for title in titles:
                    item = self.page.get_by_role("menuitem", name=title)
                    item.hover(timeout=_ATTEMPT_MS)
                    expect(item).to_be_focused(timeout=_ATTEMPT_MS)
                    if title != titles[-1]:
                        self.page.keyboard.press("Enter")

        self.until(point_at_last, self.page.get_by_role("menuitem", name=titles[-1]).and_(self.page.locator(":focus")))
        self.page.keyboard.press("Enter")

    def in_explorer(self, name):
        return self.page.locator(".explorer-folders-view").get_by_role("treeitem", name=name, exact=True)

    def notification(self, text):
        """The centre keeps what toasts show only for a few seconds."""
        found = self.page.locator(".notifications-center .notification-list-item").filter(has_text=text)
        self.until(self._show_notifications, found)
        return found.first

    def _show_notifications(self):
        if not self.page.locator(".notifications-center.visible").count():
            self.page.locator('[id="status.notifications"]').click()

    def follow(self, link, line):
        """Clicks in a result, whose script may still be loading, and expects the cursor on a line."""
        self.until(link.click, self.page.locator('[id="status.editor.selection"]').filter(has_text=f"Ln {line},"))

    def expect_language(self, name):
        expect(self.page.locator('[id="status.editor.mode"]')).to_have_text(name)

    def save_all(self):
        self.command("File: Save All Files")
        expect(self.page.locator(".tab.dirty")).to_have_count(0)

    def tidy(self):
        if self.page.locator(".tab.dirty").count():
            self.save_all()
        self.command("View: Close All Editors")
        expect(self.page.locator(".tab")).to_have_count(0)
        if self.page.locator('[id="status.notifications"] .codicon-bell-dot, .notification-list-item').count():
            self.command("Notifications: Clear All Notifications")
