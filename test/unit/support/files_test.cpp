#include "scalyc/support/files.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace scalyc {
namespace {

std::string failure_of_reading(const std::string& path) {
  try {
    read_file(path, 100);
  } catch (const FileError& failure) {
    return failure.what();
  }
  return "";
}

TEST(Files, ReadsEveryByteUpToTheLimit) {
  std::string bytes(200'000, '\0');
  bytes += "\r\n\xFF";
  std::string path = "reads_every_byte.tmp";
  std::ofstream(path, std::ios::binary) << bytes;
  EXPECT_EQ(read_file(path, bytes.size()), bytes);
  EXPECT_EQ(read_file(path, bytes.size() - 1), std::nullopt);
  std::filesystem::remove(path);
}

TEST(Files, TheLimitHoldsForAFileWithNoSize) { EXPECT_EQ(read_file("/dev/zero", 100'000), std::nullopt); }

TEST(Files, AFailureNamesTheFileAndTheCause) {
  EXPECT_EQ(failure_of_reading("absent.apsi"), "cannot read 'absent.apsi': No such file or directory");
  EXPECT_EQ(failure_of_reading("."), "cannot read '.': Is a directory");
}

TEST(Files, TheRuntimeIsEmbedded) {
  std::string_view constants = embedded_file("std/physics/constants.apsi").value_or("");
  EXPECT_TRUE(constants.starts_with("# Physical constants"));
  EXPECT_TRUE(constants.ends_with("\n"));
  EXPECT_EQ(embedded_file("std/absent.apsi"), std::nullopt);
}

}  // namespace
}  // namespace scalyc
