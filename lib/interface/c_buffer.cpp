#include "c_buffer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

#include "scalyc/interface/c_text.h"
#include "suffixes.h"

namespace scalyc::interface {
namespace {

// "shape [2, 3], in m/s"
std::string describe_leaf(const ir::Leaf& leaf) {
  std::string shape = leaf.shape.empty() ? "scalar" : fmt::format("shape [{}]", fmt::join(leaf.shape, ", "));
  return leaf.unit.empty() ? shape : fmt::format("{}, in {}", shape, leaf.unit);
}

std::string describe_sparse(const ir::Port& port) {
  const ir::Pattern& pattern = *port.pattern;
  std::string_view order = pattern.layout == ir::Layout::Csc   ? "column by column"
                           : pattern.layout == ir::Layout::Csr ? "row by row"
                                                               : "in the order of the tables";
  std::string text = fmt::format("the {} stored values of a sparse {} x {} matrix, {}", port.size, pattern.row_count,
                                 pattern.column_count, order);
  if (!port.leaves.empty() && !port.leaves.front().unit.empty()) text += ", in " + port.leaves.front().unit;
  return text;
}

std::string describe_contents(const Buffer& buffer) {
  const ir::Port& port = buffer.port;
  if (port.pattern) return describe_sparse(port);
  if (port.leaves.empty() || !buffer.offset_macros.empty()) return "a record, with its fields at the offsets below";
  const ir::Leaf& leaf = port.leaves.front();
  if (leaf.shape.size() < 2) return describe_leaf(leaf);
  return describe_leaf(leaf) + (port.column_major ? ", each matrix column by column" : ", row-major");
}

std::string int_table(std::string_view name, llvm::ArrayRef<int32_t> values) {
  constexpr size_t per_line = 16;
  // C has no empty arrays.
  if (values.empty()) return fmt::format("static const int {}[1] = {{0}};\n", name);
  std::vector<std::string> lines;
  for (auto rest = values; !rest.empty(); rest = rest.drop_front(std::min(per_line, rest.size())))
    lines.push_back(fmt::to_string(fmt::join(rest.take_front(per_line), ", ")));
  return fmt::format("static const int {}[{}] = {{{}{}}};\n", name, values.size(), lines.size() > 1 ? "\n    " : "",
                     fmt::join(lines, ",\n    "));
}

// Where each row or column starts among values that are sorted by it, and then where the last one ends.
std::vector<int32_t> starts_of(llvm::ArrayRef<int32_t> sorted_indices, int64_t count) {
  std::vector<int32_t> starts(count + 1);
  for (int32_t index : sorted_indices) ++starts[index + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

std::array<std::vector<int32_t>, 2> index_tables(const ir::Pattern& pattern) {
  if (pattern.layout == ir::Layout::Csc) return {starts_of(pattern.columns, pattern.column_count), pattern.rows};
  if (pattern.layout == ir::Layout::Csr) return {starts_of(pattern.rows, pattern.row_count), pattern.columns};
  return {pattern.rows, pattern.columns};
}

std::string declare_pattern(const std::string& prefix, const ir::Pattern& pattern) {
  std::array shape = {static_cast<int32_t>(pattern.row_count), static_cast<int32_t>(pattern.column_count)};
  auto stored = static_cast<int32_t>(pattern.rows.size());
  std::array sizes = {shape[0], shape[1], stored, static_cast<int32_t>(shape.size()), stored};
  std::string text;
  for (auto [suffix, size] : llvm::zip_equal(sparse_size_suffixes, sizes))
    text += fmt::format("#define {}{} {}\n", prefix, suffix, size);
  text += int_table(prefix + std::string(sparse_shape_suffix), shape);
  for (auto [suffix, table] : llvm::zip_equal(sparse_table_suffixes(pattern.layout), index_tables(pattern)))
    text += int_table(prefix + std::string(suffix), table);
  return text;
}

}  // namespace

std::string storage_struct(std::string_view name, std::string_view element, std::string_view count) {
  return fmt::format("typedef struct {{ SCALY_ALIGNAS(16) {} data[{}]; }} {};\n", element, count, name);
}

std::string declare_buffer(const Buffer& buffer, std::string_view slot) {
  const ir::Port& port = buffer.port;
  std::string text =
      fmt::format("/* {} is {}: {}. */\n", slot, comment_text(port.name), comment_text(describe_contents(buffer)));
  text += storage_struct(buffer.type(), c_type(port.element), fmt::to_string(std::max<int64_t>(port.size, 1)));
  for (auto [macro, leaf] : llvm::zip_first(buffer.offset_macros, port.leaves))
    text += fmt::format("#define {} {} /* {} */\n", macro, leaf.offset, comment_text(describe_leaf(leaf)));
  if (port.column_major) text += fmt::format("#define {}{} 1\n", buffer.prefix, column_major_suffix);
  if (port.pattern) text += declare_pattern(buffer.prefix, *port.pattern);
  return text;
}

}  // namespace scalyc::interface
