import pytest

from tests.ascir.dumps import EXAMPLES, FINAL, text_of


def test_the_examples_are_clean(cli):
    assert cli("check", str(FINAL.parent), "--fail-on=hint") == (0, "", "Checked 3 files: no findings.\n")
    assert cli("check", str(EXAMPLES))[:2] == (0, "")


def test_describe_prints_axes_loops_and_ub(cli):
    code, out, _ = cli("describe", str(FINAL), "--size", "z0z1t_size=1000", "--arch", "2201")
    assert code == 0
    assert "├─ z0z1T  ceil(40000 / z0z1t_size) = 40 tiles" in out
    assert "    abs0 = Abs(add0)  # f32[z0z1t], queue 1" in out
    assert "UB: at least 32192 bytes, 16% of UB on 2201 (192 KiB)" in out


def test_flags_add_to_the_settings_file(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(FINAL.read_bytes())
    (tmp_path / "ascend-lsp.toml").write_text("[ascir]\nsizes = { z0z1t_size = 1000 }\n")
    run = cli("describe", "a.txt", "--format", "json", "--size", "typo=3")
    assert [(graph["path"], graph["tuning"]["ub_bytes"]) for graph in run.json["graphs"]] == [("a.txt", 32192)]
    assert run.err == "warning: --size typo: no graph has this size symbol\n"


def test_a_folder_s_cases_are_compared(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(FINAL.read_bytes())
    (tmp_path / "b.txt").write_bytes(text_of(FINAL).replace("G0C0", "G0C1").replace("buf_num=2", "buf_num=1").encode())
    table = cli("describe", ".", "--size=z0z1t_size=1000").out.partition("Tiling cases in .\n")[2]
    rows = [" ".join(line.split()) for line in table.splitlines()]
    assert {"case S0G0C0 S0G0C1", "UB bytes 32192 20192"} <= set(rows)


@pytest.mark.parametrize(
    ("flag", "words"),
    [("--size=s0", "NAME=VALUE"), ("--size=s0=x", "whole number"), ("--arch=910", "2201, 3510 or 5102")],
)
def test_bad_flags(cli, flag, words):
    code, _, err = cli("describe", str(FINAL), flag)
    assert code == 2 and words in err


@pytest.mark.parametrize("command", ["check", "describe"])
def test_dumps_have_a_size_limit_of_their_own(cli, command):
    assert cli(command, str(FINAL), "--limits", "file-size=100").code == 0
    code, out, err = cli(command, str(FINAL), "--limits", "dump-size=100")
    assert code == 1 and "limits.dump-size" in out + err


def test_an_onnx_dump_points_to_its_text_twin(cli, tmp_path):
    (tmp_path / "ge_onnx_00003_g_AfterDoTiling.pbtxt").write_text("ir_version: 6\n")
    (tmp_path / "ascgraph_00007_g_AfterDoTiling_0.txt").write_bytes(FINAL.read_bytes())
    code, _, err = cli("describe", "ge_onnx_00003_g_AfterDoTiling.pbtxt")
    assert code == 2 and "use ascgraph_00007_g_AfterDoTiling_0.txt" in err
