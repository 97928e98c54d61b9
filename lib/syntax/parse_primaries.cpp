// Literals, names and bracketed expressions.
#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "errors.h"
#include "literals.h"
#include "parse_unit.h"
#include "parser.h"

namespace scalyc::syntax {
namespace {

constexpr uint64_t largest_int = std::numeric_limits<int64_t>::max();

bool at_unit_suffix(const Cursor& cursor, size_t ahead = 0) {
  return (is_unit_name(cursor.peek(ahead)) || cursor.at(TokenKind::LeftBracket, ahead)) && cursor.is_attached(ahead);
}

Unit parse_unit_suffix(Cursor& cursor) {
  if (cursor.at(TokenKind::LeftBracket)) return parse_bracketed_unit(cursor);
  Name name = cursor.take_name();
  return {.factors = {{.name = name}}, .written = name};
}

[[noreturn]] void reject_power_of_unit(const Cursor& cursor, std::string_view number, const Unit& unit, Span literal) {
  std::string_view exponent = cursor.at(TokenKind::Int, 1) ? cursor.text(cursor.peek(1).span) : "2";
  bool is_one_name = unit.factors.size() == 1 && unit.factors.front().name.text == unit.written.text;
  std::string base = is_one_name ? std::string(unit.written.text) : fmt::format("({})", unit.written.text);
  reject(cursor.here(), "a power right after a unit is ambiguous",
         fmt::format("write {0}[{1}^{2}] to raise the unit, or ({3})^{2} to raise the quantity", number, base, exponent,
                     cursor.text(literal)));
}

}  // namespace

const Expr* Parser::parse_primary() {
  switch (cursor_.peek().kind) {
    case TokenKind::Name: return parse_identifier();
    case TokenKind::Rate:
      if (!context_.in_evolve)
        reject(cursor_.here(), fmt::format("the rate {} is outside an evolve", cursor_.text(cursor_.here())),
               "a transpose is written a.T, and a string with double quotes");
      return parse_identifier();
    case TokenKind::Int:
    case TokenKind::Float: return parse_number();
    case TokenKind::True:
    case TokenKind::False: {
      Token token = cursor_.take();
      return add_expr(token.span, BoolLiteral{token.kind == TokenKind::True});
    }
    case TokenKind::OpenQuote: return parse_string();
    case TokenKind::LeftParen: return parse_parenthesised();
    case TokenKind::LeftBracket: return parse_list();
    case TokenKind::Not:
    case TokenKind::Fn: cursor_.fail_expecting("an operand", "put it in parentheses");
    default: cursor_.fail_expecting("an expression");
  }
}

const Expr* Parser::parse_identifier() {
  Name name = cursor_.take_name();
  return add_expr(name.span, Identifier{name.text});
}

const Expr* Parser::parse_unit_literal() {
  Span first = cursor_.here();
  return add_expr(first, UnitLiteral{parse_bracketed_unit(cursor_)});
}

const Expr* Parser::parse_parenthesised() {
  Span first = cursor_.take().span;
  Tuple tuple;
  if (!cursor_.at(TokenKind::RightParen)) {
    const Expr* item = parse_expression();
    if (cursor_.accept(TokenKind::RightParen)) return item;
    if (!cursor_.accept(TokenKind::Comma)) cursor_.fail_expecting("')'");
    tuple.items.push_back(item);
  }
  cursor_.list_until(TokenKind::RightParen, [&] { tuple.items.push_back(parse_expression()); });
  return add_expr(first, std::move(tuple));
}

const Expr* Parser::parse_list() {
  Span first = cursor_.take().span;
  List list;
  if (!cursor_.at(TokenKind::RightBracket)) {
    const Expr* item = parse_expression();
    if (cursor_.accept(TokenKind::For)) return parse_comprehension(first, item);
    cursor_.expect_separator(TokenKind::RightBracket);
    list.items.push_back(item);
  }
  cursor_.list_until(TokenKind::RightBracket, [&] { list.items.push_back(parse_expression()); });
  return add_expr(first, std::move(list));
}

const Expr* Parser::parse_comprehension(Span first, const Expr* item) {
  Comprehension comprehension{.item = item, .variables = parse_names()};
  cursor_.expect(TokenKind::In);
  comprehension.source = parse_binary(Precedence::Or);
  if (cursor_.at(TokenKind::If) || cursor_.at(TokenKind::For))
    cursor_.fail_expecting("']'", "a comprehension has one 'for' and no 'if'; nest two for a matrix");
  cursor_.expect(TokenKind::RightBracket);
  return add_expr(first, std::move(comprehension));
}

const Expr* Parser::parse_number() {
  Token token = cursor_.take();
  std::string_view digits = cursor_.text(token.span);
  bool has_unit = at_unit_suffix(cursor_);
  if (!has_unit && cursor_.at(TokenKind::LeftBracket))
    reject(cursor_.here(), "found a space between a number and '['", "a unit follows with no space, as in 3[m/s]");
  if (token.kind == TokenKind::Int && !has_unit) {
    std::optional<uint64_t> value = integer_value(digits);
    if (!value || *value > largest_int)
      reject(token.span, "this number does not fit in an Int",
             fmt::format("the largest is {}; a Float is written with '.' or an exponent", largest_int));
    return add_expr(token.span, IntLiteral{static_cast<int64_t>(*value)});
  }
  FloatLiteral literal{.value = float_value(digits)};
  if (std::isinf(literal.value)) diagnostics_.report(warning(token.span, "this number is too large, and becomes inf"));
  if (has_unit) {
    literal.unit = parse_unit_suffix(cursor_);
    if (as_infix(cursor_.peek().kind).precedence == Precedence::Power)
      reject_power_of_unit(cursor_, digits, *literal.unit, cursor_.since(token.span));
  }
  return add_expr(token.span, std::move(literal));
}

// The one Int that is not the negation of another.
const Expr* Parser::accept_smallest_int() {
  if (!cursor_.at(TokenKind::Int, 1) || at_unit_suffix(cursor_, 2) ||
      as_infix(cursor_.peek(2).kind).precedence == Precedence::Power ||
      integer_value(cursor_.text(cursor_.peek(1).span)) != largest_int + 1)
    return nullptr;
  Span first = cursor_.take().span;
  cursor_.take();
  return add_expr(first, IntLiteral{std::numeric_limits<int64_t>::min()});
}

const Expr* Parser::parse_string() {
  Span first = cursor_.take().span;
  bool has_fields = cursor_.text(first).starts_with('f');
  StringLiteral literal;
  while (true) {
    if (!cursor_.at(TokenKind::Text)) cursor_.fail_expecting("text");
    StringLiteral::Piece piece{.text = text_value(cursor_.text(cursor_.take().span), has_fields)};
    if (cursor_.accept(TokenKind::CloseQuote)) {
      if (!piece.text.empty() || literal.pieces.empty()) literal.pieces.push_back(std::move(piece));
      return add_expr(first, std::move(literal));
    }
    cursor_.expect(TokenKind::LeftBrace);
    piece.value = parse_expression();
    if (cursor_.at(TokenKind::Format)) piece.format = cursor_.text(cursor_.take().span);
    cursor_.expect(TokenKind::RightBrace);
    literal.pieces.push_back(std::move(piece));
  }
}

std::string Parser::parse_plain_string() {
  const Expr* string = parse_string();
  const StringLiteral::Piece& piece = std::get<StringLiteral>(string->node).pieces.front();
  if (piece.value != nullptr) reject(string->span, "this string cannot have fields");
  return piece.text;
}

}  // namespace scalyc::syntax
