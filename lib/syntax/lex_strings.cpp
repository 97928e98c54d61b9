#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "errors.h"
#include "lexer.h"
#include "literals.h"
#include "scalyc/support/text.h"

namespace scalyc::syntax {
namespace {

// `[width][.precision][defg]`, where the numbers have at most three digits and a `d` has no precision.
bool is_valid_format(llvm::StringRef format) {
  auto consume_digits = [&format] {
    size_t count = format.size() - format.ltrim("0123456789").size();
    format = format.drop_front(count);
    return count;
  };
  constexpr size_t most_digits = 3;
  if (consume_digits() > most_digits) return false;
  if (format.consume_front(".")) {
    size_t count = consume_digits();
    if (count == 0 || count > most_digits || format == "d") return false;
  }
  return format.empty() || format == "d" || format == "e" || format == "f" || format == "g";
}

}  // namespace

void Lexer::scan_string() {
  uint32_t begin = offset_;
  bool has_fields = peek() == 'f';
  offset_ += has_fields ? 2 : 1;
  add(TokenKind::OpenQuote, begin);
  if (has_fields && in_field_) {
    fail(syntax_error(since(begin), "an f-string cannot stand inside another"));
    has_fields = false;
  }
  scan_text(has_fields);
  while (peek() == '{') {
    scan_field();
    scan_text(has_fields);
  }
  if (peek() == '"')
    add(TokenKind::CloseQuote, offset_++);
  else if (!in_field_)  // there the quote was meant to end the f-string, and the field is what lacks an end
    fail(syntax_error(since(begin), "this string is never closed", "a string ends with '\"' on the same line"));
}

// Stops at the closing quote, a field or the end of the line.
void Lexer::scan_text(bool has_fields) {
  uint32_t begin = offset_;
  for (; peek() != '"' && !ends_line(offset_); ++offset_) {
    if (peek() == '\\' && !ends_line(offset_ + 1)) {
      if (!escaped_character(peek(1))) {
        uint32_t length = 1 + first_character(text_.substr(offset_ + 1)).bytes;
        fail(syntax_error({file_, offset_, offset_ + length},
                          fmt::format("unknown escape '{}'", text_.substr(offset_, length)),
                          R"(the escapes are \n, \t, \\ and \")"));
      }
      ++offset_;
    } else if (has_fields && (peek() == '{' || peek() == '}')) {
      if (peek(1) == peek())
        ++offset_;
      else if (peek() == '{')
        break;
      else
        fail(syntax_error({file_, offset_, offset_ + 1}, "this '}' closes no field", "write '}}' for a brace"));
    }
  }
  add(TokenKind::Text, begin);
}

void Lexer::scan_field() {
  add(TokenKind::LeftBrace, offset_++);
  Token opener = line_.tokens.back();
  size_t outer_brackets = open_brackets_.size();
  open_bracket(opener);
  in_field_ = true;
  while (open_brackets_.size() > outer_brackets) {
    offset_ = after_spaces(offset_);
    if (ends_line(offset_)) {
      fail(syntax_error(opener.span, "this field is never closed", "end it with '}', or write '{{' for a brace"));
      open_brackets_.resize(outer_brackets);
    } else if (peek() == ':' && open_brackets_.size() == outer_brackets + 1) {
      scan_format();
    } else {
      scan_token();
    }
  }
  in_field_ = false;
}

void Lexer::scan_format() {
  uint32_t begin = ++offset_;
  while (peek() != '}' && peek() != '"' && !ends_line(offset_)) ++offset_;
  add(TokenKind::Format, begin);
  std::string_view format = text_.substr(begin, offset_ - begin);
  if (!is_valid_format(format))
    fail(syntax_error(since(begin), fmt::format("unknown format '{}'", printable(format, 20)),
                      "a format is [width][.precision] and one of d, e, f and g, such as 5d or 8.3f"));
}

}  // namespace scalyc::syntax
