// Indentation, and recovery from errors.
#include <llvm/Support/SaveAndRestore.h>

#include "errors.h"
#include "parser.h"

namespace scalyc::syntax {
namespace {

// A file with this many errors is not a model, and reading on would only cost time.
constexpr unsigned most_errors = 1000;

enum class Indented : uint8_t { Less, Equally, More, Ambiguously };

// Only when one is a prefix of the other does the answer hold for every width of a tab.
Indented compare(std::string_view line, std::string_view block) {
  if (line == block) return Indented::Equally;
  if (line.starts_with(block)) return Indented::More;
  return block.starts_with(line) ? Indented::Less : Indented::Ambiguously;
}

Diagnostic indentation_error(const Cursor& cursor, Indented indented) {
  if (indented == Indented::Ambiguously)
    return syntax_error(cursor.here(), "this indentation depends on the width of a tab",
                        "indent with only spaces or only tabs");
  if (cursor.indentation().size() < cursor.previous_indentation().size())
    return syntax_error(cursor.here(), "this indentation matches no enclosing block");
  return syntax_error(cursor.here(), "unexpected indentation",
                      "a block starts after a ':'; to continue a line, put the expression in parentheses");
}

}  // namespace

void Parser::parse_lines(std::string_view indentation, llvm::function_ref<void()> parse_line) {
  while (!cursor_.at(TokenKind::EndOfFile) && error_count_ < most_errors) {
    Indented indented = compare(cursor_.indentation(), indentation);
    if (indented == Indented::Less) return;
    try {
      if (indented != Indented::Equally) throw ModelError(indentation_error(cursor_, indented));
      parse_line();
    } catch (ModelError& failure) {
      report(std::move(failure.diagnostic));
      skip_statement(indentation);
    }
  }
}

// Skips the line with all that belongs to it, which would only give errors that follow from the first.
void Parser::skip_statement(std::string_view indentation) {
  while (true) {
    cursor_.next_line();
    Indented indented = compare(cursor_.indentation(), indentation);
    if (indented == Indented::Less) return;
    if (indented == Indented::Equally && !cursor_.at(TokenKind::Elif) && !cursor_.at(TokenKind::Else)) return;
  }
}

void Parser::report(Diagnostic diagnostic) {
  diagnostics_.report(std::move(diagnostic));
  ++error_count_;
}

void Parser::parse_file() {
  parse_lines("", [&] { tree_.statements.push_back(parse_statement()); });
}

// Moves from the end of a header to the first line under it, if there is one.
bool Parser::enter_indented_lines() {
  Span header_end = cursor_.here();
  if (block_depth_ > limits::nesting) throw ModelError(nested_too_deeply(header_end, "blocks"));
  std::string_view outer = cursor_.indentation();
  cursor_.next_line();
  Indented indented = compare(cursor_.indentation(), outer);
  if (indented == Indented::Ambiguously) throw ModelError(indentation_error(cursor_, indented));
  if (indented == Indented::More) return true;
  // Reported and not thrown, because the line that follows is sound and must not be skipped.
  report(syntax_error(cursor_.at(TokenKind::EndOfFile) ? header_end : cursor_.here(),
                      "expected an indented block after the ':'", "write 'pass' for a block that does nothing"));
  return false;
}

// What follows a header's colon: the rest of the line, or indented lines.
void Parser::parse_suite(llvm::function_ref<void()> parse_line) {
  llvm::SaveAndRestore depth(block_depth_, block_depth_ + 1);
  if (!cursor_.at(TokenKind::EndOfLine))
    parse_line();
  else if (enter_indented_lines())
    parse_lines(cursor_.indentation(), parse_line);
}

Block Parser::parse_body(Context context) {
  llvm::SaveAndRestore inner(context_, context);
  bool is_on_header_line = !cursor_.at(TokenKind::EndOfLine);
  Block block;
  parse_suite([&] { block.push_back(is_on_header_line ? parse_simple_statement() : parse_statement()); });
  return block;
}

// Takes the colon of the header that began at `first`, and gives the header's span.
Span Parser::finish_header(Span first) {
  if (cursor_.accept(TokenKind::Colon)) return cursor_.since(first);
  cursor_.fail_expecting("':'", cursor_.at(TokenKind::EndOfLine) ? "a line that opens a block ends with ':'" : "");
}

void Parser::end_line() {
  cursor_.expect_end_of_line();
  cursor_.next_line();
}

}  // namespace scalyc::syntax
