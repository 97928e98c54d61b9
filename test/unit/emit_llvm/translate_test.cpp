// Lanes, memory and control, from IR text through the JIT.
#include <gtest/gtest.h>

#include <array>

#include "compiled.h"
#include "scalyc/emit_llvm/jit.h"

namespace scalyc::emit_llvm {
namespace {

struct Translate : testing::TestWithParam<passes::Effort> {
  std::optional<LoadedObject> code;

  template <class Signature>
  Signature* load(std::string_view text) {
    return code.emplace(compile_text(text, "native", Format::Object, GetParam()).bytes).entry<Signature>("f");
  }
};

INSTANTIATE_TEST_SUITE_P(, Translate,
                         testing::Values(passes::Effort::None, passes::Effort::Size, passes::Effort::Speed));

TEST_P(Translate, MovesValuesAcrossLanes) {
  auto* f = load<bool(double, double, double*)>(R"(fn @f -> (bool) entry { (%a: f64, %b: f64, %out: *f64)
    %all: f64x4 = splat %a
    %some: f64x4 = pack 1:f64, %b, 3:f64, 4:f64
    %mixed: f64x4 = shuffle %all, %some, 7, 0, 5, 4
    store %out, 1, %mixed
    %third: f64 = lane %some, 2
    store %out, 0, %third
    %negative: boolx4 = less %mixed, 0:f64x4
    %any: bool = any %negative
    yield %any
  })");
  std::array<double, 5> out{};
  EXPECT_FALSE(f(9, 2, out.data()));
  EXPECT_EQ(out, (std::array<double, 5>{3, 4, 9, 2, 1}));
  EXPECT_TRUE(f(9, -2, out.data()));
}

TEST_P(Translate, StepsLoopsAndSkipsEmptyOnes) {
  auto* f = load<int64_t(int64_t, int64_t)>(R"(fn @f -> (i64) entry { (%low: i64, %high: i64)
    %a: i64, %b: i64 = for step 3 %low, %high, 100, 1000 { (%i: i64, %x: i64, %y: i64)
      %sum: i64 = add %x, %i
      yield %y, %sum
    }
    yield %a
  })");
  EXPECT_EQ(f(5, 5), 100);
  EXPECT_EQ(f(5, 6), 1000);
  EXPECT_EQ(f(1, 8), 1004);
}

TEST_P(Translate, RepeatsUntilDoneOrExits) {
  auto* collatz = load<int64_t(int64_t)>(R"(fn @f -> (i64) entry { (%start: i64)
    %last: i64, %count: i64 = repeat %start, 0 { (%n: i64, %steps: i64)
      %again: bool = not_equal %n, 1
      %next: i64, %more: i64 = if %again {
        %overflows: bool = multiply_overflows 3, %n
        if unlikely %overflows {
          exit -1
        } {
        }
        %triple: i64 = multiply %n, 3
        %up: i64 = add %triple, 1
        %down: i64 = shift_right %n, 1
        %bit: i64 = and %n, 1
        %even: bool = equal %bit, 0
        %chosen: i64 = select %even, %down, %up
        %counted: i64 = add %steps, 1
        yield %chosen, %counted
      } {
        yield %n, %steps
      }
      yield %again, %next, %more
    }
    yield %count
  })");
  EXPECT_EQ(collatz(1), 0);
  EXPECT_EQ(collatz(27), 111);
  EXPECT_EQ(collatz(INT64_MAX), -1);
}

TEST_P(Translate, CallsRecursivelyWithSeveralResults) {
  auto* fibonacci = load<int64_t(int64_t)>(R"(fn @pair -> (i64, i64) recursive { (%n: i64)
    %is_first: bool = equal %n, 0
    %a: i64, %b: i64 = if %is_first {
      yield 0, 1
    } {
      %m: i64 = subtract %n, 1
      %x: i64, %y: i64 = call @pair %m
      %sum: i64 = add %x, %y
      yield %y, %sum
    }
    yield %a, %b
  }
  fn @f -> (i64) entry { (%n: i64)
    %a: i64, %b: i64 = call @pair %n
    yield %a
  })");
  EXPECT_EQ(fibonacci(50), 12586269025);
}

