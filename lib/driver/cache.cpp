// An entry is a signature and then a zstd frame of MessagePack. The signature covers the key too, so an entry is
// worthless under any other.
#include "scalyc/driver/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/RandomNumberGenerator.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "scalyc/driver/digest.h"
#include "scalyc/driver/output_files.h"
#include "scalyc/support/files.h"
#include "scalyc/support/text.h"

namespace scalyc::driver {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr size_t secret_bytes = 32;
constexpr size_t signature_bytes = 32;
constexpr std::string_view entry_extension = ".scalyc-entry";

// Reading a pipe would take its contents from the compiler, or wait forever.
std::optional<std::string> read_plain_file(const fs::path& path) {
  std::error_code is_missing;
  if (!fs::is_regular_file(path, is_missing)) return std::nullopt;
  try {
    return read_file(path, limits::constant_bytes);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

// `digest` is empty for a place where a file was sought in vain.
bool is_unchanged(const fs::path& path, std::string_view digest) {
  std::error_code is_missing;
  if (digest.empty()) return !fs::exists(path, is_missing);
  std::optional<std::string> contents = read_plain_file(path);
  return contents && sha256(without_byte_order_mark(*contents)) == digest;
}

std::string sign(std::string_view secret, std::string_view key, std::string_view frame) {
  return hmac_sha256(secret, sha256(key).append(frame));
}

std::string compress(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
  return frame;
}

// Only for a frame whose signature holds.
std::string decompress(std::string_view frame) {
  std::string bytes(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size());
  return bytes;
}

}  // namespace

std::optional<CachedProgram> Cache::find(std::string_view key) const {
  std::optional<std::string> secret = read_secret();
  std::optional<std::string> bytes = read_plain_file(entry_path(key));
  if (!secret || !bytes || bytes->size() < signature_bytes) return std::nullopt;
  std::string_view frame = std::string_view(*bytes).substr(signature_bytes);
  if (!bytes->starts_with(sign(*secret, key, frame))) return std::nullopt;

  json entry = json::from_msgpack(decompress(frame));
  for (const json& input : entry.at("inputs"))
    if (!is_unchanged(input.at("path").get<std::string>(), input.at("digest").get<std::string>())) return std::nullopt;
  return CachedProgram{entry.at("messages"), entry.at("object")};
}

void Cache::store(std::string_view key, llvm::ArrayRef<check::Result::Input> inputs,
                  const CachedProgram& program) const {
  json entry = {{"inputs", json::array()}, {"messages", program.messages}, {"object", program.object}};
  for (const auto& [path, contents] : inputs)
    entry["inputs"].push_back({{"path", path}, {"digest", contents ? sha256(without_byte_order_mark(*contents)) : ""}});
  std::string packed;
  json::to_msgpack(entry, packed);
  std::string frame = compress(packed);
  try {
    std::optional<std::string> secret = read_secret();
    if (!secret) secret = make_secret();
    write_files(OutputFile{entry_path(key), sign(*secret, key, frame) + frame, FileMode::Private});
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): the next run compiles again
  }
}

void Cache::clear() const {
  try {
    if (!fs::exists(folder_)) return;
    for (const fs::path& path : fs::directory_iterator(folder_))
      if (path.extension() == entry_extension || path == secret_path()) fs::remove(path);
  } catch (const fs::filesystem_error& problem) {
    throw FileError(fmt::format("cannot clear '{}': {}", folder_.string(), problem.code().message()));
  }
}

fs::path Cache::entry_path(std::string_view key) const {
  return folder_ / llvm::toHex(sha256(key), /*LowerCase=*/true).append(entry_extension);
}

fs::path Cache::secret_path() const { return folder_ / fmt::format("scalyc-{}.key", geteuid()); }

// A secret that anyone else could have read or written is none.
std::optional<std::string> Cache::read_secret() const {
  int file = open(secret_path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  struct stat status{};
  std::string secret(secret_bytes, '\0');
  bool is_sound = fstat(file, &status) == 0 && status.st_uid == geteuid() &&
                  (status.st_mode & (S_IRWXG | S_IRWXO)) == 0 &&
                  std::cmp_equal(read(file, secret.data(), secret_bytes), secret_bytes);
  close(file);
  return is_sound ? std::optional(secret) : std::nullopt;
}

std::string Cache::make_secret() const {
  std::string secret(secret_bytes, '\0');
  if (llvm::getRandomBytes(secret.data(), secret_bytes)) throw FileError("there are no random numbers for a key");
  write_files(OutputFile{secret_path(), secret, FileMode::Private});
  return secret;
}

}  // namespace scalyc::driver
