import subprocess

from tests.support import definition

CLEAN = 'AICore().AddConfig("ascend910b");\n'
BAD_SOC = 'AICore().AddConfig("ascend91b");\n'
BAD_DTYPE = 'Input("x").DataType({ge::DT_FLAOT}).Format({ge::FORMAT_ND});\n'
SHORT_LIST = 'Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8}).Format({ge::FORMAT_ND});\n'
TWICE = 'AICore().AddConfig("mc62").AddConfig("mc62");\n'


def operators(*folders, body=BAD_SOC):
    return "".join(f"//- {folder}/op_host/foo_def.cpp\n{definition(body)}" for folder in folders)


def findings(run):
    assert run.code in (0, 1), run.err
    return run.json["findings"]


def reported(cli, *arguments, key="rule"):
    return [finding[key] for finding in findings(cli("check", "--format", "json", *arguments))]


def folders(cli, *arguments):
    return [path.partition("/op_host")[0] for path in reported(cli, *arguments, key="path")]


def git(folder, *arguments, given=None):
    command = [
        "git",
        "-c",
        "core.autocrlf=false",
        "-c",
        "core.excludesFile=",
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@t",
    ]
    return subprocess.run([*command, *arguments], cwd=folder, input=given, capture_output=True, check=True).stdout


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
