#include <fmt/format.h>

#include "c_buffer.h"
#include "local_names.h"

namespace scalyc::interface {
namespace {

std::string declare_field(const ir::Port& port, const ir::Leaf& leaf, std::string declarator) {
  // C has no empty arrays.
  for (int64_t size : leaf.size() > 0 ? leaf.shape : std::vector<int64_t>{1}) declarator += fmt::format("[{}]", size);
  // 32-bit x86 would align it to 4.
  std::string_view alignment = ir::size_in_bytes(leaf.element) == 8 ? "SCALY_ALIGNAS(8) " : "";
  std::string unit = leaf.unit.empty() ? "" : fmt::format(" /* {} */", comment_text(describe_leaf(port, leaf)));
  return fmt::format("{}{} {};{}", alignment, c_type(leaf.element), declarator, unit);
}

// The leaves' paths agree up to `depth`.
std::string declare_fields(const ir::Port& port, llvm::ArrayRef<ir::Leaf> leaves, size_t depth) {
  LocalNames names;
  std::string indent(2 * depth + 2, ' ');
  std::string text;
  while (!leaves.empty()) {
    const ir::Leaf& first = leaves.front();
    auto within = leaves.take_while([&](const ir::Leaf& leaf) { return leaf.path[depth] == first.path[depth]; });
    std::string name = names.add(first.path[depth]);
    text += first.path.size() == depth + 1
                ? fmt::format("{}{}\n", indent, declare_field(port, first, name))
                : fmt::format("{0}struct {{\n{1}{0}}} {2};\n", indent, declare_fields(port, within, depth + 1), name);
    leaves = leaves.drop_front(within.size());
  }
  return names.shield(text);
}

}  // namespace

std::string record_struct(const Buffer& buffer) {
  if (!buffer.shared_type.empty()) return fmt::format("typedef {} {};\n", buffer.shared_type, buffer.type());
  return fmt::format(
      "typedef struct {0} {{\n{1}}} {0};\n"
      "typedef char scaly_layout_of_{0}[sizeof({0}) == {2} ? 1 : -1];\n",
      buffer.type(), declare_fields(buffer.port, buffer.port.leaves, 0), buffer.port.size);
}

}  // namespace scalyc::interface
