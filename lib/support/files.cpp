#include "scalyc/support/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace scalyc {

std::optional<std::string> read_file(const std::string& path, uint64_t limit) {
  std::string contents;
  // A pipe or a device has no size, so the limit is checked while reading too.
  std::error_code no_size;
  if (uint64_t size = std::filesystem::file_size(path, no_size); !no_size) {
    if (size > limit) return std::nullopt;
    contents.reserve(size);
  }
  std::ifstream file(path, std::ios::binary);
  std::string chunk(size_t{1} << 16U, '\0');
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    contents.append(chunk, 0, file.gcount());
    if (contents.size() > limit) return std::nullopt;
  }
  if (!file.eof()) throw FileError(fmt::format("cannot read '{}': {}", path, std::generic_category().message(errno)));
  return contents;
}

}  // namespace scalyc
