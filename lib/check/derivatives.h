// Functions that are the derivatives of others: how they are named, and what they take and give.
#pragma once

#include "calls.h"

namespace scalyc::check {

// The function of the model that a derivative comes from in the end. Null for a built-in.
const Closure* closure_of(const Static& function);

// A jvp or a vjp adds one to those of its function.
std::vector<std::string> parameter_names(const Static& function);
// "g", "out0", "spjac_g_z"; for a function that gives that many.
std::vector<std::string> result_names(const Static& function, size_t count);

// What the last parameter of each jvp and vjp within the function is like, innermost first. `take` makes an argument
// for it, and the result has all the arguments.
std::vector<Value> add_seed_arguments(Frame& frame, const Known& function, std::vector<Value> arguments,
                                      llvm::function_ref<Value(std::string_view, const Value&)> take);

Value call_derivative(Frame& frame, const Known& derivative, std::vector<Argument> arguments);

// In derivative_rules.cpp. Checks the @derivative of each function that `root` may call.
void check_rules(Frame& frame, ir::FunctionId root);

}  // namespace scalyc::check
