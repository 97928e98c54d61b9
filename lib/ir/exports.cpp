#include "scalyc/ir/exports.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <set>

#include "scalyc/ir/evaluate.h"

namespace scalyc::ir {

int64_t Extent::evaluate(llvm::ArrayRef<int64_t> named_sizes) const {
  if (kind != Kind::Operation) return kind == Kind::Name ? named_sizes[value] : value;
  std::array<Bits, 3> in{};
  for (auto [operand, bits] : llvm::zip_first(operands, in)) bits = operand.evaluate(named_sizes);
  return static_cast<int64_t>(ir::evaluate(op, operands.front().type, type, in[0], in[1], in[2]));
}

int64_t Leaf::size() const { return llvm::product_of(shape); }

std::vector<Part> Port::parts() const {
  if (!is_struct) return {{element, 0, size}};
  std::vector<Part> fields;
  fields.reserve(leaves.size());
  for (const Leaf& leaf : leaves) fields.push_back({leaf.element, leaf.offset, leaf.size()});
  return fields;
}

Port Port::with_sizes(llvm::ArrayRef<int64_t> named_sizes) const {
  Port fixed = *this;
  if (extents.empty()) return fixed;
  Leaf& leaf = fixed.leaves.front();
  for (auto [length, extent] : llvm::zip_equal(leaf.shape, extents)) length = extent.evaluate(named_sizes);
  fixed.size = leaf.size();
  fixed.extents.clear();
  return fixed;
}

Scalar Export::common_element() const {
  std::set<Scalar> elements;
  for (const Port& port : llvm::concat<const Port>(inputs, outputs)) elements.insert(port.element);
  return elements.size() == 1 && is_float(*elements.begin()) ? *elements.begin() : Scalar::U8;
}

bool Export::is_state(const Port& input) const {
  return llvm::any_of(outputs, [&](const Port& output) { return output.name == input.name; });
}

size_t Export::first_output_position() const {
  size_t position = size_names.size();
  for (const Port& input : inputs) position += input.parts().size();
  return position;
}

}  // namespace scalyc::ir
