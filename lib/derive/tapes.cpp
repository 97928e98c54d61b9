#include "tapes.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::derive {

using namespace ir;

namespace {

constexpr int64_t ring_size = 64;

}  // namespace

class Tapes::Recorder : public PrimalSweep {
 public:
  // A replay fills only the ring of one loop, if any, up to an end.
  Recorder(Tapes& tapes, Run kind, const Instruction* ring = nullptr, ValueId end = {})
      : PrimalSweep(tapes.function_, tapes.builder_, tapes.linear_, kind), tapes_(tapes), ring_(ring), end_(end) {
    for (const Instruction* loop : tapes.plan_.counted_loops()) counts[loop] = Cell(builder, builder.integer(0));
    for (const auto& [value, tape] : tapes.plan_.tapes())
      if (kind == Run::Real) starting_[tape.outermost].push_back(value);
  }

  void sweep() { rewrite_region(source.body, tapes_.arguments_); }

  llvm::DenseMap<const Instruction*, Cell> counts;

 private:
  ValueId hoisted(ValueId value) {
    if (tapes_.plan_.region_of(value) == source.body) return map(value);
    if (ValueId known = hoisted_.lookup(value)) return known;
    const Instruction& instruction = *source.definition(value);
    Values operands;
    for (ValueId operand : instruction.operands) operands.push_back(hoisted(operand));
    return hoisted_[value] = builder.emit(instruction.op, source.type(value), operands);
  }

  ValueId bound(const Instruction& loop) {
    if (auto constant = tapes_.plan_.constant_bound(loop)) return builder.integer(*constant);
    ValueId low = hoisted(loop.operands[0]);
    return builder.subtract(builder.max(hoisted(loop.operands[1]), low), low);
  }

  void allocate(ValueId value) {
    const Tape& tape = tapes_.plan_.tapes().find(value)->second;
    // One more slot takes what does not fit.
    ValueId count = tape.counted ? builder.add(tapes_.counters_[tape.counted].capacity, 1) : builder.integer(1);
    for (const Instruction* loop : tape.loops) count = builder.multiply(count, tapes_.bounds_[loop] = bound(*loop));
    ValueId buffer = tapes_.buffers_[value] = builder.alloc(source.type(value).scalar, count);
    builder.function().values[buffer].name = "tape";
  }

  void record(ValueSpan values) {
    for (ValueId value : values) {
      const auto* entry = tapes_.plan_.tapes().find(value);
      if (entry != tapes_.plan_.tapes().end() && (run == Run::Real || (ring_ && entry->second.counted == ring_)))
        builder.store(tapes_.buffers_.at(value), tapes_.slot(entry->second, positions_), map(value));
    }
  }

  ValueId position(const Instruction& loop, ValueSpan parameters) {
    auto count = counts.find(&loop);
    if (count == counts.end())
      return loop.op == Op::For ? builder.subtract(map(parameters[0]), map(loop.operands[0])) : map(parameters.back());
    ValueId iteration = count->second.get();
    count->second.set(builder.add(iteration, 1));
    if (tapes_.has_heap_)
      return run == Run::Real ? builder.min(iteration, tapes_.counters_[&loop].capacity) : iteration;
    ValueId is_wanted = end_ ? builder.less(iteration, end_) : builder.boolean(true);
    return builder.select(is_wanted, tapes_.ring_position(iteration), builder.integer(ring_size));
  }

  void start_region(RegionId region) override {
    const Instruction* loop = tapes_.plan_.order.owner(region);
    if (!loop || !loop->is_loop()) return;
    positions_[loop] = position(*loop, source[region].parameters);
    record(source[region].parameters);
  }

  void rewrite(const Instruction& instruction) override {
    if (ring_ && instruction.op == Op::Check) return;  // it has passed once
    for (ValueId value : starting_.lookup(&instruction)) allocate(value);
    PrimalSweep::rewrite(instruction);
    record(instruction.results);
  }

  Tapes& tapes_;
  const Instruction* ring_;
  ValueId end_;
  llvm::DenseMap<const Instruction*, Values> starting_;  // the taped values, by their outermost instruction
  llvm::DenseMap<ValueId, ValueId> hoisted_;
  Positions positions_;
};

Tapes::Tapes(const Function& function, Builder& builder, const Activity& linear, const TapePlan& plan, bool has_heap,
             ValueSpan arguments)
    : function_(function), builder_(builder), linear_(linear), plan_(plan), has_heap_(has_heap), arguments_(arguments) {
  for (const Instruction* loop : plan.counted_loops()) counters_[loop].capacity = builder.integer(ring_size);
  if (has_heap && !counters_.empty()) {
    Recorder count(*this, PrimalSweep::Run::Replay);
    count.sweep();
    for (const Instruction* loop : plan.counted_loops()) counters_[loop].capacity = count.counts[loop].get();
  }
  forward_ = std::make_unique<Recorder>(*this, PrimalSweep::Run::Real);
  forward_->sweep();
  for (const Instruction* loop : plan.counted_loops()) {
    counters_[loop].total = forward_->counts[loop];
    counters_[loop].filled_to = Cell(builder, forward_->counts[loop].get());
  }
}

Tapes::~Tapes() = default;

ValueId Tapes::kept(ValueId value) const { return forward_->map(value); }

ValueId Tapes::ring_position(ValueId iteration) const {
  return builder_.apply(Op::And, iteration, builder_.integer(ring_size - 1));
}

ValueId Tapes::slot(const Tape& tape, const Positions& positions) const {
  ValueId index = tape.counted ? positions.at(tape.counted) : builder_.integer(0);
  for (const Instruction* loop : tape.loops)
    index = builder_.add(builder_.multiply(index, bounds_.at(loop)), positions.at(loop));
  return index;
}

void Tapes::step_back(const Instruction& loop, ValueId number) {
  auto found = counters_.find(&loop);
  if (found == counters_.end()) {
    positions_[&loop] = number;
    return;
  }
  const Counter& counter = found->second;
  ValueId end = counter.total.get();
  ValueId iteration = builder_.add(end, -1);
  counter.total.set(iteration);
  positions_[&loop] = has_heap_ ? builder_.min(iteration, counter.capacity) : ring_position(iteration);
  if (has_heap_) return;
  auto refill = [&] {
    Recorder(*this, PrimalSweep::Run::Replay, &loop, end).sweep();
    counter.filled_to.set(end);
  };
  builder_.when(builder_.less(builder_.add(iteration, ring_size), counter.filled_to.get()), refill, {.unlikely = true});
}

ValueId Tapes::read(ValueId value) const {
  return builder_.load(buffers_.at(value), slot(plan_.tapes().find(value)->second, positions_));
}

}  // namespace scalyc::derive
