"""Findings whose usual fix would do harm, each beside the change that makes it right."""

import pytest

from tests.opdef.test_rule_examples import operator_of
from tests.operator.test_sound_code import HOST, KERNEL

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
