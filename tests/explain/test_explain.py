import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ascend_analyzers.operators.explain.logs import Question, questions_in
from tests.operator.fixtures import DEF, KERNEL, TENSORS, binary, entry, files
from tests.signature.fixtures import operator

NO_BINARY = "Cannot find bin of op Foo, integral key 0/1/|{}/ND/{}/ND/."
REFUSED = "call aclnnFoo failed, EZ1001: Tensor x not implemented for DT_INT8, should be in dtype support list [{}]."
TEMPLATED = """
    ASCENDC_TPL_ARGS_DECL(Foo, ASCENDC_TPL_BOOL_DECL(FAST, 0, 1),
        ASCENDC_TPL_UINT_DECL(MODE, ASCENDC_TPL_2_BW, ASCENDC_TPL_UI_LIST, 10, 20, 30));
    ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(FAST, 1),
        ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 10, 20)));
    __global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR w, GM_ADDR t) {}
"""
PLAIN = "__global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR w, GM_ADDR t) { if (TILING_KEY_IS(1)) { A(); } }"


def answer(cli, *words):
    [found] = cli("explain", *words, "--format", "json").json["answers"]
    return found


@pytest.mark.parametrize(
    ("dtypes", "soc", "verdict"),
    [
        (("float", "float"), "ascend910b", "supported"),
        (("float16", "float16"), "ascend910b", "no-kernel"),
        (("float16", "float"), "ascend910b", "no-row"),
        (("float", "float"), "ascend950", "no-soc"),
    ],
)
def test_a_missing_binary(cli, tree, dtypes, soc, verdict):
    tree(files(binary=binary(entry("float32"))))
    assert answer(cli, NO_BINARY.format(*dtypes), "--soc", soc)["verdict"] == verdict


def test_a_refused_dtype_at_each_gate(cli, tree):
    tree(operator())
    found = answer(cli, REFUSED.format("DT_FLOAT,"))
    gates = {gate["gate"]: gate["accepts"] for gate in found["gates"]}
    assert (found["verdict"], gates["aclnn"], gates["definition"], gates["tiling"]) == ("refused", False, False, False)
    assert "not built from this checkout" in found["message"]


def test_the_list_is_that_of_the_soc(cli, tree):
    tree(
        files(
            others={
                "foo/op_api/aclnn_foo.cpp": """
                const std::initializer_list<DataType> OLD = {DT_FLOAT}, NEW = {DT_FLOAT, DT_BF16};
                aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x) {
                    auto list = GetCurrentPlatformInfo().GetSocVersion() >= SocVersion::ASCEND910B ? NEW : OLD;
                    OP_CHECK_DTYPE_NOT_SUPPORT(x, list, return ACLNN_ERR_PARAM_INVALID);
                    return ACLNN_SUCCESS;
                }
                """
            }
        )
    )
    asked = ("--op", "aclnnFoo", "--dtype", "x=bf16", "--soc")
    assert [answer(cli, *asked, soc)["gates"][0]["accepts"] for soc in ("ascend910", "ascend910b")] == [False, True]


@pytest.mark.parametrize(("key", "verdict", "values"), [(3, "compiled", [1, 20]), (4, "not-compiled", [0, 30])])
def test_a_template_key_is_taken_apart(cli, tree, key, verdict, values):
    tree(files(kernel=TEMPLATED))
    found = answer(cli, "--op", "Foo", "--key", str(key))
    assert (found["verdict"], [field["value"] for field in found["fields"]]) == (verdict, values)


@pytest.mark.parametrize("test", ["__CCE_AICORE__ == 310", "defined(__NPU_ARCH__) && (__NPU_ARCH__ == 3510)"])
def test_a_key_is_compiled_only_for_the_architecture_of_its_branch(cli, tree, test):
    kernel = f"""__global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {{
        #if {test}
        if (TILING_KEY_IS(1)) {{ Run(); }}
        #else
        if (TILING_KEY_IS(2)) {{ Run(); }}
        #endif
    }}"""
    socs = "".join(f'this->AICore().AddConfig("{soc}");' for soc in ("ascend910b", "ascend950", "ascend910_93"))
    others = {"foo/op_host/arch35/foo_plan.cpp": "void Plan(Context* context) { context->SetTilingKey(1); }"}
    tree(files(TENSORS + socs, others, kernel=kernel))
    answers = cli("explain", "--op", "Foo", "--key", "1", "--format", "json").json["answers"]
    assert {a["soc"]: a["verdict"] for a in answers} == {
        "ascend910b, ascend910_93": "not-compiled",
        "ascend950": "compiled",
    }
    assert "foo_plan.cpp" not in cli("explain", "--op", "Foo", "--key", "1", "--soc", "ascend910b").out


