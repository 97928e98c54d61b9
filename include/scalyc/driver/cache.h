// Compiled programs, kept between runs. Nothing here fails: a cache that cannot be used is an empty one.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "scalyc/check/check.h"
#include "scalyc/driver/options.h"

namespace scalyc::driver {

struct CachedProgram {
  std::string messages;  // the warnings and notes, as they were shown
  std::string object;
};

class Cache {
 public:
  explicit Cache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Only if this user stored it under this key, and every input is as it was.
  std::optional<CachedProgram> find(std::string_view key) const;
  void store(std::string_view key, llvm::ArrayRef<check::Result::Input> inputs, const CachedProgram& program) const;
  // Removes only the cache's own files. Unlike the rest, it throws FileError.
  void clear() const;

 private:
  std::filesystem::path entry_path(std::string_view key) const;
  std::filesystem::path secret_path() const;
  std::optional<std::string> read_secret() const;
  std::string make_secret() const;

  std::filesystem::path folder_;
};

// Where the environment puts the cache, if anywhere.
std::optional<std::filesystem::path> cache_folder();

// All that a program's code and messages depend on, other than the contents of files.
std::string cache_key(const Options& options);

}  // namespace scalyc::driver
