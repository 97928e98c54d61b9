#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "scalyc/ir/host.h"
#include "scalyc/support/limits.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class DepthCounter : public ContextRewriter {
 public:
  DepthCounter(const Function& from, Builder& into, const FunctionSet& takers, bool is_outermost)
      : ContextRewriter(from, into, takers), is_outermost_(is_outermost) {}

 private:
  // How many more recursive calls there is room for.
  ValueId make_context() override {
    return is_outermost_ ? builder.integer(limits::recursion) : builder.parameter(Scalar::I64);
  }

  ValueId context_for(const Instruction& call) override {
    Module& module = builder.module();
    if (!module[call.callee()].is_recursive) return context;
    builder.check(builder.not_equal(context, builder.integer(0)),
                  [&] { return module.failures.add(too_deep(module.span_of(call))); });
    return builder.add(context, -1);
  }

  bool is_outermost_;
};

}  // namespace

void guard_recursion(Module& module, const Options& /*options*/) {
  FunctionSet takers = with_callers(module, [&](FunctionId id, const Instruction&) { return module[id].is_recursive; });
  FunctionSet outermost;
  for (const Program& program : module.programs) outermost.insert(program.function);
  for (const Export& exported : module.exports) outermost.insert(exported.function);
  for (FunctionId id : bodies(module))
    if (takers.contains(id)) transform::rebuild<DepthCounter>(module, module[id], takers, outermost.contains(id));
}

}  // namespace scalyc::passes
