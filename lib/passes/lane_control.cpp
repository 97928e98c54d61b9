// Branches and loops within a widened body.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "lane_rewriter.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

void LaneRewriter::widen_branch(const Instruction& branch) {
  if (!shapes_[branch.operands[0]].is_uniform()) {
    widen_divergent_branch(branch);
    return;
  }
  auto arm = [&](size_t which) {
    rewrite_region(branch.regions[which], {});
    return for_merges(source[branch.regions[which]].results, branch.results);
  };
  bind(branch.results,
       builder.branch(map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); }, branch.flags));
}

// A cheap arm always runs. A costly one runs if a lane takes it, and then changes those lanes alone.
void LaneRewriter::widen_divergent_branch(const Instruction& branch) {
  // An arm of at most this many instructions costs less than a branch around it.
  constexpr size_t cheap_arm = 48;
  struct Arm {
    RegionId region;
    ValueId mask;
    size_t size = 0;
    bool is_cold = false;
  };
  ValueId condition = vector(branch.operands[0]);
  std::array<Arm, 2> arms{{{branch.regions[0], condition}, {branch.regions[1], builder.invert(condition)}}};
  for (Arm& arm : arms)
    source.walk(arm.region, [&](const Instruction& instruction) {
      arm.size += shapes_.needs_a_lane(instruction) || instruction.op == Op::Store || instruction.op == Op::Call
                      ? cheap_arm + 1
                      : 1;
      arm.is_cold |= instruction.op == Op::Call && builder.module()[instruction.callee()].is_cold;
    });
  if (arms[1].size < arms[0].size) std::swap(arms[0], arms[1]);
  bool is_carried = shapes_.kind_of(branch.results) == Kind::Serial;
  auto varying = [&](ValueSpan values) {
    Values kept;
    for (auto [value, result] : llvm::zip_equal(values, branch.results))
      if (shapes_[result].kind != Kind::Serial) kept.push_back(value);
    return kept;
  };
  Values results;
  for (ValueId result : varying(branch.results)) results.push_back(builder.zero({source.type(result).scalar, lanes_}));
  for (const Arm& arm : arms) {
    llvm::SaveAndRestore active(active_, builder.both(active_, arm.mask));
    auto run = [&] {
      rewrite_region(arm.region, {});
      Values own = vectors(varying(source[arm.region].results));
      if (&arm == &arms[1])
        for (auto [value, other] : llvm::zip_equal(own, results)) value = builder.select(arm.mask, value, other);
      return own;
    };
    results = arm.size <= cheap_arm || is_carried
                  ? run()
                  : builder.branch(any(active_), run, [&] { return results; }, {.unlikely = arm.is_cold});
  }
  bind(varying(branch.results), results);
}

Values LaneRewriter::iterate(const Instruction& loop, ValueId index, ValueSpan carried) {
  Values arguments(carried);
  if (index) arguments.insert(arguments.begin(), index);
  rewrite_region(loop.regions[0], arguments);
  return for_merges(source.yielded(loop), source.carried(loop));
}

void LaneRewriter::widen_inner_loop(const Instruction& loop) {
  if (shapes_.diverges(loop)) {
    widen_divergent_loop(loop);
    return;
  }
  Values initial = for_merges(loop.initial(), source.carried(loop));
  if (loop.op == Op::For) {
    auto body = [&](ValueId index, ValueSpan carried) { return iterate(loop, index, carried); };
    Flags flags{.independent = loop.flags.independent};
    bind(loop.results,
         builder.loop(map(loop.operands[0]), map(loop.operands[1]), initial, body, loop.attribute, flags));
    return;
  }
  bind(loop.results, builder.repeat(initial, [&](ValueSpan carried) {
    Values next = iterate(loop, {}, carried);
    next.insert(next.begin(), map(source[loop.regions[0]].results[0]));
    return next;
  }));
}

// It goes on while any lane does. The carried values run on in all lanes, and each lane keeps those of its last
// iteration.
void LaneRewriter::widen_divergent_loop(const Instruction& loop) {
  const Region& body = source[loop.regions[0]];
  bool is_counted = loop.op == Op::For;
  auto is_inside = [&](ValueId index) {
    bind(body.parameters[0], index);
    return builder.less(vector(body.parameters[0]), vector(loop.operands[1]));
  };
  size_t count = loop.results.size();
  Values state = vectors(loop.initial());
  state.append(for_merges(loop.initial(), source.carried(loop)));
  if (is_counted) state.push_back(map(loop.operands[0]));
  ValueId entering = is_counted ? builder.both(active_, is_inside(state.back())) : active_;
  // As signs, since a carried vector of Bools would be packed and unpacked in each iteration.
  ValueId none = builder.zero({Scalar::I64, lanes_});
  state.push_back(builder.select(entering, builder.integer(-1, builder.type(none)), none));
  auto step = [&](ValueSpan now) {
    llvm::SaveAndRestore active(active_, builder.less(now.back(), none));
    ValueId index = is_counted ? now[2 * count] : ValueId();
    Values carried = iterate(loop, index, now.slice(count, count));
    Values next = vectors(source.yielded(loop));
    for (auto [value, kept] : llvm::zip_first(next, now)) value = builder.select(active_, value, kept);
    next.append(carried);
    if (is_counted) next.push_back(builder.add(index, loop.attribute));
    next.push_back(builder.select(is_counted ? is_inside(next.back()) : vector(body.results[0]), now.back(), none));
    next.insert(next.begin(), any(builder.less(next.back(), none)));
    return next;
  };
  bool may_idle = true;
  source.walk(loop.regions[0], [&](const Instruction& part) { may_idle &= !shapes_.needs_a_lane(part); });
  auto run = [&] { return builder.repeat(state, step, {.independent = may_idle}); };
  bind(loop.results, builder.branch(may_idle ? builder.boolean(true) : any(entering), run, [&] { return state; }));
}

}  // namespace scalyc::passes
