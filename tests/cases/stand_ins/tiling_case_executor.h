#pragma once
#include "op_host_csv_case_loader.h"

// The real header leaks this too.
using namespace std;

inline void ExecuteTestCase(const gert::TilingContextPara &para, ge::graphStatus result, uint64_t key,
                            const string &hash, const vector<size_t> &, uint64_t, bool hashed) {
    EXPECT_TRUE(hashed);
    cout << "tiling: " << para.shown << " expects " << result << " " << key << " '" << hash << "'\n";
}
