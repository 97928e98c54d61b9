#include "scalyc/driver/output_files.h"

#include "folder.h"

namespace scalyc::driver {
namespace {

namespace fs = std::filesystem;
using OutputFiles = InFolder;

TEST_F(OutputFiles, MakeFoldersAndLeaveNothingElse) {
  write_files({{folder / "a/100%/x.c", "source"}, {folder / "a/x", "program", FileMode::Executable}});
  EXPECT_EQ(files(), (std::set<std::string>{"a/100%/x.c", "a/x"}));
  EXPECT_EQ(read("a/100%/x.c"), "source");
  EXPECT_NE(fs::status(folder / "a/x").permissions() & fs::perms::owner_exec, fs::perms::none);
}

TEST_F(OutputFiles, AreAllKeptIfOneCannotBeWritten) {
  write("x.c", "old");
  fs::create_directory(folder / "x.h");
  EXPECT_THROW(write_files({{folder / "x.c", "new"}, {folder / "x.h", "new"}}), FileError);
  EXPECT_EQ(files(), std::set<std::string>{"x.c"});
  EXPECT_EQ(read("x.c"), "old");
}

TEST_F(OutputFiles, AreWrittenThroughLinks) {
  write("real.c", "old");
  fs::create_symlink("real.c", folder / "link.c");
  write_files(OutputFile{folder / "link.c", "new"});
  EXPECT_TRUE(fs::is_symlink(folder / "link.c"));
  EXPECT_EQ(read("real.c"), "new");
}

}  // namespace
}  // namespace scalyc::driver
