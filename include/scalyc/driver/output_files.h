#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <filesystem>
#include <string>

namespace scalyc::driver {

// Permissions, before the umask.
enum class FileMode : uint16_t { Private = 0600, Plain = 0666, Executable = 0777 };

struct OutputFile {
  std::filesystem::path path;
  std::string bytes;
  FileMode mode = FileMode::Plain;
};

// Makes missing folders and replaces each file atomically, but none until all are written. Throws FileError.
void write_files(llvm::ArrayRef<OutputFile> files);

}  // namespace scalyc::driver
