#include "scalyc/ir/function.h"

#include "scalyc/ir/affine.h"

namespace scalyc::ir {

const Instruction* Function::definition(ValueId id) const {
  const Value& value = values[id];
  return value.kind == Value::Kind::Result ? &instructions[InstructionId(value.payload)] : nullptr;
}

const Instruction* Function::definition(ValueId id, Op op) const {
  const Instruction* instruction = definition(id);
  return instruction && instruction->op == op ? instruction : nullptr;
}

std::optional<Bits> Function::bits(ValueId id) const {
  if (values[id].kind != Value::Kind::Constant) return std::nullopt;
  return values[id].payload;
}

std::optional<int64_t> Function::integer(ValueId id) const {
  if (!bits(id) || type(id).is_buffer || type(id).is_float()) return std::nullopt;
  return static_cast<int64_t>(values[id].payload);
}

std::optional<double> Function::real(ValueId id) const {
  if (!bits(id) || !type(id).is_float()) return std::nullopt;
  return float_value(type(id).scalar, values[id].payload);
}

ValueSpan Function::carried(const Instruction& loop) const {
  return ValueSpan(regions[loop.regions[0]].parameters).take_back(loop.results.size());
}

ValueSpan Function::yielded(const Instruction& loop) const {
  return ValueSpan(regions[loop.regions[0]].results).take_back(loop.results.size());
}

std::optional<int64_t> Function::trip_count(const Instruction& loop) const {
  if (loop.op != Op::For) return std::nullopt;
  auto low = integer(loop.operands[0]);
  auto high = integer(loop.operands[1]);
  int64_t span = 0;
  if (!low || !high || __builtin_sub_overflow(*high, *low, &span)) return std::nullopt;
  return span <= 0 ? 0 : (span - 1) / loop.attribute + 1;
}

void Function::walk(RegionId region, llvm::function_ref<void(const Instruction&)> visit) const {
  for (InstructionId id : regions[region].body) {
    visit(instructions[id]);
    for (RegionId inner : instructions[id].regions) walk(inner, visit);
  }
}

ValueId Function::add_parameter(RegionId region, Type type) {
  Values& list = regions[region].parameters;
  auto position = static_cast<uint32_t>(list.size());
  list.push_back(values.add({Value::Kind::Parameter, type, position, region.index, range_of(type.scalar)}));
  return list.back();
}

ValueId Function::intern(Value::Kind kind, Type type, uint64_t payload) {
  auto [entry, is_new] = interned_.try_emplace({type.key() | static_cast<uint32_t>(kind) << 24U, payload});
  auto number = static_cast<int64_t>(payload);
  if (is_new) entry->second = values.add({kind, type, 0, payload, {number, number}});
  return entry->second;
}

ValueId Function::constant(Type type, Bits bits) { return intern(Value::Kind::Constant, type, bits); }

ValueId Function::table(TableId id, Scalar element) {
  return intern(Value::Kind::Table, Type::buffer(element), id.index);
}

InstructionId Function::append(Instruction instruction, llvm::ArrayRef<Type> types) {
  InstructionId id(instructions.size());
  for (Type type : types) {
    auto position = static_cast<uint32_t>(instruction.results.size());
    instruction.results.push_back(values.add({Value::Kind::Result, type, position, id.index, range_of(type.scalar)}));
  }
  regions[instruction.parent].body.push_back(id);
  return instructions.add(std::move(instruction));
}

}  // namespace scalyc::ir
