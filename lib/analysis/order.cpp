#include "scalyc/analysis/order.h"

namespace scalyc::analysis {

using namespace ir;

Order::Order(const Function& function) : function_(function), owners_(function.regions.size()) {
  number(function.body);
}

void Order::number(RegionId region) {
  for (InstructionId id : function_[region].body) {
    const Instruction& instruction = function_[id];
    size_t first = places_.size();
    places_[&instruction] = {};
    for (RegionId inner : instruction.regions) {
      owners_[inner] = &instruction;
      number(inner);
    }
    size_t last = places_.size() - 1;
    places_[&instruction] = {first, last};
  }
}

bool Order::contains(const Instruction& outer, const Instruction& inner) const {
  return place(outer).first < place(inner).first && place(inner).first <= place(outer).last;
}

bool Order::contains(const Instruction& outer, ValueId value) const {
  if (const Instruction* source = function_.definition(value)) return contains(outer, *source);
  if (function_[value].kind != Value::Kind::Parameter) return false;
  const Instruction* holder = owner(function_[value].region());
  return holder && (holder == &outer || contains(outer, *holder));
}

}  // namespace scalyc::analysis
