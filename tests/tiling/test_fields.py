import pytest

from ascend_analyzers.base.source import Source
from tests.operator.fixtures import KERNEL, TILING, files
from tests.tiling.fixtures import (
    DATA,
    HEADER,
    MACRO_DATA,
    MACRO_HOST,
    MACRO_KERNEL,
    macro_style,
    place_of,
    plain_style,
    without_links,
)

ROWS = """\
**rows**: `uint32_t`, in the tiling data `FooData`

The host sets it:

- `foo_tiling.cpp:4` in `Split`: `total / cores`

The kernel reads it:

- `foo.cpp:3` in `foo`"""


def hover(tree, text, name):
    found = tree.analysis.hover(*place_of(tree, text, name))
    return found and without_links(found.markdown)


@pytest.mark.parametrize(("text", "name"), [("rows", HEADER), ("set_rows", TILING), ("data.rows", KERNEL)])
def test_a_field_is_the_same_from_everywhere(tree, text, name):
    foo = tree(macro_style())
    place = place_of(foo, text, name)
    assert hover(foo, text, name) == ROWS
    assert list(map(foo.show, foo.analysis.definition(*place))) == [f"{HEADER}:2:33 rows"]
    assert list(map(foo.show, foo.analysis.references(*place))) == [f"{TILING}:4:12 set_rows", f"{KERNEL}:3:14 rows"]


@pytest.mark.parametrize(
    ("host", "expression"),
    [
        ("auto d = context->GetTilingData<FooData>(); d->rows = Ceil(a,\n  b);", "Ceil(a, b)"),
        ("FooData* d = Get(); auto& e = *d; e.rows += 2;", "+= 2"),
        ("std::unique_ptr<FooData> d; d->rows = a | b;", "a | b"),
        ("FooData d[2]; d[i].rows++;", "++"),
        ("FooData d; (&d)->rows = 1;", "1"),
    ],
)
def test_ways_to_set_a_plain_field(tree, host, expression):
    foo = tree(plain_style(f"void Split() {{ {host} }}"))
    assert f"- `foo_tiling.cpp:2` in `Split`: `{expression}`" in hover(foo, "rows", DATA).splitlines()


def test_an_element_keeps_its_index_and_a_copy_is_no_assignment(tree):
    foo = tree(plain_style("void Split(FooData& d) { d.shape[i] = n; if (d.rows == 1) Fill(&d.rows); }"))
    assert "`[i] = n`" in hover(foo, "shape", DATA)
    assert "No assignment was found in the host code, which uses it here" in hover(foo, "rows", DATA)


def test_a_name_in_another_struct_is_not_the_field(tree):
    kernel = """\
struct TileInfo { int rows; };
class Base { protected: const FooData* __restrict data_; TileInfo tile_; };
class Other { TileInfo data_; int Rows() { return data_.rows; } };
class Op : public Base { int rows; void Init(); };
void Op::Init() {
    this->rows = this->data_->rows;
    //                        ^^^^ use
    tile_.rows = params.rows + matrix.rows();
    Log("data_->rows"); // data_->rows
}
void Shadow(TileInfo tiling) { Run(tiling.rows); }
"""
    foo = tree(plain_style(kernel=kernel))
    assert list(map(foo.show, foo.analysis.references(*place_of(foo, "rows", DATA)))) == foo.marked("use")
    assert hover(foo, "tile_.rows", KERNEL) is None


TWO = "struct Inner { int rows; };\nstruct FooData { int rows; Inner inner; };"


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("void Run(FooData* d) { Use(d->rows$0); }", 2),
        ("void Run(FooData* d) { Use(d->inner.rows$0); }", 1),
        ("void Run(FooData* d) { auto& i = d->inner; Use(i.rows$0); }", 1),
        ("void Run() { GET_TILING_DATA_MEMBER(FooData, inner, i, tiling); Use(i.rows$0); }", 1),
        ("void Run() { GET_TILING_DATA_WITH_STRUCT(FooData, d, tiling); Use(d.rows$0); }", 2),
    ],
)
def test_the_object_decides_between_fields_of_one_name(tree, code, line):
    foo = tree(plain_style(kernel=code, data=TWO))
    [found] = foo.analysis.definition(*foo.cursor)
    assert foo.show(found).startswith(f"{DATA}:{line}:")


def test_an_object_of_unknown_type_is_matched_by_name_and_says_so(tree):
    foo = tree(plain_style(kernel="template <class T> void Run(T* tiling) { Use(tiling->rows$0); }", data=TWO))
    assert len(foo.analysis.definition(*foo.cursor)) == 2
    assert foo.hover().startswith("This may be a field of any of 2 structs.")
    assert "in `Run` (matched by name)" in foo.hover()


def test_host_and_kernel_may_each_declare_the_struct(tree):
    kernel = "struct FooData { int rows; };\nvoid foo() {\nGET_TILING_DATA_WITH_STRUCT(FooData, d, t); Use(d.rows); }"
    assert hover(tree(macro_style(kernel=kernel)), "set_rows", TILING) == ROWS


@pytest.mark.parametrize(("fields", "is_same"), [("int rows; long shape[8];", True), ("int cores; int rows;", False)])
def test_a_host_copy_under_another_name_must_have_the_same_fields(tree, fields, is_same):
    host = f"struct Copy {{ {fields} }};\nvoid Split() {{ auto d = context->GetTilingData<Copy>(); d->rows = n; }}"
    assert ("in `Split`: `n`" in hover(tree(plain_style(host)), "rows", DATA)) == is_same


def test_a_directory_that_only_lends_code(tree):
    lent = {"lib/op_host/foo_tiling.h": MACRO_DATA, "lib/op_host/foo_tiling.cpp": MACRO_HOST}
    foo = tree(files(others={**lent, "lib/op_kernel/foo.cpp": MACRO_KERNEL}))
    assert hover(foo, "data.rows", "lib/op_kernel/foo.cpp") == ROWS


def test_the_struct_from_its_name(tree):
    foo = tree(macro_style(kernel="void Init(const FooData$0* data);"))
    assert "- `shape`: `int64_t[8]`" in without_links(foo.hover())
    assert list(map(foo.show, foo.analysis.definition(*foo.cursor))) == [f"{HEADER}:1:23 FooData"]


def test_unsaved_edits_count_and_code_stays_code(tree):
    foo = tree(macro_style())
    assert hover(foo, "data.rows", KERNEL) == ROWS
    foo.analysis.files.open(Source.from_text(foo.path(TILING), MACRO_HOST.replace("total / cores", 'Of("`[a](b)")')))
    assert '`` Of("`[a](b)") ``' in hover(foo, "data.rows", KERNEL)


def test_a_field_named_after_a_dim_and_set_through_a_member(tree):
    data = "struct Split { int axis; };\nstruct FooData { Split HW; };"
    found = tree(plain_style("void Tile(FooData* data) { data->HW.axis = 2; }", data=data))
    assert "`.axis = 2`" in hover(found, "Split HW", DATA)
