#include "tape_plan.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "scalyc/ir/affine.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// A tape is made for the most iterations that a loop may have only while it stays this short.
constexpr int64_t longest_guess = 1 << 16;

uint64_t loop_bit(size_t depth) { return uint64_t{1} << std::min<size_t>(depth, 63); }
uint64_t loop_bits(size_t count) { return count == 0 ? 0 : 2 * loop_bit(count - 1) - 1; }

// A comparison that holds whenever the condition does, as when a `for` has a `break`.
const Instruction* implied_comparison(const Function& function, ValueId condition) {
  const Instruction* source = function.definition(condition);
  if (!source || source->op == Op::Less) return source;
  bool is_guard =
      source->op == Op::If && function.integer(function[source->regions[1]].results[function[condition].position]) == 0;
  return is_guard || source->op == Op::And ? implied_comparison(function, source->operands[0]) : nullptr;
}

}  // namespace

TapePlan::TapePlan(const Module& module, const Function& function, const Activity& linear, bool has_heap)
    : order(function),
      module_(module),
      function_(function),
      linear_(linear),
      has_heap_(has_heap),
      summaries_(module),
      aliases_(function, summaries_),
      facts_(function.values.size()),
      needs_(function.regions.size()) {
  note_writes();
  survey(function.body, 1);
  plan(function.body);
}

RegionId TapePlan::region_of(ValueId value) const {
  if (const Instruction* source = function_.definition(value)) return source->parent;
  return function_[value].kind == Value::Kind::Parameter ? function_[value].region() : function_.body;
}

void TapePlan::note_writes() {
  function_.walk([&](const Instruction& write) {
    aliases_.for_each_write(write, [&](ValueId buffer, LocationId) {
      for (ValueId root : aliases_.roots(buffer)) {
        last_writes_[root] = &write;
        for (const Instruction* outer = order.owner(write.parent);
             outer && written_within_.insert({root, outer}).second;)
          outer = order.owner(outer->parent);
      }
    });
  });
}

uint64_t TapePlan::loops_that_write(ValueId buffer) const {
  uint64_t bits = 0;
  for (auto [depth, loop] : llvm::enumerate(nest_))
    for (ValueId root : aliases_.roots(buffer))
      if (written_within_.contains({root, loop})) bits |= loop_bit(depth);
  return bits;
}

bool TapePlan::is_overwritten(const Instruction& load) const {
  return loops_that_write(load.operands[0]) != 0 || llvm::any_of(aliases_.roots(load.operands[0]), [&](ValueId root) {
           const Instruction* write = last_writes_.lookup(root);
           return write && !order.precedes(*write, load);
         });
}

std::optional<int64_t> TapePlan::most_trips(const Instruction& loop) const {
  auto span = [&](ValueId low, ValueId high, int64_t more) -> std::optional<int64_t> {
    std::optional<Range> trips = exact_range(Op::Subtract, function_[high].range, function_[low].range);
    return trips && trips->high < longest_guess ? std::optional(std::max<int64_t>(trips->high, 0) + more)
                                                : std::nullopt;
  };
  if (loop.op == Op::For) return span(loop.operands[0], loop.operands[1], 0);
  const Instruction* test = implied_comparison(function_, function_[loop.regions[0]].results[0]);
  if (!test) return std::nullopt;
  for (auto [first, counter, next] :
       llvm::zip_equal(loop.initial(), function_.carried(loop), function_.yielded(loop))) {
    const Instruction* step = function_.definition(next, Op::Add);
    if (counter == test->operands[0] && step && step->operands[0] == counter &&
        function_.integer(step->operands[1]) == 1)
      return span(first, test->operands[1], 1);
  }
  return std::nullopt;
}

void TapePlan::survey_loop(const Instruction& loop, int64_t capacity) {
  Loop& kind = loops_[&loop];
  if (loop.op == Op::For) kind.bound = function_.trip_count(loop);
  bool is_known_ahead =
      has_heap_ && loop.op == Op::For && facts_[loop.operands[0]].is_hoistable && facts_[loop.operands[1]].is_hoistable;
  if (!kind.bound && !is_known_ahead) {
    kind.bound = most_trips(loop);
    kind.is_counted = !kind.bound || *kind.bound * capacity > 16 * longest_guess;
  }
  capacity =
      kind.is_counted ? 1 : std::min(capacity * std::min(kind.bound.value_or(1), longest_guess), 16 * longest_guess);

  nest_.push_back(&loop);
  const Region& body = function_[loop.regions[0]];
  for (ValueId carried : function_.carried(loop)) facts_[carried] = {loop_bits(nest_.size()), false, false, false};
  if (loop.op == Op::For)
    facts_[body.parameters[0]] = {loop_bit(nest_.size() - 1) | facts_[loop.operands[0]].varies, false};
  else
    facts_[body.parameters.back()] = {loop_bit(nest_.size() - 1), false};
  survey(loop.regions[0], capacity);
  nest_.pop_back();
}

