"""Small programs, each followed by what it shows when g++ compiles it. A `?` is a value that we leave unknown."""

import pytest

from tests.cpp.running import PROGRAM, programs, run


@pytest.mark.parametrize(("code", "expected"), [pytest.param(*rest, id=title) for title, *rest in programs()])
def test_program(tree, code, expected):
    shown, problems = run(tree(f"//- {PROGRAM}\n{code}"))
    assert shown == expected
    assert not any(problem.certain for problem in problems)
