// Arithmetic on scalars, with the language's types, units and checks.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "frame.h"

namespace scalyc::check {

using Numbers = llvm::SmallVector<Number, 3>;

Number int_number(ValueId id);
Number bool_number(ValueId id);
Number weak_number(Frame& frame, double value, Unit unit = {});
std::optional<double> constant_value(const Frame& frame, const Number& number);
// A plain constant 0, inf or nan.
bool fits_any_unit(const Frame& frame, const Number& number);

// The narrowest type that holds both: Bool < Int < f32 < f64.
Scalar wider(Scalar a, Scalar b);
// With no check: the type is a float or at least as wide.
Number convert(Frame& frame, Number number, Scalar type);
// A weak constant becomes a Float.
Number strong(Frame& frame, Number number);
// Gives them one type, which is at least Int, or at least a float.
void promote(Frame& frame, llvm::MutableArrayRef<Number> numbers, bool to_float = false);
// To any element type, truncating a float and checking that it fits.
ValueId cast(Frame& frame, const Number& number, Scalar element);

// `action` completes "cannot ...", with {0} and {1} for the two units.
Unit common_unit(Frame& frame, const Number& a, const Number& b, std::string_view action);
void require_plain(Frame& frame, const Unit& unit, std::string_view user);

Number arithmetic(Frame& frame, syntax::Operator op, const Number& a, const Number& b);
Number compare(Frame& frame, syntax::Operator op, const Number& a, const Number& b);
Number negate(Frame& frame, Number number);
Number absolute(Frame& frame, Number number);
Number square_root(Frame& frame, Number number);
Number select(Frame& frame, ValueId condition, const Number& a, const Number& b, std::string_view action);
Number is_close(Frame& frame, const Number& a, const Number& b, const Number& relative, const Number& tolerance);
ValueId checked(Frame& frame, Op op, ValueId a, ValueId b);
ValueId floor_divide(Frame& frame, ValueId a, ValueId b);

// Calls a function of the maths library, such as "exp", on the numbers with their units left aside.
Numbers call_maths(Frame& frame, std::string_view name, Numbers arguments);

// Each throws a TypeError that names `role`, as in "an index", for any other value.
const Number& expect_number(Frame& frame, const Operand& operand, std::string_view role);
ValueId expect_int(Frame& frame, const Operand& operand, std::string_view role);
int64_t expect_constant_int(Frame& frame, const Operand& operand, std::string_view role);
ValueId expect_bool(Frame& frame, const Operand& operand, std::string_view role);
const std::string& expect_string(Frame& frame, const Operand& operand, std::string_view role);
[[noreturn]] void fail_expected(Frame& frame, const Operand& operand, std::string_view role, std::string_view wanted);

}  // namespace scalyc::check
