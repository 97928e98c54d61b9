#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/analysis/order.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class Hoister : public transform::Rewriter {
 public:
  Hoister(const Function& from, Builder& into, analysis::Summaries& summaries)
      : Rewriter(from, into), aliases_(from, summaries), order_(from) {}

 private:
  bool is_speculable(const Instruction& instruction) const {
    if (instruction.op == Op::Call) return builder.module()[instruction.callee()].is_pure;
    if (instruction.op == Op::Convert)
      return !source.type(instruction.operands[0]).is_float() || source.type(instruction.result()).is_float();
    return instruction.op == Op::If || info(instruction.op).effect == Effect::None;
  }

  // `candidate` is the instruction of the loop's own body that is to move, with all that it holds.
  bool is_invariant(const Instruction& loop, const Instruction& candidate, const Instruction& instruction) const {
    auto is_available = [&](ValueId value) {
      return !order_.contains(loop, value) || order_.contains(candidate, value) ||
             hoisted_.contains(source.definition(value));
    };
    if (!llvm::all_of(instruction.operands, is_available)) return false;
    return llvm::all_of(instruction.regions, [&](RegionId region) {
      return llvm::all_of(source[region].results, is_available) &&
             llvm::all_of(source[region].body, [&](InstructionId id) {
               return is_speculable(source[id]) && is_invariant(loop, candidate, source[id]);
             });
    });
  }

  void hoist_from(const Instruction& loop) {
    Values written;
    source.walk(loop.regions[0], [&](const Instruction& instruction) {
      aliases_.for_each_write(instruction, [&](ValueId buffer, LocationId) {
        if (!llvm::is_contained(written, buffer)) written.push_back(buffer);
      });
    });
    bool is_reached = loop.op == Op::Repeat || source[loop.operands[0]].range.high < source[loop.operands[1]].range.low;
    for (InstructionId id : source[loop.regions[0]].body) {
      const Instruction& instruction = source[id];
      bool is_steady_load = instruction.op == Op::Load && is_reached && llvm::none_of(written, [&](ValueId buffer) {
                              return aliases_.may_alias(buffer, instruction.operands[0]);
                            });
      if ((is_speculable(instruction) || is_steady_load) && is_invariant(loop, instruction, instruction)) {
        enter(instruction);
        copy(instruction);
        hoisted_.insert(&instruction);
      } else {
        is_reached = is_reached && !may_stop(instruction);
      }
    }
    enter(loop);
  }

  bool may_stop(const Instruction& instruction) const {
    if (instruction.op == Op::Call) return !builder.module()[instruction.callee()].is_pure;
    return instruction.op == Op::Check || instruction.op == Op::Repeat ||
           llvm::any_of(instruction.regions, [&](RegionId region) {
             return llvm::any_of(source[region].body, [&](InstructionId id) { return may_stop(source[id]); });
           });
  }

  void rewrite(const Instruction& instruction) override {
    if (hoisted_.contains(&instruction)) return;
    // One group runs once, so what left it would only wait in registers.
    if (instruction.is_loop() && !instruction.flags.one_group) hoist_from(instruction);
    copy(instruction);
  }

  analysis::Aliases aliases_;
  analysis::Order order_;
  llvm::DenseSet<const Instruction*> hoisted_;
};

}  // namespace

void hoist_invariants(Module& module, const Options& options) {
  if (options.effort != Effort::Speed) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module))
    if (any_instruction(module[id], [](const Instruction& instruction) { return instruction.is_loop(); }))
      transform::rebuild<Hoister>(module, module[id], summaries);
}

}  // namespace scalyc::passes
