#include "scalars.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>

#include "scalyc/ir/affine.h"

namespace scalyc::emit_c {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Type;

// An op that C has no operator for.
struct Helper {
  Op op;
  std::string_view gnu;
  std::string_view plain;
};

constexpr std::string_view gnu_sqrt = R"(/* Where it can, this avoids the library call that would set errno. */
static inline __attribute__((unused)) $T $name($T x) {
#if defined(__clang__) && __clang_major__ >= 18
  return __builtin_elementwise_sqrt(x);
#elif defined(__NO_MATH_ERRNO__) || defined(__clang__)
  return __builtin_sqrt$f(x);
)";

constexpr std::string_view gnu_sqrt_f32_instructions = R"(#elif defined(__SSE2__)
  __asm__("%vsqrtss %0, %d0" : "+x"(x));
  return x;
#elif defined(__aarch64__)
  __asm__("fsqrt %s0, %s0" : "+w"(x));
  return x;
#elif defined(__ARM_FP) && (__ARM_FP & 4)
  __asm__("vsqrt.f32 %0, %0" : "+t"(x));
  return x;
)";

constexpr std::string_view gnu_sqrt_f64_instructions = R"(#elif defined(__SSE2__)
  __asm__("%vsqrtsd %0, %d0" : "+x"(x));
  return x;
#elif defined(__aarch64__)
  __asm__("fsqrt %d0, %d0" : "+w"(x));
  return x;
#elif defined(__ARM_FP) && (__ARM_FP & 8)
  __asm__("vsqrt.f64 %P0, %P0" : "+w"(x));
  return x;
)";

constexpr auto helpers = std::to_array<Helper>({
    {Op::Abs, "#define $name __builtin_fabs$f\n", R"(static inline $T $name($T x) {
  $I bits;
  $memcpy(&bits, &x, sizeof bits);
  bits &= $max;
  $memcpy(&x, &bits, sizeof x);
  return x;
}
)"},
    {Op::CopySign, "#define $name __builtin_copysign$f\n", R"(static inline $T $name($T x, $T sign) {
  $I bits, sign_bits;
  $memcpy(&bits, &x, sizeof bits);
  $memcpy(&sign_bits, &sign, sizeof sign_bits);
  bits = (bits & $max) | (sign_bits & $min);
  $memcpy(&x, &bits, sizeof x);
  return x;
}
)"},
    {Op::AddOverflows, "static inline bool $name($T a, $T b) { return __builtin_add_overflow(a, b, &a); }\n",
     "static inline bool $name($T a, $T b) { return b < 0 ? a < $min - b : a > $max - b; }\n"},
    {Op::SubtractOverflows, "static inline bool $name($T a, $T b) { return __builtin_sub_overflow(a, b, &a); }\n",
     "static inline bool $name($T a, $T b) { return b < 0 ? a > $max + b : a < $min + b; }\n"},
    {Op::MultiplyOverflows, "static inline bool $name($T a, $T b) { return __builtin_mul_overflow(a, b, &a); }\n",
     R"(static inline bool $name($T a, $T b) {
  const $U x = a < 0 ? 0 - ($U)a : ($U)a, y = b < 0 ? 0 - ($U)b : ($U)b;
  const $U largest = (a < 0) != (b < 0) ? ($U)$min : ($U)$max;
  return (x | y) >> 31 != 0 && y != 0 && x > largest / y;
}
)"},
});

constexpr std::string_view punned_load = R"(static inline $T $name(const void* from) {
  $T x;
  $memcpy(&x, from, sizeof x);
  return x;
}
)";

constexpr std::string_view punned_store = "static inline void $name(void* to, $T x) { $memcpy(to, &x, sizeof x); }\n";

constexpr std::string_view overlaps =
    R"(static inline bool scaly_overlaps(uintptr_t a, size_t a_bytes, uintptr_t b, size_t b_bytes) {
  return a - b < b_bytes || b - a < a_bytes;
}
)";

std::string call(std::string_view function, Operands operands) {
  auto texts = llvm::map_range(operands, [](const Operand& operand) { return std::string_view(operand.text); });
  return fmt::format("{}({})", function, fmt::join(texts, ", "));
}

std::string bitcast(Vocabulary& vocabulary, Type from, Type to) {
  return vocabulary.helper(to, "bitcast",
                           fmt::format("static inline $T $name({} x) {{\n"
                                       "  $T y;\n"
                                       "  $memcpy(&y, &x, sizeof y);\n"
                                       "  return y;\n"
                                       "}}\n",
                                       vocabulary.type(from)));
}

// Signed overflow is undefined in C, so what may wrap is done unsigned.
std::string wrapping_arithmetic(Vocabulary& vocabulary, Op op, const Operand& a, const Operand& b) {
  std::optional<ir::Range> exact = ir::exact_range(op, a.range, b.range);
  // Two literals would be combined as ints.
  if (exact && ir::range_of(a.type.scalar).contains(*exact) && !(a.constant && b.constant))
    return fmt::format("{} {} {}", a.text, infix_operator(op), b.text);
  return fmt::format("({0})(({1}){2} {3} ({1}){4})", vocabulary.type(a.type), vocabulary.unsigned_type(a.type), a.text,
                     infix_operator(op), b.text);
}

