#include <fmt/core.h>

#include "errors.h"
#include "parse_unit.h"
#include "parser.h"

namespace scalyc::syntax {

Span Parser::take_top_level_keyword() {
  Name keyword = cursor_.take_name();
  if (block_depth_ > 0) reject(keyword.span, fmt::format("'{}' is allowed only at the top level", keyword.text));
  return keyword.span;
}

const Stmt* Parser::parse_decorated_function() {
  std::string_view indentation = cursor_.indentation();
  std::vector<Decorator> decorators;
  while (cursor_.indentation() == indentation && cursor_.accept(TokenKind::At)) {
    Decorator& decorator = decorators.emplace_back(Decorator{.name = cursor_.expect_name()});
    if (cursor_.at(TokenKind::LeftParen)) decorator.arguments = parse_arguments(/*second_may_be_unit=*/false);
    end_line();
  }
  if (cursor_.indentation() != indentation || !cursor_.at(TokenKind::Fn, cursor_.at(TokenKind::Export) ? 1 : 0))
    reject(decorators.back().name.span, "a decorator must stand on the line above a function");
  return parse_function(std::move(decorators));
}

const Stmt* Parser::parse_function(std::vector<Decorator> decorators) {
  Span first = cursor_.here();
  Function function{.decorators = std::move(decorators), .exported = cursor_.at(TokenKind::Export)};
  if (function.exported) take_top_level_keyword();
  cursor_.take();
  function.name = cursor_.expect_name();
  parse_signature(function);
  bool is_expression = cursor_.accept(TokenKind::Equal);
  if (!is_expression && !cursor_.accept(TokenKind::Colon))
    cursor_.fail_expecting("':' or '='", "a function has ':' and a block, or '=' and an expression");
  Span header = cursor_.since(first);
  if (is_expression) {
    if (cursor_.at(TokenKind::EndOfLine))
      cursor_.fail_expecting("an expression", "for a block of statements, write ':' in place of '='");
    function.body = returning(parse_expression_list());
    end_line();
  } else {
    function.body = parse_body({.in_function = true});
  }
  return add_stmt(header, Define{&tree_.functions.emplace_back(std::move(function))});
}

const Expr* Parser::parse_lambda() {
  Span first = cursor_.take().span;
  OperatorDepth::Prefix nested(operator_depth_, first);
  Function function{.name = {.span = first}};
  parse_signature(function);
  if (!cursor_.accept(TokenKind::FatArrow)) cursor_.fail_expecting("'=>'", "a lambda is written fn(x) => x + 1");
  function.body = returning(parse_expression());
  return add_expr(first, Lambda{&tree_.functions.emplace_back(std::move(function))});
}

Block Parser::returning(const Expr* value) { return {add_stmt(value->span, Return{value})}; }

void Parser::parse_signature(Function& function) {
  if (cursor_.accept(TokenKind::LeftBracket))
    cursor_.list_until(TokenKind::RightBracket, [&] { function.sizes.push_back(cursor_.expect_name()); });
  cursor_.expect(TokenKind::LeftParen);
  cursor_.list_until(TokenKind::RightParen, [&] { function.parameters.push_back(parse_parameter()); });
  if (!cursor_.accept(TokenKind::Arrow)) return;
  if (cursor_.at(TokenKind::Colon, 2) && cursor_.accept(TokenKind::LeftParen))
    cursor_.list_until(TokenKind::RightParen, [&] { function.named_results.push_back(parse_typed_name()); });
  else
    function.result = parse_type();
}

Parameter Parser::parse_parameter() {
  Parameter parameter{.name = cursor_.expect_name()};
  if (cursor_.accept(TokenKind::Colon)) parameter.type = parse_type();
  if (cursor_.accept(TokenKind::Equal)) parameter.default_value = parse_expression();
  return parameter;
}

Parameter Parser::parse_typed_name() {
  Name name = cursor_.expect_name();
  if (!cursor_.accept(TokenKind::Colon)) cursor_.fail_expecting("':' and a type");
  return {.name = name, .type = parse_type()};
}

const Type* Parser::parse_type() {
  Span first = cursor_.here();
  if (!cursor_.accept(TokenKind::LeftParen)) {
    NamedType named = parse_named_type();
    return &tree_.types.emplace_back(Type{cursor_.since(first), std::move(named)});
  }
  TupleType tuple{{parse_type()}};
  if (cursor_.accept(TokenKind::RightParen)) return tuple.items.front();
  cursor_.expect(TokenKind::Comma);
  cursor_.list_until(TokenKind::RightParen, [&] { tuple.items.push_back(parse_type()); });
  return &tree_.types.emplace_back(Type{cursor_.since(first), std::move(tuple)});
}

NamedType Parser::parse_named_type() {
  Span first = cursor_.here();
  bool takes_pattern = cursor_.at_word("Sparse");
  NamedType type{};
  if (cursor_.at(TokenKind::LeftBracket)) {
    type.name = parse_unit_literal();
  } else {
    if (!cursor_.at(TokenKind::Name)) cursor_.fail_expecting("a type");
    OperatorDepth::Suffixes suffixes(operator_depth_);
    type.name = parse_identifier();
    while (cursor_.at(TokenKind::Dot)) {
      suffixes.add(cursor_.take().span);
      type.name = add_expr(first, Field{type.name, cursor_.expect_name()});
    }
  }
  if (!cursor_.accept(TokenKind::LeftBracket)) return type;
  cursor_.list_until(TokenKind::RightBracket, [&] {
    type.arguments.push_back(!takes_pattern && at_bracketed_unit(cursor_) ? parse_unit_literal() : parse_expression());
  });
  if (type.arguments.empty()) reject(cursor_.since(first), "this type has nothing in its brackets");
  return type;
}

const Stmt* Parser::parse_export() {
  if (cursor_.at(TokenKind::Fn, 1)) return parse_function({});
  Span first = take_top_level_keyword();
  if (cursor_.at(TokenKind::Let)) {
    Let let = parse_let();
    let.exported = true;
    return finish_stmt(first, std::move(let));
  }
  if (!cursor_.at(TokenKind::Name) || cursor_.at(TokenKind::Name, 1))
    cursor_.fail_expecting("'fn', 'let' or 'name = function' after 'export'");
  Name name = cursor_.take_name();
  cursor_.expect(TokenKind::Equal);
  return finish_stmt(first, Export{name, parse_expression()});
}

const Stmt* Parser::parse_struct() {
  Span first = take_top_level_keyword();
  Struct record{.name = cursor_.expect_name()};
  Span header = finish_header(first);
  parse_suite([&] {
    Parameter field = parse_typed_name();
    if (cursor_.accept(TokenKind::Equal)) field.default_value = parse_expression();
    cursor_.accept(TokenKind::Comma);
    end_line();
    record.fields.push_back(field);
  });
  return add_stmt(header, std::move(record));
}

const Stmt* Parser::parse_enum() {
  Span first = take_top_level_keyword();
  Enum enumeration{.name = cursor_.expect_name()};
  Span header = finish_header(first);
  parse_suite([&] {
    enumeration.members.push_back(cursor_.expect_name());
    while (cursor_.accept(TokenKind::Comma) && !cursor_.at(TokenKind::EndOfLine))
      enumeration.members.push_back(cursor_.expect_name());
    if (cursor_.at(TokenKind::Equal)) cursor_.fail_expecting("','", "an enum's members count from 0");
    end_line();
  });
  return add_stmt(header, std::move(enumeration));
}

const Stmt* Parser::parse_type_alias() {
  Span first = take_top_level_keyword();
  Name name = cursor_.expect_name();
  cursor_.expect(TokenKind::Equal);
  return finish_stmt(first, TypeAlias{name, parse_type()});
}

const Stmt* Parser::parse_test() {
  Span first = take_top_level_keyword();
  Test test{.name = parse_plain_string()};
  Span header = finish_header(first);
  test.body = parse_body({});
  return add_stmt(header, std::move(test));
}

const Stmt* Parser::parse_import() {
  bool is_use = cursor_.at(TokenKind::Use);
  Span first = take_top_level_keyword();
  Import load{};
  if (!is_use) {
    if (!cursor_.at(TokenKind::OpenQuote))
      cursor_.fail_expecting("a path in quotes", "a standard module is loaded with 'use', as in 'use linalg'");
    load = {.kind = Import::Kind::File, .path = parse_plain_string()};
  } else if (cursor_.at(TokenKind::OpenQuote, 1) && cursor_.accept_word("c")) {
    load = {.kind = Import::Kind::C, .path = parse_plain_string()};
  } else {
    if (cursor_.at(TokenKind::OpenQuote))
      cursor_.fail_expecting("a module's name", R"(a file is loaded with 'import "lib.apsi"' or 'use c "lib.h"')");
    load = {.kind = Import::Kind::Standard, .path = std::string(cursor_.expect_name().text)};
    while (cursor_.accept(TokenKind::Dot)) load.path.append(".").append(cursor_.expect_name().text);
  }
  if (cursor_.accept(TokenKind::As)) load.alias = cursor_.expect_name();
  return finish_stmt(first, std::move(load));
}

}  // namespace scalyc::syntax
