"""Right code that looks like a mistake, each beside the change that makes it one."""

import pytest

from tests.opdef.test_rule_examples import operator_of
from tests.operator.fixtures import SOC, TENSORS, files
from tests.support import definition

HOST, KERNEL = "// op_host/foo_tiling.cpp\n", "// op_kernel/foo.h\n"
CASES = [
    (
        "cpp-suspicious-condition",
        HOST + "bool Inner(int i, int dimNum, int last) { return i >= dimNum && i < last - 1; }",
        ("last - 1", "-last"),
    ),
    (
        "host-attr-pointer-as-value",
        HOST
        + """int Read(gert::RuntimeAttrs* attrs) {
            auto flag = attrs->GetAttrPointer<bool>(0);
            if (flag == nullptr) { return 0; }
            return flag ? *flag : 0;
        }""",
        ("*flag", "1"),
    ),
    (
        "host-error-not-returned",
        HOST
        + """bool Check(int a, int b) {
            if (a == 0) { OP_LOGE("Foo", "a"); }
            if (b == 0) { Note(); }
            return false;
        }""",
        ("false", "true"),
    ),
    (
        "host-error-not-returned",
        HOST
        + """ge::graphStatus Tile() {
            auto status = Inner();
            if (status != ge::GRAPH_SUCCESS) { OP_LOGE("Foo", "inner"); }
            if (Ready()) { Note(); }
            return status;
        }""",
        ("return status", "return ge::GRAPH_SUCCESS"),
    ),
    (
        "host-wrong-tensor",
        HOST
        + """void Read(gert::TilingContext* context, bool flat) {
            auto x = context->GetInputShape(0);
            if (flat) { rows = x->GetDim(0); } else {
                auto y = context->GetOutputShape(0);
                columns = x->GetDim(0);
            }
        }""",
        ("} else {", ""),
    ),
    (
        "kernel-queue-pairing",
        KERNEL
        + """void Foo::Compute() {
            LocalTensor<float> tile;
            if (isFloat) { tile = inQueue.DeQue<float>(); } else { tile = spare.AllocTensor<float>(); }
            if (isFloat) { inQueue.FreeTensor(tile); } else { spare.FreeTensor(tile); }
        }""",
        ("spare.Alloc", "inQueue.Alloc"),
    ),
    (
        "host-schedule-mode",
        """// op_kernel/foo.cpp
__global__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) { SyncAll(); }
// ../common/op_host/shared.h
void Launch(gert::TilingContext* context) { context->SetBlockDim(8); context->SetScheduleMode(1); }
void Small(gert::TilingContext* context) { Launch(context); }
// op_host/foo_tiling.cpp
#include "../../common/op_host/shared.h"
void Tile(gert::TilingContext* context) { Launch(context); context->SetBlockDim(4); }
IMPL_OP_OPTILING(Foo).Tiling(Tile);""",
        ("Launch(context); context", "if (isSmall) { return Small(context); } context"),
    ),
    (
        "host-null-order",
        HOST
        + """bool Plan(int n) {
            int64_t (*rows)[2] = new int64_t[n][2];
            if (rows == nullptr) { return false; }
            return true;
        }""",
        ("int64_t (*rows)[2] = new int64_t[n][2];", "int64_t* rows = Rows(n); *rows = 0;"),
    ),
    (
        "host-unknown-rank",
        """// op_host/foo_infershape.cpp
        void Infer(gert::InferShapeContext* context) {
            auto x = context->GetInputShape(0);
            columns = x->GetDimNum() == 1 ? -1 : x->GetDim(1);
        }""",
        ("x->GetDimNum() == 1", "isFlat"),
    ),
    (
        "host-optional-by-position",
        """// op_host/foo_def.cpp
this->Input("mask").ParamType(OPTIONAL).DataType({ge::DT_BOOL});
this->Input("query").DataType({ge::DT_FLOAT});
// op_host/foo_tiling.cpp
const int QUERY_INDEX = 0;
void WithoutMask(gert::TilingContext* context) { Use(context->GetInputShape(QUERY_INDEX)); }""",
        ("QUERY", "MASK"),
    ),
    (
        "kernel-idle-core-guard",
        KERNEL + "void Foo::Process() { if (GetBlockIdx() > GetBlockNum()) { return; } Compute(); }",
        ("GetBlockNum()", "tiling->usedCoreNum"),
    ),
    (
        "aclnn-not-contiguous",
        """// op_api/aclnn_foo.cpp
        aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* a, const aclTensor* b, const aclTensor* rate, void* e) {
            CHECK_RET(rate->Numel() == 1, ACLNN_ERR_PARAM_INVALID);
            auto denseA = l0op::Contiguous(a, e);
            auto denseB = l0op::Contiguous(b, e);
            return Finish(l0op::Foo(denseA, denseB, rate, 0.5f, e));
        }""",
        ("== 1", "== 8"),
    ),
    (
        "aclnn-null-parameter",
        """// op_api/aclnn_foo.cpp
        struct Params { const aclTensor* x; };
        aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x) {
            Params params = {x};
            Checker checker(params);
            CHECK_RET(checker.Passes(), ACLNN_ERR_PARAM_NULLPTR);
            return x->IsEmpty() ? ACLNN_SUCCESS : Run();
        }""",
        ("checker(params)", "checker(0)"),
    ),
    (
        "host-null-order",
        HOST
        + """bool Turn(Tensor* x) {
            if (x == nullptr) { return false; }
            x = Transpose(x);
            if (x == nullptr) { return false; }
            return x->IsEmpty();
        }""",
        ("Transpose(x);", "Transpose(x); x->Mark();"),
    ),
    *(
        (
            rule,
            KERNEL
            + f"""class Foo {{
                TQue<QuePosition::VECIN, 1> queue;
                GlobalTensor<float> x, y;
                void Pass() {{
                    LocalTensor<float> tile = queue.AllocTensor<float>();
                    {filling}; {wait};
                    queue.EnQue(tile);
                    LocalTensor<float> filled = queue.DeQue<float>();
                    DataCopy(y, filled, 8);
                }}
            }};""",
            (wait, ""),
        )
        for rule, filling, wait in [
            ("kernel-copy-hazard", "DataCopy(tile, x, 8)", "PipeBarrier<PIPE_ALL>()"),
            ("kernel-pipe-hazard", "Duplicate(tile, 0.0f, 8)", "WaitFlag<HardEvent::V_MTE3>(0)"),
        ]
    ),
    *(
        (
            rule,
            KERNEL
            + f"""class Foo {{
                TQue<QuePosition::VECIN, 1> queue;
                GlobalTensor<float> x, y;
                void Fill() {{ auto tile = queue.AllocTensor<float>(); {filling}; queue.EnQue(tile); }}
                void Use(LocalTensor<float> sum) {{ {use}; }}
            }};""",
            change,
        )
        for rule, filling, use, change in [
            (
                "kernel-pipe-hazard",
                "",
                "Adds(sum, sum, 1.0f, 8); PipeBarrier<HardEvent::V_MTE3>(); DataCopy(y, sum, 8)",
                ("HardEvent::V_MTE3", "PIPE_V"),
            ),
            (
                "kernel-copy-hazard",
                "Duplicate(tile, 0.0f, 8); WaitFlag<HardEvent::V_MTE3>(0)",
                "LocalTensor<float> tile = queue.DeQue<float>(); DataCopy(y, tile, 8)",
                ("Duplicate(tile, 0.0f, 8); WaitFlag<HardEvent::V_MTE3>(0)", "DataCopy(tile, x, 8)"),
            ),
            (
                "kernel-copy-hazard",
                "DataCopy(tile, x, 8)",
                "WaitFlag<HardEvent::MTE2_S>(0); LocalTensor<float> tile = queue.DeQue<float>(); DataCopy(y, tile, 8)",
                ("MTE2_S", "V_S"),
            ),
        ]
    ),
    (
        "cpp-result-dropped",
        HOST
        + """bool Rows(int layout) {
            if (layout == 1) { Note(); } else if (layout == 2) { Note(); } else { OP_LOGE("Foo", "no"); return false; }
            return true;
        }
        void Tile() { Rows(1); }""",
        ("layout == 2", "Fits()"),
    ),
    (
        "host-error-not-returned",
        HOST
        + """bool Check(int rows, bool& fits) {
            fits = rows == 1;
            if (rows != 1) { OP_LOGE("Foo", "rows"); }
            return true;
        }""",
        ("bool& fits", "bool fits"),
    ),
    (
        "host-count-overflow",
        HOST + "void Count(gert::Shape& seqUsed, Plan& plan) { uint32_t n = seqUsed.GetShapeSize(); plan.set_n(n); }",
        ("seqUsed", "x"),
    ),
    (
        "host-count-overflow",
        HOST
        + """bool Count(gert::Shape& x, Plan& plan) {
            int64_t window = x.GetDim(2);
            if (window != 3) { return false; }
            uint32_t n = x.GetDim(0) * x.GetDim(1) * window;
            plan.set_n(n);
            return true;
        }""",
        ("window != 3", "window == 3"),
    ),
    (
        "host-error-not-returned",
        HOST
        + """bool Check() {
            bool fits = Fits();
            if (!fits) { OP_LOGE("Foo", "no"); }
            if (Ready()) { Note(); }
            return fits && Other();
        }""",
        ("fits && Other()", "true"),
    ),
    *(
        (
            "aclnn-null-status",
            f"""// op_api/aclnn_foo.cpp
            aclnnStatus CheckNotNull(const aclTensor* x) {{
                OP_CHECK_NULL(x, return ACLNN_ERR_INNER_NULLPTR);
                return ACLNN_SUCCESS;
            }}
            aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x) {{
                {test} == ACLNN_SUCCESS, ACLNN_ERR_PARAM_NULLPTR);
                return ACLNN_SUCCESS;
            }}""",
            ("ACLNN_ERR_PARAM_NULLPTR", "status"),
        )
        for test in ("CHECK_RET(CheckNotNull(x)", "auto status = CheckNotNull(x); CHECK_RET(status")
    ),
    (
        "kernel-copy-hazard",
        KERNEL
        + """class Foo {
            TQue<QuePosition::VECIN, 1> queue;
            GlobalTensor<float> x, y;
            void In() { auto t = queue.AllocTensor<float>(); DataCopy(t, x, 8); queue.EnQue(t);
                Wait<HardEvent::MTE2_MTE3>(); }
            void Out() { LocalTensor<float> t = queue.DeQue<float>(); DataCopy(y, t, 8); Wait<HardEvent::MTE3_MTE2>(); }
        };""",
        ("Wait<HardEvent::MTE3_MTE2>();", ""),
    ),
    (
        "tiling-key-unhandled",
        """// op_kernel/foo.cpp
        __global__ __aicore__ void foo(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
            if (TILING_KEY_IS(1)) { Run(); }
        }
// op_host/foo_tiling.cpp
        void Tile(gert::TilingContext* context) { if (dtype == ge::DT_INT8) { context->SetTilingKey(2); } }""",
        ("DT_INT8", "DT_FLOAT16"),
    ),
    (
        "host-attr-type",
        """// op_host/foo_def.cpp
this->Input("x"); this->Output("y"); this->Attr("flag").Bool();
// op_host/foo_tiling.cpp
        int Read(Attrs* attrs) { auto flag = attrs->GetAttrPointer<float>(0); return flag == nullptr; }
        IMPL_OP_OPTILING(Foo).Tiling(Read);""",
        ("flag == nullptr", "*flag"),
    ),
    (
        "tiling-refuses-dtype",
        HOST
        + """static const std::set<ge::DataType> TILED = {ge::DT_FLOAT};
        static ge::graphStatus Old(gert::TilingContext* context) {
            auto dtype = context->GetInputDesc(0)->GetDataType();
            OP_CHECK_IF(TILED.count(dtype) == 0, OP_LOGE("Foo", "no"), return ge::GRAPH_FAILED);
            return ge::GRAPH_SUCCESS;
        }
        IMPL_OP_OPTILING(Foo).Tiling(Newer);""",
        ("Newer", "Old"),
    ),
    (
        "host-zero-divisor",
        HOST
        + """bool Fits(int rows, int cores) { return rows % cores != 0; }
        int Share(int rows, int cores) { return cores / (rows % cores); }""",
        ("rows % cores != 0", "true"),
    ),
    (
        "cpp-format-arguments",
        HOST + 'void Log(size_t rank, gert::Shape& x) { size_t dims = x.GetDimNum(); OP_LOGE("Foo", "%d", dims); }',
        ("x.GetDimNum()", "rank"),
    ),
    (
        "kernel-offset-overflow",
        KERNEL + "half At(GlobalTensor<half> x, int a, int b, int c) { int64_t at = a * b; return x.GetValue(at); }",
        ("a * b;", "a * b * c;"),
    ),
    (
        "cmake-missing-dependency",
        """// ../cmake/func.cmake
set(KEYWORDS OPTYPE ACLNNTYPE DEPENDENCIES)
// ../bar/op_kernel/bar.h
struct Bar {};
// CMakeLists.txt
if(foo IN_LIST ASCEND_OP_NAME)
  list(APPEND ASCEND_OP_NAME bar)
endif()
// op_host/CMakeLists.txt
add_modules_sources(OPTYPE foo ACLNNTYPE aclnn)
// op_kernel/foo.h
#include "../bar/bar.h\"""",
        ("ASCEND_OP_NAME bar", "ASCEND_OP_NAME baz"),
    ),
]


