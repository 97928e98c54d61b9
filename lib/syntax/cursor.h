#pragma once

#include <algorithm>
#include <string_view>

#include "lexer.h"
#include "scalyc/syntax/tree.h"

namespace scalyc::syntax {

// A position among the tokens of one line. Every `expect` throws ModelError if it finds something else.
class Cursor {
 public:
  Cursor(FileId file, std::string_view text) : text_(text), lexer_(file, text) { lexer_.read_line(); }

  void next_line();
  std::string_view indentation() const { return lexer_.line().indentation; }
  std::string_view previous_indentation() const { return previous_indentation_; }

  // The line's last token repeats for ever.
  Token peek(size_t ahead = 0) const { return tokens()[std::min(position_ + ahead, tokens().size() - 1)]; }
  Span here() const { return peek().span; }
  bool at(TokenKind kind, size_t ahead = 0) const { return peek(ahead).kind == kind; }
  // For the keywords that are also names.
  bool at_word(std::string_view word) const { return at(TokenKind::Name) && text(here()) == word; }
  // Whether no space stands before the token.
  bool is_attached(size_t ahead = 0) const {
    return peek(ahead).span.begin == tokens()[position_ + ahead - 1].span.end;
  }

  std::string_view text(Span span) const { return text_.substr(span.begin, span.end - span.begin); }
  // From `first` to the last token taken.
  Span since(Span first) const { return first.to(tokens()[position_ - 1].span); }

  Token take() { return tokens()[position_++]; }
  Name take_name();
  bool accept(TokenKind kind);
  bool accept_word(std::string_view word);
  void expect(TokenKind kind);
  void expect_word(std::string_view word);
  Name expect_name();
  void expect_end_of_line() const;
  // Takes a comma, unless the list ends here.
  void expect_separator(TokenKind closer);

  // Reads `item, item` with an optional last comma, and then the closing bracket.
  template <class ParseItem>
  void list_until(TokenKind closer, const ParseItem& parse_item) {
    while (!accept(closer)) {
      parse_item();
      expect_separator(closer);
    }
  }

  // "expected WHAT, found ...". With no hint given, it looks for a habit from another language.
  [[noreturn]] void fail_expecting(std::string_view what, std::string_view hint = {}) const;

 private:
  const std::vector<Token>& tokens() const { return lexer_.line().tokens; }
  std::string describe_found() const;
  std::string_view likely_fix() const;

  std::string_view text_;
  Lexer lexer_;
  size_t position_ = 0;
  std::string_view previous_indentation_;
};

}  // namespace scalyc::syntax
