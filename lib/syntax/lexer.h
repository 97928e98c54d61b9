#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "scalyc/support/diagnostics.h"
#include "token.h"

namespace scalyc::syntax {

// A line of source with those that continue it.
struct Line {
  std::string_view indentation;
  std::vector<Token> tokens;        // the last is an EndOfLine, an EndOfFile or an Invalid
  std::optional<Diagnostic> error;  // what is wrong at the Invalid
};

// Reads text that has passed check_encoding, a line at a time. Blank lines and comments are skipped.
class Lexer {
 public:
  Lexer(FileId file, std::string_view text) : file_(file), text_(text) {}

  const Line& line() const { return line_; }
  void read_line();

 private:
  // Gives 0 past the end, which the text itself never holds.
  char at(uint32_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  char peek(uint32_t ahead = 0) const { return at(offset_ + ahead); }
  bool ends_line(uint32_t offset) const { return at(offset) == '\n' || at(offset) == '\r' || at(offset) == '\0'; }
  Span since(uint32_t begin) const { return {file_, begin, offset_}; }

  uint32_t after_spaces(uint32_t offset) const;
  uint32_t after_comment(uint32_t offset) const;
  uint32_t next_nonblank_line(uint32_t offset) const;
  bool starts_statement(uint32_t offset) const;
  bool awaits_function_body() const;
  bool continues_at(uint32_t line_start) const;
  void finish_line();

  void scan_token();
  void scan_word(uint32_t length);
  void scan_number();
  void scan_digits(bool (*is_digit)(char));
  void scan_punctuation();
  void open_bracket(Token bracket);
  void close_bracket(Token bracket);
  void scan_string();
  void scan_text(bool has_fields);
  void scan_field();
  void scan_format();

  void add(TokenKind kind, uint32_t begin) { line_.tokens.push_back({kind, since(begin)}); }
  void fail(Diagnostic found);

  FileId file_;
  std::string_view text_;
  uint32_t offset_ = 0;
  Line line_;
  std::vector<Token> open_brackets_;
  bool in_field_ = false;
};

}  // namespace scalyc::syntax
