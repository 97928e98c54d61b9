// A loop that sweeps again and again over large tensors reads them from memory each time. If an element depends only on
// its neighbours, several sweeps can follow each other closely through the tensors, while those stay in the cache.
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "loop_tests.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr int64_t most_sweeps_in_flight = 8;
constexpr int64_t least_elements = 1 << 16;  // fewer stay in the cache anyway

// In iterations of a sweep: how far it moves at a time, and how far it stays behind the one before.
struct Pace {
  int64_t stride;
  int64_t lag;
};
constexpr Pace by_rows{2, 2};
constexpr Pace by_elements{2048, 8};

class SweepSkewer : public transform::Rewriter {
 public:
  SweepSkewer(const Function& from, Builder& into, const Options& options, analysis::Summaries& summaries)
      : Rewriter(from, into), options_(options), aliases_(from, summaries), order_(from) {}

 private:
  using Sweeps = llvm::SmallVector<InstructionId>;

  // The body's loops, if it has little else, and at most swaps what it carries.
  Sweeps find_sweeps(const Instruction& time) const {
    Sweeps sweeps;
    for (InstructionId id : source[time.regions[0]].body) {
      const Instruction& part = source[id];
      if (part.op == Op::Check || info(part.op).effect == Effect::None) continue;
      if (part.op != Op::For || part.attribute != 1 || part.flags.parallel || !part.results.empty() ||
          order_.contains(time, part.operands[0]) || order_.contains(time, part.operands[1]))
        return {};
      sweeps.push_back(id);
    }
    bool only_swaps = std::ranges::is_permutation(source.carried(time), source.yielded(time)) &&
                      llvm::all_of(time.results, [&](ValueId result) { return source.type(result).is_buffer; });
    return only_swaps && std::ssize(sweeps) <= most_sweeps_in_flight / 2 ? sweeps : Sweeps();
  }

  analysis::Independence independence_of(const Instruction& time, const Sweeps& sweeps, int64_t lag) const {
    analysis::Dependences dependences(builder.module(), source, aliases_, order_, time);
    std::vector<analysis::Access> all;

    for (InstructionId sweep : sweeps)
      for (analysis::Access access : dependences.accesses(sweep)) {
        access.counter = source[source[sweep].regions[0]].parameters[0];
        // A loop that moves on to other elements is not one of time.

        if (access.index && access.index->uses(source[time.regions[0]].parameters[0]))
          dependences.independence.is_possible = false;
        bool is_carried = llvm::is_contained(source.carried(time), access.buffer);
        for (ValueId buffer : is_carried ? time.initial() : ValueSpan(access.buffer))
          if (source.type(buffer) == source.type(access.buffer)) all.emplace_back(access).buffer = buffer;
      }
    dependences.independence.is_possible &= llvm::any_of(all, std::mem_fn(&analysis::Access::is_write));
    dependences.separate_beyond(lag, all);
    return dependences.independence;
  }

  // The sweeps' common range, and whether it is worth the trouble.
  std::array<ValueId, 3> measure(const Instruction& time, const Sweeps& sweeps) {
    ValueId low = map(source[sweeps[0]].operands[0]);
    ValueId high = map(source[sweeps[0]].operands[1]);
    for (InstructionId sweep : sweeps) {
      low = builder.min(low, map(source[sweep].operands[0]));
      high = builder.max(high, map(source[sweep].operands[1]));
    }
    ValueId work = builder.integer(1);
    ValueId enough = builder.integer(least_elements);
    auto count = [&](const Instruction& loop) {
      if (loop.op != Op::For || order_.contains(time, loop.operands[1])) return;
      work = builder.min(
          builder.multiply(work, builder.min(builder.max(map(loop.operands[1]), builder.integer(0)), enough)), enough);
    };
    count(source[sweeps[0]]);
    source.walk(source[sweeps[0]].regions[0], count);
    ValueId is_moderate =
        builder.both(builder.less_equal(builder.integer(0), low), builder.less(high, builder.integer(INT64_MAX / 2)));
    return {low, high, builder.both(is_moderate, builder.less_equal(enough, work))};
  }

  // One step of time, for the part of each sweep that lies behind `front`.
  Values run_step(const Instruction& time, ValueId now, ValueSpan carried, ValueId front, ValueId stride, ValueId lag) {
    bind(source[time.regions[0]].parameters[0], now);
    bind(source.carried(time), carried);
    for (InstructionId id : source[time.regions[0]].body) {
      const Instruction& part = source[id];
      enter(part);
      if (part.op != Op::For) {
        copy(part);
        continue;
      }
      auto iterate = [&](ValueId index, ValueSpan) { return rewrite_region(part.regions[0], index); };
      builder.loop(builder.max(front, map(part.operands[0])),
                   builder.min(builder.add(front, stride), map(part.operands[1])), {}, iterate, 1, part.flags);
      front = builder.subtract(front, lag);
    }
    return map(source.yielded(time));
  }

  // Where it does not pay, or is not safe, one stride covers a whole sweep and the order is as it was.
  bool skew(const Instruction& time) {
    Sweeps sweeps = find_sweeps(time);
    if (sweeps.empty()) return false;
    Pace pace = holds_loop(source, source[sweeps[0]].regions[0]) ? by_rows : by_elements;
    analysis::Independence independence = independence_of(time, sweeps, pace.lag);
    if (!independence.is_possible) return false;
    auto [low, high, pays] = measure(time, sweeps);
    if (builder.function().integer(pays) == 0) return false;
    int64_t steps = most_sweeps_in_flight / std::ssize(sweeps);
    remark(builder.module(), options_, time, "tiled in time: several sweeps go through large tensors together");
    ValueId is_on =
        builder.both(pays, LoopTests(builder, [&](ValueId value) { return map(value); }).holds(independence));
    ValueId lag = builder.select(is_on, builder.integer(pace.lag), builder.integer(0));
    ValueId stride = builder.select(is_on, builder.integer(pace.stride), builder.subtract(high, low));
    ValueId end = builder.select(is_on, builder.add(high, pace.lag * most_sweeps_in_flight), builder.add(low, 1));
    auto run_steps = [&](ValueId first, ValueSpan start) {
      ValueId last = builder.min(builder.add(first, steps), map(time.operands[1]));
      auto advance = [&](ValueId front, ValueSpan) {
        return builder.loop(first, last, start, [&](ValueId now, ValueSpan carried) {
          ValueId behind = builder.multiply(builder.multiply(builder.subtract(now, first), std::ssize(sweeps)), lag);
          return run_step(time, now, carried, builder.subtract(front, behind), stride, lag);
        });
      };
      return builder.loop(low, end, start, advance, pace.stride);
    };
    bind(time.results,
         builder.loop(map(time.operands[0]), map(time.operands[1]), map(time.initial()), run_steps, steps));
    return true;
  }

  void rewrite(const Instruction& instruction) override {
    bool may_be_time = instruction.op == Op::For && instruction.attribute == 1 && instruction.flags == Flags() &&
                       !is_cold(order_, instruction);
    if (!may_be_time || !skew(instruction)) copy(instruction);
  }

  const Options& options_;
  analysis::Aliases aliases_;
  analysis::Order order_;
};

}  // namespace

void skew_sweeps(Module& module, const Options& options) {
  if (options.effort != Effort::Speed) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module))
    if (has_loop_nest(module[id])) transform::rebuild<SweepSkewer>(module, module[id], options, summaries);
}

}  // namespace scalyc::passes
