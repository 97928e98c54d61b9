#include "functions.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// Instructions in one function. Past this they would take long to compile, and not fit in the cache.
constexpr size_t budget = 8000;

class DetachRemover : public transform::Rewriter {
  using Rewriter::Rewriter;

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Detach)
      bind(instruction.result(), map(instruction.operands[0]));
    else
      copy(instruction);
  }
};

}  // namespace

void expand_maths(Module& module, const Options& options) {
  llvm::DenseMap<FunctionId, size_t> sizes;
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    size_t growth = 0;
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::Call) growth += sizes.lookup(instruction.callee());
    });
    if (options.effort == Effort::Speed && growth > 0 && growth <= budget) {
      transform::inline_calls(module, function, [&](FunctionId callee) { return module[callee].is_primitive; });
      transform::remove_dead_code(module, function);
    }
    if (any_instruction(function, [](const Instruction& instruction) { return instruction.op == Op::Detach; }))
      transform::rebuild<DetachRemover>(module, function);
    if (function.is_primitive) sizes[id] = size_of(function);
  }
}

}  // namespace scalyc::passes
