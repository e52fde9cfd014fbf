import os
import subprocess
import sys

import pytest

from tests.gate.fixtures import BAD_SOC


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a shell and /dev/full")
@pytest.mark.parametrize(
    ("redirection", "code", "message"),
    [(">&-", 2, "error: stdout is closed"), (">/dev/full", 2, "error: cannot write the output"), ("2>&-", 1, "")],
)
def test_a_stream_that_cannot_be_written(tree, tmp_path, redirection, code, message):
    tree(BAD_SOC)
    command = ["sh", "-c", f'"$0" -m ascend_lsp check {redirection}', sys.executable]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stderr.startswith(message), "Checked" in run.stdout) == (code, True, False)
