#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace scalyc {

// A file that cannot be read or written. The text names it and the cause.
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A file's bytes, or nothing if there are more than `limit`. Throws FileError.
std::optional<std::string> read_file(const std::string& path, uint64_t limit);

// The text of a file under runtime/, such as "std/math.apsi", which the build embeds in the binary.
std::optional<std::string_view> embedded_file(std::string_view name);

}  // namespace scalyc
