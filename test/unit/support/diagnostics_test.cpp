#include "scalyc/support/diagnostics.h"

#include <gtest/gtest.h>

namespace scalyc {
namespace {

// A file named m.apsi, with messages about it.
struct Report {
  Sources sources;
  FileId file;
  Diagnostics diagnostics;

  explicit Report(std::string text) : file(sources.add("m.apsi", std::move(text))) {}

  Span find(std::string_view part) const {
    auto begin = static_cast<uint32_t>(sources[file].text.find(part));
    return {file, begin, static_cast<uint32_t>(begin + part.size())};
  }
  std::string show(Diagnostic diagnostic, bool color = false) {
    diagnostics.report(std::move(diagnostic));
    return render_text(diagnostics, sources, color);
  }
};

TEST(Diagnostics, DropsRepeats) {
  Report report("a b");
  report.diagnostics.report(warning(report.find("a"), "odd"));
  report.diagnostics.report(warning(report.find("a"), "odd"));
  report.diagnostics.report(warning(report.find("b"), "odd"));
  EXPECT_FALSE(report.diagnostics.has_errors());
  report.diagnostics.report(error(ErrorKind::Name, report.find("a"), "unknown"));
  EXPECT_TRUE(report.diagnostics.has_errors());
  EXPECT_EQ(report.diagnostics.all().size(), 3U);
}

TEST(RenderText, UnderlinesTheSpanAndItsLabels) {
  Report report("\n    let sum = p + vv\n");
  EXPECT_EQ(report.show(error(ErrorKind::Unit, report.find("+"), "cannot add")
                            .label(report.find("p"))
                            .label(report.find("vv"), "a Velocity")
                            .hint("multiply by a Time")),
            "m.apsi:2:17: error: UnitError: cannot add\n"
            "    let sum = p + vv\n"
            "              ~ ^ ~~\n"
            "                  a Velocity\n"
            "  hint: multiply by a Time\n");
}

TEST(RenderText, OtherLinesBecomeNotes) {
  Report report("one\ntwo\nsix");
  EXPECT_EQ(
      report.show(warning(report.find("two"), "odd").label(report.find("one"), "was").note(report.find("six"), "is")),
      "m.apsi:2:1: warning: odd\ntwo\n^^^\n"
      "m.apsi:1:1: note: was\none\n^^^\n"
      "m.apsi:3:1: note: is\nsix\n^^^\n");
}

TEST(RenderText, TheCaretLinesUpAfterTabsAndWideCharacters) {
  Report report("\tθ 倍\tx");
  EXPECT_EQ(report.show(warning(report.find("x"), "here")), "m.apsi:1:6: warning: here\n\tθ 倍\tx\n\t    \t^\n");
}

TEST(RenderText, PointsPastTheEndOfALine) {
  Report report("if a\r\n");
  EXPECT_EQ(report.show(warning({report.file, 4, 4}, "here")), "m.apsi:1:5: warning: here\nif a\n    ^\n");
}

TEST(RenderText, ShowsAWindowOfALongLine) {
  Report report(std::string(5000, 'a') + "X" + std::string(5000, 'b'));
  EXPECT_EQ(report.show(warning(report.find("X"), "here")), "m.apsi:1:5001: warning: here\n..." + std::string(80, 'a') +
                                                                "X" + std::string(79, 'b') + "...\n" +
                                                                std::string(83, ' ') + "^\n");
}

TEST(RenderText, ShowsOnlyValidText) {
  Report report("\x1b\xFFx");
  EXPECT_EQ(report.show(warning(report.find("x"), "bell\a")), "m.apsi:1:3: warning: bell\uFFFD\n\uFFFD\uFFFDx\n  ^\n");
}

TEST(RenderText, NamesTheCompilerWhereThereIsNoPlace) {
  EXPECT_EQ(Report("").show(error(ErrorKind::Export, {}, "none")), "scalyc: error: ExportError: none\n");
  EXPECT_EQ(Report("").show(warning({}, "odd"), /*color=*/true),
            "\x1b[1mscalyc:\x1b[0m \x1b[1;35mwarning:\x1b[0m \x1b[1modd\x1b[0m\n");
}

TEST(RenderText, CountsTheErrorsThatItLeavesOut) {
  Report report("");
  std::string text;
  for (int i = 1; i <= 25; ++i) text = report.show(error(ErrorKind::Type, {}, std::to_string(i)));
  EXPECT_TRUE(text.ends_with("TypeError: 20\nscalyc: note: only the first 20 of 25 errors are shown\n")) << text;
}

TEST(RenderJson, GivesEveryPart) {
  Report report("θ + yy");
  report.diagnostics.report(error(ErrorKind::Name, report.find("yy"), "no \"yy\"\xFF").hint("h").note({}, "n"));
  EXPECT_EQ(render_json(report.diagnostics, report.sources),
            R"([{"severity":"error","kind":"NameError","message":"no \"yy\"\ufffd","file":"m.apsi","line":1,)"
            R"("column":5,"end_line":1,"end_column":7,"labels":[],"hints":["h"],"notes":[{"message":"n"}]}])"
            "\n");
}

TEST(DidYouMean, OffersOnlyANearName) {
  EXPECT_EQ(did_you_mean("sped", {"span", "speed"}), "did you mean 'speed'?");
  EXPECT_EQ(did_you_mean("sqtr", {"sqrt"}), "did you mean 'sqrt'?");
  EXPECT_EQ(did_you_mean("n", {"m", "N"}), "did you mean 'N'?");
  EXPECT_EQ(did_you_mean("cat", {"hat", "bat"}), "did you mean 'bat'?");
  EXPECT_EQ(did_you_mean("x", {"y", "xy"}), "");
  EXPECT_EQ(did_you_mean("torque", {"speed", "torque"}), "");
}

}  // namespace
}  // namespace scalyc
