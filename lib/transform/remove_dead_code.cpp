#include <llvm/ADT/DenseSet.h>

#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::transform {
namespace {

using namespace ir;

class DeadCodeRemover : public Rewriter {
 public:
  DeadCodeRemover(const Function& from, Builder& into)
      : Rewriter(from, into), live_values_(from.values.size()), owners_(from.regions.size()) {
    source.walk([&](const Instruction& instruction) { note(instruction); });
    for (ValueId result : source.results()) need(result);
    while (!pending_.empty()) trace(pending_.pop_back_val());
  }

 private:
  void note(const Instruction& instruction) {
    for (RegionId region : instruction.regions) owners_[region] = &instruction;
    if (instruction.op == Op::Store || instruction.op == Op::Copy) {
      if (source.definition(instruction.operands[0], Op::Alloc)) {
        stores_[instruction.operands[0]].push_back(&instruction);
        return;
      }
    } else if (instruction.op == Op::If || instruction.op == Op::For || info(instruction.op).effect != Effect::Writes ||
               (instruction.op == Op::Call && builder.module()[instruction.callee()].is_pure)) {
      return;
    }
    need(instruction);  // a Repeat too, as it may never end
  }

  void need(ValueId value) {
    if (std::exchange(live_values_[value], 1) == 0) pending_.push_back(value);
  }

  void need(const Instruction& first) {
    for (const Instruction* at = &first; at && live_.insert(at).second; at = owners_[at->parent]) {
      for (ValueId operand : ValueSpan(at->operands).drop_back(at->is_loop() ? at->results.size() : 0)) need(operand);
      if (at->op == Op::Repeat) need(source[at->regions[0]].results[0]);
    }
  }

  void trace(ValueId id) {
    const Value& value = source[id];
    if (const Instruction* instruction = source.definition(id)) {
      need(*instruction);
      if (instruction->is_loop()) need(source.carried(*instruction)[value.position]);
      if (instruction->op == Op::If)
        for (RegionId arm : instruction->regions) need(source[arm].results[value.position]);
      for (const Instruction* store : stores_.lookup(id)) need(*store);
    } else if (const Instruction* loop = value.kind == Value::Kind::Parameter ? owners_[value.region()] : nullptr) {
      if (loop->op == Op::For && value.position == 0) return;
      size_t position = value.position - (loop->op == Op::For ? 1 : 0);
      need(loop->initial()[position]);
      need(source.yielded(*loop)[position]);
    }
  }

  void rewrite(const Instruction& instruction) override {
    if (live_.contains(&instruction)) copy(instruction);
  }
  bool keeps(ValueId merge) override { return live_values_[merge] != 0; }

  IdVector<ValueId, uint8_t> live_values_;
  IdVector<RegionId, const Instruction*> owners_;
  llvm::DenseSet<const Instruction*> live_;
  llvm::DenseMap<ValueId, llvm::SmallVector<const Instruction*, 2>> stores_;  // by the allocation that they fill
  Values pending_;
};

}  // namespace

void remove_dead_code(Module& module, Function& function) { rebuild<DeadCodeRemover>(module, function); }

}  // namespace scalyc::transform
