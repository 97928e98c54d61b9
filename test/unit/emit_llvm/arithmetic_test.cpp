// Every arithmetic op, on scalars and on vectors, against the evaluator that defines it.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "compiled.h"
#include "scalyc/emit_llvm/jit.h"
#include "scalyc/ir/evaluate.h"

namespace scalyc::emit_llvm {
namespace {

using ir::Bits;
using ir::Op;
using enum ir::Scalar;

constexpr unsigned vector_lanes = 8;
using Buffer = std::array<uint64_t, vector_lanes>;

struct Case {
  Op op;
  ir::Scalar operand;
  ir::Scalar result;
  unsigned lanes;

  std::string name() const {
    return fmt::format("{}_{}_{}_{}", info(op).name, name_of(operand), name_of(result), lanes);
  }
};

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  auto add = [&](Op op, ir::Scalar operand, ir::Scalar result) {
    cases.push_back({op, operand, result, 1});
    if (info(op).is_lanewise) cases.push_back({op, operand, result, vector_lanes});
  };
  for (ir::Scalar type : {I32, I64, F32, F64}) {
    for (Op op : {Op::Add, Op::Subtract, Op::Multiply, Op::Negate}) add(op, type, type);
    for (Op op : {Op::Equal, Op::NotEqual, Op::Less, Op::LessEqual}) add(op, type, Bool);
    for (ir::Scalar other : {I8, I16, I32, I64, U8, U16, U32, F32, F64}) {
      if (other != type) add(Op::Convert, other, type);
      if (size_in_bytes(other) < 4 || other == U32) add(Op::Convert, type, other);
    }
    add(Op::Convert, Bool, type);
  }
  for (auto [real, word] : {std::pair(F32, I32), std::pair(F64, I64)}) {
    for (Op op : {Op::Divide, Op::Abs, Op::Sqrt, Op::CopySign}) add(op, real, real);
    for (Op op : {Op::And, Op::Or, Op::Xor, Op::ShiftLeft, Op::ShiftRight, Op::ShiftRightLogical}) add(op, word, word);
    add(Op::Bitcast, real, word);
    add(Op::Bitcast, word, real);
  }
  for (Op op : {Op::And, Op::Or, Op::Xor, Op::Not, Op::Equal, Op::NotEqual}) add(op, Bool, Bool);
  for (Op op : {Op::Quotient, Op::Remainder}) add(op, I64, I64);
  for (Op op : {Op::AddOverflows, Op::SubtractOverflows, Op::MultiplyOverflows}) add(op, I64, Bool);
  return cases;
}

// Vectors of Bools are neither loaded nor stored, so Bools travel as int64.
ir::Scalar stored_as(ir::Scalar scalar) { return scalar == Bool ? I64 : scalar; }

std::string function_text(const Case& test) {
  auto type = [&](ir::Scalar scalar) { return to_string(ir::Type(scalar, test.lanes)); };
  auto load = [&](char name) {
    if (test.operand != Bool) return fmt::format("%{0}: {1} = load %p{0}, 0\n", name, type(test.operand));
    return fmt::format("%w{0}: {1} = load %p{0}, 0\n%{0}: {2} = {3} 0:{1}, %w{0}\n", name, type(I64), type(Bool),
                       info(Op::Less).name);
  };
  std::string store = test.result == Bool
                          ? fmt::format("%s: {0} = select %r, 1:{0}, 0:{0}\nstore %out, 0, %s", type(I64))
                          : "store %out, 0, %r";
  return fmt::format("fn @{0} -> () entry {{ (%pa: *{1}, %pb: *{1}, %out: *{2})\n{3}{4}%r: {5} = {6} {7}\n{8}\n}}\n",
                     test.name(), name_of(stored_as(test.operand)), name_of(stored_as(test.result)), load('a'),
                     load('b'), type(test.result), info(test.op).name, info(test.op).operands == 1 ? "%a" : "%a, %b",
                     store);
}

std::vector<Bits> samples(ir::Scalar scalar) {
  if (scalar == Bool) return {0, 1};
  std::vector<Bits> bits;
  if (is_float(scalar)) {
    for (double x : {0.0, -0.0, 0.1, -2.75, 100.5, 3e9, 1e-40, 5e-324, 1e300, -HUGE_VAL, std::nan("")})
      bits.push_back(float_bits(scalar, x));
  } else {
    for (int64_t x : std::initializer_list<int64_t>{0, 1, -1, 7, -200, 67, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN})
      bits.push_back(integer_bits(scalar, x));
  }
  return bits;
}

bool meets_precondition(const Case& test, Bits a, Bits b) {
  if (test.op == Op::Quotient || test.op == Op::Remainder) return b != 0 && (a != Bits{1} << 63U || b != ~Bits{0});
  if (test.op != Op::Convert || !is_float(test.operand) || is_float(test.result)) return true;
  double whole = std::trunc(float_value(test.operand, a));
  return std::abs(whole) < 0x1p62 &&
         static_cast<double>(static_cast<int64_t>(integer_bits(test.result, static_cast<int64_t>(whole)))) == whole;
}

void check_case(const LoadedObject& code, const Case& test) {
  auto* function = code.entry<void(const void*, const void*, void*)>(test.name());
  auto is_nan = [&](Bits bits) { return is_float(test.result) && std::isnan(float_value(test.result, bits)); };
  unsigned lane = 0;
  for (Bits a : samples(test.operand)) {
    for (Bits b : samples(test.operand)) {
      if (!meets_precondition(test, a, b)) continue;
      lane = (lane + 1) % test.lanes;
      Buffer first{};
      Buffer second{};
      Buffer out{};
      write_element(stored_as(test.operand), first.data(), lane, a);
      write_element(stored_as(test.operand), second.data(), lane, b);
      function(first.data(), second.data(), out.data());
      Bits found = read_element(stored_as(test.result), out.data(), lane);
      Bits expected = evaluate(test.op, test.operand, test.result, a, b);
      if (is_nan(found) && is_nan(expected)) continue;
      ASSERT_EQ(found, expected) << test.name() << " of " << a << " and " << b;
    }
  }
}

TEST(Arithmetic, AgreesWithTheEvaluator) {
  std::vector<Case> cases = all_cases();
  std::string text;
  for (const Case& test : cases) text += function_text(test);
  for (auto [cpu, effort] : {std::pair("native", passes::Effort::Speed), std::pair("generic", passes::Effort::None)}) {
    LoadedObject code(compile_text(text, cpu, Format::Object, effort).bytes);
    for (const Case& test : cases) check_case(code, test);
  }
}

}  // namespace
}  // namespace scalyc::emit_llvm
