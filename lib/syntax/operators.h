#pragma once

#include <optional>

#include "scalyc/syntax/tree.h"
#include "token.h"

namespace scalyc::syntax {

// Loosest first.
enum class Precedence : uint8_t { None, Or, And, Not, Comparison, Range, Sum, Product, Sign, Power };

constexpr Precedence tighter_than(Precedence level) { return static_cast<Precedence>(static_cast<int>(level) + 1); }

// What a token means after an operand. Ranges and `as` have a precedence, but nodes of their own and no Operator.
struct Infix {
  Precedence precedence = Precedence::None;
  Operator op{};
};
Infix as_infix(TokenKind kind);

// The operator that `+=` and the like apply.
std::optional<Operator> as_compound_assignment(TokenKind kind);

}  // namespace scalyc::syntax
