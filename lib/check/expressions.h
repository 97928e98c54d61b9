#pragma once

#include "frame.h"

namespace scalyc::check {

// A tensor may come back as a formula, which must be used or stored before anything is written.
Value evaluate(Frame& frame, const syntax::Expr& expr);
Operand operand(Frame& frame, const syntax::Expr& expr);
// Runs `step` after `earlier` were evaluated. If it writes to a tensor, their formulas are stored first.
void evaluate_after(Frame& frame, llvm::MutableArrayRef<Operand> earlier, llvm::function_ref<void()> step);
std::vector<Operand> evaluate_all(Frame& frame, llvm::ArrayRef<const syntax::Expr*> exprs);

// The position of a record's field.
size_t find_field(Frame& frame, const Group& record, const syntax::Name& name);

// In conditionals.cpp.
Value evaluate_conditional(Frame& frame, const syntax::Conditional& conditional);
// `a and later()`, or `a or later()`.
ValueId short_circuit(Frame& frame, syntax::Operator op, ValueId a, llvm::function_ref<ValueId()> later);

// In loops.cpp.
Value evaluate_comprehension(Frame& frame, const syntax::Comprehension& comprehension);

// In quantities.cpp.
Value evaluate_conversion(Frame& frame, const syntax::Conversion& conversion);
Value unit_literal(Frame& frame, double magnitude, const syntax::Unit& unit);
std::shared_ptr<const Display> display_of(const Value& quantity);
// The plain number of `unit`s in the quantity, or of SI units if it is null.
Value magnitude(Frame& frame, const Operand& quantity, const Display* unit);
// Throws if the quantity shows cycles and `wanted` counts radians, or the reverse.
void require_rotation(Frame& frame, const Value& quantity, units::Rotation wanted, std::string_view target);

}  // namespace scalyc::check
