#include "scalyc/support/source.h"

#include <gtest/gtest.h>

#include "scalyc/support/text.h"

namespace scalyc {
namespace {

TEST(Sources, ColumnsCountCharacters) {
  Sources sources;
  FileId file = sources.add("m.apsi", "\uFEFFlet a\r\nαβ + δ\n");
  EXPECT_EQ(sources.text({file, 0, 3}), "let");
  EXPECT_EQ(sources.describe({file, 0, 3}), "m.apsi:1:1");
  EXPECT_EQ(sources.text({file, 14, 16}), "δ");
  EXPECT_EQ(sources.describe({file, 14, 16}), "m.apsi:2:6");
  EXPECT_EQ(sources.describe({file, 17, 17}), "m.apsi:3:1");
  EXPECT_EQ(sources.describe({}), "scalyc");
}

TEST(Sources, LinesLackTheirEnding) {
  Sources sources;
  FileId file = sources.add("m.apsi", "one\r\n\nlast");
  EXPECT_EQ(sources.text(sources.line({file, 1, 2})), "one");
  EXPECT_EQ(sources.text(sources.line({file, 5, 5})), "");
  EXPECT_EQ(sources.text(sources.line({file, 10, 10})), "last");
}

TEST(Sources, EveryColumnOfALongLineIsRight) {
  constexpr uint32_t characters = 400'000;
  std::string text = "x\n";
  for (uint32_t i = 0; i < characters; ++i) text += "倍";
  Sources sources;
  FileId file = sources.add("m.apsi", text);
  for (uint32_t i = 0; i <= characters; ++i) ASSERT_EQ(sources.position({file, 2 + 3 * i, 2 + 3 * i}).column, i + 1);
}

TEST(Text, PrintableReplacesWhatCouldHarmATerminal) {
  EXPECT_EQ(printable("a\tθ"), "a\tθ");
  EXPECT_EQ(printable("\x1b[2J\n\xFF\xCE"), "\uFFFD[2J\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(printable("αβγδ", 2), "αβ...");
  EXPECT_EQ(printable("αβ", 2), "αβ");
}

}  // namespace
}  // namespace scalyc
