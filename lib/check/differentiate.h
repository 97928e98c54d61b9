// The value of a derivative at some arguments. This works out its shape and units, and lib/derive does the calculus.
#pragma once

#include "scalyc/derive/modes.h"
#include "specialise.h"

namespace scalyc::check {

// Takes a value for each parameter.
Value differentiate(Frame& frame, const Derivative& derivative, std::vector<Value> arguments);
// What a jvp's direction or a vjp's weights are like. It takes the other arguments, and only its form counts.
Value sample_seed(Frame& frame, const Derivative& derivative, llvm::ArrayRef<Value> arguments);

// `what` is "parameter" or "result".
size_t choose(Frame& frame, const Choice& choice, llvm::ArrayRef<std::string> names, std::string_view what);

// The rest is shared with derivative_matrices.cpp.

// Calls the function, and gives the result that `of` picks, in floats.
Value chosen_result(Frame& frame, const Derivative& derivative, llvm::ArrayRef<Value> arguments);
// A value of which only the form counts: the code for it stays only if its sizes need that.
Value sample(Frame& frame, llvm::function_ref<Value()> make);
// Specialises what lib/derive is given, with the rules of all that it calls.
PreparedCall prepare_source(Frame& frame, Derivative derivative, llvm::ArrayRef<Value> arguments,
                            llvm::function_ref<Value(Frame&, std::vector<Value>)> body);
// One for each of the call's leaves.
std::vector<derive::Argument> describe_arguments(Frame& frame, const PreparedCall& call,
                                                 llvm::ArrayRef<size_t> variables);

// A Jacobian or a Hessian, dense or sparse, for one variable.
Value derivative_matrix(Frame& frame, const Derivative& derivative, std::vector<Value> arguments);

}  // namespace scalyc::check