def test_a_kernels_name_gives_its_operator_and_key(cli, tree):
    tree(files(kernel=PLAIN))
    found = answer(cli, f"fault kernel_name=Foo_{'a1' * 16}_high_performance_14, program id=2")
    assert (found["message"], found["path"]) == ("no branch handles 14; there are 1", KERNEL)


def test_a_key_in_a_test_has_a_hover(tree):
    found = tree(files(kernel=PLAIN, others={"foo/tests/ut/op_host/t.cpp": "uint64_t expectTilingKey = $01;"}))
    assert "a branch handles key 1" in found.analysis.hover(*found.cursor).markdown


@pytest.mark.parametrize("words", [["all is well"], ["--op", "Bar", "--key", "1"]])
def test_what_is_not_understood_is_an_error(cli, tree, words):
    tree(files())
    done = cli("explain", *words)
    assert done.code == 2 and done.err and DEF not in done.out


@given(st.integers(1, 60), st.sampled_from(["", "[ERROR] ", "(Worker pid=7) ", "\x1b[31m"]), st.integers(1, 3))
def test_prefixes_wrapping_and_repeats_do_not_matter(cut, prefix, repeats):
    line = NO_BINARY.format("float", "int8")
    log = f"noise\n{prefix}{line[:cut]}\n{prefix}{line[cut:]}\n" * repeats
    call = (("DT_FLOAT", "FORMAT_ND"), ("DT_INT8", "FORMAT_ND"))
    assert questions_in(io.BytesIO(log.encode())) == [Question("Foo", call=call)]


def test_a_refused_tensor_is_named_whatever_comes_before_it():
    for before in ("aclnnFoo failed. ", "aclnnFoo: 2025-01-02-03:04:05.678.901 ", "call aclnnFoo failed, EZ1001: "):
        line = f"{before}Tensor self not implemented for DT_INT8, should be in dtype support list [DT_FLOAT,]."
        assert [question.dtypes for question in questions_in(io.BytesIO(line.encode()))] == [(("self", "DT_INT8"),)]


@pytest.mark.parametrize(("written", "tensor"), [("Tensor (*self)[0]", "self"), ("Tensor\xa0x", "x"), ("tensor 0", "")])
def test_a_tensor_of_a_list(written, tensor):
    line = f"aclnnFoo failed, EZ1001: {written} not implemented for DT_INT8, should be in dtype support list [DT_FLOAT]"
    assert [question.dtypes for question in questions_in(io.BytesIO(line.encode()))] == [((tensor, "DT_INT8"),)]


def test_a_log_that_names_the_soc(cli, tree):
    tree(files())
    found = answer(cli, "The binary_info_config.json of socVersion [ascend310p] does not support opType [Foo]")
    assert (found["soc"], found["verdict"]) == ("ascend310p", "no-soc")


def test_a_list_is_followed_through_a_struct_of_parameters(cli, tree):
    api = """
        const std::initializer_list<DataType> TYPES = {DT_FLOAT};
        bool Check(const Params& params) { OP_CHECK_DTYPE_NOT_SUPPORT(params.x, TYPES, return false); return true; }
        aclnnStatus aclnnFooGetWorkspaceSize(aclTensor* xRef) {
            CHECK_RET(Check(Params{xRef}), ACLNN_ERR_PARAM_INVALID);
            return ACLNN_SUCCESS;
        }
        """
    tree(files(others={"foo/op_api/aclnn_foo.cpp": api}))
    assert answer(cli, "--op", "aclnnFoo", "--dtype", "x=fp16")["gates"][0]["accepts"] is False


