#include "scalyc/interface/c_text.h"

#include <gtest/gtest.h>

namespace scalyc::interface {
namespace {

using ir::Scalar;

TEST(CText, KeepsCommonLettersAndSpellsOutTheRest) {
  EXPECT_EQ(c_identifier("Δt_θ2"), "Δt_θ2");
  EXPECT_EQ(c_identifier("𝑥 a.b"), "u1D465_a_b");
}

TEST(CText, ACommentCannotEndNestOrSplice) {
  EXPECT_EQ(comment_text("a*/b/*/"), "a* /b/ * /");
  EXPECT_EQ(comment_text("?\?/"), "? ?/");
  EXPECT_EQ(comment_text("a\nb\\"), "a\uFFFDb\\.");
}

TEST(CText, AStringKeepsEveryByte) { EXPECT_EQ(string_literal("\"%s\\\n1?\?/é"), R"("\"%s\\\0121\?\?/\303\251")"); }

TEST(CText, LiteralsAreShortAndOfTheirType) {
  EXPECT_EQ(c_literal(Scalar::F64, ir::float_bits(Scalar::F64, 0.1)), "0.1");
  EXPECT_EQ(c_literal(Scalar::F64, ir::float_bits(Scalar::F64, -0.0)), "-0.0");
  EXPECT_EQ(c_literal(Scalar::F64, 1), "5e-324");
  EXPECT_EQ(c_literal(Scalar::F32, ir::float_bits(Scalar::F32, 0.1)), "0.1f");
  EXPECT_EQ(c_literal(Scalar::F32, ir::float_bits(Scalar::F32, 3)), "3.0f");
  EXPECT_EQ(c_literal(Scalar::I64, 1ULL << 63U), "INT64_MIN");
}

TEST(CText, KnowsReservedNames) {
  for (const char* name : {"switch", "template", "strlen", "sinf", "y1", "main", "int32_t", "INT64_MAX", "__x", "read"})
    EXPECT_TRUE(is_reserved(name)) << name;
  for (const char* name : {"step", "energy", "interval_t", "my_switch", "INTERVAL_MAX"})
    EXPECT_FALSE(is_reserved(name)) << name;
}

}  // namespace
}  // namespace scalyc::interface
