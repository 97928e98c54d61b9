#include "parse_unit.h"

#include <fmt/core.h>

#include <cstdlib>
#include <numeric>
#include <span>

#include "errors.h"
#include "literals.h"
#include "operators.h"

namespace scalyc::syntax {
namespace {

using Factors = std::vector<Unit::Factor>;

// For a numerator or a denominator. It keeps the products of nested exponents far from overflow.
constexpr int largest_exponent = 999;
constexpr std::string_view fraction_hint = "a fractional power is written m^(1/2)";

struct Exponent {
  int numerator = 1;
  int denominator = 1;
};

[[noreturn]] void reject_large_exponent(Span span) {
  reject(span, fmt::format("a unit's exponent cannot be over {}", largest_exponent));
}

void raise(std::span<Unit::Factor> factors, Exponent exponent) {
  for (Unit::Factor& factor : factors) {
    factor.numerator *= exponent.numerator;
    factor.denominator *= exponent.denominator;
    int common = std::gcd(factor.numerator, factor.denominator);
    factor.numerator /= common;
    factor.denominator /= common;
    if (std::max(std::abs(factor.numerator), factor.denominator) > largest_exponent)
      reject_large_exponent(factor.name.span);
  }
}

int parse_whole_number(Cursor& cursor) {
  if (!cursor.at(TokenKind::Int)) cursor.fail_expecting("a whole number", fraction_hint);
  Span span = cursor.take().span;
  std::optional<uint64_t> value = integer_value(cursor.text(span));
  if (!value || *value > largest_exponent) reject_large_exponent(span);
  return static_cast<int>(*value);
}

Exponent parse_exponent(Cursor& cursor) {
  Span first = cursor.here();
  bool in_parentheses = cursor.accept(TokenKind::LeftParen);
  bool is_negative = !cursor.accept(TokenKind::Plus) && cursor.accept(TokenKind::Minus);
  Exponent exponent{.numerator = parse_whole_number(cursor)};
  if (is_negative) exponent.numerator = -exponent.numerator;
  if (!in_parentheses) return exponent;
  if (cursor.accept(TokenKind::Slash)) exponent.denominator = parse_whole_number(cursor);
  cursor.expect(TokenKind::RightParen);
  if (exponent.denominator == 0) reject(cursor.since(first), "this exponent divides by zero");
  return exponent;
}

void parse_product(Cursor& cursor, Factors& factors);

void parse_power(Cursor& cursor, Factors& factors) {
  size_t first = factors.size();
  if (is_unit_name(cursor.peek())) {
    factors.push_back({.name = cursor.take_name()});
  } else if (cursor.accept(TokenKind::LeftParen)) {
    parse_product(cursor, factors);
    cursor.expect(TokenKind::RightParen);
  } else if (cursor.at(TokenKind::Int) && cursor.text(cursor.here()) == "1") {
    cursor.take();
  } else {
    cursor.fail_expecting("a unit", cursor.at(TokenKind::Int) && first > 0 ? fraction_hint : "");
  }
  if (as_infix(cursor.peek().kind).precedence != Precedence::Power) return;
  cursor.take();
  raise(std::span(factors).subspan(first), parse_exponent(cursor));
}

// A space multiplies too, and leaves no token.
bool accept_multiplication(Cursor& cursor) {
  return cursor.accept(TokenKind::Star) || cursor.accept(TokenKind::MiddleDot) || is_unit_name(cursor.peek()) ||
         cursor.at(TokenKind::LeftParen);
}

void parse_product(Cursor& cursor, Factors& factors) {
  parse_power(cursor, factors);
  while (accept_multiplication(cursor)) parse_power(cursor, factors);
  while (cursor.accept(TokenKind::Slash)) {
    size_t first = factors.size();
    parse_power(cursor, factors);
    raise(std::span(factors).subspan(first), {.numerator = -1});
  }
  Span next = cursor.here();
  if (accept_multiplication(cursor))
    reject(next, "a product after a '/' is ambiguous",
           "put the divisor in parentheses, as in [J/(mol K)], or move the factor before the '/'");
}

}  // namespace

bool at_bracketed_unit(const Cursor& cursor) {
  if (!cursor.at(TokenKind::LeftBracket)) return false;
  for (size_t ahead = 1;; ++ahead) {
    switch (cursor.peek(ahead).kind) {
      case TokenKind::RightBracket: return ahead > 1;
      case TokenKind::Comma:
      case TokenKind::For:
      case TokenKind::LeftBracket:
      case TokenKind::EndOfLine:
      case TokenKind::Invalid: return false;
      default: break;
    }
  }
}

Unit parse_bracketed_unit(Cursor& cursor) {
  if (!cursor.accept(TokenKind::LeftBracket)) cursor.fail_expecting("a unit in brackets, such as [km]");
  Unit unit;
  Span first = cursor.here();
  parse_product(cursor, unit.factors);
  Span written = cursor.since(first);
  unit.written = {cursor.text(written), written};
  cursor.expect(TokenKind::RightBracket);
  return unit;
}

}  // namespace scalyc::syntax
