"""When the server is started, and which one. Each test has a window of its own."""

import json
import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.editors.vscode.code_server import ASCEND_LSP
from tests.support import definition

MISTYPED = definition('this->AICore().AddConfig("ascend910bb");')


class Launcher:
    """A program that runs the real server, and notes each time that it is run."""

    def __init__(self, path):
        self.path, self._notes = path, path.with_suffix(".runs")
        path.unlink(missing_ok=True)
        write(self._notes, "")
        write(
            path, f'#!/bin/sh\necho "$1" >> {shlex.quote(str(self._notes))}\nexec {shlex.quote(str(ASCEND_LSP))} "$@"\n'
        )
        path.chmod(0o755)

    @property
    def runs(self):
        return self._notes.read_text().split()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


@pytest.fixture
def on_path(code_server):
    yield Launcher(code_server.on_path)
    code_server.on_path.unlink(missing_ok=True)
    code_server.on_path.symlink_to(ASCEND_LSP)
    code_server.configure({})


def test_an_unrelated_project_starts_nothing_until_it_has_an_operator(new_window, on_path, tmp_path):
    unrelated = write(tmp_path / "type_def.cpp", "enum { OP_ADD };\nint main() { return OP_ADD; }\n")
    write(tmp_path / "program.json", '{"functions": []}')
    write(tmp_path / "loose.cpp", MISTYPED)
    with new_window(folder=tmp_path, file=unrelated) as window:
        window.command("Developer: Show Running Extensions")
        expect(window.page.locator(".runtime-extensions-editor")).to_contain_text("Ascend Operators")
        window.open("program.json")
        expect(window.status).to_have_count(0)
        assert on_path.runs == []

        window.open("loose.cpp")
        expect(window.errors).to_have_count(1)
        assert on_path.runs == ["--version", "server"]


def test_a_single_file_and_a_server_that_is_missing_then_broken_then_installed(new_window, on_path, tmp_path):
    on_path.path.unlink()
    with new_window(file=write(tmp_path / "foo_def.cpp", MISTYPED)) as window:
        missing = window.notification("was not found")
        expect(missing).to_contain_text("pip install")
        expect(window.status.locator(".codicon-error")).to_be_visible()

        write(on_path.path, "#!/bin/sh\necho No module named tree_sitter >&2\nexit 1\n").chmod(0o755)
        missing.get_by_role("button", name="Try Again").click()
        window.notification("does not run: No module named tree_sitter")

        installed = Launcher(on_path.path)
        window.status.click()
        expect(window.errors).to_have_count(1)
        expect(window.status).to_have_text("Any SoC")
        assert installed.runs.count("server") == 1


def test_two_folders_keep_their_settings_and_the_python_environment_comes_before_path(new_window, on_path, tmp_path):
    # As msOpGen lays a project out, without `_def.cpp`.
    custom = write(tmp_path / "one/op_host/foo_custom.cpp", f"#ifdef FROM_THE_EDITOR\n{MISTYPED}#endif\n")
    other = write(tmp_path / "two/foo/op_host/foo_def.cpp", MISTYPED)
    write(tmp_path / "two/ascend-lsp.toml", 'soc = "ascend950"\n')
    selected = Launcher(tmp_path / "two/selected-env/bin/ascend-lsp")
    folders = {"folders": [{"path": "one"}, {"path": "two"}]}
    # None of these may make the server reject the editor's settings.
    settings = {"ascend-lsp.trace.server": "verbose", "ascend-lsp.server.path": "", "ascend-lsp.shards.count": 4}
    settings["ascend-lsp.defines"] = ["FROM_THE_EDITOR"]
    workspace = write(tmp_path / "both.code-workspace", json.dumps(folders | {"settings": settings}))
    with new_window(workspace=workspace) as window:
        expect(window.status).to_have_text("Any SoC")
        window.open(other)
        expect(window.status).to_have_text("ascend950")
        window.open(custom)
        expect(window.status).to_have_text("Any SoC")
        window.hover("ascend910bb", "unknown-soc")

        window.command("Ascend: Restart Server")
        window.eventually(lambda: selected.runs.count("server") == 2)
        window.command("Ascend: Show Log")
        expect(window.page.locator(".output-view")).to_contain_text(re.compile(r"selected\sPython\senvironment"))
        assert on_path.runs == []


def test_a_folder_chooses_the_server_only_once_it_is_trusted(new_window, code_server, on_path, tmp_path):
    file = write(tmp_path / "op_host/foo_def.cpp", MISTYPED)
    write(tmp_path / ".vscode/settings.json", json.dumps({"ascend-lsp.server.path": "${workspaceFolder}/tools/serve"}))
    named, *environments = (
        Launcher(tmp_path / name) for name in ("tools/serve", ".venv/bin/ascend-lsp", "selected-env/bin/ascend-lsp")
    )
    code_server.configure({"security.workspace.trust.enabled": True})
    with new_window(folder=tmp_path, file=file) as window:
        expect(window.errors).to_have_count(1)
        assert "server" in on_path.runs
        assert named.runs == []

        window.command("Workspaces: Manage Workspace Trust")
        window.page.locator(".workspace-trust-editor").get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        window.eventually(lambda: "server" in named.runs)
        assert [launcher.runs for launcher in environments] == [[], []]
