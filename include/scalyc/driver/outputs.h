// What a build writes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "scalyc/driver/compilation.h"
#include "scalyc/driver/depfile.h"
#include "scalyc/driver/output_files.h"
#include "scalyc/driver/size_report.h"

namespace scalyc::driver {

struct Output {
  enum class Kind : uint8_t { CSource, Object, Archive, SharedLibrary, Assembly, LlvmIr, Ptx, Executable };

  Kind kind = Kind::CSource;
  std::filesystem::path path;
  bool has_stack_usage = false;  // in a .su file beside it

  bool holds_object() const { return kind == Kind::Object || kind == Kind::Archive || kind == Kind::SharedLibrary; }
};

struct Build {
  std::vector<OutputFile> files;
  SizeReport sizes;  // of an object or of C source
};

// What `-o path` means. Throws UsageError.
Output choose_output(const std::filesystem::path& path, bool is_executable, const Options& options);

// Takes the compilation from its start to the output and the files that go with it.
Build make_output(Compilation& compilation, const Output& output, const DepfileOptions& depfile);

// Likewise to an object, of which only the sizes are kept.
SizeReport measure_library(Compilation& compilation);

// The code that an object of the lowered module would hold.
std::string make_listing(Compilation& compilation, const interface::Interface& interface, emit_llvm::Format format);

}  // namespace scalyc::driver
