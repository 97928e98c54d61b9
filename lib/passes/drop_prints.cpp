#include "functions.h"
#include "scalyc/ir/host.h"

namespace scalyc::passes {

using namespace ir;

namespace {

bool prints(const Module& module, const Instruction& instruction) {
  std::optional<Host> host = instruction.op == Op::Call ? find_host(module[instruction.callee()]) : std::nullopt;
  return host && is_print(*host);
}

class PrintDropper : public transform::Rewriter {
  using Rewriter::Rewriter;

  void rewrite(const Instruction& instruction) override {
    if (!prints(builder.module(), instruction)) copy(instruction);
  }
};

}  // namespace

void drop_prints(Module& module, const Options& options) {
  if (options.keeps_prints) return;
  for (FunctionId id : bodies(module))
    if (any_instruction(module[id], [&](const Instruction& instruction) { return prints(module, instruction); }))
      transform::rebuild<PrintDropper>(module, module[id]);
}

}  // namespace scalyc::passes
