// Checks a body once for each form of its arguments, and calls the IR function that comes of it.
#pragma once

#include "checker.h"

namespace scalyc::check {

struct Routine {
  const void* origin = nullptr;  // its syntax, by which recursion is known
  Known identity;
  std::string_view name;
  Scope* scope = nullptr;
  Mode mode;
  bool is_standard = false;
  bool is_generic = false;
  bool keeps_constants = true;       // whether constant arguments are constants inside it
  llvm::ArrayRef<size_t> variables;  // the arguments whose floats are never constants inside it
  bool is_differentiated = false;    // then no float of its result is a constant, and each tensor of it is fresh
  bool passes_captures = true;       // else the caller adds their leaves to the prepared call
  llvm::function_ref<Value(Frame&, std::vector<Value>)> body;
};

// A call that has been checked but not emitted.
struct PreparedCall {
  const Specialisation* callee;
  std::vector<Form> forms;  // of the arguments
  Values arguments;         // their leaves, and then those of what it captures
  Form result;
};

// Reports the body's errors, and throws Abandon if it has any.
PreparedCall prepare_call(Frame& frame, const Routine& routine, llvm::ArrayRef<Value> arguments);
void note_writes(Frame& frame, const PreparedCall& call);
Value emit_call(Frame& frame, const PreparedCall& call);
Value call_routine(Frame& frame, const Routine& routine, llvm::ArrayRef<Value> arguments);

// Ends the frame's function, and turns its cells into SSA form. The frame's values mean nothing afterwards.
void finish_function(Frame& frame, ValueSpan results);

}  // namespace scalyc::check
