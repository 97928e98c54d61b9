#include "literals.h"

#include <llvm/ADT/StringRef.h>

#include <cstdlib>

namespace scalyc::syntax {
namespace {

std::string without_separators(std::string_view digits) {
  std::string plain(digits);
  std::erase(plain, '_');
  return plain;
}

}  // namespace

std::optional<uint64_t> integer_value(std::string_view digits) {
  std::string plain = without_separators(digits);
  llvm::StringRef rest = plain;
  unsigned radix = rest.consume_front_insensitive("0x") ? 16 : 10;
  uint64_t value = 0;
  if (rest.getAsInteger(radix, value)) return std::nullopt;
  return value;
}

double float_value(std::string_view digits) { return std::strtod(without_separators(digits).c_str(), nullptr); }

std::optional<char> escaped_character(char letter) {
  switch (letter) {
    case 'n': return '\n';
    case 't': return '\t';
    case '\\':
    case '"': return letter;
    default: return std::nullopt;
  }
}

std::string text_value(std::string_view text, bool in_format_string) {
  std::string value;
  for (size_t i = 0; i < text.size(); ++i) {
    char character = text[i];
    if (character == '\\' && i + 1 < text.size())
      character = escaped_character(text[++i]).value();
    else if (in_format_string && (character == '{' || character == '}'))
      ++i;
    value += character;
  }
  return value;
}

}  // namespace scalyc::syntax
