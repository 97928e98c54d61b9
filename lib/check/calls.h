#pragma once

#include "frame.h"
#include "scope.h"

namespace scalyc::check {

struct Argument : Operand {  // NOLINT(bugprone-exception-escape): only if memory runs out
  syntax::Name name;         // empty if it goes by position
};

// At the frame's position.
Value call(Frame& frame, const Operand& callee, std::vector<Argument> arguments);
Value call(Frame& frame, const Value& callee, llvm::ArrayRef<Value> arguments);

// Which argument each parameter gets, if any. Positional ones fill the first `positional` parameters.
std::vector<std::optional<Operand>> match_arguments(Frame& frame, std::string_view callee,
                                                    llvm::ArrayRef<std::string_view> parameters, size_t positional,
                                                    std::vector<Argument> arguments);
[[noreturn]] void fail_missing_argument(Frame& frame, std::string_view callee, std::string_view parameter);

// A value for each parameter, with defaults filled in and annotations applied, and then one for each size name.
// `given` gets the arguments as they were before the annotations.
std::vector<Value> bind_parameters(Frame& frame, const Closure& closure, std::vector<Argument> arguments,
                                   std::vector<Operand>* given = nullptr);

// A function that is returned takes the values of its scope with it.
Value bundle_closures(Frame& frame, Value result);
// Gives the function that the bundle holds, in a scope of this frame. Any other value stays as it is.
Value unbundle(Frame& frame, const Value& value);

}  // namespace scalyc::check
