#include "lane_shapes.h"

#include <llvm/ADT/STLExtras.h>

#include "scalyc/ir/evaluate.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

LaneShapes::LaneShapes(const Module& module, const Function& function, const Instruction* loop)
    : module_(module), function_(function), body_(loop ? loop->regions[0] : function.body) {
  for (ValueId parameter : function[body_].parameters) shapes_[parameter] = {loop ? Kind::Serial : Kind::Varying};
  if (loop) shapes_[function[body_].parameters[0]] = {Kind::Linear, 1};
  for (bool changed = true; changed;) {
    changed = false;
    function.walk(body_, [&](const Instruction& instruction) { changed |= propagate(instruction); });
  }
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
  for (auto [position, result] : llvm::enumerate(instruction.results)) {
    if (instruction.op == Op::If) {
      merge(result, {instruction.operands[0], function_[instruction.regions[0]].results[position],
                     function_[instruction.regions[1]].results[position]});
    } else if (instruction.is_loop()) {
      merge(function_.carried(instruction)[position],
            {instruction.initial()[position], function_.yielded(instruction)[position]});
      merge(result, function_.carried(instruction)[position]);
    } else {
      changed |= raise(result, result_shape(instruction));
    }
  }
  return changed;
}

const Instruction* LaneShapes::obstacle(RegionId region, bool is_divergent) const {
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    if (!can_widen(instruction, is_divergent)) return &instruction;
    bool diverges = instruction.op == Op::If && !(*this)[instruction.operands[0]].is_uniform();
    for (RegionId inner : instruction.regions)
      if (const Instruction* found = obstacle(inner, is_divergent || diverges)) return found;
  }
  return nullptr;
}

// All lanes run both sides of a divergent branch, so what stands there must be harmless where it is not wanted.
bool LaneShapes::can_widen(const Instruction& instruction, bool is_divergent) const {
  constexpr int64_t largest_private_buffer = 1 << 16;
  if (instruction.op == Op::Alloc)
    return function_.integer(instruction.operands[0]).value_or(INT64_MAX) <= largest_private_buffer;
  Kind kind = std::max(kind_of(instruction.operands), kind_of(instruction.results));
  if (kind == Kind::Serial)
    return instruction.parent == body_ && is_arithmetic(instruction.op) && info(instruction.op).effect == Effect::None;
  if (kind != Kind::Uniform &&
      llvm::any_of(instruction.results, [&](ValueId result) { return function_.type(result).is_buffer; }))
    return false;
  bool is_safe = !is_divergent || function_.is_pure;
  switch (instruction.op) {
    case Op::If: return true;
    case Op::For: return kind_of(ValueSpan(instruction.operands).take_front(2)) == Kind::Uniform;
    case Op::Call: return module_[instruction.callee()].is_pure;
    case Op::Convert:
      return is_safe || !function_.type(instruction.operands[0]).is_float() ||
             function_.type(instruction.result()).is_float();
    case Op::Quotient:
    case Op::Remainder: return is_safe || function_.integer(instruction.operands[1]) > 0;
    case Op::Load: return is_safe && !function_.type(instruction.result()).is_vector();
    case Op::Store: return is_safe;
    case Op::Check: return instruction.operands.size() == 1;  // its details would be lost
    case Op::View: return true;
    default: return is_arithmetic(instruction.op);
  }
}

}  // namespace scalyc::passes
