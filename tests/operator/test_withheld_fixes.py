"""Findings whose usual fix would do harm, each beside the change that makes it right."""

import pytest

from tests.opdef.test_rule_examples import operator_of
from tests.operator.fixtures import TENSORS, files
from tests.operator.test_sound_code import HOST, KERNEL
from tests.signature.fixtures import operator

CASES = [
    (
        "kernel-queue-pairing",
        KERNEL
        + "class Foo { TQue<QuePosition::VECIN, 1> a, b; void Run() { auto t = a.DeQue<float>(); b.EnQue(t); } };",
        ("EnQue", "FreeTensor"),
    ),
    *(
        (
            "host-count-overflow",
            HOST + f"void Count(gert::Shape& x) {{ uint32_t n = x.GetShapeSize(); {use}; }}",
            (use, "Keep(n)"),
        )
        for use in ("CeilDiv(n * 2, 8U)", "Params params{1, n}", "uint32_t half = n / 2")
    ),
    (
        "cpp-include-missing",
        KERNEL + '#include "../tla/layout.h"\n// op_kernel/flat/layout.h\nstruct Layout {};',
        ("tla", "flat"),
    ),
]


@pytest.mark.parametrize(("rule", "code", "change"), CASES, ids=[case[0] for case in CASES])
@pytest.mark.parametrize("is_changed", [False, True])
def test_only_a_sound_fix_is_offered(tree, rule, code, change, is_changed):
    [finding] = tree(operator_of((code.replace(*change) if is_changed else code) + "\n")).findings(rule)
    assert bool(finding.fixes) == is_changed


def test_a_kernel_in_another_folder_is_named_and_not_replaced(tree):
    config = 'OpAICoreConfig c; c.ExtendCfgInfo("opFile.value", "foo_apt"); this->AICore().AddConfig("ascend950", c);'
    entry = "__global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}"
    found = tree(files(TENSORS + config, {"foo/op_kernel/arch35/foo_apt.cpp": entry}, kernel=entry))
    [finding] = found.findings("kernel-file-missing")
    assert not finding.fixes and finding.related[0].message == "there is `arch35/foo_apt.cpp`"


def test_a_config_with_a_kernel_file_is_passed_only_by_hand(tree):
    config = 'OpAICoreConfig c; c.ExtendCfgInfo("opFile.value", "foo_apt"); this->AICore().AddConfig("ascend950");'
    [finding] = tree(files(TENSORS + config)).findings("config-unused")
    assert [fix.manual for fix in finding.fixes] == [True]


@pytest.mark.parametrize(("value", "is_offered"), [("True", False), ("[1]", True)])
def test_a_flag_is_not_taken_for_an_input(tree, value, is_offered):
    code = operator().replace("{'axis': 0}", f"{{'is_weight': {value}}}").replace('Input("x")', 'Input("weight")')
    [finding] = tree(code).findings("ttk-unknown-attribute")
    assert bool(finding.fixes) == is_offered
