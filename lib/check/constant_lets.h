// A program's lets get their values as it runs, but a pattern needs some of them at compile time. So the program has a
// second top level, whose lets are constants.
#pragma once

#include <set>

#include "scope.h"

namespace scalyc::check {

struct Checker;

struct ConstantLets {
  const syntax::File* file = nullptr;
  Scope* scope = nullptr;   // made when it is first needed
  std::set<Span> changing;  // the names of the lets that the program writes to
};

// The let's value, if the frame reads such values and this one has it.
std::optional<Value> read_constant_let(Frame& frame, const Binding& binding);

// For a let that turns out to be written. Gives whether it was taken for a constant, so that all must be checked again.
bool retract_constant_let(Checker& checker, const syntax::Name& name);

}  // namespace scalyc::check
