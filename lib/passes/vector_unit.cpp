#include "vector_unit.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::passes {

using namespace ir;

int64_t vector_registers(const Options& options) { return options.lanes >= 8 ? 32 : 16; }

int64_t latency(const Function& function, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Bitcast:
    case Op::Splat:
    case Op::View:
    case Op::Store:
    case Op::If: return 0;
    case Op::Divide: return 14;
    case Op::Sqrt: return 20;
    case Op::Call: return 60;
    case Op::Load: return 8;
    case Op::Multiply: return instruction.flags.contract ? 2 : 3;
    case Op::Shuffle:
    case Op::Less:
    case Op::LessEqual: return 4;
    default: return instruction.results.empty() || function.type(instruction.result()) == Scalar::I64 ? 1 : 2;
  }
}

int64_t operation_count(const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::Store) return 1;
  if (instruction.op == Op::Call) return 30;
  return latency(function, instruction) > 1 ? 1 : 0;
}

double latency_ratio(const Function& function, RegionId region) {
  llvm::DenseMap<ValueId, int64_t> ready;
  int64_t longest = 0;
  int64_t operations = 1;
  for (InstructionId id : function[region].body) {
    const Instruction& instruction = function[id];
    int64_t start = 0;
    for (ValueId operand : instruction.operands) start = std::max(start, ready.lookup(operand));
    for (RegionId inner : instruction.regions)
      for (ValueId result : function[inner].results) start = std::max(start, ready.lookup(result));
    for (ValueId result : instruction.results)
      longest = std::max(longest, ready[result] = start + latency(function, instruction));
    operations += operation_count(function, instruction);
  }
  return static_cast<double>(longest * operations_per_cycle) / static_cast<double>(operations);
}

}  // namespace scalyc::passes
