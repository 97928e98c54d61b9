#pragma once

#include <string>
#include <string_view>

namespace scalyc::driver {

// Both give 32 bytes.
std::string sha256(std::string_view message);
std::string hmac_sha256(std::string_view secret, std::string_view message);

}  // namespace scalyc::driver
