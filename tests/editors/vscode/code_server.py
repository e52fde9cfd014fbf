"""A code-server on loopback, with the extension built and installed as a user would."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.programs import program

ROOT = Path(__file__).parents[3]
EXTENSION = ROOT / "editors/vscode"
ASCEND_LSP = Path(sys.executable).with_name("ascend-lsp")
PATIENCE_SECONDS = 180
USER_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "files.hotExit": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "window.autoDetectColorScheme": True,
    "workbench.editor.restoreViewState": False,
    "workbench.editorLargeFileConfirmation": 1,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE_SECONDS, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def build_vsix(target):
    npm, installed = program("npm"), EXTENSION / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (EXTENSION / "package-lock.json").stat().st_mtime:
        run(npm, "ci", "--no-audit", "--no-fund", cwd=EXTENSION)
    run(npm, "run", "package", "--", "--out", target, cwd=EXTENSION)
    return target


class CodeServer:
    def __init__(self, home):
        """`home` must have no space in it: the launcher splits its arguments."""
        self.home = home
        self.address = None
        launcher = Path(program("code-server"))
        # The only `ascend-lsp` on PATH, so that a test can take it away.
        self.on_path = home / "bin/ascend-lsp"
        self.on_path.parent.mkdir()
        self.on_path.symlink_to(ASCEND_LSP)
        others = [folder for folder in os.get_exec_path() if not shutil.which("ascend-lsp", path=folder)]
        inherited = {name: os.environ[name] for name in ("PYTHONPATH", "LANG") if name in os.environ}
        self._environment = inherited | {
            "PATH": os.pathsep.join([str(self.on_path.parent), str(launcher.parent), *others]),
            "HOME": str(home),
            "TMPDIR": str(home),
            "EXTENSIONS_GALLERY": "{}",
            # Keeps this PATH, in place of a login shell's.
            "VSCODE_CLI": "1",
        }
        (home / "config.yaml").write_text("auth: none\n")
        self._command = [launcher, "--config", home / "config.yaml", "--user-data-dir", home / "data"]
        self._command += ["--extensions-dir", home / "extensions", "--disable-telemetry", "--disable-update-check"]
        self.configure({})

    def configure(self, settings):
        path = self.home / "data/User/settings.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(USER_SETTINGS | settings))

    def install(self, *packages):
        flags = [part for package in packages for part in ("--install-extension", package)]
        run(*self._command, *flags, env=self._environment)

    @contextmanager
    def running(self):
        command = [*self._command, "--bind-addr", "127.0.0.1:0", "--disable-proxy"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, env=self._environment, text=True, start_new_session=True, **pipes) as process:
            address = Future()
            reader = threading.Thread(target=_read_log, args=(process.stdout, address), daemon=True)
            reader.start()
            try:
                self.address = address.result(PATIENCE_SECONDS)
                yield self
            finally:
                # The launcher is a shell script; its group has the editor, its extension hosts and their servers.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                reader.join(PATIENCE_SECONDS)


def _read_log(lines, address):
    said = []
    for line in lines:
        said.append(line)
        if not address.done() and (found := re.search(r"listening on http://(127\.0\.0\.1:\d+)", line)):
            address.set_result(found[1])
    if not address.done():
        address.set_exception(RuntimeError("code-server did not start:\n" + "".join(said)))
