#include "scalyc/ir/text.h"

#include <gtest/gtest.h>

#include "scalyc/ir/verify.h"

namespace scalyc::ir {
namespace {

TEST(Text, PrintsWhatItParsed) {
  std::string text = R"(table $0 f64 (0.1, -inf)
fn @half -> (f32) pure { (%0: f32)
  %1: f32 = multiply contract %0, 0.5:f32
  yield %1
}

fn @total -> (f64) entry distinct { (%0: *f64, %1: i64)
  %2: bool = less %1, 100
  check IndexError %2
  %3: f64 = for independent step 2 0, %1, 0:f64 { (%4: i64, %5: f64)
    %6: f64x2 = load %0, %4
    %7: f64 = lane %6, 1
    %8: f64 = add %5, %7
    yield %8
  }
  %9: f64 = if unlikely %2 {
    %10: f32 = call @half 1e-10:f32
    %11: f64 = load $0, 1
    yield %11
  } {
    yield %3
  }
  yield %9
}
)";
  Module module = parse(text);
  verify(module);
  EXPECT_EQ(print(module), text);
}

TEST(Text, NamesTheLineOfAMistake) {
  try {
    parse("fn @f -> () {\n  %0: i64 = add %1, 1\n}");
    FAIL();
  } catch (const std::invalid_argument& problem) {
    EXPECT_STREQ(problem.what(), "line 2: %1 is not defined");
  }
}

TEST(Verify, RejectsMixedTypes) {
  EXPECT_THROW(verify(parse("fn @f -> () { (%0: f64)\n %1: f64 = add %0, 1\n}")), CompilerBug);
}

TEST(Verify, RejectsAValueThatLeftItsRegion) {
  EXPECT_THROW(verify(parse("fn @f -> (i64) { (%0: bool)\n if %0 {\n %1: i64 = add 1, 1\n } {\n }\n yield %1\n}")),
               CompilerBug);
}

}  // namespace
}  // namespace scalyc::ir
