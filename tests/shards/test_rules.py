from pathlib import Path

import pytest

from ascend_analyzers.base.findings import apply_edits
from ascend_analyzers.check.condensing import grouped
from tests.shards.fixtures import LIST, TRANSFORMER, listed, operator, operators, path_of

COMMENTED = 'AICore().AddConfig("ascend910b");\n// AICore().AddConfig("ascend950");'


def found(files):
    return [f"{f.rule} {files.text(f.span)}: {f.message}" for f in files.findings() if f.rule.startswith("shard-")]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (COMMENTED, "takes this for a config for `ascend950`"),
        ('#if 0\nAICore().AddConfig("ascend950");\n#endif', "takes this for a config for `ascend950`"),
        ('static const std::map<std::string, int> n = {{"ascend950", 1}};', "takes this for a config for `ascend950`"),
        ('AICore().AddConfig(\n"ascend950");', "misses `ascend950`"),
        ('for (auto soc : {"ascend950"}) AICore().AddConfig(soc);', "misses `ascend950`"),
        ("AddConfigByArch(AICore(), DAV_1001, config);", "misses `ascend910`"),
    ],
)
def test_text_matching_sees_other_socs(tree, body, words):
    [finding] = found(tree(TRANSFORMER + operator("add", body)))
    assert finding.startswith("shard-soc-mismatch") and words in finding


@pytest.mark.parametrize(
    "fixture",
    [
        operator("add", COMMENTED),
        TRANSFORMER + operators("add"),
        TRANSFORMER + operator("banned", COMMENTED),
        TRANSFORMER + operator("add", COMMENTED, "experimental"),
        TRANSFORMER + operator("add", f"{COMMENTED}\nAICore().AddConfig(unknown());"),
        TRANSFORMER + operator("add", 'static const std::map<std::string, int> n = {{"axis", 1}};'),
    ],
)
def test_no_mismatch_where_ci_is_not_misled_or_we_cannot_tell(tree, fixture):
    assert found(tree(fixture)) == []


def test_architectures_come_from_the_script(tree):
    script = TRANSFORMER + 'ARCH_TO_SOC = {"DAV_1001": ["ascend910"]}\n'
    body = "AddConfigByArch(AICore(), DAV_1001, c);\nAddConfigByArch(AICore(), DAV_7, c);"
    assert found(tree(script + operator("add", body))) == [
        "shard-soc-mismatch DAV_7: the shard planner stops at `DAV_7`: its table lacks it"
    ]


def test_the_planner_cannot_read_gbk(tree):
    files = tree(TRANSFORMER + operators("add"))
    Path(files.path(path_of("add"))).write_bytes(f"// 加法\n{files.read(path_of('add'))}".encode("gbk"))
    [finding] = found(files)
    assert "reads only UTF-8" in finding


def test_unlisted(tree):
    assert found(tree(TRANSFORMER + operators("add mul banned") + listed("operator_group_1:\n  - add\n"))) == [
        'shard-unlisted "ascend910b": the checked-in list for `ascend910b` leaves out `mul`'
    ]


def test_a_list_of_another_repository_leaves_out_nothing(tree):
    rows = "".join(f"  - theirs_{letter}\n" for letter in "abcdefgh")
    assert not tree(TRANSFORMER + operators("add") + listed(f"operator_group_1:\n{rows}")).findings("shard-unlisted")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("add,2-1 add,2-0 trial,api_only", None),
        ("add adde", "shard-unknown-operator adde: the repository has no operator `adde`; did you mean `add`?"),
        ("add,3-0 add,3-2", "shard-slices add,3-0: `add` lacks slice `3-1`, so some kernels are never compiled"),
        ("add,2-0 add,3-1", "shard-slices add,3-1: `add` is listed in 3 slices here, but in 2 slices in group 1"),
        ("add,2-0 add", "shard-slices add: `add` is listed whole here, but in 2 slices in group 1"),
        ("add,1-0 add,1-1", "shard-slices add,1-1: `add,1-1` is empty: the slices are numbered 0 to 0"),
        ("add,2-0 add,2-1 add,2-0", "shard-repeated add,2-0: `add,2-0` is already in group 1"),
        ("add add", "shard-repeated add: `add` is already in group 1"),
    ],
)
def test_rows(tree, rows, expected):
    others = operator("trial", category="experimental/ops") + "//- ops/api_only/op_api/api.h\n\n"
    groups = "".join(f"operator_group_{n}:\n  - {row} # note\n" for n, row in enumerate(rows.split(), 1))
    assert found(tree(operators("add") + others + listed(groups))) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("operator_group_1: [add\n", "not valid YAML"),
        ("- add\n", "expected keys such as"),
        ("group_1:\n  - add\n", "expected a key from"),
        ("operator_group_1: add\n", "must be a list"),
        ("operator_group_1:\n  - add,0-0\n", "`add,0-0` is not a row"),
        ("operator_group_1:\noperator_group_1:\n", "is given twice"),
    ],
)
def test_malformed_list(tree, text, words):
    [finding] = found(tree(operators("add") + listed(text)))
    assert finding.startswith("shard-list-malformed") and words in finding


def test_a_copied_list_is_one_finding_with_one_fix(tree):
    rows = (
        "operator_group_1:\n  - north,2-0\n  - add,east\noperator_group_2:\n  - north,2-1 # big\n  - south\n  - west\n"
    )
    files = tree(f"{TRANSFORMER}{operators('add')}//- {LIST}\n{rows}")
    [finding] = grouped(files.findings("shard-unknown-operator"))
    [fix] = finding.fixes
    assert (finding.count, fix.safe) == (5, False)
    assert apply_edits(rows.encode(), fix.edits) == b"operator_group_1:\n  - add\noperator_group_2:\n"


def test_a_misspelt_operator_is_a_finding_of_its_own(tree):
    files = tree(f"{TRANSFORMER}{operators('softmax')}//- {LIST}\noperator_group_1:\n  - sofmax,1-0\n  - north\n")
    assert len(grouped(files.findings("shard-unknown-operator"))) == 2
    assert "- softmax,1-0\n" in files.fix("shard-unknown-operator", "softmax").read(LIST)
