// Top-level lets that are evaluated at compile time.
#pragma once

#include "frame.h"
#include "scope.h"

namespace scalyc::check {

// Evaluates the binding if this is its first use. Its tensors are tables.
Value read_constant(Frame& frame, Binding& binding);

// In the frame's scope. Its tensors are tables, and contiguous.
Value evaluate_constant(Frame& user, const syntax::Expr& expr);
// The expression of a let or an export.
Value evaluate_declaration(Frame& frame, const Binding& binding);

// Reports a write to a table that the function may make.
void forbid_table_writes(Frame& frame, ir::FunctionId function, ErrorKind kind);
// The position of a print, `arg` or `clock` that the function may reach.
std::optional<Span> find_host_call(const ir::Module& module, ir::FunctionId function);

}  // namespace scalyc::check
