#include "operators.h"

#include "scalyc/support/diagnostics.h"

namespace scalyc::syntax {

Infix as_infix(TokenKind kind) {
  switch (kind) {
    case TokenKind::Or: return {Precedence::Or, Operator::Or};
    case TokenKind::And: return {Precedence::And, Operator::And};
    case TokenKind::EqualEqual: return {Precedence::Comparison, Operator::Equal};
    case TokenKind::BangEqual: return {Precedence::Comparison, Operator::NotEqual};
    case TokenKind::Less: return {Precedence::Comparison, Operator::Less};
    case TokenKind::LessEqual: return {Precedence::Comparison, Operator::LessEqual};
    case TokenKind::Greater: return {Precedence::Comparison, Operator::Greater};
    case TokenKind::GreaterEqual: return {Precedence::Comparison, Operator::GreaterEqual};
    case TokenKind::TildeEqual: return {Precedence::Comparison, Operator::Approx};
    case TokenKind::DotDot:
    case TokenKind::DotDotEqual:
    case TokenKind::As: return {Precedence::Range};
    case TokenKind::Plus: return {Precedence::Sum, Operator::Add};
    case TokenKind::Minus: return {Precedence::Sum, Operator::Subtract};
    case TokenKind::Star: return {Precedence::Product, Operator::Multiply};
    case TokenKind::Slash: return {Precedence::Product, Operator::Divide};
    case TokenKind::SlashSlash: return {Precedence::Product, Operator::FloorDivide};
    case TokenKind::Percent: return {Precedence::Product, Operator::Modulo};
    case TokenKind::At: return {Precedence::Product, Operator::MatMul};
    case TokenKind::StarStar: return {Precedence::Power, Operator::Power};
    case TokenKind::Caret: return {Precedence::Power, Operator::Caret};
    default: return {};
  }
}

std::optional<Operator> as_compound_assignment(TokenKind kind) {
  switch (kind) {
    case TokenKind::PlusEqual: return Operator::Add;
    case TokenKind::MinusEqual: return Operator::Subtract;
    case TokenKind::StarEqual: return Operator::Multiply;
    case TokenKind::SlashEqual: return Operator::Divide;
    case TokenKind::SlashSlashEqual: return Operator::FloorDivide;
    case TokenKind::PercentEqual: return Operator::Modulo;
    case TokenKind::StarStarEqual: return Operator::Power;
    default: return std::nullopt;
  }
}

std::string_view spelling(Operator op) {
  switch (op) {
    case Operator::Add:
    case Operator::Plus: return "+";
    case Operator::Subtract:
    case Operator::Negate: return "-";
    case Operator::Multiply: return "*";
    case Operator::Divide: return "/";
    case Operator::FloorDivide: return "//";
    case Operator::Modulo: return "%";
    case Operator::MatMul: return "@";
    case Operator::Power: return "**";
    case Operator::Caret: return "^";
    case Operator::Equal: return "==";
    case Operator::NotEqual: return "!=";
    case Operator::Less: return "<";
    case Operator::LessEqual: return "<=";
    case Operator::Greater: return ">";
    case Operator::GreaterEqual: return ">=";
    case Operator::Approx: return "~=";
    case Operator::And: return "and";
    case Operator::Or: return "or";
    case Operator::Not: return "not";
  }
  throw CompilerBug("unknown operator");
}

}  // namespace scalyc::syntax
