"""Operators whose kernels CANN's operator build does not make."""

import pytest

from tests.operator.fixtures import binary, entry, files

RENAMED_ENTRY = 'extern "C" __global__ __aicore__ void foo_kernel(GM_ADDR x, GM_ADDR y) {}'
BOTH_FAULTS = ["binary-malformed", "kernel-entry-name"]


@pytest.mark.parametrize(
    ("path", "cmake", "expected"),
    [
        ("foo/CMakeLists.txt", "add_library(foo SHARED op_kernel/foo.cpp)", BOTH_FAULTS),
        ("foo/CMakeLists.txt", "ascendc_library(foo SHARED op_kernel/foo.cpp)", []),
        ("CMakeLists.txt", "file(GLOB SOURCES\n  ${HERE}/foo/op_host/foo_def.cpp)", []),
        ("CMakeLists.txt", "file(GLOB SOURCES\n  # ${HERE}/foo/op_host/foo_def.cpp\n)", BOTH_FAULTS),
        ("CMakeLists.txt", "file(GLOB SOURCES\n  ${HERE}/old_foo/op_host/foo_def.cpp)", BOTH_FAULTS),
    ],
)
def test_kernel_conventions_apply_only_to_the_operator_build(tree, path, cmake, expected):
    config = binary(entry("float32"), entry("float16"), op_type="Bar")
    operator = tree(files(kernel=RENAMED_ENTRY, binary=config, others={path: cmake}))
    assert sorted(finding.rule for finding in operator.findings()) == expected
