// Operators, by precedence climbing.
#include "errors.h"
#include "parse_unit.h"
#include "parser.h"

namespace scalyc::syntax {
namespace {

bool takes_unit_argument(const Expr& callee) {
  const auto* identifier = std::get_if<Identifier>(&callee.node);
  return identifier != nullptr && identifier->name == "magnitude";
}

}  // namespace

// `a`, or the tuple `a, b` with no parentheses.
const Expr* Parser::parse_expression_list() {
  Span first = cursor_.here();
  const Expr* item = parse_expression();
  if (!cursor_.at(TokenKind::Comma)) return item;
  Tuple tuple{{item}};
  while (cursor_.accept(TokenKind::Comma) && !cursor_.at(TokenKind::EndOfLine) && !cursor_.at(TokenKind::Equal))
    tuple.items.push_back(parse_expression());
  return add_expr(first, std::move(tuple));
}

const Expr* Parser::parse_expression() {
  if (cursor_.at(TokenKind::Fn)) return parse_lambda();
  Span first = cursor_.here();
  const Expr* value = parse_binary(Precedence::Or);
  if (!cursor_.at(TokenKind::If)) return value;
  OperatorDepth::Prefix nested(operator_depth_, cursor_.take().span);
  const Expr* condition = parse_binary(Precedence::Or);
  cursor_.expect(TokenKind::Else);
  return add_expr(first, Conditional{condition, value, parse_expression()});
}

const Expr* Parser::parse_binary(Precedence loosest) {
  Span first = cursor_.here();
  OperatorDepth::Suffixes suffixes(operator_depth_);
  const Expr* left = parse_operand(loosest);
  while (true) {
    Precedence level = as_infix(cursor_.peek().kind).precedence;
    if (level < loosest) return left;
    if (cursor_.at(TokenKind::As)) suffixes.add(cursor_.here());
    if (level != Precedence::Range)
      left = parse_chain(first, left, level);
    else
      left = cursor_.at(TokenKind::As) ? parse_conversion(first, left) : parse_range(first, left);
  }
}

const Expr* Parser::parse_chain(Span first, const Expr* left, Precedence level) {
  Chain chain{.first = left};
  while (as_infix(cursor_.peek().kind).precedence == level) {
    Token op = cursor_.take();
    chain.links.push_back({as_infix(op.kind).op, op.span, parse_binary(tighter_than(level))});
  }
  return add_expr(first, std::move(chain));
}

const Expr* Parser::parse_range(Span first, const Expr* low) {
  if (std::holds_alternative<Range>(low->node))
    reject(cursor_.here(), "a range has only two ends", "for a step, write range(a, b, step)");
  bool inclusive = cursor_.take().kind == TokenKind::DotDotEqual;
  return add_expr(first, Range{low, parse_binary(Precedence::Sum), inclusive});
}

const Expr* Parser::parse_conversion(Span first, const Expr* value) {
  cursor_.take();
  const Expr* conversion = add_expr(first, Conversion{value, parse_bracketed_unit(cursor_)});
  if (as_infix(cursor_.peek().kind).precedence > Precedence::Range)
    reject(cursor_.here(), "arithmetic cannot follow 'as'", "put the conversion in parentheses");
  return conversion;
}

// Prefix operators and powers: everything that groups from right to left.
const Expr* Parser::parse_operand(Precedence loosest) {
  if (cursor_.at(TokenKind::Not) && loosest <= Precedence::Not) return parse_unary(Operator::Not, Precedence::Not);
  if (cursor_.at(TokenKind::Plus)) return parse_unary(Operator::Plus, Precedence::Sign);
  if (cursor_.at(TokenKind::Minus)) {
    const Expr* literal = accept_smallest_int();
    return literal != nullptr ? literal : parse_unary(Operator::Negate, Precedence::Sign);
  }
  Span first = cursor_.here();
  const Expr* base = parse_postfix();
  Infix power = as_infix(cursor_.peek().kind);
  if (power.precedence != Precedence::Power) return base;
  Span op = cursor_.take().span;
  OperatorDepth::Prefix nested(operator_depth_, op);
  return add_expr(first, Chain{base, {{power.op, op, parse_operand(Precedence::Sign)}}});
}

const Expr* Parser::parse_unary(Operator op, Precedence level) {
  Span first = cursor_.take().span;
  OperatorDepth::Prefix nested(operator_depth_, first);
  return add_expr(first, Unary{op, parse_binary(level)});
}

const Expr* Parser::parse_postfix() {
  Span first = cursor_.here();
  OperatorDepth::Suffixes suffixes(operator_depth_);
  const Expr* value = parse_primary();
  while (cursor_.at(TokenKind::LeftParen) || cursor_.at(TokenKind::LeftBracket) || cursor_.at(TokenKind::Dot)) {
    suffixes.add(cursor_.here());
    if (cursor_.accept(TokenKind::Dot))
      value = add_expr(first, Field{value, cursor_.expect_name()});
    else if (cursor_.at(TokenKind::LeftParen))
      value = add_expr(first, Call{value, parse_arguments(takes_unit_argument(*value))});
    else
      value = add_expr(first, Index{value, parse_subscripts()});
  }
  return value;
}

std::vector<Argument> Parser::parse_arguments(bool second_may_be_unit) {
  cursor_.take();
  std::vector<Argument> arguments;
  cursor_.list_until(TokenKind::RightParen, [&] {
    Argument argument{};
    if (cursor_.at(TokenKind::Equal, 1)) {
      argument.name = cursor_.expect_name();
      cursor_.take();
    }
    bool is_unit = second_may_be_unit && arguments.size() == 1 && at_bracketed_unit(cursor_);
    argument.value = is_unit ? parse_unit_literal() : parse_expression();
    if (!argument.name && !arguments.empty() && arguments.back().name)
      reject(argument.value->span, "an argument with no name cannot follow a named one");
    arguments.push_back(argument);
  });
  return arguments;
}

std::vector<Subscript> Parser::parse_subscripts() {
  cursor_.take();
  if (cursor_.at(TokenKind::RightBracket)) cursor_.fail_expecting("an index");
  std::vector<Subscript> subscripts;
  cursor_.list_until(TokenKind::RightBracket, [&] { subscripts.push_back(parse_subscript()); });
  return subscripts;
}

Subscript Parser::parse_subscript() {
  auto parse_optional_part = [&] {
    bool is_absent =
        cursor_.at(TokenKind::Colon) || cursor_.at(TokenKind::Comma) || cursor_.at(TokenKind::RightBracket);
    return is_absent ? nullptr : parse_expression();
  };
  Span first = cursor_.here();
  Subscript subscript;
  if (!cursor_.at(TokenKind::Colon)) subscript.low = parse_expression();
  if (cursor_.accept(TokenKind::Colon)) {
    subscript.is_slice = true;
    subscript.high = parse_optional_part();
    if (cursor_.accept(TokenKind::Colon)) subscript.step = parse_optional_part();
  }
  subscript.span = cursor_.since(first);
  return subscript;
}

}  // namespace scalyc::syntax
