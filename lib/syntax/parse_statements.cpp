#include <fmt/core.h>

#include "errors.h"
#include "parser.h"

namespace scalyc::syntax {
namespace {

void require_place(const Expr& target) {
  if (std::holds_alternative<Identifier>(target.node) || std::holds_alternative<Index>(target.node) ||
      std::holds_alternative<Field>(target.node))
    return;
  reject(target.span, "only a variable, an element, a slice or a field can be assigned",
         std::holds_alternative<Call>(target.node) ? "index with a[i], or define a function with 'fn f(x) = ...'" : "");
}

void require_assignable(const Expr& target) {
  if (const auto* tuple = std::get_if<Tuple>(&target.node)) {
    for (const Expr* item : tuple->items) require_place(*item);
  } else {
    require_place(target);
  }
}

}  // namespace

const Stmt* Parser::parse_statement() {
  switch (cursor_.peek().kind) {
    case TokenKind::If: return parse_if();
    case TokenKind::While: return parse_while();
    case TokenKind::For: return parse_for();
    case TokenKind::Evolve: return parse_evolve();
    case TokenKind::Fn: return parse_function({});
    case TokenKind::At: return parse_decorated_function();
    case TokenKind::Export: return parse_export();
    case TokenKind::Struct: return parse_struct();
    case TokenKind::Use:
    case TokenKind::Import: return parse_import();
    case TokenKind::Elif:
    case TokenKind::Else:
      reject(cursor_.here(), fmt::format("this '{}' has no 'if'", cursor_.text(cursor_.here())),
             "it must follow the block of an 'if', at the same indentation");
    default: break;
  }
  // These words are keywords only where no expression could go on as they do.
  if (cursor_.at_word("parallel") && cursor_.at(TokenKind::For, 1)) return parse_for();
  if (cursor_.at_word("test") && cursor_.at(TokenKind::OpenQuote, 1)) return parse_test();
  if (cursor_.at_word("type") && cursor_.at(TokenKind::Name, 1)) return parse_type_alias();
  if (cursor_.at_word("enum") && cursor_.at(TokenKind::Name, 1)) return parse_enum();
  return parse_simple_statement();
}

const Stmt* Parser::parse_simple_statement() {
  Span first = cursor_.here();
  switch (cursor_.peek().kind) {
    case TokenKind::Let:
    case TokenKind::Var: return finish_stmt(first, parse_let());
    case TokenKind::Return: return finish_stmt(first, parse_return());
    case TokenKind::Assert: return finish_stmt(first, parse_assert());
    case TokenKind::Pass: cursor_.take(); return finish_stmt(first, Pass());
    case TokenKind::Break: take_jump(context_.in_loop, "a loop"); return finish_stmt(first, Break());
    case TokenKind::Continue: take_jump(context_.in_loop, "a loop"); return finish_stmt(first, Continue());
    case TokenKind::If:
    case TokenKind::While:
    case TokenKind::For:
    case TokenKind::Evolve: cursor_.fail_expecting("a simple statement", "one with a block needs a line of its own");
    default: return parse_assignment_or_expression();
  }
}

void Parser::take_jump(bool is_allowed, std::string_view construct) {
  Name keyword = cursor_.take_name();
  if (is_allowed) return;
  if (context_.in_evolve) reject(keyword.span, fmt::format("'{}' cannot leave an evolve", keyword.text));
  reject(keyword.span, fmt::format("'{}' is outside {}", keyword.text, construct));
}

Return Parser::parse_return() {
  take_jump(context_.in_function, "a function");
  return {cursor_.at(TokenKind::EndOfLine) ? nullptr : parse_expression_list()};
}

Assert Parser::parse_assert() {
  cursor_.take();
  Assert assertion{.condition = parse_condition()};
  if (cursor_.accept(TokenKind::Comma)) assertion.message = parse_expression();
  return assertion;
}

Let Parser::parse_let() {
  Let let{.is_var = cursor_.take().kind == TokenKind::Var, .names = parse_names()};
  if (cursor_.accept(TokenKind::Colon)) let.type = parse_type();
  if (cursor_.at(TokenKind::EndOfLine)) cursor_.fail_expecting("'='", "a variable is declared with its first value");
  cursor_.expect(TokenKind::Equal);
  let.value = parse_expression_list();
  return let;
}

// `a`, `a, b` or `(a, b)`
std::vector<Name> Parser::parse_names() {
  bool in_parentheses = cursor_.accept(TokenKind::LeftParen);
  std::vector<Name> names = {cursor_.expect_name()};
  // No comma may trail a single name, which would read as unpacking it.
  while (cursor_.accept(TokenKind::Comma) && (names.size() == 1 || cursor_.at(TokenKind::Name)))
    names.push_back(cursor_.expect_name());
  if (in_parentheses) cursor_.expect(TokenKind::RightParen);
  return names;
}

const Stmt* Parser::parse_assignment_or_expression() {
  Span first = cursor_.here();
  const Expr* left = parse_expression_list();
  std::optional<Operator> op = as_compound_assignment(cursor_.peek().kind);
  if (!op && !cursor_.at(TokenKind::Equal)) return finish_stmt(first, Evaluate{left});
  require_assignable(*left);
  Span op_span = cursor_.take().span;
  return finish_stmt(first, Assign{left, op, op_span, parse_expression_list()});
}

const Expr* Parser::parse_condition() {
  const Expr* condition = parse_expression();
  if (cursor_.at(TokenKind::Equal)) reject(cursor_.here(), "found '=' in a condition", "write '==' to compare");
  return condition;
}

const Stmt* Parser::parse_if() {
  std::string_view indentation = cursor_.indentation();
  auto accept_clause = [&](TokenKind kind) { return cursor_.indentation() == indentation && cursor_.accept(kind); };
  Span first = cursor_.take().span;
  const Expr* condition = parse_condition();
  Span header = finish_header(first);
  If branch{.arms = {{condition, parse_body(context_)}}};
  while (accept_clause(TokenKind::Elif)) {
    condition = parse_condition();
    finish_header(first);
    branch.arms.push_back({condition, parse_body(context_)});
  }
  if (accept_clause(TokenKind::Else)) {
    finish_header(first);
    branch.otherwise = parse_body(context_);
  }
  return add_stmt(header, std::move(branch));
}

const Stmt* Parser::parse_while() {
  Span first = cursor_.take().span;
  While loop{.condition = parse_condition()};
  Span header = finish_header(first);
  loop.body = parse_loop_body();
  return add_stmt(header, std::move(loop));
}

const Stmt* Parser::parse_for() {
  Span first = cursor_.here();
  For loop{.parallel = cursor_.accept_word("parallel")};
  cursor_.take();
  loop.variables = parse_names();
  cursor_.expect(TokenKind::In);
  loop.source = parse_expression();
  Span header = finish_header(first);
  loop.body = parse_loop_body();
  return add_stmt(header, std::move(loop));
}

Block Parser::parse_loop_body() {
  Context context = context_;
  context.in_loop = true;
  return parse_body(context);
}

const Stmt* Parser::parse_evolve() {
  Span first = cursor_.take().span;
  Evolve evolve{.states = parse_names()};
  cursor_.expect_word("over");
  evolve.time = cursor_.expect_name();
  cursor_.expect(TokenKind::In);
  const Expr* interval = parse_expression();
  const auto* range = std::get_if<Range>(&interval->node);
  if (range == nullptr) reject(interval->span, "an evolve runs over a range, such as 0s..2s");
  evolve.start = range->low;
  evolve.end = range->high;
  cursor_.expect_word("step");
  evolve.step = parse_expression();
  if (cursor_.accept_word("using")) evolve.method = cursor_.expect_name();
  if (cursor_.accept_word("tol")) evolve.tolerance = parse_expression();
  Span header = finish_header(first);
  evolve.body = parse_body({.in_evolve = true});
  return add_stmt(header, std::move(evolve));
}

}  // namespace scalyc::syntax
