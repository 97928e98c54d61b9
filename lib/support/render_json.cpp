#include <nlohmann/json.hpp>

#include "scalyc/support/diagnostics.h"

namespace scalyc {
namespace {

using Json = nlohmann::ordered_json;

void add_place(Json& object, Span span, const Sources& sources) {
  if (!span.file) return;
  LineColumn begin = sources.position(span);
  LineColumn end = sources.position({span.file, span.end, span.end});
  object["file"] = sources[span.file].path;
  object["line"] = begin.line;
  object["column"] = begin.column;
  object["end_line"] = end.line;
  object["end_column"] = end.column;
}

Json labels_as_json(const std::vector<Diagnostic::Label>& labels, const Sources& sources) {
  Json list = Json::array();
  for (const Diagnostic::Label& label : labels) {
    Json& object = list.emplace_back();
    object["message"] = label.text;
    add_place(object, label.span, sources);
  }
  return list;
}

}  // namespace

std::string render_json(const Diagnostics& diagnostics, const Sources& sources) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    Json& object = list.emplace_back();
    object["severity"] = name_of(diagnostic.severity);
    if (diagnostic.severity == Severity::Error) object["kind"] = name_of(diagnostic.kind);
    object["message"] = diagnostic.message;
    add_place(object, diagnostic.span, sources);
    object["labels"] = labels_as_json(diagnostic.labels, sources);
    object["hints"] = diagnostic.hints;
    object["notes"] = labels_as_json(diagnostic.notes, sources);
  }
  return list.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

}  // namespace scalyc
