#include "lifetimes.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::passes {

using namespace ir;

Lifetimes::Lifetimes(const Function& function, analysis::Summaries& summaries)
    : function_(function), aliases_(function, summaries), current_(function.regions.size()) {
  visit(function.body);
  function.walk([&](const Instruction& instruction) {
    if (instruction.op == Op::Alloc && !escapes(instruction))
      endings_[last_uses_.lookup(instruction.result())].push_back(instruction.result());
  });
}

void Lifetimes::visit(RegionId region) {
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = *(current_[region] = &function_[id]);
    note_uses(instruction.operands);
    if (instruction.op == Op::Alloc) note_uses(instruction.results);
    for (RegionId inner : instruction.regions) visit(inner);
  }
  current_[region] = nullptr;
  note_uses(function_[region].results);
}

void Lifetimes::note_uses(ValueSpan values) {
  for (ValueId value : values)
    for (ValueId root : aliases_.roots(value))
      if (const Instruction* alloc = function_.definition(root, Op::Alloc); alloc && current_[alloc->parent])
        last_uses_[root] = current_[alloc->parent];
}

bool Lifetimes::escapes(const Instruction& alloc) const {
  return llvm::any_of(function_[alloc.parent].results,
                      [&](ValueId result) { return aliases_.has_root(result, alloc.result()); });
}

ValueSpan Lifetimes::ending_at(const Instruction& instruction) const {
  auto found = endings_.find(&instruction);
  return found == endings_.end() ? ValueSpan() : ValueSpan(found->second);
}

std::optional<int64_t> constant_bytes(const Function& function, const Instruction& alloc) {
  constexpr int64_t largest_count = int64_t{1} << 48;
  std::optional<int64_t> count = function.integer(alloc.operands[0]);
  if (!count || *count < 0 || *count > largest_count) return std::nullopt;
  return *count * size_in_bytes(function.type(alloc.result()).scalar);
}

}  // namespace scalyc::passes
