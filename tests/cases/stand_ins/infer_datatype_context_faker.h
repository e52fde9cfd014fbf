#pragma once
#include "op_host_csv_case_loader.h"

namespace gert {
struct InferDataTypeContext {
    std::string shown;
    std::vector<ge::DataType> inputs, outputs;
    ge::DataType GetOutputDataType(size_t index) const { return outputs.at(index); }
};

struct KernelRunContextHolder {
    InferDataTypeContext context;
    template <class T> T *GetContext() { return &context; }
};

class InferDataTypeContextFaker : KernelRunContextHolder {
    using Self = InferDataTypeContextFaker;
    Self &Say(const std::string &text) { return context.shown += text + " ", *this; }

public:
    Self &SetOpType(const std::string type) { return Say(type); }
    Self &IrInstanceNum(const std::vector<uint32_t> &in, const std::vector<uint32_t> &out) {
        return Say(standin::Show(in) + standin::Show(out));
    }
    Self &InputDataTypes(const std::vector<void *> &dtypes) {
        for (void *dtype : dtypes) context.inputs.push_back(*static_cast<ge::DataType *>(dtype));
        return Say(standin::Show(context.inputs));
    }
    Self &NodeOutputTd(int32_t index, ge::Format, ge::Format) {
        return context.outputs.resize(index + 1, ge::DT_UNDEFINED), *this;
    }
    Self &NodeAttrs(const std::vector<std::pair<std::string, Ops::Transformer::AnyValue>> &attrs) {
        return Say(std::to_string(attrs.size()) + " attributes");
    }
    KernelRunContextHolder Build() { return *this; }
};
}
