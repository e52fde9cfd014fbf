"""A headless Neovim with a home of its own. Whatever is asynchronous is awaited by its effect, never by a pause."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.programs import program

ROOT = Path(__file__).parents[3]
PLUGIN = ROOT / "editors/neovim"
SERVER = Path(sys.executable).with_name("ascend-lsp")
SETUP = f"vim.opt.runtimepath:append([[{PLUGIN}]])\nvim.lsp.enable('ascend')\n"
_PATIENCE_SECONDS = 180
_NEXT_MESSAGE = "table.remove(seen.messages, 1)"


def commit_all(folder):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | {"GIT_CONFIG_GLOBAL": os.devnull}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Everything"]):
        subprocess.run([program("git"), *words], cwd=folder, env=environment, check=True, capture_output=True)


class Neovim:
    def __init__(self, home, cwd, init, arguments, variables):
        config = home / "XDG_CONFIG_HOME/nvim"
        config.mkdir(parents=True, exist_ok=True)
        (config / "init.lua").write_text(init, "utf-8")
        folders = (f"XDG_{name}" for name in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME", "CONFIG_DIRS"))
        environment = {
            **{k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "CONDA_PREFIX", "VIMINIT", "NVIM")},
            **{name: str(home / name) for name in (*folders, "XDG_DATA_DIRS")},
            "HOME": str(home),
            "PATH": f"{SERVER.parent}{os.pathsep}{os.environ['PATH']}",
            **variables,
        }
        driver = f"lua dofile([[{Path(__file__).with_name('driver.lua')}]])"
        command = [program("nvim"), "--headless", "-n", "-i", "NONE", "--cmd", driver, *arguments]
        self._stderr = home / "stderr.txt"
        with self._stderr.open("wb") as stderr:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
            self._process = subprocess.Popen(command, cwd=cwd, env=environment, **pipes)
        self._replies = queue.Queue()
        threading.Thread(target=self._read_replies, daemon=True).start()

    def _read_replies(self):
        with self._process.stdout as lines:
            for line in lines:
                self._replies.put(json.loads(line))
        self._replies.put({"ok": False, "value": "Neovim has exited"})

    def close(self):
        self._process.stdin.close()
        try:
            self._process.wait(_PATIENCE_SECONDS)
        finally:
            self._process.kill()
        assert "stack traceback" not in self.output()

    def output(self):
        return self._stderr.read_text("utf-8", "replace")

    def lua(self, code, *arguments):
        """The arguments are `...` in the code."""
        self._process.stdin.write(json.dumps({"code": code, "arguments": arguments}, default=str).encode() + b"\n")
        self._process.stdin.flush()
        reply = self._replies.get(timeout=_PATIENCE_SECONDS)
        assert reply["ok"], reply["value"]
        return reply["value"]

    def value(self, expression, *arguments):
        return self.lua(f"return {expression}", *arguments)

    def until(self, look):
        """Waits for a function or a Lua expression to give something that Python takes as true."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (found := self.value(look) if isinstance(look, str) else look()):
            assert "stack traceback" not in self.output()
            assert look is _NEXT_MESSAGE or not self.value("seen.error")
            assert time.monotonic() < deadline, f"gave up waiting\n{self.value('seen.messages')}\n{self.output()}"
            time.sleep(0.05)
        return found

    def command(self, command):
        self.lua("vim.cmd(...)", command)

    def press(self, keys):
        self.lua("vim.api.nvim_feedkeys(vim.keycode(...), 'tx', false)", keys)

    def edit(self, path):
        """Returns once Neovim has decided whether a server is to start, which it does in its next turn."""
        self.lua("vim.cmd.edit(vim.fn.fnameescape(...))", path)
        self.lua("")

    def open(self, path, at=None):
        self.edit(path)
        self.until("#vim.lsp.get_clients({ name = 'ascend', bufnr = 0 }) > 0")
        if at:
            self.move_to(at)

    def move_to(self, text):
        assert self.lua(r"vim.fn.cursor(1, 1) return vim.fn.search('\\C\\V' .. ..., 'c')", text), text

    def servers(self, buffer=None):
        """The ids of our clients, even those that are still starting."""
        selection = {"name": "ascend", "_uninitialized": True} | ({} if buffer is None else {"bufnr": buffer})
        return self.value("vim.tbl_map(function(client) return client.id end, vim.lsp.get_clients(...))", selection)

    def text(self):
        return "\n".join(self.value("vim.api.nvim_buf_get_lines(0, 0, -1, false)"))

    def place(self):
        return Path(self.value("vim.api.nvim_buf_get_name(0)")), self.value("vim.fn.line('.')")

    def screen(self):
        return self.lua("""
            vim.cmd('redraw!')
            local rows = {}
            for row = 1, vim.o.lines do
              rows[row] = ''
              for column = 1, vim.o.columns do rows[row] = rows[row] .. vim.fn.screenstring(row, column) end
            end
            return table.concat(rows, '\\n')
        """)

    def underlined(self):
        """Each of our diagnostics as its rule and the text under it."""
        found = self.lua("""
            return vim.iter(vim.diagnostic.get(0)):map(function(d)
              if d.source == 'ascend-lsp' then
                return { d.code, vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1] }
              end
            end):totable()
        """)
        return list(map(tuple, found))

    def hover(self):
        self.press("K")
        window = self.until("vim.b.lsp_floating_preview")
        return "\n".join(self.value("vim.api.nvim_buf_get_lines(vim.fn.winbufnr(...), 0, -1, false)", window))

    def message(self):
        """The next message, other than the one that only a busy machine gives."""
        message = self.until(_NEXT_MESSAGE)
        self.lua("seen.error = nil")
        return self.message() if message.endswith(":Ascend cancel stops it") else message

    def question(self):
        """The prompt and the options of the open picker."""
        self.until("#seen.questions > 0")
        return self.value("seen.questions[1].prompt"), self.value("seen.questions[1].options")

    def pick(self, start):
        """Answers the open picker with the first option that starts so, or dismisses it for None."""
        options = self.question()[1]
        matches = [number for number, option in enumerate(options, 1) if start and option.startswith(start)]
        assert matches or start is None, options
        self.lua("table.remove(seen.questions, 1).choose(...)", *matches[:1])

    def code_action(self, title):
        self.press("gra")
        self.pick(title)

    def result(self):
        """The text in the viewer, once the cursor is there."""
        self.until("vim.b.ascend_result ~= nil")
        return self.text()

    def quickfix(self):
        """The file's name and the text of each entry, once there are some."""
        self.until("#vim.fn.getqflist() > 0")
        items = self.value(
            "vim.tbl_map(function(i) return { vim.fn.bufname(i.bufnr), i.text } end, vim.fn.getqflist())"
        )
        return [(Path(name).name, text) for name, text in items]

    def completions(self, line):
        return self.value("vim.fn.getcompletion(..., 'cmdline')", line)
