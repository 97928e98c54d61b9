#include "characters.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <array>

#include "errors.h"
#include "scalyc/support/text.h"

namespace scalyc::syntax {
namespace {

struct CodeRange {
  char32_t first;
  char32_t last;
};

// Unicode's blocks of scripts, without those of punctuation and symbols, so that a pasted mark never joins a name.
constexpr auto letters = std::to_array<CodeRange>({
    {0x00B5, 0x00B5},                                        // micro
    {0x00C0, 0x00D6},                                        // Latin
    {0x00D8, 0x00F6},   {0x00F8, 0x02B8}, {0x0300, 0x037D},  // combining accents, Greek
    {0x0388, 0x167F},                                        // Greek, Cyrillic and most other alphabets
    {0x1681, 0x1FFC},   {0x2080, 0x2089},                    // subscripts
    {0x2090, 0x209C},   {0x210A, 0x2113},                    // letters of mathematics, such as h-bar
    {0x2126, 0x2126},                                        // ohm
    {0x212A, 0x2138},   {0x2C00, 0x2DFF},                    // more alphabets
    {0x3005, 0x3007},                                        // East Asian scripts
    {0x3041, 0x3163},   {0x3400, 0xD7FF}, {0xF900, 0xFDFB},  // compatibility forms
    {0x10000, 0x1CFFF},                                      // historic scripts
    {0x1D400, 0x1EFFF},                                      // mathematical alphabets
    {0x20000, 0x3FFFF},                                      // rare ideographs
});

bool is_letter(char32_t code) {
  return std::ranges::any_of(letters, [&](CodeRange range) { return range.first <= code && code <= range.last; }) &&
         llvm::sys::unicode::isPrintable(static_cast<int>(code));
}

// Characters that come from documents or from other languages.
struct Stray {
  std::u32string_view codes;
  std::string_view name;  // for one that is hard to see or to tell from another
  std::string_view hint;
};

constexpr std::string_view use_space = "replace it with an ordinary space";
constexpr std::string_view use_quotes = "strings are written with straight double quotes: \"text\"";

constexpr auto strays = std::to_array<Stray>({
    {U"\u00A0\u2007\u202F", "no-break space", use_space},
    {U"\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200A\u205F\u3000", "typographic space", use_space},
    {U"\u00AD\u200B\u200C\u200D\u200E\u200F\u2060\uFEFF", "invisible character", "delete it"},
    {U"\u201C\u201D\u201E\u00AB\u00BB", "typographic quotation mark", use_quotes},
    {U"\u2018\u2019", "typographic apostrophe", "write a rate as x' and a string as \"text\""},
    {U"\u2032", "prime", "write a rate with an apostrophe: x'"},
    {U"\u2212", "minus sign", "write '-'"},
    {U"\u2010\u2011\u2012\u2013\u2014", "dash", "write '-'"},
    {U"\u00D7\u22C5\u2217", "multiplication sign", "write '*'"},
    {U"\u00F7\u2215\u2044", "division sign", "write '/'"},
    {U"\u2264", "less-or-equal sign", "write '<='"},
    {U"\u2265", "greater-or-equal sign", "write '>='"},
    {U"\u2260", "not-equal sign", "write '!='"},
    {U"\u2248", "almost-equal sign", "write '~='"},
    {U"\u2192", "arrow", "write '->'"},
    {U"\u00B9\u00B2\u00B3\u2074\u207B", "superscript", "write a power with '^': x^2, 3[m^2]"},
    {U"\u00B0\u2103", "degree sign", "write an angle as 90deg, and a temperature as from_celsius(20.0)"},
    {U"\uFF08\uFF09\uFF0C\uFF1A\uFF1D", "full-width punctuation", "write its ASCII form"},
    {U"'`", "", use_quotes},
    {U"!", "", "write 'not' to negate a condition"},
    {U"&", "", "write 'and' for conditions, or bit_and(a, b) for bits"},
    {U"|", "", "write 'or' for conditions, or bit_or(a, b) for bits"},
    {U"~", "", "write 'not' for a condition, or bit_not(a) for bits"},
    {U"?", "", "write 'a if condition else b'"},
    {U";", "", "a statement ends with its line, and a matrix is written [[1, 2], [3, 4]]"},
    {U"{}", "", "a block is a ':' and indented lines, and a record is written record(a=1)"},
    {U"\\", "", "a '\\' continues a line only as its last character"},
});

bool looks_like_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  // With no byte order mark, every other byte of ASCII text is zero.
  return text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) &&
         (text[1] == 0) == (text[3] == 0);
}

}  // namespace

std::optional<Diagnostic> check_encoding(FileId file, std::string_view text) {
  constexpr std::string_view save_as_utf8 = "save the file as UTF-8 text";
  if (looks_like_utf16(text)) return syntax_error({file, 0, 1}, "this file is UTF-16, not UTF-8", save_as_utf8);
  for (uint32_t offset = 0; offset < text.size(); ++offset) {
    char byte = text[offset];
    Span here{file, offset, offset + 1};
    if (byte == 0) return syntax_error(here, "found a NUL byte, so this is not a text file", save_as_utf8);
    if (byte == '\r' && here.end < text.size() && text[here.end] != '\n')
      return syntax_error(here, "found a carriage return (U+000D) with no line feed",
                          "save the file with LF or CRLF line endings");
    if (llvm::isASCII(byte)) continue;
    Character character = first_character(text.substr(offset));
    if (!character.is_valid)
      return syntax_error(here, fmt::format("byte 0x{:02X} is not valid UTF-8", uint32_t{character.code}),
                          save_as_utf8);
    offset += character.bytes - 1;
  }
  return std::nullopt;
}

uint32_t name_length(std::string_view text) {
  uint32_t length = 0;
  while (length < text.size()) {
    char byte = text[length];
    if (llvm::isAlpha(byte) || byte == '_' || (length > 0 && llvm::isDigit(byte))) {
      ++length;
      continue;
    }
    if (llvm::isASCII(byte)) break;
    Character character = first_character(text.substr(length));
    if (!is_letter(character.code)) break;
    length += character.bytes;
  }
  return length;
}

Diagnostic stray_character(FileId file, std::string_view text, uint32_t offset) {
  Character character = first_character(text.substr(offset));
  Span span{file, offset, offset + character.bytes};
  const auto* known = std::ranges::find_if(
      strays, [&](const Stray& stray) { return stray.codes.find(character.code) != std::u32string_view::npos; });
  Stray stray = known == strays.end() ? Stray() : *known;
  if (llvm::isPrint(text[offset])) {
    bool is_doubled = text.substr(offset).starts_with("&&") || text.substr(offset).starts_with("||");
    if (is_doubled) ++span.end;
    return syntax_error(span, fmt::format("unexpected '{}'", text.substr(offset, span.end - offset)), stray.hint);
  }
  return syntax_error(
      span,
      fmt::format("unexpected {} U+{:04X}", stray.name.empty() ? "character" : stray.name, uint32_t{character.code}),
      stray.hint);
}

}  // namespace scalyc::syntax
