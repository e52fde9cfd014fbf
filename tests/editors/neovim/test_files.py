"""Which files get the server, their file types, and their highlighting."""

import shutil

import pytest

from tests.editors.neovim.neovim import ROOT

FORMATS = ROOT / "tests/ascir/formats"
OP_DEF = "class Foo : public OpDef {};\nOP_ADD(Foo);\n"
TIFWKGR = """
-------------
Function TENSOR_scale[3] 1234 STATIC TILE_GRAPH {
  RAWTENSOR[  0] <8 x 64 x DT_FP32> @11"x"
  /* kernel.py:7 */
  <8 x 64 x DT_FP32> %56@44#(0)MEM_UB::MEM_UB = !10152 TILE_BAR.V(g:0, s:-1) %10@11#(5)MEM_UB::MEM_UB #IS_CUBE{1}
}
"""
OURS = {
    "ops/foo/op_host/foo_def.cpp": "",
    "ops/foo/op_host/arch35/foo_tiling.h": "",
    "ops/foo/op_host/CMakeLists.txt": "",
    "ops/foo/op_host/config/ascend910b/foo_binary.json": "",
    "ops/foo/op_host/config/ascend910b/foo_simplified_key.ini": "",
    "ops/foo/op_kernel/foo.cpp": "",
    "ops/foo/CMakeLists.txt": "",
    "ops/foo/README.md": "",
    "ops/foo/tests/ut/op_host/arch35/test_foo_tiling.csv": "",
    "ops/foo/tests/st/arch35/ttk_kernel_foo_st.csv": "",
    "ops/bar/op_graph/bar_proto.h": "",
    "msopgen/op_host/add_custom.cpp": "",
    "msopgen/op_kernel/add_custom.cpp": "",
    "msopgen/CMakePresets.json": "",
    "loose/anything.cc": OP_DEF,
    "loose/cases.csv": "testcase_name,op_name,input_shapes\n",
    "loose/api.csv": "api_name,testcase_name\n",
    "scripts/kernel/binary_config/ascendc_config.json": "",
    "scripts/ci/gen_ops_soc.py": "",
    "scripts/ci/ascend910b/ops_transformer_operator_list.yaml": "",
    "csrc/build_aclnn.sh": "",
    "set/ascend-lsp.toml": "",
    "set/common/types.h": "",
    "set/cmake/socs.cmake": "",
    "python/pyproject.toml": "[tool.ascend-lsp]\n",
    "ascir/renamed.txt": (FORMATS / "long.txt").read_text("utf-8"),
    "ascir/no_suffix": (FORMATS / "compact91.txt").read_text("utf-8"),
    "ascir/graph.prototxt": (FORMATS / "proto.txt").read_text("utf-8"),
    "ascir/ge_onnx_00001_g_AfterGraphPass.pbtxt": "",
    "ascir/asc_graph.py": 'g = ascir.HintGraph("g")\n',
    "pypto/program.json": '{"entryhash": "1", "functions": []}',
    "pypto/topo.json": "null",
    "pypto/Pass_04_X/After_004_X_f.json": '{\n "entryhash": "1",\n "functions": []\n}',
    "pypto/Pass_04_X/After_004_X_f.tifwkgr": TIFWKGR,
    "pypto/out/0_simulate.topo.json": '[{"successors": [], "taskId": 0}]',
    "pypto/out/reordered.json": '[{"taskId": 0, "successors": []}]',
    "pypto/out/merged_swimlane.json": "",
    "run/dyn_topo.txt": "seqNo,taskId,successors\n",
}
UNRELATED = {
    "src/main.cpp": "enum { \n OP_ADD, OP_SUB };\nvoid run(const OpDef& op);\n",
    "src/macro_def.cpp": "",
    "src/message_proto.h": "",
    "CMakeLists.txt": "",
    "CMakePresets.json": "{}",
    "README.md": "```cpp\n" + OP_DEF + "```\n",
    "pyproject.toml": "[tool.ruff]\n",
    "program.json": '{"name": "a concert"}',
    "maps/topo.json": '{"type": "Topology"}',
    "data.csv": "name,op_name\n",
    "notes.txt": "Graph: sales by year\n",
    "build.sh": "",
    "main.py": "",
}


