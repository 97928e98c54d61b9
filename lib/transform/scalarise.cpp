#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::transform {
namespace {

using namespace ir;
using Slot = std::pair<ValueId, int64_t>;  // an element of an allocation
using Slots = llvm::SetVector<Slot>;

// The allocations that nothing but scalar loads and stores at constant indices can see.
llvm::DenseSet<ValueId> find_candidates(const Function& function) {
  llvm::DenseSet<ValueId> candidates;
  auto disqualify = [&](ValueSpan values) {
    for (ValueId value : values) {
      const Instruction* view = function.definition(value, Op::View);
      candidates.erase(view ? view->operands[0] : value);
    }
  };
  function.walk([&](const Instruction& instruction) {
    if (instruction.op == Op::Alloc && function.integer(instruction.operands[0]))
      candidates.insert(instruction.result());
  });
  function.walk([&](const Instruction& instruction) {
    ValueSpan operands = instruction.operands;
    bool is_access = instruction.op == Op::Load || instruction.op == Op::Store;
    if (is_access && function.integer(operands[1]) && !function.definition(operands[0], Op::View) &&
        !function.type(instruction.op == Op::Load ? instruction.result() : operands[2]).is_vector())
      operands = operands.drop_front();
    if (instruction.op != Op::View) disqualify(operands);
    for (RegionId region : instruction.regions) disqualify(function[region].results);
  });
  disqualify(function.results());
  return candidates;
}

class Scalariser : public Rewriter {
 public:
  Scalariser(const Function& from, Builder& into, const llvm::DenseSet<ValueId>& candidates)
      : Rewriter(from, into), candidates_(candidates) {
    find_writes(source.body);
  }

 private:
  bool touches_candidate(const Instruction& instruction) const {
    return !instruction.operands.empty() && candidates_.contains(instruction.operands[0]);
  }
  Slot slot_of(const Instruction& access) const { return {access.operands[0], *source.integer(access.operands[1])}; }

  // Gives the slots from outside the region that it writes, and notes them for each instruction with regions.
  Slots find_writes(RegionId region) {
    Slots written;
    for (InstructionId id : source[region].body) {
      const Instruction& instruction = source[id];
      if (instruction.op == Op::Store && touches_candidate(instruction)) {
        written.insert(slot_of(instruction));
        types_[slot_of(instruction)] = source.type(instruction.operands[2]);
      }
      Slots inside;
      for (RegionId inner : instruction.regions) inside.insert_range(find_writes(inner));
      written.insert_range(inside);
      if (!inside.empty()) carried_[&instruction] = inside.takeVector();
    }
    written.remove_if([&](const Slot& slot) { return source.definition(slot.first)->parent == region; });
    return written;
  }

  ValueId read(Slot slot, Type type) {
    ValueId value = contents_.lookup(slot);
    return value ? value : builder.zero(type);
  }

  llvm::ArrayRef<Slot> carried_slots(const Instruction& control) const {
    auto found = carried_.find(&control);
    return found == carried_.end() ? llvm::ArrayRef<Slot>() : found->second;
  }

  Values state(const Instruction& control) override {
    Values values;
    for (const Slot& slot : carried_slots(control)) values.push_back(read(slot, types_.lookup(slot)));
    return values;
  }

  void set_state(const Instruction& control, ValueSpan values) override {
    for (auto [slot, value] : llvm::zip_equal(carried_slots(control), values)) write(slot, value);
  }

  void write(Slot slot, ValueId value) {
    contents_[slot] = value;
    if (builder.function()[value].name.empty()) builder.function().values[value].name = source[slot.first].name;
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Alloc && candidates_.contains(instruction.result())) return;
    if (!touches_candidate(instruction))
      copy(instruction);
    else if (instruction.op == Op::Store)
      write(slot_of(instruction), map(instruction.operands[2]));
    else if (instruction.op == Op::Load)
      bind(instruction.result(), read(slot_of(instruction), source.type(instruction.result())));
  }

  const llvm::DenseSet<ValueId>& candidates_;
  llvm::DenseMap<Slot, Type> types_;
  llvm::DenseMap<Slot, ValueId> contents_;
  llvm::DenseMap<const Instruction*, llvm::SmallVector<Slot, 0>> carried_;
};

}  // namespace

void scalarise(Module& module, Function& function) {
  llvm::DenseSet<ValueId> candidates = find_candidates(function);
  if (!candidates.empty()) rebuild<Scalariser>(module, function, candidates);
}

}  // namespace scalyc::transform
