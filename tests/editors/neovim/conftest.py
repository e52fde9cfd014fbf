import shutil
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.editors.neovim.neovim")

from tests.editors.neovim.neovim import ROOT, SETUP, Neovim  # noqa: E402


@pytest.fixture
def project(tmp_path):
    """A repository with the examples' operators and dumps, under a name that needs quoting."""
    root = tmp_path / "算子 repo"
    shutil.copytree(ROOT / "examples/operators", root)
    shutil.copytree(ROOT / "examples/dumps", root / "dumps")
    (root / ".git").mkdir()
    return root


@pytest.fixture
def operator(project):
    return project / "math/scaled_add"


@pytest.fixture
def definition(operator):
    return operator / "op_host/scaled_add_def.cpp"


@pytest.fixture
def dump(project):
    return project / "dumps/add_abs/ascgraph_00008_add_abs_0_B0Y0_S0G0C0_AutoFuseAfterOptimize_0.txt"


@pytest.fixture
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def start(home, project):
    """Starts Neovim in the project. `lua` follows the usual setup in init.lua; other keywords are variables."""
    with ExitStack() as running:

        def start(lua="", *, setup=SETUP, arguments=(), **variables):
            neovim = Neovim(home, project, setup + lua, arguments, variables)
            running.callback(neovim.close)
            neovim.until("vim.v.vim_did_enter")
            return neovim

        yield start


@pytest.fixture
def nvim(start):
    return start()
