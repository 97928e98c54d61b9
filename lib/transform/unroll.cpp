#include <llvm/Support/SaveAndRestore.h>

#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::transform {
namespace {

using namespace ir;

// Costs are in quarters of a float operation.
constexpr int64_t operation = 4;
constexpr int64_t call = 20 * operation;
// An inner loop is worth much code, since its small tensors become scalars of the loop around it. An outermost one
// may be the loop to widen, so it goes only if it is cheap or has too few iterations to fill the lanes.
constexpr int64_t inner_budget = 4096 * operation;
constexpr int64_t outer_budget = 256 * operation;
constexpr int64_t few_trips = 3;
// In a loop that is one vector already, more code would only spill.
constexpr int64_t group_budget = 128 * operation;

// Ours, or libm's.
bool is_maths(const Function& callee) {
  return callee.is_primitive || (callee.is_pure && callee.linkage == Linkage::External);
}

void copy_by_loop(Builder& builder, ValueSpan in) {
  builder.for_each(in[2], [&](ValueId i) { builder.store(in[0], i, builder.load(in[1], i)); }, {.independent = true});
}

class Unroller : public Rewriter {
 public:
  Unroller(const Function& from, Builder& into, int64_t max_trips, int64_t max_size, bool& changed)
      : Rewriter(from, into), max_trips_(max_trips), max_size_(max_size), changed_(changed) {}

 private:
  // Of one iteration, once the loops in it are unrolled.
  int64_t cost(const Instruction& control) {
    if (auto known = costs_.find(&control); known != costs_.end()) return known->second;
    int64_t total = operation;
    for (RegionId region : control.regions)
      for (InstructionId id : source[region].body) total = std::min(total + cost_within(source[id]), inner_budget + 1);
    return costs_[&control] = total;
  }

  int64_t cost_within(const Instruction& instruction) {
    if (instruction.op == Op::If) return cost(instruction);
    if (instruction.op == Op::Call) return is_maths(builder.module()[instruction.callee()]) ? call : 16 * call;
    if (instruction.op == Op::Copy) return std::min(source.integer(instruction.operands[2]).value_or(1), max_trips_);
    if (instruction.is_loop()) {
      int64_t trips = most_trips(instruction);
      if (trips > max_trips_) return inner_budget;
      if (instruction.flags.one_group) return cost(instruction);
      return (is_tapered(instruction) ? (trips + 1) / 2 : trips) * cost(instruction);
    }
    bool is_float = !instruction.results.empty() && source.type(instruction.result()).is_float();
    return is_float && instruction.op != Op::Load ? operation : 1;
  }

  int64_t most_trips(const Instruction& loop) const {
    if (loop.op != Op::For) return INT64_MAX;
    int64_t span = 0;
    if (__builtin_sub_overflow(source[loop.operands[1]].range.high, source[loop.operands[0]].range.low, &span))
      return INT64_MAX;
    return std::max<int64_t>(span, 0);
  }

  bool is_too_long(const Instruction& loop, int64_t trips) const {
    int64_t size = 0;
    if (max_size_ < INT64_MAX) source.walk(loop.regions[0], [&](const Instruction&) { size += trips; });
    return size > max_size_;
  }

  // Its length varies, as in a triangular nest. On average it is half the most.
  bool is_tapered(const Instruction& loop) const { return loop.op == Op::For && !source.trip_count(loop); }

  // Such a loop is a poor one to widen, and unrolling it gives those within it constant lengths.
  bool holds_tapered_loop(const Instruction& loop) const {
    bool holds = false;
    source.walk(loop.regions[0], [&](const Instruction& inner) { holds |= is_tapered(inner); });
    return holds;
  }

  int64_t budget(const Instruction& loop, int64_t trips) const {
    if (is_in_group_) return group_budget;
    if (depth_ > 0 || trips <= few_trips || holds_tapered_loop(loop)) return inner_budget;
    return trips == few_trips + 1 ? 4 * outer_budget : outer_budget;
  }

  bool unroll(const Instruction& loop) {
    auto low = builder.function().integer(map(loop.operands[0]));
    auto high = builder.function().integer(map(loop.operands[1]));
    int64_t span = 0;
    if (!low || !high || loop.flags.one_group || __builtin_sub_overflow(*high, *low, &span)) return false;
    int64_t trips = span <= 0 ? 0 : (span - 1) / loop.attribute + 1;
    if (trips > 1 && (loop.flags.parallel || trips > max_trips_ || trips * cost(loop) > budget(loop, trips) ||
                      is_too_long(loop, trips)))
      return false;
    Values carried = map(loop.initial());
    depth_ += trips > 1 ? 1 : 0;
    for (int64_t trip = 0; trip < trips; ++trip) {
      carried.insert(carried.begin(), builder.integer(*low + trip * loop.attribute));
      carried = rewrite_region(loop.regions[0], carried);
    }
    depth_ -= trips > 1 ? 1 : 0;
    bind(loop.results, carried);
    return true;
  }

  bool unroll_copy(const Instruction& instruction) {
    Values in = map(instruction.operands);
    std::optional<int64_t> count = builder.function().integer(in[2]);
    if (!count || *count > max_trips_) return false;
    for (int64_t i = 0; i < *count; ++i)
      builder.store(in[0], builder.integer(i), builder.load(in[1], builder.integer(i)));
    return true;
  }

  void rewrite(const Instruction& instruction) override {
    if ((instruction.op == Op::For && unroll(instruction)) ||
        (instruction.op == Op::Copy && unroll_copy(instruction))) {
      changed_ = true;
      return;
    }
    llvm::SaveAndRestore group(is_in_group_, is_in_group_ || instruction.flags.one_group);
    depth_ += instruction.is_loop() ? 1 : 0;
    copy(instruction);
    depth_ -= instruction.is_loop() ? 1 : 0;
  }

  int64_t max_trips_;
  int64_t max_size_;
  bool& changed_;
  int depth_ = 0;
  bool is_in_group_ = false;
  llvm::DenseMap<const Instruction*, int64_t> costs_;
};

class CopyExpander : public Rewriter {
  using Rewriter::Rewriter;

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Copy)
      copy_by_loop(builder, map(instruction.operands));
    else
      copy(instruction);
  }
};

}  // namespace

bool unroll_loops(Module& module, Function& function, int64_t max_trips, int64_t max_size) {
  bool changed = false;
  rebuild<Unroller>(module, function, max_trips, max_size, changed);
  return changed;
}

void expand_copies(Module& module, Function& function) { rebuild<CopyExpander>(module, function); }

}  // namespace scalyc::transform
