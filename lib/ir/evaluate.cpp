#include "scalyc/ir/evaluate.h"

#include <bit>
#include <cmath>

#include "scalyc/support/diagnostics.h"

namespace scalyc::ir {
namespace {

template <class Float, class Word>
Bits evaluate_float(Op op, Scalar result, Bits first, Bits second) {
  auto a = std::bit_cast<Float>(static_cast<Word>(first));
  auto b = std::bit_cast<Float>(static_cast<Word>(second));
  auto bits = [](Float x) { return std::bit_cast<Word>(x); };
  switch (op) {
    case Op::Add: return bits(a + b);
    case Op::Subtract: return bits(a - b);
    case Op::Multiply: return bits(a * b);
    case Op::Negate: return bits(-a);
    case Op::Divide: return bits(a / b);
    case Op::Abs: return bits(std::fabs(a));
    case Op::Sqrt: return bits(std::sqrt(a));
    case Op::CopySign: return bits(std::copysign(a, b));
    case Op::Gate: return a == 0 ? 0 : bits(a * b);
    case Op::GateBoth: return a == 0 || b == 0 ? 0 : bits(a * b);
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Bitcast: return integer_bits(result, first);
    case Op::Convert:
      if (is_float(result)) return float_bits(result, a);
      return a >= -0x1p63 && a < 0x1p63 ? integer_bits(result, static_cast<int64_t>(a)) : 0;
    default: throw CompilerBug("no such op on floats");
  }
}

Bits convert_integer(int64_t value, Scalar result) {
  // Going through a double would round twice.
  if (result == Scalar::F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (result == Scalar::F64) return std::bit_cast<uint64_t>(static_cast<double>(value));
  return integer_bits(result, value);
}

Bits evaluate_integer(Op op, Scalar type, Scalar result, Bits a, Bits b) {
  auto x = static_cast<int64_t>(a);
  auto y = static_cast<int64_t>(b);
  bool narrow = type == Scalar::I32;
  auto wrap = [narrow](Bits value) { return narrow ? static_cast<Bits>(static_cast<int32_t>(value)) : value; };
  Bits count = b & (narrow ? 31U : 63U);
  int64_t unused = 0;
  switch (op) {
    case Op::Add: return wrap(a + b);
    case Op::Subtract: return wrap(a - b);
    case Op::Multiply: return wrap(a * b);
    case Op::Negate: return wrap(-a);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return a ^ 1U;
    case Op::ShiftLeft: return wrap(a << count);
    case Op::ShiftRight: return x >> count;
    case Op::ShiftRightLogical: return wrap((narrow ? static_cast<uint32_t>(a) : a) >> count);
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return x < y;
    case Op::LessEqual: return x <= y;
    case Op::Convert: return convert_integer(x, result);
    case Op::Bitcast: return narrow ? static_cast<uint32_t>(a) : a;
    case Op::Quotient: return y == 0 || (y == -1 && x == INT64_MIN) ? 0 : x / y;
    case Op::Remainder: return y == 0 || y == -1 ? 0 : x % y;
    case Op::AddOverflows: return __builtin_add_overflow(x, y, &unused);
    case Op::SubtractOverflows: return __builtin_sub_overflow(x, y, &unused);
    case Op::MultiplyOverflows: return __builtin_mul_overflow(x, y, &unused);
    default: throw CompilerBug("no such op on integers");
  }
}

}  // namespace

Bits evaluate(Op op, Scalar operand, Scalar result, Bits a, Bits b, Bits c) {
  if (op == Op::Select) return a != 0 ? b : c;
  if (op == Op::Detach) return a;
  if (operand == Scalar::F64) return evaluate_float<double, uint64_t>(op, result, a, b);
  if (operand == Scalar::F32) return evaluate_float<float, uint32_t>(op, result, a, b);
  return evaluate_integer(op, operand, result, a, b);
}

}  // namespace scalyc::ir
