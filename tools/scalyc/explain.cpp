#include <fmt/format.h>

#include <map>

#include "pattern_picture.h"
#include "print_json.h"
#include "scalyc/analysis/operation_count.h"
#include "scalyc/support/text.h"

namespace scalyc::tool {
namespace {

Json describe_lines(const Remarks& remarks, const Sources& sources) {
  std::map<Span, std::vector<std::string>> by_line;
  for (const Remark& remark : remarks)
    if (auto& texts = by_line[sources.line(remark.span)]; !llvm::is_contained(texts, remark.text))
      texts.push_back(remark.text);
  Json lines = Json::array();
  for (const auto& [line, texts] : by_line)
    lines.push_back({{"file", sources[line.file].path},
                     {"line", sources.position(line).line},
                     {"source", llvm::StringRef(sources.text(line)).trim().str()},
                     {"remarks", texts}});
  return lines;
}

Json describe_export(const ir::Module& module, const ir::Export& exported) {
  analysis::OperationCount count = analysis::count_operations(module, exported.function);
  Json matrices = Json::array();
  for (const ir::Port& port : exported.outputs)
    if (port.pattern)
      matrices.push_back({{"name", port.name},
                          {"rows", port.pattern->row_count},
                          {"columns", port.pattern->column_count},
                          {"nonzeros", port.pattern->rows.size()},
                          {"picture", draw(*port.pattern)}});
  return {{"name", exported.name},
          {"operations", count.arithmetic},
          {"maths_calls", count.maths_calls},
          {"is_exact", count.is_exact},
          {"sparse_outputs", matrices}};
}

void print_text(const Json& lines, const Json& exports) {
  auto text = [](const Json& value) { return value.is_string() ? printable(value.get<std::string>()) : value.dump(); };
  for (const Json& line : lines) {
    print(fmt::format("{}:{}: {}\n", text(line["file"]), text(line["line"]), text(line["source"])));
    for (const Json& remark : line["remarks"]) print(fmt::format("    {}\n", text(remark)));
  }
  for (const Json& exported : exports) {
    print(fmt::format("{}: {:.0f} operations and {:.0f} calls of maths functions{}\n", text(exported["name"]),
                      exported["operations"].get<double>(), exported["maths_calls"].get<double>(),
                      exported["is_exact"].get<bool>() ? "" : ", counting once each loop of run-time length"));
    for (const Json& matrix : exported["sparse_outputs"]) {
      print(fmt::format("    {}: {} x {}, with {} nonzeros\n", text(matrix["name"]), text(matrix["rows"]),
                        text(matrix["columns"]), text(matrix["nonzeros"])));
      for (const Json& row : matrix["picture"]) print(fmt::format("    {}\n", text(row)));
    }
  }
}

}  // namespace

Exit explain(const Command& command) {
  driver::Compilation compilation(command.options);
  Remarks remarks;
  Json exports = Json::array();
  compilation.collect_remarks(remarks);
  // Dead code has gone by then, and maths functions are still calls.
  compilation.observe([&](std::string_view pass, const ir::Module& module) {
    if (pass != "forward-copies") return;
    for (const ir::Export& exported : module.exports) exports.push_back(describe_export(module, exported));
  });
  compilation.check_for_display();
  compilation.describe_interface();
  compilation.optimise();
  compilation.lower();
  compilation.accept();

  Json lines = describe_lines(remarks, compilation.sources());
  if (command.prints_json)
    print_json({{"lines", lines}, {"exports", exports}});
  else
    print_text(lines, exports);
  return Exit::Success;
}

}  // namespace scalyc::tool
