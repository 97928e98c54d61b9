#include "transpose.h"

#include <llvm/ADT/STLExtras.h>

#include "backward_sweep.h"
#include "pool_shadows.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// Makes each Repeat carry the number of its iteration, last.
class TripCounter : public transform::Rewriter {
  using Rewriter::Rewriter;

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::Repeat) {
      copy(instruction);
      return;
    }
    Values initial = map(instruction.operands);
    initial.push_back(builder.integer(0));
    bind(instruction.results, builder.repeat(initial, [&](ValueSpan carried) {
      Values next = rewrite_region(instruction.regions[0], carried);
      next.push_back(builder.add(carried.back(), 1));
      return next;
    }));
  }
};

}  // namespace

Function transpose(Module& module, Function function, size_t first_tangent, Flags float_flags, bool has_heap) {
  auto find_linear = [&] { return Activity(module, function, function.parameters().drop_front(first_tangent)); };
  transform::remove_dead_code(module, function);
  pool_shadows(module, function, find_linear());
  transform::scalarise(module, function);
  transform::remove_dead_code(module, function);
  transform::rebuild<TripCounter>(module, function);
  Activity linear = find_linear();
  TapePlan plan(module, function, linear, has_heap);

  // A loop's adjoints are first taken never to be gated. Each try that finds otherwise is made again.
  constexpr int hopeful_tries = 3;
  llvm::DenseSet<ValueId> gated;
  for (int tries = 0;; ++tries) {
    if (tries == hopeful_tries)
      function.walk([&](const Instruction& loop) {
        if (loop.is_loop()) gated.insert_range(function.carried(loop));
      });
    size_t known = gated.size();
    Function gradient;
    Builder builder(module, gradient);
    Values arguments;
    for (ValueId parameter : function.parameters()) {
      Range range = function[parameter].range;
      arguments.push_back(linear[parameter] ? ValueId() : builder.parameter(function.type(parameter)));
      if (range.low == range.high) arguments.back() = builder.integer(range.low);
    }
    Tapes tapes(function, builder, linear, plan, has_heap, arguments);
    Values results = sweep_backward({function, builder, linear, plan, tapes, float_flags, gated});
    if (gated.size() > known) continue;
    for (auto [position, value] : llvm::enumerate(function.results().drop_back()))
      results.insert(results.begin() + position, tapes.kept(value));
    builder.finish(results);
    transform::scalarise(module, gradient);
    transform::remove_dead_code(module, gradient);
    return gradient;
  }
}

}  // namespace scalyc::derive
