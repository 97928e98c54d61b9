// The meaning of the scalar ops, shared by constant folding, the interpreter and tracing.
#pragma once

#include "scalyc/ir/op.h"
#include "scalyc/ir/type.h"

namespace scalyc::ir {

// Whether `evaluate` knows the op.
constexpr bool is_arithmetic(Op op) { return op <= Op::MultiplyOverflows; }

// `operand` is the type of the first operand. Where an op's precondition does not hold, the result is 0.
Bits evaluate(Op op, Scalar operand, Scalar result, Bits a, Bits b = 0, Bits c = 0);

}  // namespace scalyc::ir
