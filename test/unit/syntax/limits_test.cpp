#include <gtest/gtest.h>

#include "parsed.h"

namespace scalyc::syntax {
namespace {

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

void exceeds_limit(const std::string& text, const std::string& what) {
  Parsed parsed(text);
  ASSERT_EQ(parsed.diagnostics.all().size(), 1U) << text.substr(0, 40);
  EXPECT_EQ(parsed.diagnostics.all().front().kind, ErrorKind::Limit);
  EXPECT_EQ(parsed.diagnostics.all().front().message, what + " are nested more than 1,000 deep");
}

// `before` and `after` may surround a name 1,000 times, and no more.
void nests(std::string_view before, std::string_view after, const std::string& what) {
  auto text = [&](int depth) { return "a = " + repeated(before, depth) + "x" + repeated(after, depth); };
  EXPECT_EQ(Parsed(text(1000)).messages(), "") << text(1);
  exceeds_limit(text(1001), what);
  exceeds_limit(text(20'000), what);
}

TEST(Limits, Brackets) {
  nests("(x + ", ")", "brackets");
  nests("[", "]", "brackets");
  nests("f(", ")", "brackets");
  exceeds_limit(repeated("(", 100'000), "brackets");
}

TEST(Limits, Operators) {
  for (std::string_view prefix : {"-", "not ", "x ** ", "x if x else ", "fn() => "}) nests(prefix, "", "operators");
  for (std::string_view suffix : {".a", "[0]", "()", " as [m]"}) nests("", suffix, "operators");
}

TEST(Limits, OperatorsCountThroughBrackets) {
  exceeds_limit(repeated("(", 50) + "x" + repeated(repeated(".a", 50) + ")", 50), "operators");
  exceeds_limit(repeated(repeated("-", 50) + "(", 50) + "x" + repeated(")", 50), "operators");
}

TEST(Limits, Blocks) {
  auto blocks = [](int depth) {
    std::string text;
    for (int i = 0; i < depth; ++i) text += std::string(i, ' ') + "if x:\n";
    return text + std::string(depth, ' ') + "pass\n";
  };
  EXPECT_EQ(Parsed(blocks(1000)).messages(), "");
  exceeds_limit(blocks(1001), "blocks");
}

TEST(Limits, ChainsAndLaddersAreFlat) {
  Parsed sum("x" + repeated(" + -f(x).a", 100'000));
  ASSERT_EQ(sum.messages(), "");
  EXPECT_EQ(std::get<Chain>(std::get<Evaluate>(sum.file->statements.at(0)->node).value->node).links.size(), 100'000U);
  Parsed ladder("if x: pass\n" + repeated("elif x: pass\n", 5000));
  ASSERT_EQ(ladder.messages(), "");
  EXPECT_EQ(std::get<If>(ladder.file->statements.at(0)->node).arms.size(), 5001U);
}

TEST(Limits, ParsingStopsInAFileOfErrors) { EXPECT_EQ(Parsed(repeated("$\n", 5000)).diagnostics.all().size(), 1000U); }

}  // namespace
}  // namespace scalyc::syntax
