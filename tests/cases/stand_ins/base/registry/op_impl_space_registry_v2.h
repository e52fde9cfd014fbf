#pragma once
#include <memory>
#include "infer_datatype_context_faker.h"

namespace gert {
// Every operator gives all its outputs the dtype of its first input.
inline ge::graphStatus InferLikeFirstInput(InferDataTypeContext *context) {
    std::cout << "dtype: " << context->shown << "\n";
    if (!context->inputs.empty()) std::fill(context->outputs.begin(), context->outputs.end(), context->inputs[0]);
    return ge::GRAPH_SUCCESS;
}

struct OpImpl { ge::graphStatus (*infer_datatype)(InferDataTypeContext *) = InferLikeFirstInput; const void *infer_shape = this; };
struct SpaceRegistry {
    const OpImpl *GetOpImpl(const char *) const {
        static const OpImpl impl;
        return &impl;
    }
};
struct DefaultOpImplSpaceRegistryV2 {
    static DefaultOpImplSpaceRegistryV2 GetInstance() { return {}; }
    std::shared_ptr<SpaceRegistry> GetSpaceRegistry() const { return std::make_shared<SpaceRegistry>(); }
};
}
