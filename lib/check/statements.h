#pragma once

#include "frame.h"
#include "scope.h"

namespace scalyc::check {

// How a statement may end.
struct Flow {
  bool continues = true;   // at the next one
  bool may_leave = false;  // by `break`, `continue` or `return`
};

// In the current scope. Errors are reported, and checking goes on at the next statement.
Flow check_statements(Frame& frame, llvm::ArrayRef<const syntax::Stmt*> statements);
// In a scope of its own.
Flow check_block(Frame& frame, const syntax::Block& block);

// After an error in it the code that it guards can still be checked.
ValueId checked_condition(Frame& frame, const syntax::Expr& condition);

// A value for each name of a let or var.
std::vector<Value> evaluate_let(Frame& frame, const syntax::Let& let);
std::vector<Value> unpack(Frame& frame, const Operand& value, size_t count);

// In assignment.cpp.
void check_assignment(Frame& frame, const syntax::Assign& assignment);
void assign_name(Frame& frame, const syntax::Name& name, const Operand& value);

// In assertions.cpp.
void check_assertion(Frame& frame, const syntax::Assert& assertion);

// In loops.cpp.
Flow check_for(Frame& frame, const syntax::For& loop);
Flow check_while(Frame& frame, const syntax::While& loop);

// In returns.cpp.
void check_return(Frame& frame, const syntax::Return& statement);
// Checks the body in the current scope, and gives its result.
Value check_body(Frame& frame, const syntax::Function& function);
// What a checked body that never returns can be taken to give: its declared type, or else an Int.
Form guess_result(Frame& frame);

// In evolve.cpp.
inline constexpr std::string_view evolve_state_role = "state within its evolve";
void check_evolve(Frame& frame, const syntax::Evolve& evolve);
Value call_rates(Frame& frame, const Known& rates, const Value& time, const Value& state);

}  // namespace scalyc::check