std::string shift(Vocabulary& vocabulary, Op op, const Operand& value, const Operand& count) {
  uint64_t mask = (8 * ir::size_in_bytes(value.type.scalar)) - 1;
  std::string places =
      count.constant ? fmt::to_string(*count.constant & mask) : fmt::format("({} & {})", count.text, mask);
  std::string type = vocabulary.type(value.type);
  if (op == Op::ShiftRight) return fmt::format("({}){} >> {}", type, value.text, places);
  return fmt::format("({})(({}){} {} {})", type, vocabulary.unsigned_type(value.type), value.text, infix_operator(op),
                     places);
}

}  // namespace

std::string_view infix_operator(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Subtract: return "-";
    case Op::Multiply: return "*";
    case Op::Divide:
    case Op::Quotient: return "/";
    case Op::Remainder: return "%";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::ShiftLeft: return "<<";
    case Op::ShiftRight:
    case Op::ShiftRightLogical: return ">>";
    case Op::Equal: return "==";
    case Op::NotEqual: return "!=";
    case Op::Less: return "<";
    case Op::LessEqual: return "<=";
    default: return "";
  }
}

std::string square_root(Vocabulary& vocabulary, Type type) {
  bool is_single = type.scalar == Scalar::F32;
  if (vocabulary.dialect() == Dialect::C) {
    vocabulary.include("math.h");
    return is_single ? "sqrtf" : "sqrt";
  }
  return vocabulary.helper(type, "sqrt",
                           fmt::format("{}{}#else\n  return __builtin_sqrt$f(x);\n#endif\n}}\n", gnu_sqrt,
                                       is_single ? gnu_sqrt_f32_instructions : gnu_sqrt_f64_instructions));
}

std::string scalar_arithmetic(Vocabulary& vocabulary, Op op, Operands operands, Type result) {
  const Operand& a = operands.front();
  const Operand& b = operands.back();
  if (const auto* helper = std::ranges::find(helpers, op, &Helper::op); helper != helpers.end()) {
    std::string_view definition = vocabulary.dialect() == Dialect::Gnu ? helper->gnu : helper->plain;
    return call(vocabulary.helper(a.type, ir::info(op).name, definition), operands);
  }
  switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
      if (result.is_integer()) return wrapping_arithmetic(vocabulary, op, a, b);
      break;
    case Op::Negate:
      if (result.is_float()) return a.constant ? fmt::format("-({})", a.text) : '-' + a.text;
      return fmt::format("({})(0 - ({}){})", vocabulary.type(result), vocabulary.unsigned_type(result), a.text);
    case Op::Sqrt: return call(square_root(vocabulary, result), operands);
    case Op::Not: return '!' + a.text;
    case Op::ShiftLeft:
    case Op::ShiftRight:
    case Op::ShiftRightLogical: return shift(vocabulary, op, a, b);
    case Op::Select: return fmt::format("{} ? {} : {}", a.text, operands[1].text, b.text);
    case Op::Convert: return fmt::format("({}){}", vocabulary.type(result), a.text);
    case Op::Bitcast: return call(bitcast(vocabulary, a.type, result), operands);
    default: break;
  }
  return fmt::format("{} {} {}", a.text, infix_operator(op), b.text);
}

bool is_call_or_element(Op op) {
  return llvm::is_contained({Op::Load, Op::Sqrt, Op::Bitcast, Op::Overlaps}, op) ||
         std::ranges::count(helpers, op, &Helper::op) > 0;
}

std::string element_address(const Operand& buffer, std::string_view index) {
  return index == "0" ? buffer.text : fmt::format("{} + {}", buffer.text, index);
}

std::string scalar_load(Vocabulary& vocabulary, const Operand& buffer, std::string_view index) {
  if (!buffer.is_punned) return fmt::format("{}[{}]", buffer.text, index);
  return fmt::format("{}({})", vocabulary.helper(buffer.type.scalar, "load", punned_load),
                     element_address(buffer, index));
}

std::string scalar_store(Vocabulary& vocabulary, const Operand& buffer, std::string_view index,
                         std::string_view value) {
  if (!buffer.is_punned) return fmt::format("{}[{}] = {};", buffer.text, index, value);
  return fmt::format("{}({}, {});", vocabulary.helper(buffer.type.scalar, "store", punned_store),
                     element_address(buffer, index), value);
}

std::string overlap_test(Vocabulary& vocabulary, Operands operands) {
  auto run = [](const Operand& buffer, const Operand& count) {
    return fmt::format("(uintptr_t){0}, (size_t){1} * sizeof *{0}", buffer.text, count.text);
  };
  return fmt::format("{}({}, {})", vocabulary.helper("scaly_overlaps", overlaps), run(operands[0], operands[1]),
                     run(operands[2], operands[3]));
}

}  // namespace scalyc::emit_c
