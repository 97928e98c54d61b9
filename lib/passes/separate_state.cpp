#include <llvm/ADT/STLExtras.h>

#include "functions.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class StateCopier : public transform::Rewriter {
 public:
  StateCopier(const Function& from, Builder& into, const Export& exported) : Rewriter(from, into), export_(exported) {}

  void rewrite_function() override {
    Values buffers = copy_parameters();
    for (auto [input, buffer] : llvm::zip_first(export_.inputs, buffers)) {
      if (!export_.is_state(input)) continue;
      ValueId given = std::exchange(buffer, builder.alloc(input.element, input.size));
      builder.copy(buffer, given, builder.integer(input.size));
    }
    builder.finish(rewrite_region(source.body, buffers));
  }

 private:
  const Export& export_;
};

}  // namespace

void separate_state(Module& module, const Options& /*options*/) {
  for (const Export& exported : module.exports) {
    Function& function = module[exported.function];
    function.distinct_buffers =
        llvm::none_of(exported.inputs, [&](const Port& input) { return exported.is_state(input); });
    if (!function.distinct_buffers) transform::rebuild<StateCopier>(module, function, exported);
  }
}

}  // namespace scalyc::passes
