#include "scalyc/driver/size_report.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include "scalyc/emit_llvm/object_size.h"

namespace scalyc::driver {
namespace {

int64_t size_of(const emit_llvm::ObjectSize& object, const std::string& name) {
  auto found = object.symbols.find(name);
  return found == object.symbols.end() ? 0 : found->second;
}

// The functions and data that the linker keeps for the sake of `entry`.
std::vector<llvm::StringRef> reached_from(const emit_llvm::Code& code, llvm::StringRef entry) {
  llvm::SetVector<llvm::StringRef, std::vector<llvm::StringRef>> reached;
  reached.insert(entry);
  for (size_t next = 0; next < reached.size(); ++next) {
    auto function = code.functions.find(reached[next].str());
    if (function != code.functions.end())
      reached.insert_range(llvm::concat<const std::string>(function->second.callees, function->second.data));
  }
  return reached.takeVector();
}

int64_t buffer_bytes(const ir::Export& exported) {
  int64_t bytes = 0;
  for (const ir::Port& port : llvm::concat<const ir::Port>(exported.inputs, exported.outputs))
    bytes += port.size * size_in_bytes(port.element);
  return bytes;
}

void add_machine_code(SizeReport& report, const Compilation& compilation, const emit_llvm::Code& code) {
  emit_llvm::ObjectSize object = emit_llvm::measure_object(code.bytes);
  report.flash = object.flash;
  report.ram = object.ram;
  report.undefined.assign(object.undefined.begin(), object.undefined.end());

  // A function may be made of many lines, so it is placed at the first export that calls it.
  std::map<std::string, std::string> places;
  for (auto [entry, exported] : llvm::zip_equal(report.exports, compilation.module().exports))
    for (llvm::StringRef name : reached_from(code, entry.name)) {
      entry.flash += size_of(object, name.str());
      places.try_emplace(name.str(), compilation.sources().describe(exported.span));
    }
  for (const auto& [name, function] : code.functions) {
    report.functions.push_back({name, size_of(object, name), function.frame_bytes});
    const std::string& place = places.try_emplace(name, compilation.options().path + ":1:1").first->second;
    report.stack_usage += fmt::format("{}:{}\t{}\t{}\n", place, name, function.frame_bytes,
                                      function.has_variable_frame ? "dynamic" : "static");
  }
  for (const std::string& name : llvm::make_first_range(places))
    if (int64_t bytes = size_of(object, name); bytes > 0 && !code.functions.contains(name))
      report.tables.push_back({name, bytes});
  for (std::vector<SizeReport::Symbol>* symbols : {&report.functions, &report.tables})
    std::ranges::sort(*symbols, {},
                      [](const SizeReport::Symbol& symbol) { return std::pair(-symbol.flash, symbol.name); });
}

}  // namespace

SizeReport report_sizes(const Compilation& compilation, const interface::Interface& interface,
                        llvm::ArrayRef<interface::CompiledExport> compiled, const emit_llvm::Code* object) {
  SizeReport report{compilation.target().triple, compilation.target().cpu};
  for (auto [entry, needs, exported] : llvm::zip_equal(interface.entries, compiled, compilation.module().exports)) {
    // The caller allocates whole elements.
    auto workspace = static_cast<int64_t>(llvm::alignTo(needs.workspace_bytes, size_in_bytes(entry.element)));
    report.exports.push_back({entry.name, 0, needs.frame, workspace, buffer_bytes(exported)});
  }
  if (object != nullptr) add_machine_code(report, compilation, *object);
  return report;
}

std::vector<std::string> SizeBudgets::overruns(const SizeReport& report) const {
  std::vector<std::string> found;
  auto compare = [&](std::string_view owner, std::string_view what, int64_t bytes, std::optional<int64_t> budget) {
    if (budget && bytes > *budget)
      found.push_back(fmt::format("{} takes {} bytes of {}, which is {} over --max-{} {}", owner, bytes, what,
                                  bytes - *budget, what, *budget));
  };
  compare("the model", "flash", report.flash, flash);
  compare("the model", "ram", report.ram, ram);
  for (const SizeReport::Export& exported : report.exports) {
    compare(exported.name, "stack", exported.stack.bytes, stack);
    compare(exported.name, "workspace", exported.workspace, workspace);
    if (stack && !exported.stack.is_bounded)
      found.push_back(fmt::format("the stack of {} has no bound, so it cannot meet --max-stack", exported.name));
  }
  return found;
}

}  // namespace scalyc::driver