def write(root, files):
    (root / ".git").mkdir(parents=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return root


def test_every_kind_of_file_starts_the_server_by_itself(nvim, tmp_path):
    root = write(tmp_path / "ours", OURS)
    # A server that is running would draw other files in, so the starts are only noted.
    nvim.lua("seen.starts = {} function vim.lsp.start(_, to) seen.starts[vim.fn.bufname(to.bufnr)] = true end")
    for name in OURS:
        nvim.edit(root / name)
    assert set(nvim.value("seen.starts")) == {str(root / name) for name in OURS}


def test_an_unrelated_project_starts_no_server(nvim, tmp_path):
    root = write(tmp_path / "other", UNRELATED)
    for name in UNRELATED:
        nvim.edit(root / name)
    nvim.command("write")
    assert nvim.servers() == []


def test_one_server_serves_a_repository_with_its_shared_headers(nvim, project, definition, dump):
    (project / "types.h").write_text("")
    nvim.edit(project / "types.h")
    header = nvim.value("vim.fn.bufnr()")
    assert nvim.servers() == []
    nvim.open(definition)
    nvim.open(dump)
    assert nvim.until(lambda: nvim.servers(header)) == nvim.servers() == nvim.servers(0)
    assert nvim.value("vim.lsp.get_clients()[1].root_dir") == str(project)


def test_an_msopgen_project_outside_git_is_checked(start, definition, tmp_path):
    path = tmp_path / "AddCustom/op_host/add_custom.cpp"
    path.parent.mkdir(parents=True)
    path.write_text(definition.read_text("utf-8").replace("ascend950", "ascend95O"), "utf-8")
    nvim = start(arguments=[path])
    nvim.until(lambda: ("unknown-soc", '"ascend95O"') in nvim.underlined())


def test_a_new_file_gets_the_server_once_it_is_written_as_a_definition(nvim, project):
    nvim.edit(project / "new.cpp")
    assert nvim.servers() == []
    nvim.lua("vim.fn.setline(1, ...)", OP_DEF.splitlines())
    nvim.command("write")
    assert nvim.servers(0)


def test_attach_takes_any_file(nvim, project):
    nvim.edit(project / "odd.cpp")
    nvim.command("Ascend attach")
    assert nvim.servers(0)


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_file_types_come_from_content(start, project, dump, encoding, newline):
    nvim = start("vim.lsp.enable('ascend', false)")
    expected = {
        "views.txt": (dump.read_text("utf-8"), "ascir"),
        "compact.txt": (OURS["ascir/no_suffix"], "ascir"),
        "long": (OURS["ascir/renamed.txt"], "ascir"),
        "proto.txt": (OURS["ascir/graph.prototxt"], "pbtxt"),
        "f.tifwkgr": ("", "tifwkgr"),
        "dyn_topo.txt": (OURS["run/dyn_topo.txt"], "csv"),
        "api_param_1_g.txt": (f"{'=' * 80}\nGraph: g\n{'=' * 80}\nApiParams:\n", "text"),
        "notes.txt": (UNRELATED["notes.txt"], "text"),
        "CMakeLists.txt": ("", "cmake"),
        "script": ("#!/bin/sh\n", "sh"),
    }
    for name, (text, filetype) in expected.items():
        (project / name).write_text(text, encoding, newline=newline)
        nvim.edit(project / name)
        assert (name, nvim.value("vim.bo.filetype")) == (name, filetype)


def highlights(nvim, texts):
    """The standard group at the start of each text."""
    found = {}
    for text in texts:
        nvim.move_to(text)
        group = nvim.value("vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), vim.fn.col('.'), 1), 'name')")
        found[text] = group and nvim.value("vim.api.nvim_get_hl(0, { name = ... }).link", group)
    return found


def test_ascir_is_highlighted(nvim, project, dump):
    views = {
        "VIEW 2": "Title",
        "# Original": "Comment",
        "for %z0z1TB": "Keyword",
        "%z0z1TB": "Identifier",
        "ascir.ops.Load": "Function",
        "z0z1t(2)": "Identifier",
        "TILE_IN": "Special",
        "40000": "Number",
        "load1 :": "Identifier",
        ".repeats": "Label",
        "VECIN": "Constant",
        "f32[], %data1": "Type",
        "z1t_size: VAR": "",
    }
    nvim.edit(dump)
    assert highlights(nvim, views) == views
    compact = {"load1: Load": "Identifier", "Load (2)": "Function", "float32": "Type", '"0"': "String"}
    nvim.edit(shutil.copy(FORMATS / "compact90.txt", project))
    assert highlights(nvim, compact) == compact


def test_tifwkgr_is_highlighted(nvim, project):
    expected = {
        "Function": "Keyword",
        "TENSOR_scale": "Title",
        "TILE_GRAPH": "Constant",
        "DT_FP32": "Type",
        "kernel.py": "Comment",
        "%56": "Identifier",
        "@44": "Special",
        "MEM_UB": "Constant",
        "!10152": "Label",
        "V(g:0": "Function",
        "#IS_CUBE": "PreProc",
    }
    (project / "f.tifwkgr").write_text(TIFWKGR)
    nvim.edit(project / "f.tifwkgr")
    assert highlights(nvim, expected) == expected
