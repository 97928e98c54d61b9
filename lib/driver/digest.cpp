#include "scalyc/driver/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

namespace scalyc::driver {

std::string sha256(std::string_view message) {
  return llvm::toStringRef(llvm::SHA256::hash(llvm::arrayRefFromStringRef(message))).str();
}

// RFC 2104.
std::string hmac_sha256(std::string_view secret, std::string_view message) {
  constexpr size_t block_bytes = 64;
  auto padded = [&](char pad) {
    std::string block = secret.size() > block_bytes ? sha256(secret) : std::string(secret);
    block.resize(block_bytes);
    for (char& byte : block) byte ^= pad;
    return block;
  };
  return sha256(padded(0x5c) + sha256(padded(0x36).append(message)));
}

}  // namespace scalyc::driver
