#include "scalyc/support/diagnostics.h"

#include <algorithm>

namespace scalyc {

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: return "note";
  }
  throw CompilerBug("unknown severity");
}

std::string_view name_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Syntax: return "SyntaxError";
    case ErrorKind::Name: return "NameError";
    case ErrorKind::Type: return "TypeError";
    case ErrorKind::Unit: return "UnitError";
    case ErrorKind::Shape: return "ShapeError";
    case ErrorKind::Export: return "ExportError";
    case ErrorKind::Import: return "ImportError";
    case ErrorKind::Limit: return "LimitError";
    case ErrorKind::Index: return "IndexError";
    case ErrorKind::Overflow: return "OverflowError";
    case ErrorKind::ZeroDivision: return "ZeroDivisionError";
    case ErrorKind::Value: return "ValueError";
    case ErrorKind::Assertion: return "AssertionError";
    case ErrorKind::Memory: return "MemoryError";
    case ErrorKind::Recursion: return "RecursionError";
    case ErrorKind::Overlap: return "OverlapError";
    case ErrorKind::Gpu: return "GpuError";
  }
  throw CompilerBug("unknown kind of error");
}

void Diagnostics::report(Diagnostic diagnostic) {
  if (!seen_.emplace(diagnostic.span, diagnostic.message).second) return;
  if (diagnostic.severity == Severity::Error) ++error_count_;
  auto place = std::ranges::upper_bound(all_, diagnostic.span, {}, &Diagnostic::span);
  all_.insert(place, std::move(diagnostic));
}

}  // namespace scalyc
