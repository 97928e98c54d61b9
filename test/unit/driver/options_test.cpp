#include "scalyc/driver/options.h"

#include <gtest/gtest.h>

namespace scalyc::driver {
namespace {

using Words = std::vector<std::string>;

std::pair<std::string, Words> split(const std::string& word) {
  Options options;
  options.set_model(word);
  return {options.path, options.model.chosen};
}

TEST(Options, SplitTheModelFromItsNames) {
  EXPECT_EQ(split("a/m.apsi:f,g,f"), std::pair(std::string("a/m.apsi"), Words{"f", "g"}));
  EXPECT_EQ(split("12:30/m.apsi"), std::pair(std::string("12:30/m.apsi"), Words{}));
  EXPECT_THROW(split("m.apsi:f,"), UsageError);
}

TEST(Options, AreSpelledWithoutFolders) {
  Options options{.model = {.definitions = {"N=3"}, .import_folders = {"lib"}, .fast = true}, .lanes = 4};
  EXPECT_EQ(options.spelled(), (Words{"--cpu", "generic", "--fast", "--lanes", "4", "--dialect", "gnu", "-D", "N=3"}));
}

}  // namespace
}  // namespace scalyc::driver
