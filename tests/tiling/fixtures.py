"""An operator `Foo` in each of the two styles of tiling data."""

import re

from tests.operator.fixtures import DEF, files

HEADER = "foo/op_host/foo_tiling.h"
DATA = "foo/op_kernel/foo_data.h"

MACRO_DATA = """
BEGIN_TILING_DATA_DEF(FooData)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF_ARR(int64_t, 8, shape);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Foo, FooData)
"""
MACRO_HOST = """
#include "foo_tiling.h"
static int Split(gert::TilingContext* context) {
    FooData tiling;
    tiling.set_rows(total / cores); // 每核行数
    return 0;
}
IMPL_OP_OPTILING(Foo).Tiling(Split);
"""
MACRO_KERNEL = """
__global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    Run(data.rows);
}
"""
PLAIN_DATA = "struct FooData { int64_t rows = 0; int64_t shape[8]; };"


def macro_style(tiling=MACRO_HOST, kernel=MACRO_KERNEL, header=MACRO_DATA, others=None):
    return files(tiling=tiling, kernel=kernel, others={HEADER: header, **(others or {})})


def plain_style(host="", kernel="", data=PLAIN_DATA, others=None):
    """`host` and `kernel` follow the lines that include and register the data."""
    return files(
        tiling=f'#include "../op_kernel/foo_data.h"\n{host}',
        kernel=f'#include "foo_data.h"\nvoid foo() {{ REGISTER_TILING_DEFAULT(FooData); }}\n{kernel}',
        others={DATA: data, **(others or {})},
    )


def without_links(markdown):
    return markdown and re.sub(r"\[(`[^\n]*?`)\]\(file:[^)]*\)", r"\1", markdown)


def place_of(tree, text, name=DEF):
    """The cursor on the last character of some text."""
    path = tree.path(name)
    return path, tree.analysis.source(path).data.index(text.encode()) + len(text.encode()) - 1


def overview(tree, name=DEF, operator="Foo"):
    markdown = tree.analysis.hover(*place_of(tree, f"OP_ADD({operator}", name)).markdown
    return without_links(next((part for part in markdown.split("\n\n---\n\n") if part.startswith("**Tiling**")), ""))


def structs(tree, name=DEF, operator="Foo"):
    return re.findall(r"^Data `(\w+)` \(", overview(tree, name, operator), re.M)