def test_a_launcher_that_is_named_like_its_operator_chooses_the_engine(cli, tree):
    launcher = """
        namespace l0op {
        const std::initializer_list<DataType> ON_CORE = {DT_FLOAT};
        void FooAiCore(const aclTensor* x, aclTensor* y) {
            ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x), OP_OUTPUT(y));
        }
        void Foo(const aclTensor* x, aclTensor* y) {
            if (CheckType(x->GetDataType(), ON_CORE)) { return FooAiCore(x, y); }
            ADD_TO_LAUNCHER_LIST_AICPU(Foo, OP_INPUT(x), OP_OUTPUT(y));
        }
        }
        """
    tree(files(others={"foo/op_api/foo.cpp": launcher}))
    gates = [answer(cli, "--op", "Foo", "--dtype", f"x={dtype}")["gates"][0] for dtype in ("fp32", "fp16")]
    assert [(gate["gate"], gate["accepts"]) for gate in gates] == [("launcher", True), ("launcher", False)]


@pytest.mark.parametrize(
    "check",
    [
        "auto ret = ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x)); CHECK_RET(ret == ACL_SUCCESS, ACLNN_ERR_INNER);",
        "CHECK_RET(bias == nullptr, ACLNN_ERR_PARAM_INVALID);",
        "CHECK_RET(!bias, ACLNN_ERR_PARAM_INVALID);",
        "CHECK_RET(Contiguous(x, bias) == ACLNN_SUCCESS, ACLNN_ERR_INNER);",
        "std::string one(a), other(b); CHECK_RET(one == other, ACLNN_ERR_PARAM_INVALID);",
        "int size = 0; aclGetIntArraySize(a, &size); CHECK_RET(size == 4, ACLNN_ERR_PARAM_INVALID);",
        "for (int i = 0; i < 2; i++) { if (Fits(i)) continue; CHECK_RET(false, ACLNN_ERR_PARAM_INVALID); }",
        "int rows = 0; Count(x, rows); CHECK_RET(rows > 0, ACLNN_ERR_PARAM_INVALID);",
    ],
)
def test_a_check_of_something_else_refuses_no_dtype(cli, tree, check):
    api = f"""
        const std::initializer_list<DataType> TYPES = {{DT_FLOAT}};
        void Count(const aclTensor* x, int& rows) {{ rows = Rows(x); }}
        aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x, const aclTensor* bias, char* a, char* b) {{
            OP_CHECK_DTYPE_NOT_SUPPORT(x, TYPES, return ACLNN_ERR_PARAM_INVALID);
            {check}
            return ACLNN_SUCCESS;
        }}
        """
    tree(files(others={"foo/op_api/aclnn_foo.cpp": api}))
    gates = [answer(cli, "--op", "aclnnFoo", "--dtype", f"x={dtype}")["gates"][0] for dtype in ("float", "fp16")]
    assert [gate["accepts"] for gate in gates] == [True, False]


@pytest.mark.parametrize("guard", ["if (!x->IsEmpty())", "if (x->IsEmpty()) return;"])
def test_a_tensor_is_taken_not_to_be_empty(cli, tree, guard):
    launch = "ADD_TO_LAUNCHER_LIST_AICORE(Foo, OP_INPUT(x));"
    launcher = f"namespace l0op {{ void Foo(const aclTensor* x) {{ {guard} {launch} }} }}"
    tree(files(others={"foo/op_api/foo.cpp": launcher}))
    gates = answer(cli, "--op", "Foo", "--dtype", "x=float")["gates"]
    assert [gate["accepts"] for gate in gates if gate["gate"] == "launcher"] == [True]


def test_a_named_key_has_a_hover_with_the_places_that_can_make_it(tree):
    tiling = "void Tile(Context* c, int n) {\nuint64_t key = 2; c->SetTilingKey(key);\nc->SetTilingKey(n); }"
    found = tree(files(kernel="#define ONE 1\n" + PLAIN.replace("IS(1)", "IS($0ONE)"), tiling=tiling))
    markdown = found.analysis.hover(*found.cursor).markdown
    assert "a branch handles key 1" in markdown and "may make it" in markdown and "makes it" not in markdown


def test_the_gates_show_what_any_interface_accepts(cli, tree):
    function = """aclnnStatus aclnn{}GetWorkspaceSize(const aclTensor* x) {{
        std::initializer_list<op::DataType> taken = {{op::{}}};
        OP_CHECK_DTYPE_NOT_SUPPORT(x, taken, return ACLNN_ERR_PARAM_INVALID);
        return ACLNN_SUCCESS; }}\n"""
    tree(
        files(others={"foo/op_api/aclnn_a.cpp": function.format("A", "DT_FLOAT") + function.format("B", "DT_FLOAT16")})
    )
    assert "FLOAT, FLOAT16 yes yes" in " ".join(cli("describe", "foo").out.split())
