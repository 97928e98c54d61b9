#include "functions.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// Instructions in one function. Past this they would take long to compile, and not fit in the cache.
constexpr size_t budget = 8000;

bool serves_derivatives(const Instruction& instruction) {
  return instruction.op == Op::Detach || instruction.op == Op::Gate || instruction.op == Op::GateBoth;
}

class DerivativeOpExpander : public transform::Rewriter {
  using Rewriter::Rewriter;

  ValueId expand(Op op, ValueId a, ValueId b) {
    if (op == Op::Detach) return a;
    ValueId zero = builder.zero(builder.type(a));
    ValueId is_open = builder.not_equal(a, zero);
    if (op == Op::GateBoth) is_open = builder.both(is_open, builder.not_equal(b, zero));
    return builder.select(is_open, builder.multiply(a, b), zero);
  }

  void rewrite(const Instruction& instruction) override {
    if (serves_derivatives(instruction))
      bind(instruction.result(),
           expand(instruction.op, map(instruction.operands.front()), map(instruction.operands.back())));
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
    if (any_instruction(function, serves_derivatives)) transform::rebuild<DerivativeOpExpander>(module, function);
    if (function.is_primitive) sizes[id] = size_of(function);
  }
}

}  // namespace scalyc::passes
