import json

import pytest
from inline_snapshot import snapshot

from tests.shards.fixtures import CHUNKED, SCRIPT, TRANSFORMER, gen, listed, operator, operators

REPOSITORY = TRANSFORMER + operators("add attention banned recv send")
LISTED = listed("operator_group_1: [add]\noperator_group_3: ['attention,1-0']\n")


@pytest.fixture
def shards(cli):
    return lambda words: cli("shards", "--soc", "ascend910b", *words.split())


def binaries(**counts):
    entries = {name: [{"bin_filename": f"{name}{k}"} for k in range(count)] for name, count in counts.items()}
    return "".join(
        f"{operator(name)}//- ops/{name}/op_host/config/ascend910b/{name}_binary.json\n"
        f"{json.dumps({'op_type': 'Foo', 'op_list': entries[name]})}\n"
        for name in counts
    )


def test_plan(tree, shards):
    tree(REPOSITORY)
    run = shards("--shards 3")
    assert (run.code, run.err) == (0, "")
    assert run.out == snapshot("""\
ascend910b: 5 rows in 3 shards, by an estimate from the definitions (policy ops-transformer)
With more than one shard, CI plans from the gen directory of a configured build.

shard 1  ████████████████████████████████████████  2 rows
  add attention,3-2

shard 2  ████████████████████████████████████████  2 rows
  attention,3-0 recv,send

shard 3  ████████████████████                      1 row
  attention,3-1
""")


@pytest.mark.parametrize(
    ("more", "flags", "source", "plan"),
    [
        ("", "--shards 2", "defs", [["add", "attention,2-1"], ["attention,2-0", "recv,send"]]),
        (LISTED, "", "list", [["add"], [], ["attention,1-0"]]),
        (LISTED + gen(add=3), "--shards 1", "list", [["add"], [], ["attention,1-0"]]),
        (LISTED + gen(add=3), "--shards 2", "gen", [["add,2-0"], ["add,2-1"]]),
        (gen(add=3), "--shards 1 --source gen", "gen", [["add,1-0"]]),
    ],
)
def test_source(tree, shards, more, flags, source, plan):
    tree(REPOSITORY + more)
    document = shards(f"{flags} --format json").json
    assert (document["source"], document["shards"], document["estimate"]) == (source, plan, source == "defs")


def test_a_gen_directory_alone(tree, shards):
    tree(gen(add_apt=1) + "//- build/binary/ascend910b/gen/Type-other.sh\n\n")
    run = shards("--shards 2 --format json")
    assert run.json["shards"] == [["add,1-0"], []]
    assert "built-in `ops-transformer` tables" in run.err


def test_settings_file_from_a_folder_inside(tree, cli):
    tree(CHUNKED + operators("a b matmul") + '//- ascend-lsp.toml\nsoc = "ascend910b"\n[shards]\ncount = 2\n')
    assert cli("shards", "ops/a", "--format", "json").json["shards"] == [["matmul"], [], ["a"], ["b"]]


def test_the_built_in_fixed_shards_are_not_added_to_a_repository_without_their_operators(tree, shards):
    tree(operators("a b"))
    assert shards("--shards 2 --policy chunked --format json").json["shards"] == [["a"], ["b"]]


def test_one_operator(tree, shards):
    tree(REPOSITORY + LISTED + operator("trial", category="experimental"))
    assert shards("--shards 2 --op Attention").out == snapshot("""\
attention on ascend910b: built whole, in shard 3 of 3, alone (by the checked-in list)
  shard 3  1 row  bash build.sh --pkg --soc=ascend910b --ops=attention,1-0
attention on ascend910b: built in 2 slices, in shards 1 and 2 of 2 (by an estimate from the definitions)
  shard 2  2 rows  bash build.sh --pkg --soc=ascend910b --ops=attention,2-0
  shard 1  2 rows  bash build.sh --pkg --soc=ascend910b --ops=attention,2-1
""")
    found = shards("--shards 2 --source defs --op trial --format json").json["operator"]
    assert (found["built"], found["reason"]) == (False, "the planner skips folders named `experimental`")


