// Control flow, calls, memory and constants, built and run; then the text around them.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <bit>
#include <cmath>

#include "compiled.h"
#include "scalyc/ir/text.h"

namespace scalyc::emit_c {
namespace {

using testing::IsNotSubstring;
using testing::IsSubstring;
using Doubles = std::vector<double>;

constexpr std::string_view ports = "%x: *f64 = load %arg, 0\n%y: *f64 = load %res, 0\n";

constexpr std::string_view definitions = R"(table $finite f64 (0.1, -0, 5e-324, 1.7976931348623157e308)
table $special f64 (-inf, nan, 0.1)
table $empty i32 ()
fn @is_even -> (bool) recursive { (%n: i64)
  %zero: bool = equal %n, 0
  if %zero {
    exit 1:bool
  } {
  }
  %m: i64 = subtract %n, 1
  %r: bool = call @is_odd %m
  yield %r
}
fn @is_odd -> (bool) recursive { (%n: i64)
  %even: bool = call @is_even %n
  %r: bool = not %even
  yield %r
}
fn @sin -> (f64x8, boolx8, i32) cold { (%v: f64x8, %keep: boolx8, %unused: f64x8)
  %twice: f64x8 = multiply 2:f64x8, %v
  %r: f64x8 = select %keep, %v, %twice
  %flipped: boolx8 = xor %keep, 1:boolx8
  yield %r, %flipped, 7:i32
}
fn @put -> () distinct { (%to: *i64, %from: *f64)
  %v: f64 = load %from, 0
  %n: i64 = convert %v
  store %to, 0, %n
}
fn @hypot -> (f64) external { (%a: f64, %b: f64)
}
)";

constexpr auto entries = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"loops",
     R"(%a: f64, %b: f64, %kept: f64 = for step 3 1, 14, 0:f64, 1:f64, 5:f64 { (%i: i64, %p: f64, %q: f64, %k: f64)
      %sum: f64 = add %p, %q
      yield %sum, %p, %k
    }
    %flag: bool, %n: f64 = repeat 1:bool, 0:f64 { (%again: bool, %count: f64)
      %next: f64 = add %count, 1:f64
      yield %again, 0:bool, %next
    }
    store %y, 0, %a
    store %y, 1, %b
    store %y, 2, %n)"},
    {"calls", R"(%v: f64x8 = load %x, 1
    %narrow: f32x8 = convert %v
    %small: boolx8 = less %narrow, 3:f32x8
    %any: bool = any %small
    %r: f64x8 = if unlikely %any {
      %s: f64x8, %large: boolx8, %seven: i32 = call @sin %v, %small, 0:f64x8
      %t: f64x8 = select %large, %s, -1:f64x8
      yield %t
    } {
      yield 0:f64x8
    }
    store %y, 0, %r
    %even: bool = call @is_even 10
    %number: f64 = convert %even
    %four: f64 = load %x, 4
    %five: f64 = call @hypot 3:f64, %four
    store %y, 8, %number
    store %y, 9, %five)"},
    {"memory", R"(%words: *i64 = reinterpret %w
    %three: *f64 = view %x, 3, -1
    store %w, 0, 1:f64
    call @put %words, %three
    %subnormal: f64 = load %w, 0
    store %y, 0, %subnormal
    %local: *f64 = alloc 4
    %nothing: *f64 = alloc 0
    %unread: *i32 = alloc 2
    store %unread, 1, 5:i32
    %pair: f64x2 = load %x, 7
    store %local, 1, %pair
    %missing: bool = is_null %nothing
    %chosen: *f64 = select %missing, $finite, %local
    %eight: f64 = load %chosen, 2
    store %y, 1, %eight
    %null: *f64 = load %arg, 1
    %offset: i64 = convert %missing
    %still: *f64 = view %null, %offset, 0
    %is_null: bool = is_null %still
    %touch: bool = overlaps %x, 3, %three, 2
    %share: bool = overlaps %three, 1, %x, 4
    %no_table: bool = is_null $empty
    %flags: boolx4 = pack %is_null, %touch, %share, %no_table
    %numbers: f64x4 = convert %flags
    store %y, 2, %numbers
    if %is_null {
      exit 272:i32
    } {
    })"},
    {"constants", R"(%finite: f64x4 = load $finite, 0
    store %y, 0, %finite
    %special: f64x2 = load $special, 0
    store %y, 4, %special
    %tenth: f64 = load $special, 2
    store %y, 6, %tenth
    store %y, 7, inf:f64
    store %y, 8, -0:f64x2
    %single: f64 = convert 1e-45:f32
    store %y, 10, %single
    %lowest: f64 = convert -9223372036854775808
    %positive: f64 = negate -2.5:f64
    store %y, 11, %lowest
    store %y, 12, %positive)"},
    // Some versions of GCC fuse this pair of a difference and a sum even when told not to contract.
    {"strict", R"(%a: f64 = load %x, 0
    %b: f64 = load %x, 1
    %c: f64 = load %x, 2
    %d: f64 = load %x, 3
    %ac: f64 = multiply %a, %c
    %bd: f64 = multiply %b, %d
    %one: f64 = load %x, 4
    %minus_one: f64 = load %x, 5
    %first: f64 = subtract %ac, %one
    %second: f64 = add %bd, %minus_one
    store %y, 0, %first
    store %y, 1, %second)"},
});

