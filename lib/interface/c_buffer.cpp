#include "c_buffer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <numeric>

#include "extent_text.h"
#include "scalyc/interface/c_text.h"
#include "suffixes.h"

namespace scalyc::interface {
namespace {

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

std::string describe_contents(const ir::Port& port, llvm::ArrayRef<std::string> size_names) {
  if (port.pattern) return describe_sparse(port);
  if (port.is_struct) return "a record, as the struct below, whose offsets count bytes";
  if (port.is_record()) return "a record, with its fields at the offsets below";
  const ir::Leaf& leaf = port.leaves.front();
  std::string text = describe_leaf(port, leaf, size_names);
  if (leaf.shape.size() < 2) return text;
  return text + (port.column_major ? ", each matrix column by column" : ", row-major");
}

std::string buffer_macros(const Buffer& buffer) {
  const ir::Port& port = buffer.port;
  std::string text;
  for (auto [macro, leaf] : llvm::zip_first(buffer.offset_macros, port.leaves))
    text += fmt::format("#define {} {} /* {} */\n", macro, leaf.offset, comment_text(describe_leaf(port, leaf)));
  if (port.column_major) text += fmt::format("#define {}{} 1\n", buffer.prefix, column_major_suffix);
  if (!port.pattern) return text;
  const ir::Pattern& pattern = *port.pattern;
  std::array<int64_t, 5> sizes = {pattern.row_count, pattern.column_count, std::ssize(pattern.rows), 2, port.size};
  for (auto [suffix, size] : llvm::zip_equal(sparse_size_suffixes, sizes))
    text += fmt::format("#define {}{} {}\n", buffer.prefix, suffix, size);
  return text;
}

}  // namespace

std::string describe_leaf(const ir::Port& port, const ir::Leaf& leaf, llvm::ArrayRef<std::string> size_names) {
  std::string shape =
      leaf.shape.empty() ? "scalar" : fmt::format("shape [{}]", fmt::join(shape_text(port, leaf, size_names), ", "));
  return leaf.unit.empty() ? shape : fmt::format("{}, in {}", shape, leaf.unit);
}

std::string declare_buffers(const Entry& entry, llvm::function_ref<std::string(const Buffer&)> own) {
  std::string text;
  auto declare = [&](llvm::ArrayRef<Buffer> buffers, std::string_view array, std::string_view role) {
    for (auto [index, buffer] : llvm::enumerate(buffers)) {
      const ir::Port& port = buffer.port;
      std::string slot = entry.is_direct() ? std::string(port.is_written ? "Input and output" : role)
                                           : fmt::format("{}[{}] is", array, index);
      text += fmt::format("/* {} {}: {}. */\n", slot, comment_text(port.name),
                          comment_text(describe_contents(port, entry.size_names)));
      if (port.is_struct) text += record_struct(buffer);
      text += buffer_macros(buffer) + own(buffer);
    }
  };
  declare(entry.inputs, "arg", "Input");
  declare(entry.outputs, "res", "Output");
  return text;
}

std::string storage_struct(std::string_view name, std::string_view element, std::string_view count) {
  return fmt::format("typedef struct {{ SCALY_ALIGNAS(16) {} data[{}]; }} {};\n", element, count, name);
}

std::array<IndexTable, 3> index_tables(const ir::Pattern& pattern) {
  IndexTable shape{sparse_shape_suffix,
                   {static_cast<int32_t>(pattern.row_count), static_cast<int32_t>(pattern.column_count)}};
  auto [first, second] = sparse_table_suffixes(pattern.layout);
  if (pattern.layout == ir::Layout::Csc)
    return {shape, {first, starts_of(pattern.columns, pattern.column_count)}, {second, pattern.rows}};
  if (pattern.layout == ir::Layout::Csr)
    return {shape, {first, starts_of(pattern.rows, pattern.row_count)}, {second, pattern.columns}};
  return {shape, {first, pattern.rows}, {second, pattern.columns}};
}

std::vector<int32_t> starts_of(llvm::ArrayRef<int32_t> sorted_indices, int64_t count) {
  std::vector<int32_t> starts(count + 1);
  for (int32_t index : sorted_indices) ++starts[index + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

std::string braced_list(llvm::ArrayRef<int32_t> values) {
  constexpr size_t per_line = 16;
  std::vector<std::string> lines;
  for (auto rest = values; !rest.empty(); rest = rest.drop_front(std::min(per_line, rest.size())))
    lines.push_back(fmt::to_string(fmt::join(rest.take_front(per_line), ", ")));
  return fmt::format("{{{}{}}}", lines.size() > 1 ? "\n    " : "", fmt::join(lines, ",\n    "));
}

}  // namespace scalyc::interface
