#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace scalyc {

struct Character {
  char32_t code = 0;
  unsigned bytes = 1;
  bool is_valid = false;  // if not, `code` is the one byte that is not UTF-8
};

// The text must not be empty.
Character first_character(std::string_view text);

constexpr bool is_continuation_byte(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::string_view without_byte_order_mark(std::string_view text);

// Text that is safe to show: invalid UTF-8 and control characters other than tabs become U+FFFD,
// and "..." stands for what follows the first `limit` characters.
std::string printable(std::string_view text, size_t limit = 1000);

}  // namespace scalyc
