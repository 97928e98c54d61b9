#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/interface/interface.h"

namespace scalyc::interface {

// "shape [N, 3], in m/s"
std::string describe_leaf(const ir::Port& port, const ir::Leaf& leaf, llvm::ArrayRef<std::string> size_names = {});

// What both C and C++ have for each buffer of an entry: a description, macros and the struct of a mixed record.
// `own` adds what only one of them has.
std::string declare_buffers(const Entry& entry, llvm::function_ref<std::string(const Buffer&)> own);

// A struct that owns `count` elements, which is a C expression.
std::string storage_struct(std::string_view name, std::string_view element, std::string_view count);
// The struct with a mixed record's fields. In c_struct.cpp.
std::string record_struct(const Buffer& buffer);

struct IndexTable {
  std::string_view suffix;
  std::vector<int32_t> values;
};
// A sparse matrix's shape, and the two tables of its layout.
std::array<IndexTable, 3> index_tables(const ir::Pattern& pattern);
// Where each row or column starts among values that are sorted by it, and then where the last one ends.
std::vector<int32_t> starts_of(llvm::ArrayRef<int32_t> sorted_indices, int64_t count);
// "{1, 2, 3}", over several lines if it is long.
std::string braced_list(llvm::ArrayRef<int32_t> values);

}  // namespace scalyc::interface
