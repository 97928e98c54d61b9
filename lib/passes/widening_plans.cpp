#include "widening_plans.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <bit>
#include <cmath>

#include "functions.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

namespace {

constexpr double call_cost = 40;
constexpr double divider_cost = 12;
constexpr double unknown_trips = 128;
constexpr double chain_cost = 8;  // the instructions that could run while an iteration waits for a float from the last

double scalar_cost(const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::Call) return call_cost;
  if (instruction.op == Op::Divide || instruction.op == Op::Sqrt) return divider_cost;
  bool is_address = instruction.op <= Op::Multiply && function.type(instruction.result()) == Scalar::I64;
  return is_address ? 0.25 : 1;
}

// In instructions, for one group.
double cost_in_lanes(const Instruction& instruction, const WideningPlan& plan) {
  double lanes = plan.lanes;
  if (plan.shapes.recurrences().steps.contains(&instruction)) return 1.5 * lanes;
  Kind kind = std::max(plan.shapes.kind_of(instruction.operands), plan.shapes.kind_of(instruction.results));
  if (instruction.op == Op::Check && kind == Kind::Varying) return 2;
  if (kind == Kind::Uniform || !instruction.regions.empty() || instruction.op == Op::Alloc) return 1;
  if (instruction.op == Op::Load || instruction.op == Op::Store) {
    Shape index = plan.shapes[instruction.operands[1]];
    if (!plan.shapes[instruction.operands[0]].is_uniform()) return index.is_uniform() ? 1 : 3 * lanes;
    const Block* block = plan.accesses.block_of(instruction).first;
    if (std::abs(index.stride) == 1 || (instruction.op == Op::Load && plan.accesses.column_stride(instruction)))
      return 1;
    return (plan.shapes.is_masked(instruction) ? 5
            : index.is_affine()                ? 2
                                               : 3) *
           lanes / (block ? static_cast<double>(block->members.size()) : 1);
  }
  if (kind == Kind::Serial) return 2 * lanes;
  if (instruction.op == Op::Quotient || instruction.op == Op::Remainder) return 12;
  if (instruction.op >= Op::AddOverflows && instruction.op <= Op::MultiplyOverflows) return 4;
  return info(instruction.op).is_lanewise || instruction.op >= Op::Call ? 1 : 3 * lanes;
}

std::string_view describe_obstacle(const Instruction& instruction, const LaneShapes& shapes) {
  if (std::max(shapes.kind_of(instruction.operands), shapes.kind_of(instruction.results)) == Kind::Serial)
    return "each iteration needs the one before";
  switch (instruction.op) {
    case Op::If:
    case Op::For:
    case Op::Repeat: return "each iteration needs the one before, or chooses among tensors";
    case Op::Call: return "it calls a function that is not inlined, or prints";

    case Op::Alloc: return "it makes a tensor that is large, or of run-time size";
    default: return "an operation in it has no form for lanes";
  }
}

}  // namespace

WideningPlans::WideningPlans(const Module& module, const Function& function, const Options& options,
                             analysis::Summaries& summaries)
    : module_(module), function_(function), options_(options), aliases_(function, summaries), order_(function) {
  choose(function.body);
  if (options.remarks) remark(function.body);
}

const WideningPlan* WideningPlans::find(const Instruction& loop) const {
  auto found = plans_.find(&loop);
  return found == plans_.end() ? nullptr : found->second.get();
}

double WideningPlans::trips_of(const Instruction& loop) const {
  auto trips = loop.op == Op::For
                   ? exact_range(Op::Subtract, function_[loop.operands[1]].range, function_[loop.operands[0]].range)
                   : std::nullopt;
  if (!trips) return unknown_trips;
  return trips->low == trips->high ? static_cast<double>(trips->high)
                                   : std::min(static_cast<double>(trips->high), unknown_trips);
}

unsigned WideningPlans::lanes_for(const Instruction& loop, const LaneShapes& shapes) const {
  if (loop.flags.one_group && options_.lanes_count_doubles) return *function_.trip_count(loop);
  bool has_wide_values = false;
  function_.walk(loop.regions[0], [&](const Instruction& instruction) {
    for (ValueId value : llvm::concat<const ValueId>(instruction.operands, instruction.results))
      has_wide_values |= shapes[value].kind == Kind::Varying && size_in_bytes(function_.type(value).scalar) == 8;
  });
  unsigned lanes = options_.lanes_count_doubles && !has_wide_values ? 2 * options_.lanes : options_.lanes;
  return std::min(lanes, std::bit_floor(static_cast<unsigned>(std::clamp(trips_of(loop), 1.0, unknown_trips))));
}

bool WideningPlans::is_small_and_long(const Instruction& loop) const {
  constexpr size_t small_body = 28;
  return trips_of(loop) >= unknown_trips && !holds_loop(function_, loop.regions[0]) &&
         size_of(function_, loop.regions[0]) <= small_body;
}

