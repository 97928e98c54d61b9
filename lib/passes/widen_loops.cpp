// Chooses the loops to widen, and runs each in groups of iterations.
#include <llvm/ADT/STLExtras.h>

#include <bit>

#include "functions.h"
#include "lane_rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

namespace {

struct Plan {
  Plan(const Module& module, const Function& function, const Instruction& loop, const analysis::Aliases& aliases,
       const analysis::Order& order)
      : shapes(module, function, &loop), accesses(function, loop, shapes, aliases, order) {}

  LaneShapes shapes;
  LaneAccesses accesses;
  unsigned lanes = 1;
};

// In instructions, for one group.
int64_t widened_cost(const Instruction& instruction, const Plan& plan) {
  int64_t lanes = plan.lanes;
  Kind kind = std::max(plan.shapes.kind_of(instruction.operands), plan.shapes.kind_of(instruction.results));
  if (kind == Kind::Uniform || !instruction.regions.empty()) return 1;
  if (instruction.op == Op::Load || instruction.op == Op::Store) {
    Shape index = plan.shapes[instruction.operands[1]];
    const Block* block = plan.accesses.block_of(instruction).first;
    return index.stride == 1 ? 1
                             : 2 * lanes / (block ? std::ssize(block->members) : 1) + (index.is_affine() ? 0 : lanes);
  }
  if (kind == Kind::Serial) return 2 * lanes;
  return info(instruction.op).is_lanewise || instruction.op >= Op::Call ? 1 : 3 * lanes;
}

class Widener : public transform::Rewriter {
 public:
  Widener(const Function& from, Builder& into, const Options& options, analysis::Summaries& summaries,
          WideFunctions& wide_functions)
      : Rewriter(from, into),
        options_(options),
        aliases_(from, summaries),
        order_(from),
        wide_functions_(wide_functions) {
    choose(source.body);
  }

 private:
  // An inner loop goes first, since it usually has the unit stride. Gives whether any was chosen.
  bool choose(RegionId region) {
    bool has_chosen = false;
    for (InstructionId id : source[region].body) {
      const Instruction& instruction = source[id];
      bool has_inner = false;
      for (RegionId inner : instruction.regions) has_inner |= choose(inner);
      has_chosen |= has_inner || (instruction.op == Op::For && instruction.attribute == 1 && try_plan(instruction));
    }
    return has_chosen;
  }

  unsigned lanes_for(const Instruction& loop, const LaneShapes& shapes) const {
    bool has_wide_values = false;
    source.walk(loop.regions[0], [&](const Instruction& instruction) {
      for (ValueId value : llvm::concat<const ValueId>(instruction.operands, instruction.results))
        has_wide_values |= shapes[value].kind == Kind::Varying && size_in_bytes(source.type(value).scalar) == 8;
    });
    uint64_t lanes = options_.lanes_count_doubles && !has_wide_values ? 2 * options_.lanes : options_.lanes;
    if (auto trips = exact_range(Op::Subtract, source[loop.operands[1]].range, source[loop.operands[0]].range))
      lanes = std::min(lanes, std::bit_floor<uint64_t>(std::max<int64_t>(trips->high, 1)));
    return lanes;
  }

  bool try_plan(const Instruction& loop) {
    constexpr int64_t call_cost = 40;
    if (llvm::any_of(loop.results, [&](ValueId result) { return source.type(result).is_buffer; })) return false;
    auto plan = std::make_unique<Plan>(builder.module(), source, loop, aliases_, order_);
    plan->lanes = lanes_for(loop, plan->shapes);
    if (plan->lanes < 2 || !plan->shapes.can_widen() || !plan->accesses.are_independent()) return false;
    plan->accesses.form_blocks(plan->lanes);
    int64_t scalar = 0;
    int64_t widened = 0;
    source.walk(loop.regions[0], [&](const Instruction& instruction) {
      bool is_address = !instruction.results.empty() && plan->shapes.kind_of(instruction.results) == Kind::Linear;
      int64_t weight = is_address ? 0 : instruction.op == Op::Call ? call_cost : 1;
      scalar += weight * plan->lanes;
      widened += weight * widened_cost(instruction, *plan);
    });
    if (4 * widened > 3 * scalar) return false;
    plans_[&loop] = std::move(plan);
    return true;
  }

  void widen(const Instruction& loop, const Plan& plan) {
    auto group = [&](ValueId first, ValueId first_new, ValueSpan carried) {
      return LaneRewriter(source, builder, plan.shapes, &plan.accesses, plan.lanes, wide_functions_, this)
          .rewrite_group(first, first_new, carried);
    };
    ValueId low = map(loop.operands[0]);
    ValueId high = builder.max(map(loop.operands[1]), low);
    std::optional<int64_t> trips = source.trip_count(loop);
    // The last group may overlap the one before, which saves a second copy of the body.
    if (trips && *trips % plan.lanes != 0 && plan.accesses.are_repeatable()) {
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
    Values carried = builder.loop(low, end, map(loop.initial()), whole, plan.lanes);
    enter(loop);
    bind(loop.results, builder.loop(end, high, carried, single));
  }

  void rewrite(const Instruction& instruction) override {
    if (auto plan = plans_.find(&instruction); plan != plans_.end())
      widen(instruction, *plan->second);
    else
      copy(instruction);
  }

  const Options& options_;
  analysis::Aliases aliases_;
  analysis::Order order_;
  WideFunctions& wide_functions_;
  llvm::DenseMap<const Instruction*, std::unique_ptr<Plan>> plans_;
};

}  // namespace

void widen_loops(Module& module, const Options& options) {
  if (options.lanes < 2) return;
  analysis::Summaries summaries(module);
  WideFunctions wide_functions;
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    if (function.is_pure ||
        !any_instruction(function, [](const Instruction& instruction) { return instruction.op == Op::For; }))
      continue;
    transform::rebuild<Widener>(module, function, options, summaries, wide_functions);
    transform::remove_dead_code(module, function);
  }
}

}  // namespace scalyc::passes
