"""Corner cases of the DSL. `expected.json` holds what CANN's own implementation makes of each."""

import json
from pathlib import Path

import pytest

PROBES = Path(__file__).with_name("probes")
EXPECTED = json.loads((PROBES / "expected.json").read_text())


def assert_holds(actual, expected):
    """`actual` may have more keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(actual[key], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_holds(*pair)
    else:
        assert actual == expected


@pytest.mark.parametrize("name", EXPECTED)
def test_probe(tree, name):
    operator, expected = tree((PROBES / name).read_text()).operator(), EXPECTED[name]
    assert_holds(operator, expected)
    assert {soc: config["cfg"] for soc, config in operator["socs"].items()} == {
        soc: config["cfg"] for soc, config in expected["socs"].items()
    }
