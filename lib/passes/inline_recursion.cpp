#include "functions.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t most_instructions = 320;
constexpr int most_rounds = 3;

class SelfInliner : public transform::Rewriter {
 public:
  SelfInliner(const Function& from, Builder& into, FunctionId self, const Function& original)
      : Rewriter(from, into), self_(self), original_(original) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Call && instruction.callee() == self_)
      bind(instruction.results, transform::inline_call(builder, original_, map(instruction.operands)));
    else
      copy(instruction);
  }

  FunctionId self_;
  const Function& original_;
};

}  // namespace

void inline_recursion(Module& module, const Options& options) {
  if (options.effort != Effort::Speed) return;
  for (FunctionId id : bodies(module)) {
    if (!module[id].is_recursive || size_of(module[id]) > most_instructions / 4 ||
        any_instruction(module[id], [](const Instruction& instruction) { return instruction.op == Op::Alloc; }))
      continue;
    const Function original = module[id];
    for (int round = 0; round < most_rounds; ++round) {
      Function larger = transform::rebuilt<SelfInliner>(module, module[id], id, original);
      if (size_of(larger) > most_instructions) break;
      module[id] = std::move(larger);
    }
  }
}

}  // namespace scalyc::passes