@pytest.mark.parametrize(("rule", "code", "change"), CASES, ids=[case[0] for case in CASES])
@pytest.mark.parametrize("is_changed", [False, True])
def test_only_the_mistake_is_found(tree, rule, code, change, is_changed):
    assert len(tree(operator_of((code.replace(*change) if is_changed else code) + "\n")).findings(rule)) == is_changed


@pytest.mark.parametrize(("name", "severity"), [("Foo", "info"), ("FoV2", "warning")])
def test_inference_may_be_registered_for_the_public_operator(tree, name, severity):
    code = f"IMPL_OP_OPTILING(FooV2).Tiling(Tile);\nIMPL_OP_INFERSHAPE({name}).InferShape(Infer);"
    found = tree(files(definition(TENSORS + SOC).replace("Foo", "FooV2"), tiling=code))
    assert [finding.severity.label for finding in found.findings("impl-op-type")] == [severity]


@pytest.mark.parametrize(
    ("last", "buffer", "severity"), [("width", "64", "warning"), ("width", "width_ * 2", "info"), ("kW", "64", "info")]
)
def test_what_fits_on_the_chip_is_no_large_dim(tree, last, buffer, severity):
    code = f"""{HOST}void Tile(const gert::Shape& x, Plan& plan) {{
        plan.set_rows(x.GetDim(0)); plan.set_height(x.GetDim(1)); plan.set_{last}(x.GetDim(2));
    }}\n{KERNEL}struct Plan {{ uint32_t rows, height, {last}; }};
    struct Foo {{
        void Init(const Plan& tiling) {{ {last}_ = tiling.{last}; pipe.InitBuffer(tile, {buffer}); }}
        half At(const Plan& tiling, GlobalTensor<half> x) {{
            return x.GetValue(tiling.rows * tiling.height * {last}_); }}
        uint32_t {last}_;
    }};\n"""
    assert [found.severity.label for found in tree(operator_of(code)).findings("kernel-offset-overflow")] == [severity]


def test_a_listed_folder_builds_the_operators_in_it(tree):
    script = 'if [ "$1" = a2 ]; then\n  CUSTOM_OPS="family"\n  SOC_ARG="ascend910b"\nfi'
    assert not tree(files(others={"build_aclnn.sh": script}).replace("//- foo", "//- family/foo")).findings()
