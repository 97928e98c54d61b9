// All that needs Clang's headers, which are slow to compile.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <string_view>
#include <vector>

#include "scalyc/import_c/importer.h"

namespace scalyc::import_c {

// A folder that exists only in memory. It holds the text that is compiled, and Clang's own headers under include/.
constexpr std::string_view virtual_folder = "/scalyc-clang";

struct Header {
  std::string_view name;
  std::string_view text;
};
llvm::ArrayRef<Header> clang_headers();

struct Job {
  std::string text;
  std::vector<std::string> options;
};

// Both throw check::CError with Clang's first error. The text to read is one #include.
Reading read_with_clang(const Job& job);
std::string compile_with_clang(const Job& job);

}  // namespace scalyc::import_c
