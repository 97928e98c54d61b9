// Arithmetic within a widened body, some of which vector units have no instruction for.
#include "lane_rewriter.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// Each half goes into the digits of a float, and their sum rounds once.
ValueId to_doubles(Builder& builder, ValueId integers) {
  Type type = builder.type(integers);
  Type real(Scalar::F64, type.lanes);
  auto digits = [&](ValueId half, double base) {
    ValueId pattern = builder.function().constant(type, float_bits(Scalar::F64, base));
    return builder.emit(Op::Bitcast, real, {builder.apply(Op::Xor, half, pattern)});
  };
  ValueId upper = digits(builder.apply(Op::ShiftRightLogical, integers, builder.integer(32, type)), 0x1p84 + 0x1p63);
  ValueId lower = digits(builder.both(integers, builder.integer(UINT32_MAX, type)), 0x1p52);
  builder.float_flags = {};
  return builder.add(builder.subtract(upper, builder.real(0x1p84 + 0x1p63 + 0x1p52, real)), lower);
}

// Whether each lane is outside -2^bits up to 2^bits.
ValueId exceeds(Builder& builder, ValueId integers, int bits) {
  Type type = builder.type(integers);
  ValueId shifted = builder.add(integers, int64_t{1} << bits);
  return builder.not_equal(builder.apply(Op::ShiftRightLogical, shifted, builder.integer(bits + 1, type)),
                           builder.zero(type));
}

// For a positive divisor, and numbers so small that floats hold them and their products exactly.
ValueId divide_as_floats(Builder& builder, Op op, ValueId a, ValueId b) {
  Type type = builder.type(a);
  Type real(Scalar::F64, type.lanes);
  builder.float_flags = {};
  // Sums with this have an integer for their last digits.
  ValueId offset = builder.real(0x1.8p52, real);
  ValueId offset_bits = builder.emit(Op::Bitcast, type, {offset});
  auto to_float = [&](ValueId x) {
    return builder.subtract(builder.emit(Op::Bitcast, real, {builder.add(x, offset_bits)}), offset);
  };
  auto to_integer = [&](ValueId x) {
    return builder.subtract(builder.emit(Op::Bitcast, type, {builder.add(x, offset)}), offset_bits);
  };
  ValueId top = to_float(a);
  ValueId bottom = to_float(b);
  ValueId size = builder.apply(Op::Abs, top);
  ValueId exact = builder.apply(Op::Divide, size, bottom);
  ValueId nearest = builder.subtract(builder.add(exact, offset), offset);
  ValueId below =
      builder.select(builder.less(exact, nearest), builder.subtract(nearest, builder.real(1, real)), nearest);
  ValueId quotient = builder.apply(Op::CopySign, below, top);
  return to_integer(op == Op::Quotient ? quotient : builder.subtract(top, builder.multiply(quotient, bottom)));
}

}  // namespace

void LaneRewriter::widen_arithmetic(const Instruction& instruction) {
  Type result(source.type(instruction.result()).scalar, lanes_);
  if (instruction.op >= Op::AddOverflows) {
    bind(instruction.result(), test_overflow(instruction));
  } else if (info(instruction.op).is_lanewise) {
    Values operands = vectors(instruction.operands);
    Type first = builder.type(operands[0]);
    if (instruction.op == Op::Convert && first.is_float() && !result.is_float() && shapes_.is_masked(instruction))
      operands[0] = builder.select(active_, operands[0], builder.zero(first));
    bool lacks_instruction = instruction.op == Op::Convert && first.scalar == Scalar::I64 &&
                             result.scalar == Scalar::F64 && !wide_forms_.converts_integers;
    bind(instruction.result(),
         lacks_instruction ? to_doubles(builder, operands[0]) : builder.emit(instruction.op, result, operands));
  } else {
    bind(instruction.result(), divide(instruction));
  }
}

ValueId LaneRewriter::divide(const Instruction& division) {
  constexpr int exact_bits = 50;
  ValueId a = vector(division.operands[0]);
  ValueId b = vector(division.operands[1]);
  ValueId is_unusual = builder.either(exceeds(builder, a, exact_bits), exceeds(builder, b, exact_bits));
  is_unusual = builder.either(is_unusual, builder.less_equal(b, builder.zero(builder.type(b))));
  return builder.branch(
      any(builder.both(active_, is_unusual)), [&] { return Values{lane_by_lane(division)}; },
      [&] { return Values{divide_as_floats(builder, division.op, a, b)}; }, {.unlikely = true})[0];
}

ValueId LaneRewriter::lane_by_lane(const Instruction& instruction) {
  Values scalars;
  for (unsigned index = 0; index < lanes_; ++index) {
    Values operands = lanes(instruction.operands, index);
    if (shapes_.is_masked(instruction) && source[instruction.operands[1]].range.low <= 0)
      operands[1] = builder.select(builder.lane(active_, index), operands[1], builder.integer(1));
    scalars.push_back(copy(instruction, operands)[0]);
  }
  return builder.pack(scalars);
}

ValueId LaneRewriter::test_overflow(const Instruction& test) {
  ValueId a = vector(test.operands[0]);
  ValueId b = vector(test.operands[1]);
  Type type = builder.type(a);
  auto differences = [&](ValueId x, ValueId y) { return builder.apply(Op::Xor, x, y); };
  if (test.op != Op::MultiplyOverflows) {
    ValueId result = builder.apply(test.op == Op::AddOverflows ? Op::Add : Op::Subtract, a, b);
    ValueId signs = builder.both(differences(a, result), differences(b, test.op == Op::AddOverflows ? result : a));
    return builder.less(signs, builder.zero(type));
  }
  // Factors of 32 bits cannot overflow.
  ValueId is_wide = builder.either(exceeds(builder, a, 31), exceeds(builder, b, 31));
  return builder.branch(
      any(is_wide), [&] { return Values{lane_by_lane(test)}; }, [&] { return Values{is_wide}; }, {.unlikely = true})[0];
}

}  // namespace scalyc::passes
