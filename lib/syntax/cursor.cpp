#include "cursor.h"

#include <fmt/core.h>

#include <array>

#include "errors.h"
#include "scalyc/support/text.h"

namespace scalyc::syntax {
namespace {

// What a newcomer writes, as the token before the error and the one at it. An empty text matches any token.
struct Habit {
  std::string_view before;
  std::string_view found;
  std::string_view fix;
};

constexpr std::string_view write_fn = "a function is declared with 'fn'";
constexpr std::string_view write_elif = "write 'elif'";
constexpr std::string_view write_let = "a variable is declared with 'let' or 'var'";
constexpr std::string_view write_comment = "a comment starts with '#'";

constexpr auto habits = std::to_array<Habit>({
    {"def", "", write_fn},
    {"func", "", write_fn},
    {"function", "", write_fn},
    {"lambda", "", "a lambda is written fn(x) => x + 1"},
    {"class", "", "a record type is declared with 'struct'"},
    {"const", "", write_let},
    {"double", "", write_let},
    {"mut", "", "a variable that changes is declared with 'var'"},
    {"from", "", "load a standard module with 'use linalg', or a file with 'import \"lib.apsi\"'"},
    {"else", "if", write_elif},
    {"elseif", "", write_elif},
    {"elsif", "", write_elif},
    {"print", "", "print takes its arguments in parentheses"},
    {"<", "<", "write shift_left(a, n)"},
    {">", ">", "write shift_right(a, n)"},
    {"<", ">", "write '!='"},
    {"==", "=", "write '=='"},
    {"^", "=", "write '**='"},
    {".", "*", "'*' already works element by element"},
    {"", "·", "'·' joins units only; write '*'"},
    {"", "//", write_comment},
    {"", "%", write_comment},
});

}  // namespace

void Cursor::next_line() {
  previous_indentation_ = indentation();
  lexer_.read_line();
  position_ = 0;
}

Name Cursor::take_name() {
  Span span = take().span;
  return {text(span), span};
}

bool Cursor::accept(TokenKind kind) {
  if (!at(kind)) return false;
  take();
  return true;
}

bool Cursor::accept_word(std::string_view word) { return at_word(word) && accept(TokenKind::Name); }

void Cursor::expect(TokenKind kind) {
  if (!accept(kind)) fail_expecting(fmt::format("'{}'", spelling(kind)));
}

void Cursor::expect_word(std::string_view word) {
  if (!accept_word(word)) fail_expecting(fmt::format("'{}'", word));
}

Name Cursor::expect_name() {
  if (!at(TokenKind::Name)) fail_expecting("a name", is_keyword(peek().kind) ? "a keyword cannot be a name" : "");
  return take_name();
}

void Cursor::expect_end_of_line() const {
  if (!at(TokenKind::EndOfLine)) fail_expecting("the end of the line");
}

void Cursor::expect_separator(TokenKind closer) {
  if (!accept(TokenKind::Comma) && !at(closer)) fail_expecting(fmt::format("',' or '{}'", spelling(closer)));
}

void Cursor::fail_expecting(std::string_view what, std::string_view hint) const {
  if (at(TokenKind::Invalid)) throw ModelError(*lexer_.line().error);
  reject(here(), fmt::format("expected {}, found {}", what, describe_found()), hint.empty() ? likely_fix() : hint);
}

std::string Cursor::describe_found() const {
  switch (peek().kind) {
    case TokenKind::EndOfFile: return "the end of the file";
    case TokenKind::EndOfLine: return "the end of the line";
    case TokenKind::OpenQuote: return "a string";
    case TokenKind::Format: return "a format";
    default: return fmt::format("'{}'", printable(text(here()), 40));
  }
}

std::string_view Cursor::likely_fix() const {
  Token before = position_ > 0 ? tokens()[position_ - 1] : Token();
  if ((before.kind == TokenKind::Int || before.kind == TokenKind::Float) && at(TokenKind::Name))
    return "a unit follows its number with no space, as in 2kg, and a product needs '*'";
  for (const Habit& habit : habits)
    if ((habit.before.empty() || habit.before == text(before.span)) &&
        (habit.found.empty() || habit.found == text(here())))
      return habit.fix;
  return {};
}

}  // namespace scalyc::syntax
