#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "cursor.h"
#include "operator_depth.h"
#include "operators.h"

namespace scalyc::syntax {

// Recursive descent over one file. An error is thrown as a ModelError and caught by the enclosing block,
// which skips the statement. A statement's parser ends at the start of the line that follows it.
class Parser {
 public:
  Parser(FileId file, std::string_view text, File& tree, Diagnostics& diagnostics)
      : cursor_(file, text), tree_(tree), diagnostics_(diagnostics) {}

  void parse_file();

 private:
  // What the statements being read may do.
  struct Context {
    bool in_function = false;
    bool in_loop = false;
    bool in_evolve = false;
  };

  // parse_blocks.cpp
  void parse_lines(std::string_view indentation, llvm::function_ref<void()> parse_line);
  void parse_suite(llvm::function_ref<void()> parse_line);
  Block parse_body(Context context);
  bool enter_indented_lines();
  Span finish_header(Span first);
  void end_line();
  void skip_statement(std::string_view indentation);
  void report(Diagnostic diagnostic);

  // parse_statements.cpp
  const Stmt* parse_statement();
  const Stmt* parse_simple_statement();
  const Stmt* parse_if();
  const Stmt* parse_while();
  const Stmt* parse_for();
  Block parse_loop_body();
  const Stmt* parse_evolve();
  Let parse_let();
  Assert parse_assert();
  Return parse_return();
  const Stmt* parse_assignment_or_expression();
  const Expr* parse_condition();
  std::vector<Name> parse_names();
  void take_jump(bool is_allowed, std::string_view construct);

  // parse_declarations.cpp
  const Stmt* parse_function(std::vector<Decorator> decorators);
  const Stmt* parse_decorated_function();
  const Stmt* parse_export();
  const Stmt* parse_struct();
  const Stmt* parse_enum();
  const Stmt* parse_test();
  const Stmt* parse_type_alias();
  const Stmt* parse_import();
  const Expr* parse_lambda();
  void parse_signature(Function& function);
  Parameter parse_parameter();
  Parameter parse_typed_name();
  const Type* parse_type();
  NamedType parse_named_type();
  Block returning(const Expr* value);
  Span take_top_level_keyword();

  // parse_expressions.cpp
  const Expr* parse_expression_list();
  const Expr* parse_expression();
  const Expr* parse_binary(Precedence loosest);
  const Expr* parse_chain(Span first, const Expr* left, Precedence level);
  const Expr* parse_range(Span first, const Expr* low);
  const Expr* parse_conversion(Span first, const Expr* value);
  const Expr* parse_operand(Precedence loosest);
  const Expr* parse_unary(Operator op, Precedence level);
  const Expr* parse_postfix();
  std::vector<Argument> parse_arguments(bool second_may_be_unit);
  std::vector<Subscript> parse_subscripts();
  Subscript parse_subscript();

  // parse_primaries.cpp
  const Expr* parse_primary();
  const Expr* parse_parenthesised();
  const Expr* parse_list();
  const Expr* parse_comprehension(Span first, const Expr* item);
  const Expr* parse_number();
  const Expr* accept_smallest_int();
  const Expr* parse_string();
  std::string parse_plain_string();
  const Expr* parse_identifier();
  const Expr* parse_unit_literal();

  // The node runs from `first` to the last token taken.
  template <class Node>
  const Expr* add_expr(Span first, Node node) {
    return &tree_.exprs.emplace_back(Expr{cursor_.since(first), std::move(node)});
  }
  template <class Node>
  const Stmt* add_stmt(Span span, Node node) {
    return &tree_.stmts.emplace_back(Stmt{span, std::move(node)});
  }
  // For a statement that began at `first` and must end its line here.
  template <class Node>
  const Stmt* finish_stmt(Span first, Node node) {
    const Stmt* statement = add_stmt(cursor_.since(first), std::move(node));
    end_line();
    return statement;
  }

  Cursor cursor_;
  File& tree_;
  Diagnostics& diagnostics_;
  Context context_;
  OperatorDepth operator_depth_;
  unsigned block_depth_ = 0;
  unsigned error_count_ = 0;
};

}  // namespace scalyc::syntax
