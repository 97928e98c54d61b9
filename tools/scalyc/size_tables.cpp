#include "size_tables.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "scalyc/support/text.h"

namespace scalyc::tool {
namespace {

using driver::SizeReport;

// The first row is the heading. The first column holds names, and the others numbers.
using Table = std::vector<std::vector<std::string>>;

std::string as_text(const Table& table) {
  std::vector<size_t> widths(table.front().size());
  for (const auto& row : table)
    for (auto [width, cell] : llvm::zip_equal(widths, row)) width = std::max(width, cell.size());
  std::string text;
  for (const auto& row : table) {
    std::string line = fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t column = 1; column < row.size(); ++column) line += fmt::format("  {:>{}}", row[column], widths[column]);
    text += llvm::StringRef(line).rtrim().str() + '\n';
  }
  return text;
}

std::string as_markdown(const Table& table) {
  std::string text = fmt::format("| {} |\n|:--|", fmt::join(table.front(), " | "));
  for (size_t column = 1; column < table.front().size(); ++column) text += "--:|";
  text += '\n';
  for (const auto& row : llvm::drop_begin(table))
    text += fmt::format("| `{}` | {} |\n", row[0], fmt::join(llvm::drop_begin(row), " | "));
  return text;
}

std::string change(int64_t before, int64_t now) { return before == now ? "" : fmt::format("{:+}", now - before); }

Table export_table(const SizeReport& report) {
  using std::to_string;
  Table table = {{"export", "flash", "stack", "workspace", "buffers"}};
  for (const auto& [name, flash, stack, workspace, buffers] : report.exports)
    table.push_back({name, to_string(flash), to_string(stack.bytes), to_string(workspace), to_string(buffers)});
  return table;
}

Table symbol_table(const SizeReport& report, const std::optional<Baseline>& baseline) {
  using std::to_string;
  Table table = {{"symbol", "flash", "frame", "change"}};
  std::map<std::string, int64_t> unmatched = baseline ? baseline->symbols : std::map<std::string, int64_t>();
  auto add = [&](const SizeReport::Symbol& symbol, std::string frame) {
    auto before = unmatched.extract(symbol.name);
    table.push_back({symbol.name, to_string(symbol.flash), std::move(frame),
                     before ? change(before.mapped(), symbol.flash) : "new " + change(0, symbol.flash)});
  };
  for (const SizeReport::Symbol& function : report.functions) add(function, to_string(function.frame));
  for (const SizeReport::Symbol& data : report.tables) add(data, "");
  for (const auto& [name, flash] : unmatched) table.push_back({printable(name), "", "", "gone " + change(flash, 0)});
  if (!baseline)
    for (auto& row : table) row.pop_back();
  return table;
}

}  // namespace

std::string size_tables(const SizeReport& report, const std::optional<Baseline>& baseline, bool is_markdown) {
  auto render = is_markdown ? as_markdown : as_text;
  std::string growth;
  if (baseline)
    growth =
        fmt::format(" ({})", baseline->flash == report.flash ? "unchanged" : change(baseline->flash, report.flash));
  std::vector<std::string> paragraphs = {fmt::format("{} ({}): {} bytes of flash{}, {} of static RAM\n", report.cpu,
                                                     report.target, report.flash, growth, report.ram),
                                         render(export_table(report)), render(symbol_table(report, baseline))};
  auto add_list = [&](const std::string& label, const std::vector<std::string>& names) {
    const char* quote = is_markdown ? "`" : "";
    if (!names.empty()) paragraphs.push_back(fmt::format("{0} {1}{2}{1}\n", label, quote, fmt::join(names, ", ")));
  };
  add_list("The linker must add", report.undefined);
  for (const SizeReport::Export& exported : report.exports)
    add_list(fmt::format("The stack of {} leaves out", exported.name), exported.stack.left_out);
  return fmt::to_string(fmt::join(paragraphs, "\n"));
}

}  // namespace scalyc::tool
