// Which characters source text may hold, and what to say about the others.
#pragma once

#include <optional>
#include <string_view>

#include "scalyc/support/diagnostics.h"

namespace scalyc::syntax {

// An error at the first sign that the file is not UTF-8 text with LF or CRLF line endings.
std::optional<Diagnostic> check_encoding(FileId file, std::string_view text);

// The bytes of the name that the text starts with, or 0.
uint32_t name_length(std::string_view text);

// An error for the character at `offset`, which starts no token.
Diagnostic stray_character(FileId file, std::string_view text, uint32_t offset);

}  // namespace scalyc::syntax