def test_rows_for_a_ci_matrix(tree, shards):
    tree(REPOSITORY)
    assert shards("--shards 2 --shard 2").out == "--ops=attention,2-0\n--ops=recv,send\n"


def test_balance_by_binaries(tree, shards):
    tree(TRANSFORMER + binaries(a=6, b=1, c=5, d=2))
    document = shards("--shards 2 --balance --format json").json
    assert document["shards"] == [["a", "b"], ["c", "d"]]
    assert (document["balance"]["before"], document["balance"]["after"]) == ([11, 3], [7, 7])
    assert "Heaviest shard: 11 binaries before, 7 after (0.64x)" in shards("--shards 2 --balance").out


def test_without_a_binary_config_dtype_rows_count(tree, shards):
    body = 'Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8});\nAICore().AddConfig("ascend910b");'
    tree(TRANSFORMER + operator("a", body))
    assert shards("--shards 1 --balance --format json").json["balance"]["before"] == [2]


def test_balance_by_times(tree, shards):
    tree(TRANSFORMER + binaries(a=1, b=1, c=1, d=2) + "//- times.csv\nop,seconds\na,100\nb,10\nc,20\n")
    run = shards("--shards 2 --times times.csv --format json")
    assert (run.json["shards"], run.json["balance"]["after"]) == ([["a"], ["b", "c", "d"]], [100, 70])
    assert "no time for `d`" in run.err


def test_an_unreadable_table_is_a_warning(tree, shards):
    tree(f"{TRANSFORMER}group_op_dict = load()\n{operators('add')}")
    run = shards("--shards 1 --format json")
    assert (run.code, run.json["shards"]) == (0, [["add"]])
    assert f"warning: {SCRIPT}:8: `group_op_dict` is computed, so it cannot be read as a literal" in run.err


@pytest.mark.parametrize(
    ("fixture", "flags", "message"),
    [
        (REPOSITORY, "--shards 2 --soc ascend91b", "the SoC `ascend91b` is unknown; did you mean"),
        (REPOSITORY, "--shards 0", "--shards: expected a positive whole number, not '0'"),
        (REPOSITORY, "--shards 99999999", "`shards.count` must be at most 10000"),
        (REPOSITORY + "//- ascend-lsp.toml\nshards = 0\n", "", "`shards.count` must be a positive whole number"),
        (REPOSITORY + "//- ascend-lsp.toml\nshards.bundles = ['a']\n", "", "must be a list of lists"),
        (REPOSITORY, "", "give `--shards N`"),
        (REPOSITORY, "--shards 2 --shard 3", "there is no shard 3: the plan has 2 shards"),
        (REPOSITORY, "--shards 2 --op sent", "no operator `sent`; did you mean `send`?"),
        (REPOSITORY, "--shards 2 --source gen", "there is no gen directory `build/binary/ascend910b/gen`"),
        (REPOSITORY, "--source list", "there is no checked-in list"),
        (REPOSITORY, "--shards 2 --times gone.csv", "gone.csv: no such file"),
        (REPOSITORY + "//- t.csv\nother,3\n", "--shards 2 --times t.csv", "of no operator in the plan"),
        (REPOSITORY + listed("operator_group_1: add\n"), "", "list.yaml:1: `operator_group_1` must be a list"),
        (REPOSITORY + listed("# nothing yet\n"), "", "has no groups"),
        (REPOSITORY, "missing --shards 2", "missing: no such folder"),
        (CHUNKED, "--shards 2 --source gen", "plans from the definitions only"),
        (CHUNKED, "--shards 2", "holds no `*_def.cpp`"),
        (f"//- {SCRIPT}\nfrom tables import *\n", "--shards 2", "neither `group_op_dict` nor `GROUPING_CONFIGS`"),
        (operators("add"), "--shards 2", "does not shard its build"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_refusals(tree, shards, fixture, flags, message):
    tree(fixture)
    run = shards(flags)
    assert (run.code, run.out) == (2, "")
    assert message in run.err
