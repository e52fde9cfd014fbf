// Stand-ins with the signatures of ops-transformer's test framework. The executors print what they are given.
// `DTYPES` and `FORMATS` come from enumerators.h, which the tests write. Like the real one, this needs gtest first.
#pragma once
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>
#include "enumerators.h"

using csv_map = std::unordered_map<std::string, std::string>;

namespace ge {
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF;
}

namespace standin {
inline std::vector<std::string> Split(const std::string &text, char separator) {
    std::vector<std::string> parts(1);
    for (char c : text) c == separator ? parts.push_back("") : parts.back().push_back(c);
    return parts;
}
template <class T> std::string Show(const T &value) {
    std::ostringstream out;
    out << std::boolalpha << value;
    return out.str();
}
inline std::string Show(const std::string &value) { return "'" + value + "'"; }
inline std::string Show(ge::DataType value) { return DTYPES[value]; }
template <class T> std::string Show(const std::vector<T> &values) {
    std::string text;
    for (T value : values) text += (text.empty() ? "" : " ") + Show(value);
    return "[" + text + "]";
}
template <class Enum> Enum Find(const std::vector<std::string> &names, const std::string &name, Enum otherwise) {
    auto found = std::find(names.begin(), names.end(), name);
    return found == names.end() ? otherwise : Enum(found - names.begin());
}
}

namespace Ops::Transformer {
struct AnyValue {
    std::string shown;
    template <class T> static AnyValue CreateFrom(const T &value) {
        using std::vector;
        static_assert(IsOneOf<T, bool, int64_t, float, std::string, vector<bool>, vector<int64_t>, vector<float>,
                              vector<vector<int64_t>>>);
        return {standin::Show(value)};
    }
    template <class T, class... Types> static constexpr bool IsOneOf = (std::is_same_v<T, Types> || ...);
};
}

namespace gert {
struct StorageShape { std::vector<int64_t> dims; };

// The tiling and the shape context have distinct types for their tensors and attributes.
template <int Kind> struct Para {
    struct TensorDescription {
        TensorDescription(const StorageShape &shape, ge::DataType dtype, ge::Format format)
            : shown(standin::Show(shape.dims) + DTYPES[dtype] + "/" + FORMATS[format]) {}
        friend std::ostream &operator<<(std::ostream &out, const TensorDescription &t) { return out << t.shown; }
        std::string shown;
    };
    struct OpAttr {
        OpAttr(const std::string &name, const Ops::Transformer::AnyValue &value) : shown(name + "=" + value.shown) {}
        friend std::ostream &operator<<(std::ostream &out, const OpAttr &attr) { return out << attr.shown; }
        std::string shown;
    };
    using Tensors = std::vector<TensorDescription>;
    using Counts = std::vector<uint32_t>;
    Para(const std::string &type, const Tensors &in, const Tensors &out, const std::vector<OpAttr> &attrs,
         const Counts &inCounts, const Counts &outCounts) {
        using standin::Show;
        shown = type + " " + Show(inCounts) + Show(in) + " -> " + Show(outCounts) + Show(out) + " " + Show(attrs);
    }
    std::string shown;
};
using InfershapeContextPara = Para<0>;
struct TilingContextPara : Para<1> {
    TilingContextPara(const std::string &type, const Tensors &in, const Tensors &out, const std::vector<OpAttr> &attrs,
                      const Counts &inCounts, const Counts &outCounts, void * = nullptr,
                      const std::string &soc = "Ascend910B", uint64_t = 64, uint64_t = 262144, uint64_t = 4096)
        : Para(type, in, out, attrs, inCounts, outCounts) { shown += " on " + soc; }
};
}

const gert::TilingContextPara::TensorDescription TD_DEFAULT = {{}, ge::DT_UNDEFINED, ge::FORMAT_NULL};
const gert::InfershapeContextPara::TensorDescription ID_DEFAULT = {{}, ge::DT_UNDEFINED, ge::FORMAT_NULL};

inline std::string ReadMap(const csv_map &row, const std::string &key, const std::string &otherwise = "") {
    return row.count(key) ? row.at(key) : otherwise;
}
inline std::vector<int64_t> GetShapeArr(const std::string &text) {
    std::istringstream in(text);
    return {std::istream_iterator<int64_t>(in), std::istream_iterator<int64_t>()};
}
inline bool StrToBoolIgnoreCase(const std::string &text) { return text == "1" || !strcasecmp(text.c_str(), "true"); }
inline int GetDataTypeGE(const csv_map &row, const std::string &key, ge::DataType &out) {
    if (row.count(key)) out = standin::Find(DTYPES, row.at(key), ge::DT_UNDEFINED);
    return row.count(key);
}
template <class T> T MakeTensor(const std::string &shape, const std::string &dtype, const std::string &format) {
    return T({GetShapeArr(shape)}, standin::Find(DTYPES, dtype, ge::DT_UNDEFINED),
             standin::Find(FORMATS, format, ge::FORMAT_NULL));
}
template <class T>
int GetTensorGE(const csv_map &row, const std::string &shape, const std::string &dtype, const std::string &format,
                T &out) {
    if (row.count(shape) + row.count(dtype) + row.count(format) == 0) return 0;
    out = MakeTensor<T>(ReadMap(row, shape), ReadMap(row, dtype), ReadMap(row, format));
    return 1;
}
template <class T>
std::vector<T> GetTensorListGE(const csv_map &row, const std::string &shape, const std::string &dtype,
                               const std::string &format) {
    std::vector<T> tensors;
    auto entry = [&](const std::string &key) {
        auto parts = standin::Split(ReadMap(row, key), '|');
        return parts[tensors.size() < parts.size() ? tensors.size() : 0];
    };
    if (!row.count(shape)) return tensors;
    for (auto &dims : standin::Split(row.at(shape), '|')) tensors.push_back(MakeTensor<T>(dims, entry(dtype), entry(format)));
    return tensors;
}

struct HostUtParamBase {
    HostUtParamBase(const csv_map &row)
        : case_name(ReadMap(row, "case_name")),
          expectResult(ReadMap(row, "expectResult") == "SUCCESS" ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED) {}
    friend std::ostream &operator<<(std::ostream &out, const HostUtParamBase &p) { return out << p.case_name; }
    std::string case_name;
    ge::graphStatus expectResult;
    std::vector<uint32_t> inputInstance, outputInstance;
};

inline std::string ReplaceFileExtension2Csv(const std::string &path) { return path.substr(0, path.rfind('.')) + ".csv"; }
template <class T> std::string PrintCaseInfoString(const testing::TestParamInfo<T> &info) { return info.param.case_name; }
template <class T> std::vector<T> GetCasesFromCsv(const std::string &path) {
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    const auto columns = standin::Split(line, ',');
    std::vector<T> cases;
    while (std::getline(file, line)) {
        const auto cells = standin::Split(line, ',');
        if (cells.size() != columns.size()) return {};
        csv_map row;
        for (size_t i = 0; i < cells.size(); ++i) {
            if (!cells[i].empty()) row[columns[i]] = cells[i];
        }
        cases.emplace_back(row);
    }
    return cases;
}
