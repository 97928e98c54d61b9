#include "lane_shapes.h"

#include <llvm/ADT/STLExtras.h>

#include "scalyc/analysis/sums.h"
#include "scalyc/ir/evaluate.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

namespace {

bool is_free_sum(const Function& function, const Instruction& loop, size_t position) {
  Type type = function.type(loop.results[position]);
  std::optional<analysis::Sum> sum = analysis::find_sum(function, loop, position);
  return sum && !sum->is_observed && !sum->steps.empty() &&
         (type.is_integer() || llvm::all_of(sum->steps, [](const Instruction* step) { return step->flags.fast; }));
}

}  // namespace

LaneShapes::LaneShapes(const Module& module, const Function& function, const Instruction* loop)
    : module_(module), function_(function), body_(loop ? loop->regions[0] : function.body) {
  for (ValueId parameter : function[body_].parameters) shapes_[parameter] = {loop ? Kind::Serial : Kind::Varying};
  if (loop) shapes_[function[body_].parameters[0]] = {Kind::Linear, 1};
  if (loop) recurrences_ = Recurrences(function, *loop);
  for (size_t position = 0; loop && position < loop->results.size(); ++position)
    if (recurrences_.carried.contains(function.carried(*loop)[position]) || is_free_sum(function, *loop, position))
      shapes_[function.carried(*loop)[position]] = {Kind::Varying};
  for (bool changed = true; changed;) {
    changed = false;
    function.walk(body_, [&](const Instruction& instruction) { changed |= propagate(instruction); });
  }
  survey(body_, false);
}

Kind LaneShapes::kind_of(ValueSpan values) const {
  Kind kind = Kind::Uniform;
  for (ValueId value : values) kind = std::max(kind, (*this)[value].kind);
  return kind;
}

bool LaneShapes::raise(ValueId value, Shape shape) {
  if (shape.kind <= (*this)[value].kind) return false;
  shapes_[value] = shape;
  return true;
}

Shape LaneShapes::result_shape(const Instruction& instruction) const {
  constexpr int64_t largest_stride = int64_t{1} << 30;
  if (instruction.op == Op::Alloc) return {Kind::Varying};
  Kind kind = kind_of(instruction.operands);
  if (kind != Kind::Linear) return {kind};
  int64_t a = (*this)[instruction.operands.front()].stride;
  int64_t b = (*this)[instruction.operands.back()].stride;
  std::optional<int64_t> factor = function_.integer(instruction.operands.back());
  std::optional<int64_t> stride;
  if (instruction.op == Op::Add) stride = a + b;
  if (instruction.op == Op::Subtract) stride = a - b;
  if (instruction.op == Op::Multiply && factor > -largest_stride && factor < largest_stride) stride = a * *factor;
  return stride && std::abs(*stride) < largest_stride ? Shape{Kind::Linear, *stride} : Shape{Kind::Varying};
}

bool LaneShapes::propagate(const Instruction& instruction) {
  bool changed = false;
  auto merge = [&](ValueId value, ValueSpan sources) {
    Kind kind = kind_of(sources);
    changed |= raise(value, {kind == Kind::Linear ? Kind::Varying : kind});
  };
  if (instruction.op == Op::For)
    changed |= raise(function_[instruction.regions[0]].parameters[0], (*this)[instruction.operands[0]]);
  for (auto [position, result] : llvm::enumerate(instruction.results)) {
    if (instruction.op == Op::If) {
      merge(result, {instruction.operands[0], function_[instruction.regions[0]].results[position],
                     function_[instruction.regions[1]].results[position]});
    } else if (instruction.is_loop()) {
      merge(function_.carried(instruction)[position],
            {instruction.initial()[position], function_.yielded(instruction)[position]});
      merge(result, function_.carried(instruction)[position]);
      if (diverges(instruction)) changed |= raise(result, {Kind::Varying});
    } else {
      changed |= raise(result, result_shape(instruction));
    }
  }
  return changed;
}

bool LaneShapes::diverges(const Instruction& control) const {
  if (control.op == Op::Repeat) return !(*this)[function_[control.regions[0]].results[0]].is_uniform();
  return kind_of(ValueSpan(control.operands).take_front(control.op == Op::For ? 2 : 1)) != Kind::Uniform;
}

bool LaneShapes::needs_a_lane(const Instruction& instruction) const {
  if (instruction.op == Op::Load || instruction.op == Op::Store)
    return !function_.is_pure && (*this)[instruction.operands[1]].is_uniform();
  if (instruction.op == Op::Quotient || instruction.op == Op::Remainder)
    return !function_.is_pure && function_[instruction.operands[1]].range.low <= 0;
  return instruction.is_loop();
}

void LaneShapes::survey(RegionId region, bool is_masked) {
  // What a pure function does is harmless for any argument.
  if (is_masked && !function_.is_pure) masked_.insert(region);
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    if (!obstacle_ && !can_widen(instruction)) obstacle_ = &instruction;
    for (RegionId inner : instruction.regions) survey(inner, is_masked || diverges(instruction));
  }
}

// Serial arithmetic follows the rest, lane by lane. It runs both arms of a branch, so all that they compute must be at
// hand.
bool LaneShapes::can_carry(const Instruction& instruction) const {
  if (instruction.op == Op::Check) return instruction.operands.size() == 1;
  if (instruction.op != Op::If) return is_arithmetic(instruction.op) && info(instruction.op).effect == Effect::None;
  return (*this)[instruction.operands[0]].kind == Kind::Varying && llvm::all_of(instruction.regions, [&](RegionId arm) {
           return llvm::none_of(function_[arm].body, [&](InstructionId id) { return needs_a_lane(function_[id]); });
         });
}

bool LaneShapes::reads_serial(RegionId region) const {
  bool found = false;
  function_.walk(region, [&](const Instruction& inner) { found |= kind_of(inner.operands) == Kind::Serial; });
  return found;
}

bool LaneShapes::can_widen(const Instruction& instruction) const {
  constexpr int64_t largest_private_buffer = 1 << 16;
  if (instruction.op == Op::Alloc)
    return function_.integer(instruction.operands[0]).value_or(INT64_MAX) <= largest_private_buffer;
  Kind kind = std::max(kind_of(instruction.operands), kind_of(instruction.results));
  if (kind != Kind::Uniform &&
      llvm::any_of(instruction.results, [&](ValueId result) { return function_.type(result).is_buffer; }))
    return false;
  if (!instruction.regions.empty() && kind != Kind::Serial)
    return llvm::all_of(instruction.regions, [&](RegionId region) {
      return kind_of(function_[region].results) != Kind::Serial && !reads_serial(region);
    });
  if (kind == Kind::Serial) return can_carry(instruction);
  switch (instruction.op) {
    case Op::Call: return module_[instruction.callee()].is_pure;
    case Op::Load: return !function_.type(instruction.result()).is_vector();
    case Op::Check: return instruction.operands.size() == 1;  // its details would be lost
    case Op::Store:
    case Op::View: return true;
    default: return is_arithmetic(instruction.op);
  }
}

}  // namespace scalyc::passes
