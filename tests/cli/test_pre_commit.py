"""The hooks, run by real pre-commit. It clones this project and installs it from pip's package index, once."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.programs import program
from tests.support import definition

ROOT = Path(__file__).parents[2]
DEFINITION = "数学 ops/foo/op_host/foo_def.cpp"
CLEAN = definition('Input("x").DataType({ge::DT_FLOAT});\nAICore().AddConfig("ascend910b");')
UNKNOWN_SOC = CLEAN.replace("ascend910b", "nowhere")
FIXABLE = CLEAN.replace('AddConfig("ascend910b")', 'AddConfig("ascend910b").AddConfig("ascend910b")')


class Repository:
    def __init__(self, root, environment):
        self.root, self.environment = root, environment
        self.git("init", "--quiet")

    def run(self, *command):
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.environment,
            encoding="utf-8",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def git(self, *arguments):
        done = self.run(program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)
        assert done.returncode == 0, done.stdout
        return done.stdout.strip()

    def stage(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")

    def commit(self, files):
        self.stage(files)
        self.git("commit", "--quiet", "--message", "A commit")

    def pre_commit(self):
        return self.run(sys.executable, "-m", "pre_commit", "run", "--color", "never")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """This project as a repository, with what is not committed yet."""
    # With PYTHONPATH the hook would run the checkout, and not what pre-commit installed.
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "PYTHONPATH", "SKIP"))
    }
    environment |= {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("cache")), "GIT_CONFIG_GLOBAL": os.devnull}
    root = tmp_path_factory.mktemp("project")
    for name in ("analyzers", "server"):
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (path for path in ROOT.iterdir() if path.is_file() and path.name != ".git"):
        shutil.copy(path, root)
    repository = Repository(root, environment)
    repository.commit({})
    return repository


@pytest.fixture
def repository_with(project, tmp_path):
    def create(hook, **options):
        source = {
            "repo": str(project.root),
            "rev": project.git("rev-parse", "HEAD"),
            "hooks": [{"id": hook, **options}],
        }
        repository = Repository(tmp_path, project.environment)
        repository.commit({".pre-commit-config.yaml": yaml.safe_dump({"repos": [source]})})
        return repository

    return create


def test_a_commit_of_other_files_passes(repository_with):
    repository = repository_with("ascend-lsp-check")
    repository.commit({DEFINITION: UNKNOWN_SOC})
    repository.stage(
        {"notes.md": "# Notes\n", "logo.png": b"\x89PNG\0\1\2\3" * 9, "main.cpp": "int main;\n", "empty": ""}
    )
    done = repository.pre_commit()
    assert (done.returncode, "Passed" in done.stdout) == (0, True), done.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_mistake_fails_and_is_reported_once(repository_with, encoding):
    repository = repository_with("ascend-lsp-check", args=["--format", "concise"])
    kernel = DEFINITION.replace("op_host/foo_def", "op_kernel/foo")
    others = {f"数学 ops/foo/docs/{number}.md": "Text\n" for number in range(12)}
    repository.stage({DEFINITION: UNKNOWN_SOC.encode(encoding), kernel: "// Nothing yet.\n", **others})
    done = repository.pre_commit()
    assert done.returncode == 1
    assert done.stdout.count(f"{DEFINITION}:7:20: error[unknown-soc]") == 1, done.stdout
    assert (repository.root / DEFINITION).read_text(encoding) == UNKNOWN_SOC


def test_excluded_files_stay_excluded(repository_with):
    repository = repository_with("ascend-lsp-check")
    repository.stage(
        {"ascend-lsp.toml": 'exclude = ["vendor"]\n', f"vendor/{DEFINITION}": UNKNOWN_SOC, DEFINITION: CLEAN}
    )
    done = repository.pre_commit()
    assert (done.returncode, "Passed" in done.stdout) == (0, True), done.stdout


def test_a_fix_stops_the_commit_until_it_is_staged(repository_with):
    repository = repository_with("ascend-lsp-fix")
    repository.stage({DEFINITION: FIXABLE})
    done = repository.pre_commit()
    assert (done.returncode, "files were modified by this hook" in done.stdout) == (1, True), done.stdout
    assert (repository.root / DEFINITION).read_text("utf-8") == CLEAN
    repository.stage({})
    assert repository.pre_commit().returncode == 0
