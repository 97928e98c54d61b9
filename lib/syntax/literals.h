// The values of tokens that the lexer has accepted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scalyc::syntax {

// Nothing if it needs more than 64 bits.
std::optional<uint64_t> integer_value(std::string_view digits);

// Of an Int or a Float, correctly rounded.
double float_value(std::string_view digits);

// What a backslash and this character stand for.
std::optional<char> escaped_character(char letter);

// In an f-string, a doubled brace is an escape too.
std::string text_value(std::string_view text, bool in_format_string);

}  // namespace scalyc::syntax
