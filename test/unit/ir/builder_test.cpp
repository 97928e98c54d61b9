#include "scalyc/ir/builder.h"

#include <gtest/gtest.h>

namespace scalyc::ir {
namespace {

struct BuilderTest : testing::Test {
  Module module;
  Function function;
  Builder builder{module, function};
  ValueId x = builder.parameter(Scalar::F64);
  ValueId n = builder.parameter(Scalar::I64);

  ValueId real(double value) { return builder.real(value, Scalar::F64); }
};

TEST_F(BuilderTest, KeepsFloatArithmeticThatCanChangeABit) {
  EXPECT_NE(builder.add(x, real(0.0)), x);
  EXPECT_EQ(builder.add(x, real(-0.0)), x);
  EXPECT_FALSE(function.real(builder.multiply(x, real(0.0))));
  EXPECT_FALSE(function.integer(builder.equal(x, x)));
  EXPECT_TRUE(function.definition(builder.apply(Op::Divide, x, real(3.0)), Op::Divide));
  EXPECT_EQ(builder.apply(Op::Divide, x, real(4.0)), builder.multiply(real(0.25), x));
}

TEST_F(BuilderTest, ReusesOnlyWhatIsInScope) {
  ValueId inner;
  builder.when(builder.less(x, real(1.0)), [&] { inner = builder.multiply(x, x); });
  ValueId outer = builder.multiply(x, x);
  EXPECT_NE(outer, inner);
  builder.for_each(n, [&](ValueId) { EXPECT_EQ(builder.multiply(x, x), outer); });
}

TEST_F(BuilderTest, FindsTheLengthOfAMovingWindow) {
  ValueId start = builder.multiply(n, 6);
  EXPECT_EQ(function.integer(builder.subtract(builder.add(start, 10), builder.add(start, 6))), 4);
}

TEST_F(BuilderTest, ComparesAnIndexWithItsLoopsEnd) {
  builder.for_each(n, [&](ValueId i) {
    EXPECT_EQ(function.integer(builder.less(i, n)), 1);
    EXPECT_FALSE(function.integer(builder.less(builder.add(i, 1), n)));
  });
}

TEST_F(BuilderTest, DoesNotAssumeThatASumCannotWrap) {
  EXPECT_FALSE(function.integer(builder.less(n, builder.add(n, 1))));
}

}  // namespace
}  // namespace scalyc::ir
