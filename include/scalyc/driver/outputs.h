// What a build writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "scalyc/driver/compilation.h"
#include "scalyc/driver/output_files.h"

namespace scalyc::driver {

struct Output {
  enum class Kind : uint8_t { CSource, Object, Archive, SharedLibrary, Assembly, LlvmIr, Executable };

  Kind kind = Kind::CSource;
  std::filesystem::path path;
};

// What `-o path` means. Throws UsageError.
Output choose_output(const std::filesystem::path& path, bool is_executable, const Options& options);

// Takes the compilation from its start to the output and its header, if it has one.
std::vector<OutputFile> make_output(Compilation& compilation, const Output& output);

}  // namespace scalyc::driver
