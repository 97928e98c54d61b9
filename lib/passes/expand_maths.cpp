#include "functions.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// Instructions in one function. Past this they would take long to compile, and not fit in the cache.
constexpr size_t budget = 8000;

bool is_gate(const Instruction& instruction) { return instruction.op == Op::Gate || instruction.op == Op::GateBoth; }
bool serves_derivatives(const Instruction& instruction) { return instruction.op == Op::Detach || is_gate(instruction); }

class DerivativeOpExpander : public transform::Rewriter {
  using Rewriter::Rewriter;

  ValueId is_open(const Instruction& gate) {
    auto is_not_zero = [&](ValueId value) { return builder.not_equal(map(value), builder.zero(source.type(value))); };
    ValueId open = is_not_zero(gate.operands[0]);
    return gate.op == Op::GateBoth ? builder.both(open, is_not_zero(gate.operands[1])) : open;
  }

  ValueId product(const Instruction& gate) { return builder.multiply(map(gate.operands[0]), map(gate.operands[1])); }

  // With the choice outside the sum, the product can fuse with it.
  bool expand_sum(const Instruction& sum) {
    for (size_t side = 0; side < 2; ++side) {
      const Instruction* gate = source.definition(sum.operands[side]);
      if (!gate || !is_gate(*gate) || !gate->flags.contract) continue;
      ValueId rest = map(sum.operands[1 - side]);
      bind(sum.result(), builder.select(is_open(*gate), builder.add(rest, product(*gate)), rest));
      return true;
    }
    return false;
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Detach)
      bind(instruction.result(), map(instruction.operands[0]));
    else if (is_gate(instruction))
      bind(instruction.result(),
           builder.select(is_open(instruction), product(instruction), builder.zero(source.type(instruction.result()))));
    else if (instruction.op != Op::Add || !instruction.flags.contract || !expand_sum(instruction))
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
    if (any_instruction(function, serves_derivatives)) {
      transform::rebuild<DerivativeOpExpander>(module, function);
      transform::remove_dead_code(module, function);
    }
    if (function.is_primitive) sizes[id] = size_of(function);
  }
}

}  // namespace scalyc::passes