TEST_P(Translate, KeepsVectorsAcrossAColdCall) {
  auto* f = load<void(double*, bool)>(R"(fn @split -> (f64x8, f64x8) cold { (%x: f64x8)
    %half: f64x8 = multiply %x, 0.5:f64x8
    %less: f64x8 = subtract %x, 1:f64x8
    yield %half, %less
  }
  fn @f -> () entry { (%data: *f64, %is_rare: bool)
    %x: f64x8 = load %data, 0
    %square: f64x8 = multiply %x, %x
    %y: f64x8 = if unlikely %is_rare {
      %half: f64x8, %less: f64x8 = call @split %x
      %sum: f64x8 = add %half, %less
      yield %sum
    } {
      yield %x
    }
    %total: f64x8 = add %y, %square
    store %data, 0, %total
  })");
  std::array<double, 8> data = {0, 2, 4, 6, 8, 10, 12, 14};
  f(data.data(), true);
  EXPECT_EQ(data, (std::array<double, 8>{-1, 6, 21, 44, 75, 114, 161, 216}));
}

TEST_P(Translate, KeepsVectorsAcrossAColdCallThatGivesAScalar) {
  auto* f = load<void(double*)>(R"(fn @double -> () { (%data: *f64)
    %x: f64x8 = load %data, 0
    %twice: f64x8 = add %x, %x
    store %data, 0, %twice
  }
  fn @last_doubled -> (f64) cold { (%data: *f64)
    call @double %data
    %last: f64 = load %data, 7
    yield %last
  }
  fn @f -> () entry { (%data: *f64)
    %x: f64x8 = load %data, 0
    %last: f64 = call @last_doubled %data
    %all: f64x8 = splat %last
    %sum: f64x8 = add %x, %all
    store %data, 0, %sum
  })");
  std::array<double, 8> data = {1, 2, 3, 4, 5, 6, 7, 8};
  f(data.data());
  EXPECT_EQ(data, (std::array<double, 8>{17, 18, 19, 20, 21, 22, 23, 24}));
}

TEST_P(Translate, ReachesTablesArraysAndAddresses) {
  auto* f = load<double(const double**, bool*)>(R"(table $squares f64 (0, 1, 4, 9)
  fn @f -> (f64) entry { (%pointers: *address, %flags: *bool)
    %nothing: *f64 = alloc 0
    %bytes: *uint8 = alloc 32
    %array: *f64 = reinterpret %bytes
    %given: *f64 = load %pointers, 1
    for 0, 4 { (%i: i64)
      %x: f64 = load %given, %i
      %square: f64 = load $squares, %i
      %sum: f64 = add %x, %square
      store %array, %i, %sum
    }
    %absent: *f64 = load %pointers, 0
    %is_null: bool = is_null %absent
    %tail: *f64 = view %given, 2, 2
    %touch: bool = overlaps %given, 2, %tail, 2
    %share: bool = overlaps %tail, 1, %given, 3
    %was: bool = load %flags, 0
    store %flags, 0, %is_null
    store %flags, 1, %touch
    store %flags, 2, %share
    %index: i64 = select %was, 1, 3
    %result: f64 = load %array, %index
    yield %result
  })");
  std::array<double, 4> given = {10, 20, 30, 40};
  std::array<const double*, 2> pointers = {nullptr, given.data()};
  std::array<bool, 3> flags = {false, true, false};
  EXPECT_EQ(f(pointers.data(), flags.data()), 49);
  EXPECT_EQ(flags, (std::array{true, false, true}));
  EXPECT_EQ(f(pointers.data(), flags.data()), 21);
}

TEST_P(Translate, CallsTheHostRuntime) {
  auto* f = load<void()>(R"(table $format uint8 (37, 46, 51, 103, 0)
  fn @scaly_print_float -> () external { (%format: *uint8, %mark: bool, %value: f64)
  }
  fn @f -> () entry {
    call @scaly_print_float $format, 1:bool, 3:f64
    call @scaly_print_float $format, 0:bool, 4:f64
  })");
  testing::internal::CaptureStdout();
  f();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "3.04");
}

}  // namespace
}  // namespace scalyc::emit_llvm
