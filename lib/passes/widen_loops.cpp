#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "functions.h"
#include "lane_rewriter.h"
#include "loop_tests.h"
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
  Values run_group(const WideningPlan& plan, unsigned lanes, ValueId first, ValueId first_new, ValueSpan carried) {
    return LaneRewriter(source, builder, plan.shapes, &plan.accesses, lanes, wide_forms_, this)
        .rewrite_group(first, first_new, carried);
  }

  // An overlap saves a second copy of the body.
  void widen_with_overlap(const Instruction& loop, const WideningPlan& plan) {
    ValueId high = map(loop.operands[1]);
    ValueId last = builder.add(high, -static_cast<int64_t>(plan.lanes));
    auto group = [&](ValueId index, ValueSpan carried) {
      return run_group(plan, plan.lanes, builder.min(index, last), index, carried);
    };
    bind(loop.results, builder.loop(map(loop.operands[0]), high, map(loop.initial()), group, plan.lanes));
  }

  ValueId add_lanes(ValueId vector) {
    while (builder.type(vector).lanes > 2) {
      int half = builder.type(vector).lanes / 2;
      auto part = [&](int first) {
        return builder.shuffle(vector, vector, llvm::to_vector(llvm::seq(first, first + half)));
      };
      ValueId lower = part(0);
      vector = builder.add(lower, part(half));
    }
    ValueId first = builder.lane(vector, 0);
    return builder.add(first, builder.lane(vector, 1));
  }

  // Runs whole groups from `low` on, and gives where they end.
  ValueId run_groups(const Instruction& loop, const WideningPlan& plan, unsigned lanes, ValueId low, ValueId high,
                     Values& carried) {
    ValueId end =
        builder.subtract(high, builder.apply(Op::And, builder.subtract(high, low), builder.integer(lanes - 1)));
    Values initial = carried;
    for (auto [value, parameter] : llvm::zip_equal(initial, source.carried(loop)))
      if (plan.shapes.is_sum(parameter)) value = builder.zero({builder.type(value).scalar, lanes});
    auto group = [&](ValueId index, ValueSpan values) {
      return run_group(plan, lanes, index, builder.integer(INT64_MIN), values);
    };
    Values results = builder.loop(low, end, initial, group, lanes, {.independent = true});
    enter(loop);
    for (auto [value, result] : llvm::zip_equal(carried, results))
      value = builder.type(result).is_vector() ? builder.add(value, add_lanes(result)) : result;
    return end;
  }

  ValueId run_singly(const Instruction& loop, ValueId low, ValueId high, Values& carried) {
    auto single = [&](ValueId index, ValueSpan values) {
      return rewrite_region(loop.regions[0], llvm::to_vector(llvm::concat<const ValueId>(ValueSpan(index), values)));
    };
    enter(loop);
    carried = builder.loop(low, high, carried, single, 1, {.unlikely = true});
    return high;
  }

  ValueId first_aligned(const WideningPlan& plan, LoopTests& tests, ValueId low, ValueId high) {
    constexpr int64_t least_groups = 8;
    auto [buffer, start] = *plan.accesses.steady_store();
    ValueId bytes = builder.emit(Op::Padding, Scalar::I64, {map(buffer)});
    ValueId aligned =
        builder.apply(Op::ShiftRight, bytes, builder.integer(llvm::Log2_64(size_in_bytes(source.type(buffer).scalar))));
    ValueId ahead = builder.both(builder.subtract(aligned, builder.add(tests.evaluate(start), low)),
                                 builder.integer(plan.lanes - 1));
    ValueId is_long = builder.less(builder.integer(least_groups * plan.lanes), builder.subtract(high, low));
    return builder.add(low, builder.select(is_long, ahead, builder.integer(0)));
  }

  // The plain loop that takes the last few iterations takes them all if they may depend on each other.
  void widen(const Instruction& loop, const WideningPlan& plan) {
    if (plan.overlaps && *source.trip_count(loop) % plan.lanes != 0) {
      widen_with_overlap(loop, plan);
      return;
    }
    ValueId low = map(loop.operands[0]);
    ValueId high = builder.max(map(loop.operands[1]), low);
    LoopTests tests(builder, [&](ValueId value) { return map(value); });
    ValueId limit = builder.select(tests.holds(plan.independence), high, low);
    Values carried = map(loop.initial());
    if (plan.is_aligned) low = run_singly(loop, low, first_aligned(plan, tests, low, limit), carried);
    if (plan.groups > 1) low = run_groups(loop, plan, plan.lanes * plan.groups, low, limit, carried);
    low = run_groups(loop, plan, plan.lanes, low, limit, carried);
    run_singly(loop, low, high, carried);
    bind(loop.results, carried);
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
  wide_forms.converts_integers = options.lanes != 4;  // AVX2 does not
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
