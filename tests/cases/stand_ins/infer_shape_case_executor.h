#pragma once
#include "op_host_csv_case_loader.h"

inline void ExecuteTestCase(gert::InfershapeContextPara &para, ge::graphStatus result,
                            const std::vector<std::vector<int64_t>> &shapes) {
    std::cout << "shape: " << para.shown << " expects " << result << " " << standin::Show(shapes) << "\n";
}