bool WideningPlans::is_nested(const Instruction& loop) const {
  const Instruction* owner = order_.owner(loop.parent);
  return owner && (owner->is_loop() || is_nested(*owner));
}

// One sum would wait for itself, and a few instructions would spend much of their time on the loop.
unsigned WideningPlans::groups_for(const Instruction& loop, const WideningPlan& plan) const {
  // C compilers take apart a vector that is wider than a register.
  if (!options_.lanes_count_doubles || plan.overlaps || !is_small_and_long(loop)) return 1;
  auto is_float_sum = [&](ValueId sum) { return plan.shapes.is_sum(sum) && function_.type(sum).is_float(); };
  if (llvm::any_of(function_.carried(loop), is_float_sum)) return 4;
  return is_nested(loop) && loop.results.empty() && plan.lanes <= 4 ? 2 : 1;
}

double WideningPlans::widened_cost(RegionId region, const WideningPlan& plan) const {
  double total = 0;
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    total += scalar_cost(function_, instruction) * cost_in_lanes(instruction, plan);
    for (RegionId inner : instruction.regions)
      total += (instruction.is_loop() ? trips_of(instruction) : 1) * widened_cost(inner, plan);
  }
  return total;
}

std::string_view WideningPlans::refusal(const Instruction& loop, WideningPlan& plan) const {
  plan.lanes = lanes_for(loop, plan.shapes);
  if (plan.lanes < 2) return "it is too short";
  if (const Instruction* obstacle = plan.shapes.obstacle()) return describe_obstacle(*obstacle, plan.shapes);
  if (llvm::any_of(loop.results, [&](ValueId result) { return function_.type(result).is_buffer; }))
    return "each iteration needs the one before";
  plan.independence = plan.accesses.independence(module_, plan.lanes * groups_for(loop, plan));
  return plan.independence.is_possible ? "" : "one iteration may touch an element that another writes";
}

// Each of these gives the cost of what it has chosen.
double WideningPlans::choose(RegionId region) {
  double total = 0;
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    total += instruction.is_loop() ? choose(instruction) : scalar_cost(function_, instruction);
    if (instruction.op == Op::If)
      for (RegionId arm : llvm::drop_begin(instruction.regions, instruction.flags.unlikely ? 1 : 0))
        total += choose(arm);
  }
  return total;
}

double WideningPlans::choose(const Instruction& loop) {
  double trips = trips_of(loop);
  auto is_float = [&](ValueId value) { return function_.type(value).is_float(); };
  double iteration = std::max(choose(loop.regions[0]), llvm::any_of(loop.results, is_float) ? chain_cost : 0);
  if (loop.op != Op::For || loop.attribute != 1) return trips * iteration;
  auto plan = std::make_unique<WideningPlan>(module_, function_, loop, aliases_, order_);
  refusals_[&loop] = refusal(loop, *plan);
  if (!refusals_[&loop].empty()) return trips * iteration;
  plan->accesses.form_blocks(plan->lanes);
  plan->overlaps =
      function_.trip_count(loop) && plan->accesses.are_repeatable() && plan->independence.is_certain() &&
      llvm::all_of(function_.carried(loop), [&](ValueId value) { return plan->shapes[value].kind == Kind::Serial; });
  plan->groups = groups_for(loop, *plan);
  plan->is_aligned = !plan->overlaps && is_small_and_long(loop) && is_nested(loop) && plan->accesses.steady_store();
  double group = widened_cost(loop.regions[0], *plan);
  if (llvm::any_of(function_.carried(loop),
                   [&](ValueId value) { return is_float(value) && plan->shapes[value].kind == Kind::Serial; }))
    group = std::max(group, plan->lanes * chain_cost);
  double groups = plan->overlaps ? std::ceil(trips / plan->lanes) : std::floor(trips / plan->lanes);
  double widened = groups * group + std::max(trips - groups * plan->lanes, 0.0) * iteration;
  if (4 * widened > 3 * trips * iteration && !loop.flags.one_group) {
    refusals_[&loop] = "that would be no faster than it is, or than widening a loop within it";
    return trips * iteration;
  }

  plans_[&loop] = std::move(plan);
  return widened;
}

void WideningPlans::remark(RegionId region) const {
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    if (const WideningPlan* plan = find(instruction)) {
      passes::remark(module_, options_, instruction,
                     fmt::format("widened to {} lanes{}", plan->lanes * plan->groups,
                                 plan->independence.is_certain() ? "" : ", unless its tensors overlap"));
      continue;
    }
    if (instruction.is_loop())
      passes::remark(module_, options_, instruction,
                     fmt::format("not widened: {}", refusals_.lookup_or(&instruction, "it may stop early")));
    for (RegionId inner : llvm::drop_begin(instruction.regions, instruction.flags.unlikely ? 1 : 0)) remark(inner);
  }
}

}  // namespace scalyc::passes
