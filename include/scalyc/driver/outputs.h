// What a build writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "scalyc/driver/compilation.h"
#include "scalyc/driver/depfile.h"
#include "scalyc/driver/output_files.h"

namespace scalyc::driver {

struct Output {
  enum class Kind : uint8_t { CSource, Object, Archive, SharedLibrary, Assembly, LlvmIr, Executable };

  Kind kind = Kind::CSource;
  std::filesystem::path path;
};

// What `-o path` means. Throws UsageError.
Output choose_output(const std::filesystem::path& path, bool is_executable, const Options& options);

// Takes the compilation from its start to the output and the files that go with it.
std::vector<OutputFile> make_output(Compilation& compilation, const Output& output, const DepfileOptions& depfile);

// The code that an object of the lowered module would hold.
std::string make_listing(Compilation& compilation, const interface::Interface& interface, emit_llvm::Format format);

}  // namespace scalyc::driver
