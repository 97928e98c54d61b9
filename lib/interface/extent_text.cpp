#include "extent_text.h"

#include <fmt/format.h>

#include "scalyc/interface/c_text.h"
#include "scalyc/support/diagnostics.h"

namespace scalyc::interface {
namespace {

using ir::Extent;
using ir::Op;

std::string_view form_of(const Extent& extent) {
  bool may_be_zero = extent.operands.back().kind != Extent::Kind::Constant;
  switch (extent.op) {
    case Op::Add: return "{0} + {1}";
    case Op::Subtract: return "{0} - {1}";
    case Op::Multiply: return "{0} * {1}";
    case Op::Negate: return "0 - {0}";
    case Op::Quotient: return may_be_zero ? "{1} ? {0} / {1} : {0}" : "{0} / {1}";
    case Op::Remainder: return may_be_zero ? "{1} ? {0} % {1} : 0" : "{0} % {1}";
    case Op::And: return "{0} & {1}";
    case Op::Or: return "{0} | {1}";
    case Op::Xor: return "{0} ^ {1}";
    case Op::Not: return "!{0}";
    case Op::ShiftLeft: return "(int64_t){0} << ({1} & 63)";
    case Op::ShiftRight: return "(int64_t){0} >> ({1} & 63)";
    case Op::ShiftRightLogical: return "(int64_t)((uint64_t){0} >> ({1} & 63))";
    case Op::Equal: return "{0} == {1}";
    case Op::NotEqual: return "{0} != {1}";
    case Op::Less: return "{0} < {1}";
    case Op::LessEqual: return "{0} <= {1}";
    case Op::Select: return "{0} ? {1} : {2}";
    case Op::Convert: return "({3}){0}";
    default: throw CompilerBug(fmt::format("a size has the operation {}", ir::info(extent.op).name));
  }
}

std::string text_of(const Extent& extent, llvm::ArrayRef<std::string> size_names) {
  if (extent.kind == Extent::Kind::Name) return size_names[extent.value];
  if (extent.kind == Extent::Kind::Constant) return fmt::to_string(extent.value);
  std::vector<std::string> parts;
  for (const Extent& operand : extent.operands) {
    std::string part = text_of(operand, size_names);
    parts.push_back(operand.kind == Extent::Kind::Operation ? fmt::format("({})", part) : part);
  }
  parts.resize(3);
  if (extent.op == Op::Add && parts[1].starts_with('-')) return fmt::format("{} - {}", parts[0], parts[1].substr(1));
  return fmt::format(fmt::runtime(form_of(extent)), parts[0], parts[1], parts[2], c_type(extent.type));
}

}  // namespace

std::vector<std::string> shape_text(const ir::Port& port, const ir::Leaf& leaf,
                                    llvm::ArrayRef<std::string> size_names) {
  std::vector<std::string> sizes(leaf.shape.size());
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] = port.extents.empty() ? fmt::to_string(leaf.shape[axis]) : text_of(port.extents[axis], size_names);
  return sizes;
}

}  // namespace scalyc::interface
