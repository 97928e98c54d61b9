#include "errors.h"

#include <fmt/core.h>

#include "scalyc/support/limits.h"

namespace scalyc::syntax {

Diagnostic syntax_error(Span span, std::string message, std::string_view hint) {
  return error(ErrorKind::Syntax, span, std::move(message)).hint(std::string(hint));
}

void reject(Span span, std::string message, std::string_view hint) {
  throw ModelError(syntax_error(span, std::move(message), hint));
}

Diagnostic nested_too_deeply(Span span, std::string_view what) {
  return error(
             ErrorKind::Limit, span,
             fmt::format("{} are nested more than {},{:03} deep", what, limits::nesting / 1000, limits::nesting % 1000))
      .hint("move the inner part into a variable or a function");
}

}  // namespace scalyc::syntax