std::string program_text() {
  std::string text(definitions);
  for (auto [name, body] : entries) text += entry_text(name, fmt::format("{}{}", ports, body), "f64");
  return text;
}

class Programs : public testing::TestWithParam<Toolchain> {};

TEST_P(Programs, GiveTheirValues) {
  Library library(emit_text(program_text(), GetParam().dialect), GetParam());
  std::array<double, 9> counting = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  auto run = [&](const std::string& entry, const double* x, size_t count, int status = 0) {
    Doubles y(count);
    double workspace = 0;
    EXPECT_EQ(library.call(entry, {x, nullptr}, {y.data()}, &workspace), status);
    return y;
  };
  EXPECT_EQ(run("loops", counting.data(), 3), (Doubles{5, 3, 2}));
  EXPECT_EQ(run("calls", counting.data(), 10), (Doubles{-1, -1, 6, 8, 10, 12, 14, 16, 1, 5}));
  EXPECT_EQ(run("memory", counting.data(), 6, 272), (Doubles{0x3p-1074, 8, 1, 0, 1, 0}));

  std::array<double, 6> near_one = {1 + 0x1p-30, 1 + 0x1p-30, 1 - 0x1p-30, 1 - 0x1p-30, 1, -1};
  EXPECT_EQ(run("strict", near_one.data(), 2), (Doubles{0, 0}));

  Doubles expected = {0.1,      -0.0,    5e-324, 1.7976931348623157e308, -INFINITY, NAN, 0.1, INFINITY, -0.0, -0.0,
                      0x1p-149, -0x1p63, 2.5};
  Doubles found = run("constants", counting.data(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_EQ(std::bit_cast<uint64_t>(found[i]), std::bit_cast<uint64_t>(expected[i])) << i;
}

INSTANTIATE_TEST_SUITE_P(, Programs,
                         testing::Values(Toolchain{"Gcc", "gcc -O3 -march=native"},
                                         Toolchain{"GccForAnyCpu", "gcc -O2"}, Toolchain{"Cpp", "g++ -O2 -x c++"},
                                         Toolchain{"Clang", "clang-22 -O3 -march=native"},
                                         Toolchain{"CheckedClang", "clang-22 -fsanitize=undefined -fsanitize-trap=all"},
                                         Toolchain{"PlainGcc", "gcc -std=c99 -pedantic -O3 -march=native", Dialect::C},
                                         Toolchain{"PlainClang", "clang-22 -std=c99 -pedantic -O2", Dialect::C},
                                         Toolchain{"PlainCpp", "g++ -pedantic -x c++", Dialect::C}),
                         [](const auto& toolchain) { return toolchain.param.name; });

TEST(Source, RefusesFlagsThatWouldChangeBits) {
  std::string source = emit_text(program_text());
  for (const char* command :
       {"gcc -ffast-math", "gcc -ffinite-math-only", "gcc -freciprocal-math", "clang-22 -ffast-math"})
    EXPECT_PRED_FORMAT2(IsSubstring, "needs IEEE 754", compile(source, fmt::format("{} -fsyntax-only", command)))
        << command;
}

TEST(Source, BuildsForAMicrocontrollerWithNoLibrary) {
  EXPECT_EQ(compile(emit_text(program_text()), "clang-22 --target=thumbv7em-none-eabihf -ffreestanding -Os -c"), "");
}

TEST(Source, ContractsOnlyIfEveryOperationMay) {
  auto with_flag = [](std::string_view flag) {
    return emit_text(fmt::format(
        "fn @f -> (f64) {{ (%x: f64)\n%p: f64 = multiply contract %x, %x\n%s: f64 = add {} %p, %x\nyield %s\n}}",
        flag));
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "fp-contract=fast", with_flag("contract"));
  EXPECT_PRED_FORMAT2(IsNotSubstring, "fp-contract=fast", with_flag(""));
}

TEST(Source, NamesVariablesAndLinesAsTheModelDoes) {
  ir::Module module = ir::parse(R"(fn @class -> () distinct { (%to: *f64, %from: *f64)
    for 0, 3 { (%i: i64)
      %v: f64 = load %from, %i
      %w: f64 = multiply %v, 0.1:f64
      store %to, %i, %w
    }
  })");
  Sources sources;
  FileId file = sources.add("models/cart.apsi", "\nfor");
  ir::Function& function = module[ir::FunctionId(0)];
  for (ir::Instruction& instruction : function.instructions)
    instruction.location = module.locations.add({{file, 1, 4}});
  for (ir::Value& value : function.values) value.name = value.type == ir::Scalar::F64 ? "θ" : "";
  std::string source = emit(Variant{.module = &module}, {.sources = &sources});
  EXPECT_EQ(source.substr(source.find("\n/* cart.apsi")), R"(
/* cart.apsi:2 */
static void scaly_fn_class(double* SCALY_RESTRICT v1, const double* SCALY_RESTRICT v2) {
  /* cart.apsi:2: for */
  for (int64_t v3 = 0; v3 < 3; v3 += 1) {
    const double θ_1 = v2[v3];
    const double θ_2 = θ_1 * 0.1;
    v1[v3] = θ_2;
  }
}
)");
}

TEST(Source, ChoosesAVariantAndSharesWhatIsTheSame) {
  std::deque<ir::Module> modules;
  std::vector<Variant> variants;
  for (unsigned lanes : {1, 2, 4, 8}) {
    std::string body = fmt::format("{}%t: f64 = call @first\nstore %y, 0, 1:{}\nstore %y, 0, %t", ports,
                                   ir::to_string({ir::Scalar::F64, std::min(lanes, 4U)}));
    modules.push_back(ir::parse("table $t f64 (2.5)\nfn @first -> (f64) {\n%t: f64 = load $t, 0\nyield %t\n}\n" +
                                entry_text("fill", body, "f64")));
    variants.push_back({lanes, &modules.back()});
  }
  std::string source = emit(variants, {});
  EXPECT_EQ(llvm::StringRef(source).count("static const double"), 1U);
  EXPECT_EQ(llvm::StringRef(source).count("static double scaly_fn_first"), 1U);
  EXPECT_PRED_FORMAT2(IsSubstring, "#if SCALY_LANES == 4 || SCALY_LANES == 8\nint fill(", source);
  for (auto [lanes, sum] : {std::pair(1, 2.5), {2, 3.5}, {8, 5.5}}) {
    std::array<double, 4> y{};
    Library(source, {.command = fmt::format("clang-22 -DSCALY_LANES={}", lanes)}).call("fill", {nullptr}, {y.data()});
    EXPECT_EQ(y[0] + y[1] + y[2] + y[3], sum);
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "must be 1, 2, 4 or 8", compile(source, "gcc -fsyntax-only -DSCALY_LANES=3"));
}

}  // namespace
}  // namespace scalyc::emit_c
