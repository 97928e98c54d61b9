#include "scalyc/transform/outline.h"

#include <llvm/ADT/SetVector.h>

namespace scalyc::transform {

using namespace ir;

Values free_values(const Function& function, llvm::ArrayRef<InstructionId> instructions) {
  llvm::SetVector<ValueId> read;
  llvm::DenseSet<ValueId> defined;
  auto note = [&](const Instruction& instruction) {
    read.insert_range(instruction.operands);
    defined.insert_range(instruction.results);
    for (RegionId region : instruction.regions) {
      read.insert_range(function[region].results);
      defined.insert_range(function[region].parameters);
    }
  };
  for (InstructionId id : instructions) {
    note(function[id]);
    for (RegionId region : function[id].regions) function.walk(region, note);
  }
  read.remove_if(
      [&](ValueId value) { return defined.contains(value) || function[value].kind >= Value::Kind::Constant; });
  return Values(read.getArrayRef());
}

void Outliner::receive(ValueSpan values) {
  for (ValueId value : values) {
    ValueId parameter = builder.parameter(source.type(value));
    builder.function().values[parameter].range = source[value].range;
    bind(value, parameter);
  }
}

void Outliner::run(llvm::ArrayRef<InstructionId> instructions) {
  for (InstructionId id : instructions) {
    enter(source[id]);
    rewrite(source[id]);
  }
}

}  // namespace scalyc::transform
