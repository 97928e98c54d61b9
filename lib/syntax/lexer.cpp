#include "lexer.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "characters.h"
#include "errors.h"
#include "scalyc/support/limits.h"

namespace scalyc::syntax {
namespace {

TokenKind closer_of(TokenKind opener) {
  if (opener == TokenKind::LeftParen) return TokenKind::RightParen;
  return opener == TokenKind::LeftBracket ? TokenKind::RightBracket : TokenKind::RightBrace;
}

}  // namespace

void Lexer::read_line() {
  line_.tokens.clear();
  line_.error.reset();
  open_brackets_.clear();
  offset_ = next_nonblank_line(offset_);
  line_.indentation = text_.substr(offset_, after_spaces(offset_) - offset_);
  if (offset_ == text_.size()) {
    add(TokenKind::EndOfFile, offset_);
    return;
  }
  while (true) {
    offset_ = after_comment(after_spaces(offset_));
    if (!ends_line(offset_)) {
      scan_token();
      continue;
    }
    offset_ = next_nonblank_line(offset_);
    if (!continues_at(offset_)) break;
  }
  finish_line();
}

uint32_t Lexer::after_spaces(uint32_t offset) const {
  while (at(offset) == ' ' || at(offset) == '\t') ++offset;
  return offset;
}

uint32_t Lexer::after_comment(uint32_t offset) const {
  return at(offset) == '#' ? std::min(text_.find('\n', offset), text_.size()) : offset;
}

// Takes the start or the end of a line. Gives the start of one, or the end of the text.
uint32_t Lexer::next_nonblank_line(uint32_t offset) const {
  while (true) {
    uint32_t content = after_comment(after_spaces(offset));
    if (content == text_.size()) return content;
    if (!ends_line(content)) return offset;
    offset = content + 1;
  }
}

// Whether the word here cannot be part of an expression.
bool Lexer::starts_statement(uint32_t offset) const {
  uint32_t length = name_length(text_.substr(offset));
  switch (classify_word(text_.substr(offset, length))) {
    case TokenKind::Let:
    case TokenKind::Var:
    case TokenKind::Return:
    case TokenKind::While:
    case TokenKind::Struct:
    case TokenKind::Use:
    case TokenKind::Import:
    case TokenKind::Assert:
    case TokenKind::Evolve:
    case TokenKind::Export: return true;
    case TokenKind::Fn: return name_length(text_.substr(after_spaces(offset + length))) > 0;
    default: return false;
  }
}

bool Lexer::awaits_function_body() const {
  const std::vector<Token>& tokens = line_.tokens;
  if (tokens.size() < 2 || tokens.back().kind != TokenKind::Equal) return false;
  return tokens[tokens[0].kind == TokenKind::Export ? 1 : 0].kind == TokenKind::Fn;
}

bool Lexer::continues_at(uint32_t line_start) const {
  if (line_start == text_.size()) return false;
  uint32_t content = after_spaces(line_start);
  if (open_brackets_.empty()) return awaits_function_body() && !starts_statement(content);
  // A bracket left open must not swallow the file, so it is given up where the next statement seems to start.
  if (content - line_start > line_.indentation.size()) return true;
  if (line_.error) return at(content) == ')' || at(content) == ']' || at(content) == '}';
  return !starts_statement(content);
}

void Lexer::finish_line() {
  std::vector<Token>& tokens = line_.tokens;
  if (!open_brackets_.empty()) {
    Token opener = open_brackets_.back();
    fail(syntax_error(opener.span, fmt::format("this '{}' is never closed", spelling(opener.kind))));
  }
  if (line_.error) {
    Span place = line_.error->span;
    std::erase_if(tokens, [&](Token token) { return token.span.begin >= place.begin || token.span.end > place.begin; });
    tokens.push_back({TokenKind::Invalid, place});
    return;
  }
  uint32_t end = tokens.empty() ? offset_ : tokens.back().span.end;
  tokens.push_back({TokenKind::EndOfLine, {file_, end, end}});
}

// Only a line's first error counts. Scanning goes on after it, to find where the line ends.
void Lexer::fail(Diagnostic found) {
  if (!line_.error) line_.error = std::move(found);
}

void Lexer::scan_token() {
  if (peek() == '"' || (peek() == 'f' && peek(1) == '"')) {
    scan_string();
  } else if (uint32_t length = name_length(text_.substr(offset_))) {
    scan_word(length);
  } else if (llvm::isDigit(peek()) || (peek() == '.' && llvm::isDigit(peek(1)))) {
    scan_number();
  } else if (peek() == '\\' && !in_field_ && ends_line(after_spaces(offset_ + 1))) {
    Span backslash{file_, offset_, offset_ + 1};
    offset_ = std::min(text_.find('\n', offset_), text_.size() - 1) + 1;
    if (offset_ == text_.size()) fail(syntax_error(backslash, "the file ends after this '\\'"));
  } else {
    scan_punctuation();
  }
}

void Lexer::scan_word(uint32_t length) {
  uint32_t begin = offset_;
  offset_ += length;
  TokenKind kind = classify_word(text_.substr(begin, length));
  if (kind == TokenKind::Name && peek() == '\'') {
    kind = TokenKind::Rate;
    ++offset_;
  }
  add(kind, begin);
}

void Lexer::scan_number() {
  uint32_t begin = offset_;
  TokenKind kind = TokenKind::Int;
  if (peek() == '0' && llvm::toLower(peek(1)) == 'x') {
    offset_ += 2;
    if (!llvm::isHexDigit(peek())) fail(syntax_error(since(begin), "expected hexadecimal digits after '0x'"));
    scan_digits(llvm::isHexDigit);
    add(kind, begin);
    return;
  }
  scan_digits(llvm::isDigit);
  if (peek() == '.' && peek(1) != '.') {
    kind = TokenKind::Float;
    ++offset_;
    scan_digits(llvm::isDigit);
  }
  uint32_t before_exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
  if (llvm::toLower(peek()) == 'e' && llvm::isDigit(peek(before_exponent))) {
    kind = TokenKind::Float;
    offset_ += before_exponent;
    scan_digits(llvm::isDigit);
  }
  add(kind, begin);
}

void Lexer::scan_digits(bool (*is_digit)(char)) {
  for (; is_digit(peek()) || peek() == '_'; ++offset_)
    if (peek() == '_' && !(is_digit(at(offset_ - 1)) && is_digit(peek(1))))
      fail(syntax_error({file_, offset_, offset_ + 1}, "a '_' in a number must stand between two digits"));
}

void Lexer::scan_punctuation() {
  uint32_t begin = offset_;
  std::optional<FixedToken> mark = match_punctuation(text_.substr(begin));
  if (!mark) {
    Diagnostic stray = stray_character(file_, text_, begin);
    offset_ = stray.span.end;
    fail(std::move(stray));
    return;
  }
  offset_ += mark->text.size();
  add(mark->kind, begin);
  switch (mark->kind) {
    // Braces are an error outside an f-string, but pairing them makes a block in the style of C a single error.
    case TokenKind::LeftBrace: fail(stray_character(file_, text_, begin)); [[fallthrough]];
    case TokenKind::LeftParen:
    case TokenKind::LeftBracket: open_bracket(line_.tokens.back()); break;
    case TokenKind::RightBrace:
    case TokenKind::RightParen:
    case TokenKind::RightBracket: close_bracket(line_.tokens.back()); break;
    default: break;
  }
}

void Lexer::open_bracket(Token bracket) {
  if (open_brackets_.size() == limits::nesting) fail(nested_too_deeply(bracket.span, "brackets"));
  open_brackets_.push_back(bracket);
}

void Lexer::close_bracket(Token bracket) {
  if (open_brackets_.empty()) {
    fail(syntax_error(bracket.span, fmt::format("this '{}' closes nothing", spelling(bracket.kind))));
    return;
  }
  Token opener = open_brackets_.back();
  open_brackets_.pop_back();
  if (bracket.kind == closer_of(opener.kind)) return;
  fail(syntax_error(bracket.span,
                    fmt::format("expected '{}', found '{}'", spelling(closer_of(opener.kind)), spelling(bracket.kind)))
           .label(opener.span, "opened here"));
}

}  // namespace scalyc::syntax
