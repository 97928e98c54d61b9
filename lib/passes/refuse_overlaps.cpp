#include <llvm/ADT/STLExtras.h>

#include "functions.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class OverlapRefuser : public transform::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  bool tests_overlap(ValueId condition) const {
    const Instruction* test = source.definition(condition);
    if (!test || (test->op != Op::And && test->op != Op::Or)) return test && test->op == Op::Overlaps;
    return llvm::any_of(test->operands, [&](ValueId operand) { return tests_overlap(operand); });
  }

  bool needs_heap(RegionId region) const {
    return llvm::any_of(source[region].body, [&](InstructionId id) {
      return source[id].op == Op::Alloc && source[source[id].operands[0]].range.high > largest_bounded_count;
    });
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::If || !needs_heap(instruction.regions[0]) || !tests_overlap(instruction.operands[0])) {
      copy(instruction);
      return;
    }
    Module& module = builder.module();
    builder.check(builder.invert(map(instruction.operands[0])), [&] {
      return module.failures.add({ErrorKind::Overlap, module.span_of(instruction),
                                  "these tensors overlap, and there is no heap for a copy of one"});
    });
    bind(instruction.results, rewrite_region(instruction.regions[1], {}));
  }
};

}  // namespace

void refuse_overlaps(Module& module, const Options& options) {
  if (options.has_heap) return;
  FunctionSet of_direct = used_by_exports(module, std::mem_fn(&Export::is_direct));
  for (FunctionId id : bodies(module))
    if (of_direct.contains(id) && !module[id].is_pure) transform::rebuild<OverlapRefuser>(module, module[id]);
}

}  // namespace scalyc::passes
