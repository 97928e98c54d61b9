#include "functions.h"
#include "scalyc/analysis/order.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class ReciprocalTaker : public transform::Rewriter {
 public:
  ReciprocalTaker(const Function& from, Builder& into) : Rewriter(from, into), order_(from) {}

 private:
  bool has_invariant_divisor(const Instruction& division) const {
    const Instruction* outer = order_.owner(division.parent);
    while (outer && !outer->is_loop()) outer = order_.owner(outer->parent);
    return outer && !order_.contains(*outer, division.operands[1]);
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::Divide || !has_invariant_divisor(instruction)) {
      copy(instruction);
      return;
    }
    Values in = map(instruction.operands);
    ValueId reciprocal = builder.apply(Op::Divide, builder.real(1, builder.type(in[1])), in[1]);
    bind(instruction.result(), builder.multiply(in[0], reciprocal));
  }

  analysis::Order order_;
};

}  // namespace

void take_reciprocals(Module& module, const Options& options) {
  if (!options.takes_reciprocals) return;
  // Hoisting shows which divisors are invariant. Doing it at every effort keeps the bits the same at each.
  hoist_invariants(module, {.effort = Effort::Speed});
  for (FunctionId id : bodies(module))
    if (!module[id].is_pure) transform::rebuild<ReciprocalTaker>(module, module[id]);
}

}  // namespace scalyc::passes