void TapePlan::survey_result(const Instruction& instruction) {
  bool is_call = instruction.op == Op::Call;
  bool is_pure = is_call ? module_[instruction.callee()].is_pure : info(instruction.op).effect <= Effect::Guarded;
  Facts facts{loop_bits(nest_.size()), false, false, false};
  if ((is_pure && instruction.op != Op::Alloc) || instruction.op == Op::Load) {
    facts = {.is_hoistable = info(instruction.op).effect == Effect::None && !is_call};
    if (instruction.op == Op::Load) {
      facts.varies = loops_that_write(instruction.operands[0]);
      facts.is_repeatable = !is_overwritten(instruction);
      facts.reads_temporary = function_.definition(instruction.operands[0]) != nullptr;
    }
    for (ValueId operand : instruction.operands) {
      const Facts& own = facts_[operand];
      facts.varies |= own.varies;
      facts.reads_temporary |= own.reads_temporary;
      facts.is_hoistable &= own.is_hoistable;
      facts.is_repeatable &= own.is_repeatable || !function_.type(operand).is_buffer;  // no tape holds an address
      facts.is_free &= own.is_free || region_of(operand) != instruction.parent;
    }
    // A maths function is worth a tape of its own, if its operands take memory anyway.
    facts.is_repeatable &= (facts.is_free && !facts.reads_temporary) || !is_call;
    facts.is_free &= facts.is_repeatable;
  }
  for (ValueId result : instruction.results) facts_[result] = facts;
}

void TapePlan::survey(RegionId region, int64_t capacity) {
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    if (instruction.is_loop()) survey_loop(instruction, capacity);
    if (instruction.op == Op::If)
      for (RegionId arm : instruction.regions) survey(arm, capacity);
    if (region != function_.body && !instruction.results.empty()) survey_result(instruction);
  }
}

void TapePlan::need(ValueId value) {
  if (!linear_[value]) needs_[region_of(value)].insert(value);
}

// Gives whether any of the region is swept.
bool TapePlan::plan(RegionId region) {
  bool is_any_swept = false;
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    ValueSpan in = instruction.operands;
    bool is_linear = linear_.includes(instruction) && instruction.op != Op::View;
    for (RegionId inner : instruction.regions) is_linear |= plan(inner);
    if (!is_linear) continue;
    is_any_swept = true;
    swept_.insert(&instruction);
    switch (instruction.op) {
      case Op::Add:
      case Op::Subtract: break;
      case Op::Select: need(in[0]); break;
      case Op::Store: need(in[1]); break;
      case Op::Repeat: need(instruction.results.back()); break;
      default:
        llvm::for_each(in.drop_back(instruction.is_loop() ? instruction.results.size() : 0),
                       [&](ValueId operand) { need(operand); });
    }
  }
  if (region != function_.body) choose_tapes(region);
  return is_any_swept;
}

// Either the needed values themselves go on tapes, or those that they are cheaply made from: whichever takes less.
void TapePlan::choose_tapes(RegionId region) {
  auto expand = [&](llvm::function_ref<bool(ValueId)> is_taped, Values& taped, Values& outer) {
    llvm::SetVector<ValueId> seen = needs_[region];
    for (size_t next = 0; next < seen.size(); ++next) {
      ValueId value = seen[next];
      if (region_of(value) != region)
        outer.push_back(value);
      else if (is_taped(value))
        taped.push_back(value);
      else if (const Instruction* source = function_.definition(value))
        seen.insert_range(source->operands);
    }
  };
  size_t depth = 0;
  for (const Instruction* outer = order.owner(region); outer; outer = order.owner(outer->parent))
    depth += outer->is_loop() ? 1 : 0;
  auto cost = [&](ValueSpan taped) {
    constexpr size_t saving_by_a_loop = 16;
    return taped.size() + (saving_by_a_loop - 1) * llvm::count_if(taped, [&](ValueId value) {
                            return facts_[value].varies == loop_bits(depth);
                          });
  };
  std::array<Values, 2> taped;
  std::array<Values, 2> outer;
  expand([&](ValueId value) { return !facts_[value].is_repeatable; }, taped[0], outer[0]);
  expand([&](ValueId value) { return !facts_[value].is_free && !function_.type(value).is_buffer; }, taped[1], outer[1]);
  size_t best = cost(taped[0]) < cost(taped[1]) ? 0 : 1;
  for (ValueId value : outer[best]) need(value);
  for (ValueId value : taped[best])
    if (const Tape& tape = tapes_[value] = tape_for(value); tape.counted) counted_.insert(tape.counted);
}

Tape TapePlan::tape_for(ValueId value) const {
  Tape tape;
  llvm::SmallVector<const Instruction*> nest;
  for (const Instruction* outer = order.owner(region_of(value)); outer; outer = order.owner(outer->parent)) {
    tape.outermost = outer;
    if (outer->is_loop()) nest.push_back(outer);
  }
  for (auto [depth, loop] : llvm::enumerate(llvm::reverse(nest))) {
    if (loops_.at(loop).is_counted)
      tape = {tape.outermost, loop};
    else if ((facts_[value].varies & loop_bit(depth)) != 0)
      tape.loops.push_back(loop);
  }
  return tape;
}

}  // namespace scalyc::derive
