// Every op, on awkward values, against ir::evaluate.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <map>

#include "compiled.h"
#include "scalyc/ir/affine.h"
#include "scalyc/ir/evaluate.h"

namespace scalyc::emit_c {
namespace {

using ir::Bits;
using ir::Op;
using ir::Scalar;
using ir::Type;
using enum Scalar;

constexpr int64_t sample_count = 16;
constexpr int64_t row_count = sample_count * sample_count;  // every pair

struct Build {
  Toolchain toolchain;
  unsigned lanes = 1;
};

struct Case {
  Op op;
  std::vector<Scalar> operands;
  Scalar result;
};

std::vector<Case> all_cases(unsigned lanes) {
  std::vector<Case> cases;
  auto add = [&](std::initializer_list<Op> ops, std::initializer_list<Scalar> types,
                 std::optional<Scalar> result = {}) {
    for (Op op : ops)
      for (Scalar type : types) cases.push_back({op, std::vector(ir::info(op).operands, type), result.value_or(type)});
  };
  add({Op::Add, Op::Subtract, Op::Multiply, Op::Negate}, {I32, I64, F32, F64});
  add({Op::Divide, Op::Abs, Op::Sqrt, Op::CopySign}, {F32, F64});
  add({Op::And, Op::Or, Op::Xor}, {Bool, I32, I64});
  add({Op::Not, Op::Equal, Op::NotEqual}, {Bool});
  add({Op::ShiftLeft, Op::ShiftRight, Op::ShiftRightLogical}, {I32, I64});
  add({Op::Equal, Op::NotEqual, Op::Less, Op::LessEqual}, {I32, I64, F32, F64}, Bool);
  for (Scalar type : {Bool, I32, I64, F32, F64}) cases.push_back({Op::Select, {Bool, type, type}, type});
  for (Scalar to : {I32, I64, F32, F64}) add({Op::Convert}, {Bool, I32, I64, F32, F64}, to);
  add({Op::Convert}, {I8, U16, U32}, I64);
  add({Op::Convert}, {U8, I16}, F32);
  add({Op::Convert}, {I64, F64}, U8);
  add({Op::Convert}, {I32}, I16);
  for (auto [from, to] : {std::pair(F32, I32), {I32, F32}, {F64, I64}, {I64, F64}}) add({Op::Bitcast}, {from}, to);
  if (lanes == 1) {
    add({Op::Quotient, Op::Remainder}, {I64});
    add({Op::AddOverflows, Op::SubtractOverflows, Op::MultiplyOverflows}, {I64}, Bool);
  }
  return cases;
}

Bits sample(Scalar scalar, int64_t index) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr std::array<double, sample_count> reals = {0,     -0.0,   1,    -1,     0.1, -2.75, 200.5, 16777217,
                                                      1e-40, 5e-324, 3e38, -1e300, inf, -inf,  NAN,   -2147483000};
  constexpr std::array<int64_t, sample_count> integers = {
      0,   1,         -1,        2,          -7,        31,        33,        64,
      200, INT32_MAX, INT32_MIN, 3037000500, 1LL << 32, INT64_MAX, INT64_MIN, (1LL << 53) + 1};
  if (scalar == Bool) return index % 3 == 0 ? 1 : 0;
  return ir::is_float(scalar) ? ir::float_bits(scalar, reals[index]) : ir::integer_bits(scalar, integers[index]);
}

bool is_defined(const Case& test, Bits a, Bits b) {
  if (test.op == Op::Quotient || test.op == Op::Remainder) return b != 0 && (a != 1ULL << 63U || b != UINT64_MAX);
  if (test.op != Op::Convert || !ir::is_float(test.operands[0]) || ir::is_float(test.result)) return true;
  double value = ir::float_value(test.operands[0], a);
  ir::Range range = ir::range_of(test.result);
  return value >= static_cast<double>(range.low) && value < static_cast<double>(range.high);
}

std::array<Bits, 3> operands_in_row(const Case& test, int64_t row) {
  std::array indices = {row % sample_count, row / sample_count, (row + 5) % sample_count};
  std::array<Bits, 3> operands{};
  for (size_t i = 0; i < test.operands.size(); ++i) operands[i] = sample(test.operands[i], indices[i]);
  return is_defined(test, operands[0], operands[1]) ? operands : std::array<Bits, 3>{0, 1, 0};
}

// Vectors of Bools cannot be loaded or stored. They come from integers of both widths, so that masks are converted.
Scalar stored_as(Scalar scalar, size_t position) {
  if (scalar != Bool) return scalar;
  return position == 0 ? I64 : I32;
}

std::string case_text(const Case& test, unsigned lanes) {
  auto vector = [&](Scalar scalar) { return ir::to_string(Type(scalar, lanes)); };
  std::string text;
  std::vector<std::string> names;
  for (size_t i = 0; i < test.operands.size(); ++i) {
    Scalar stored = stored_as(test.operands[i], i);
    text += fmt::format("%p: *{1} = load %arg, {0}\n%{0}: {2} = load %p, %i\n", i, ir::name_of(stored), vector(stored));
    if (test.operands[i] == Bool)
      text += fmt::format("%{0}: {1} = not_equal %{0}, 0:{2}\n", i, vector(Bool), vector(stored));
    names.push_back(fmt::format("%{}", i));
  }
  Scalar stored = stored_as(test.result, 0);
  text += fmt::format("%r: {} = {} {}\n", vector(test.result), ir::info(test.op).name, fmt::join(names, ", "));
  if (test.result == Bool) text += fmt::format("%r: {} = convert %r\n", vector(stored));
  return text + fmt::format("%out: *{} = load %res, 0\nstore %out, %i, %r", ir::name_of(stored));
}

void expect_case(const Library& library, const std::string& entry, const Case& test, unsigned lanes) {
  std::array<std::array<Bits, row_count>, 3> inputs{};
  std::array<Bits, row_count> output{};
  for (int64_t row = 0; row < row_count; ++row)
    for (size_t i = 0; i < test.operands.size(); ++i)
      ir::write_element(stored_as(test.operands[i], i), inputs[i].data(), row, operands_in_row(test, row)[i]);
  for (int64_t row = 0; row < row_count; row += lanes)
    library.call(entry, {inputs[0].data(), inputs[1].data(), inputs[2].data(), &row}, {output.data()});
  auto is_nan = [&](Bits bits) { return ir::is_float(test.result) && std::isnan(ir::float_value(test.result, bits)); };
  for (int64_t row = 0; row < row_count; ++row) {
    auto [a, b, c] = operands_in_row(test, row);
    Bits expected = ir::evaluate(test.op, test.operands[0], test.result, a, b, c);
    Bits found = ir::read_element(stored_as(test.result, 0), output.data(), row);
    if (is_nan(expected) && is_nan(found)) continue;
    ASSERT_EQ(found, expected) << fmt::format("{} from {} to {} of {:#x}, {:#x}", ir::info(test.op).name,
                                              ir::name_of(test.operands[0]), ir::name_of(test.result), a, b);
  }
}

// The lanes that a shuffle picks: parts, joins, and permutations that keep, narrow or widen the vector.
std::vector<std::vector<int>> all_picks(int lanes) {
  std::vector<std::vector<int>> all;
  for (int count = 2; count <= 16; count *= 2) {
    auto add = [&](int first, int stride) {
      all.emplace_back();
      for (int lane = 0; lane < count; ++lane) all.back().push_back((first + (stride * lane)) % (2 * lanes));
    };
    add(3, 5);
    add(0, 1);
    if (count < lanes) add((2 * lanes) - count, 1);
  }
  return all;
}

// Stores the results of ops across lanes one after another, and says what they should be if x[i] is i.
std::string across_lanes_text(Scalar scalar, int lanes, std::vector<int>& expected) {
  auto vector = [&](size_t count) { return ir::to_string(Type(scalar, count)); };
  std::string text =
      fmt::format("%x: *{0} = load %arg, 0\n%y: *{0} = load %res, 0\n%a: {1} = load %x, 0\n%b: {1} = load %x, {2}\n",
                  vector(1), vector(lanes), lanes);
  auto add = [&](const std::string& instruction, const std::vector<int>& values) {
    text += fmt::format("%r: {} = {}\nstore %y, {}, %r\n", vector(values.size()), instruction, expected.size());
    expected.insert(expected.end(), values.begin(), values.end());
  };
  text += fmt::format("%s: {0} = lane %a, 1\n%t: {0} = lane %b, 0\n", vector(1));
  add("splat %s", std::vector(lanes, 1));
  std::vector packed(lanes, lanes);
  packed.front() = 1;
  add(fmt::format("pack %s, {}", fmt::join(std::vector<std::string>(lanes - 1, "%t"), ", ")), packed);
  for (const auto& picks : all_picks(lanes)) add(fmt::format("shuffle %a, %b, {}", fmt::join(picks, ", ")), picks);
  for (int wanted : {0, lanes - 1, lanes}) {
    text += fmt::format("%m: boolx{} = equal %a, {}:{}\n%any: bool = any %m\n%last: bool = lane %m, {}\n", lanes,
                        wanted, vector(lanes), lanes - 1);
    add("convert %any", {wanted < lanes ? 1 : 0});
    text += fmt::format("%m: boolx{} = splat %last\n", lanes);
    add("convert %m", std::vector(lanes, wanted == lanes - 1 ? 1 : 0));
  }
  return text;
}

class Ops : public testing::TestWithParam<Build> {};

TEST_P(Ops, AgreeWithTheEvaluator) {
  const auto& [toolchain, lanes] = GetParam();
  std::vector<Case> cases = all_cases(lanes);
  std::string text;
  for (size_t i = 0; i < cases.size(); ++i)
    text += entry_text(fmt::format("case{}", i),
                       "%row: *i64 = load %arg, 3\n%i: i64 = load %row, 0\n" + case_text(cases[i], lanes));
  std::map<Scalar, std::vector<int>> across;
  if (lanes > 1)
    for (Scalar scalar : {F32, F64, I64})
      text += entry_text(ir::name_of(scalar), across_lanes_text(scalar, static_cast<int>(lanes), across[scalar]));
  Library library(emit_text(text, toolchain.dialect), toolchain);

  for (size_t i = 0; i < cases.size(); ++i) expect_case(library, fmt::format("case{}", i), cases[i], lanes);
  for (const auto& [scalar, expected] : across) {
    std::array<Bits, 32> x{};
    std::vector<Bits> y(expected.size());
    for (int64_t i = 0; i < 32; ++i) ir::write_element(scalar, x.data(), i, ir::evaluate(Op::Convert, I64, scalar, i));
    library.call(std::string(ir::name_of(scalar)), {x.data()}, {y.data()});
    std::vector<int> found(expected.size());
    for (int64_t i = 0; i < std::ssize(found); ++i)
      found[i] = static_cast<int>(ir::evaluate(Op::Convert, scalar, I64, ir::read_element(scalar, y.data(), i)));
    EXPECT_EQ(found, expected) << ir::name_of(scalar);
  }
}

std::vector<Build> builds() {
  std::string checked = " -fsanitize=undefined -fsanitize-undefined-trap-on-error";
  Toolchain gcc = {"Gcc", "gcc -O1 -march=native"};
  Toolchain clang = {"Clang", "clang-22 -O1 -march=native"};
  Toolchain plain = {"PlainC", "gcc -std=c99 -pedantic" + checked, Dialect::C};
  return {{gcc, 2},
          {gcc, 4},
          {gcc, 8},
          {gcc, 16},
          {clang, 1},
          {clang, 8},
          {plain, 1},
          {plain, 4},
          {{"CheckedGcc", "gcc" + checked}, 1},
          {{"UnoptimisedGcc", "gcc -march=native"}, 16},
          {{"CppForAnyCpu", "g++ -x c++"}, 8}};
}

INSTANTIATE_TEST_SUITE_P(, Ops, testing::ValuesIn(builds()), [](const auto& build) {
  return fmt::format("{}x{}", build.param.toolchain.name, build.param.lanes);
});

}  // namespace
}  // namespace scalyc::emit_c
