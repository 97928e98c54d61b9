#include "mirrored.h"

#include <llvm/ADT/STLExtras.h>

#include "gpu/protocol.h"
#include "scalyc/transform/outline.h"

namespace scalyc::passes {

using namespace ir;

Mirrored::Mirrored(const Function& function, const analysis::Aliases& aliases, ValueSpan seeds)
    : function_(function), aliases_(aliases) {
  for (ValueId seed : llvm::concat<const ValueId>(function.parameters(), seeds))
    roots_.insert_range(aliases.roots(seed));
  for (size_t known = 0; known != std::exchange(known, roots_.size());)
    for (size_t index = 0; index < function.values.size(); ++index)
      if (contains(ValueId(index))) roots_.insert_range(aliases.roots(ValueId(index)));
}

bool Mirrored::contains(ValueId buffer) const {
  return llvm::any_of(aliases_.roots(buffer), [&](ValueId root) { return roots_.contains(root); });
}

bool Mirrored::is_known() const {
  return llvm::none_of(roots_, [&](ValueId root) {
    return function_.definition(root, Op::Call) || function_.definition(root, Op::Load);
  });
}

Values Mirrored::tables() const {
  Values found(
      llvm::make_filter_range(roots_, [&](ValueId root) { return function_[root].kind == Value::Kind::Table; }));
  llvm::sort(found);
  return found;
}

std::vector<std::pair<ValueId, int64_t>> Mirrored::uses(InstructionId id) const {
  llvm::DenseMap<ValueId, int64_t> of_roots;
  auto add = [&](ValueId buffer, int64_t access) {
    for (ValueId root : aliases_.roots(buffer)) of_roots[root] |= access;
  };
  auto note = [&](const Instruction& instruction) {
    if (instruction.op == Op::View || instruction.op == Op::Reinterpret || instruction.op == Op::Overlaps ||
        instruction.op == Op::Select || !instruction.regions.empty())
      return;
    for (ValueId operand : instruction.operands) add(operand, SCALY_GPU_READS);
    aliases_.for_each_write(instruction, [&](ValueId buffer, LocationId) { add(buffer, SCALY_GPU_WRITES); });
  };
  note(function_[id]);
  for (RegionId region : function_[id].regions) function_.walk(region, note);

  std::vector<std::pair<ValueId, int64_t>> found;
  if (of_roots.empty()) return found;
  for (ValueId buffer : transform::free_values(function_, id)) {
    int64_t access = 0;
    for (ValueId root : aliases_.roots(buffer)) access |= of_roots.lookup(root);
    if (access != 0 && contains(buffer)) found.emplace_back(buffer, access);
  }
  return found;
}

}  // namespace scalyc::passes
