#include "extents.h"

#include <llvm/ADT/STLExtras.h>

#include "scalyc/ir/evaluate.h"
#include "scalyc/transform/transform.h"

namespace scalyc::check {
namespace {

using ir::Extent;

// A value that is used twice is repeated in the tree, which could make it exponentially large.
constexpr int most_nodes = 1000;

std::optional<Extent> extent_of(const ir::Function& function, ir::ValueId id, size_t name_count, int& nodes) {
  const ir::Value& value = function[id];
  if (++nodes > most_nodes || value.type.is_buffer || value.type.is_float()) return std::nullopt;
  if (std::optional<int64_t> constant = function.integer(id))
    return Extent{.value = *constant, .type = value.type.scalar};
  if (llvm::is_contained(function.parameters().take_front(name_count), id))
    return Extent{Extent::Kind::Name, value.position};
  const ir::Instruction* source = function.definition(id);
  if (!source || !ir::is_arithmetic(source->op)) return std::nullopt;
  Extent extent{.kind = Extent::Kind::Operation, .op = source->op, .type = value.type.scalar};
  for (ir::ValueId operand : source->operands) {
    std::optional<Extent> part = extent_of(function, operand, name_count, nodes);
    if (!part) return std::nullopt;
    extent.operands.push_back(std::move(*part));
  }
  return extent;
}

std::vector<std::optional<Extent>> read_extents(const ir::Function& function, size_t name_count) {
  std::vector<std::optional<Extent>> extents;
  for (ir::ValueId result : function.results()) {
    int nodes = 0;
    extents.push_back(extent_of(function, result, name_count, nodes));
  }
  return extents;
}

}  // namespace

std::vector<std::optional<Extent>> find_extents(ir::Module& module, ir::Function function, size_t name_count) {
  std::vector<std::optional<Extent>> extents = read_extents(function, name_count);
  if (!llvm::is_contained(extents, std::nullopt)) return extents;
  // A size that a call gives back is known only inside the callee.
  transform::inline_calls(module, function, [&](ir::FunctionId id) {
    return module[id].linkage == ir::Linkage::Internal && !module[id].is_recursive && !module[id].is_pure;
  });
  transform::simplify(module, function, 1);
  return read_extents(function, name_count);
}

}  // namespace scalyc::check
