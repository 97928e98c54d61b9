#pragma once

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "scalyc/support/files.h"

namespace scalyc::driver {

// A test with an empty folder of its own.
struct InFolder : testing::Test {
  std::filesystem::path folder;

  InFolder() {
    llvm::SmallString<128> path;
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("driver_test", path));
    folder = path.c_str();
  }
  ~InFolder() override { std::filesystem::remove_all(folder); }

  void write(const std::filesystem::path& name, std::string_view bytes) const { std::ofstream(folder / name) << bytes; }
  std::string read(const std::filesystem::path& name) const {
    return read_file(folder / name, UINT64_MAX).value_or("");
  }

  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
      if (!entry.is_directory()) names.insert(entry.path().lexically_relative(folder));
    return names;
  }
};

}  // namespace scalyc::driver
