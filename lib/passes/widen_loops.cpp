#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "lane_rewriter.h"
#include "scalyc/transform/transform.h"
#include "widening_plans.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class Widener : public transform::Rewriter {
 public:
  Widener(const Function& from, Builder& into, const WideningPlans& plans, WideForms& wide_forms)
      : Rewriter(from, into), plans_(plans), wide_forms_(wide_forms) {}

 private:
  void widen(const Instruction& loop, const WideningPlan& plan) {
    auto group = [&](ValueId first, ValueId first_new, ValueSpan carried) {
      return LaneRewriter(source, builder, plan.shapes, &plan.accesses, plan.lanes, wide_forms_, this)
          .rewrite_group(first, first_new, carried);
    };
    ValueId low = map(loop.operands[0]);
    ValueId high = builder.max(map(loop.operands[1]), low);
    Flags independent{.independent = true};
    // An overlap saves a second copy of the body.
    if (plan.overlaps && *source.trip_count(loop) % plan.lanes != 0) {
      ValueId last = builder.add(high, -static_cast<int64_t>(plan.lanes));
      auto overlapping = [&](ValueId index, ValueSpan carried) {
        return group(builder.min(index, last), index, carried);
      };
      bind(loop.results, builder.loop(low, high, map(loop.initial()), overlapping, plan.lanes));
      return;
    }
    ValueId end =
        builder.subtract(high, builder.apply(Op::And, builder.subtract(high, low), builder.integer(plan.lanes - 1)));
    auto whole = [&](ValueId index, ValueSpan carried) { return group(index, builder.integer(INT64_MIN), carried); };
    auto single = [&](ValueId index, ValueSpan carried) {
      Values arguments{index};
      llvm::append_range(arguments, carried);
      return rewrite_region(loop.regions[0], arguments);
    };
    Values carried = builder.loop(low, end, map(loop.initial()), whole, plan.lanes, independent);
    enter(loop);
    bind(loop.results, builder.loop(end, high, carried, single));
  }

  void rewrite(const Instruction& instruction) override {
    if (const WideningPlan* plan = plans_.find(instruction))
      widen(instruction, *plan);
    else
      copy(instruction);
  }

  const WideningPlans& plans_;
  WideForms& wide_forms_;
};

}  // namespace

void widen_loops(Module& module, const Options& options) {
  if (options.lanes < 2) return;
  analysis::Summaries summaries(module);
  WideForms wide_forms;
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    if (function.is_pure ||
        !any_instruction(function, [](const Instruction& instruction) { return instruction.op == Op::For; }))
      continue;
    transform::remove_dead_code(module, function);  // such as views, which would stand in the way
    transform::rebuild<Widener>(module, function, WideningPlans(module, function, options, summaries), wide_forms);
    transform::remove_dead_code(module, function);
  }
}

}  // namespace scalyc::passes
