#pragma once

#include <string>
#include <string_view>

#include "scalyc/support/diagnostics.h"

namespace scalyc::syntax {

Diagnostic syntax_error(Span span, std::string message, std::string_view hint = {});

// Abandons the statement that is being parsed.
[[noreturn]] void reject(Span span, std::string message, std::string_view hint = {});

// `what` is a plural, such as "brackets".
Diagnostic nested_too_deeply(Span span, std::string_view what);

}  // namespace scalyc::syntax
