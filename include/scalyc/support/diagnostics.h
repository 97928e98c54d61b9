#pragma once

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scalyc/support/source.h"

namespace scalyc {

enum class Severity : uint8_t { Error, Warning, Note };

// "warning"
std::string_view name_of(Severity severity);

// The kinds of error that users see, at compile time or at run time.
enum class ErrorKind : uint8_t {
  Syntax,
  Name,
  Type,
  Unit,
  Shape,
  Export,
  Import,
  Limit,
  Index,
  Overflow,
  ZeroDivision,
  Value,
  Assertion,
  Memory,
  Recursion,
  Overlap,  // of parameters, where there is no heap for the copy that it calls for
  Gpu,
};

// "UnitError"
std::string_view name_of(ErrorKind kind);

struct Diagnostic {
  // A part of the source to underline, with what it is.
  struct Label {
    Span span;
    std::string text;
  };

  Severity severity = Severity::Error;
  ErrorKind kind = ErrorKind::Type;  // shown for errors only
  Span span;
  std::string message;
  std::vector<Label> labels;
  std::vector<std::string> hints;
  std::vector<Label> notes;  // other places, each shown as a `note:` line of its own

  Diagnostic&& label(Span where, std::string text = {}) && {
    labels.push_back({where, std::move(text)});
    return std::move(*this);
  }
  // An empty hint is left out.
  Diagnostic&& hint(std::string text) && {
    if (!text.empty()) hints.push_back(std::move(text));
    return std::move(*this);
  }
  Diagnostic&& note(Span where, std::string text) && {
    notes.push_back({where, std::move(text)});
    return std::move(*this);
  }
};

inline Diagnostic error(ErrorKind kind, Span span, std::string message) {
  return {.kind = kind, .span = span, .message = std::move(message)};
}
inline Diagnostic warning(Span span, std::string message) {
  return {.severity = Severity::Warning, .span = span, .message = std::move(message)};
}

// Thrown by a step that cannot go on after the user's mistake. Whoever catches it reports it.
struct ModelError : std::exception {
  Diagnostic diagnostic;
  explicit ModelError(Diagnostic found) : diagnostic(std::move(found)) {}
  const char* what() const noexcept override { return diagnostic.message.c_str(); }
};

// A fault of the compiler's own, never of the model.
struct CompilerBug : std::logic_error {
  using std::logic_error::logic_error;
};

// Collects messages in the order of their places. One that repeats an earlier one's place and text is dropped.
class Diagnostics {
 public:
  void report(Diagnostic diagnostic);
  bool has_errors() const { return error_count_ > 0; }
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  std::vector<Diagnostic> all_;
  std::set<std::pair<Span, std::string>> seen_;
  size_t error_count_ = 0;
};

// Shows the first 20 errors, and counts the rest.
std::string render_text(const Diagnostics& diagnostics, const Sources& sources, bool color);
// An array of every message, on one line.
std::string render_json(const Diagnostics& diagnostics, const Sources& sources);

// "did you mean 'speed'?" for the candidate nearest to `name`, or nothing if none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& candidates);

}  // namespace scalyc
