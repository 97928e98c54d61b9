#include "scalyc/import_c/importer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Triple.h>

#include "clang.h"
#include "scalyc/interface/c_text.h"
#include "scalyc/support/text.h"

namespace scalyc::import_c {
namespace {

using interface::Companion;

constexpr std::string_view object_prelude = R"(#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define SCALY_INTERNAL
#define SCALY_EXTERN extern
)";

std::vector<std::string> options_for(const emit_llvm::Target& target, llvm::ArrayRef<std::string> folders) {
  std::vector<std::string> options = {
      "--target=" + target.triple, "-w", "-Xclang", "-target-cpu", "-Xclang", target.cpu};
  auto add = [&](const auto&... words) { (options.emplace_back(words), ...); };
  for (llvm::StringRef feature : llvm::split(target.features, ','))
    if (!feature.empty()) add("-Xclang", "-target-feature", "-Xclang", feature);
  for (const std::string& folder : folders) add("-I", folder.empty() ? "." : folder);
  // Enums as arm-none-eabi-gcc has them, and its C library's headers where Debian puts them.
  if (llvm::Triple triple(target.triple); target.is_bare_metal && (triple.isARM() || triple.isThumb()))
    add("-fshort-enums", "-idirafter", "/usr/lib/arm-none-eabi/include");
  return options;
}

std::string include_line(const std::string& name) { return fmt::format("#include \"{}\"\n", name); }

std::string spell(const check::CType& type) {
  return fmt::format("{}{}{}", type.points_to_const ? "const " : "", interface::c_type(type.scalar),
                     type.is_pointer ? "*" : "");
}

// Clang, or the user's compiler, then sees to the function's own types and calling convention, and may inline it.
void add_shim(const check::CFunction& function, Companion& companion) {
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (auto [position, parameter] : llvm::enumerate(function.parameters)) {
    parameters.push_back(fmt::format("{} scaly_{}", spell(parameter.type), position));
    arguments.push_back(fmt::format("({})scaly_{}", parameter.type.spelling, position));
  }
  if (parameters.empty()) parameters.emplace_back("void");
  std::string result = function.result ? spell(*function.result) : "void";
  std::string head = fmt::format("SCALY_INTERNAL {} {}({})", result, function.symbol, fmt::join(parameters, ", "));
  companion.before += head + ";\n";
  companion.after += fmt::format("{} {{\n  {}{}({});\n}}\n", head, function.result ? "return (" + result + ")" : "",
                                 function.name, fmt::join(arguments, ", "));
  companion.provides.push_back(function.symbol);
}

// A function that is first declared static stays so. Anything else takes a name that only this module has.
std::string hide(const Definition& definition, std::string_view owner) {
  if (!definition.prototype.empty()) return fmt::format("SCALY_INTERNAL {};\n", definition.prototype);
  return fmt::format("#define {1} scaly_of_{0}_{1}\n", owner, definition.name);
}

}  // namespace

const check::CFile& Importer::read(const std::string& name, const std::string& folder) {
  if (name.empty() || name.find_first_of("\"\n") != std::string::npos || printable(name) != name)
    throw check::CError("C cannot include a file of that name");
  std::vector<std::string> folders = {folder};
  llvm::append_range(folders, folders_);
  for (const Import& known : imports_)
    if (known.name == name && known.folders == folders) return known.file;

  Reading reading = read_with_clang({include_line(name), options_for(target_, folders)});
  const std::vector<check::CFile::Input>& inputs = reading.file.inputs;
  for (const Import& known : imports_)
    if (!inputs.empty() && !known.file.inputs.empty() &&
        llvm::sys::fs::equivalent(inputs.front().path, known.file.inputs.front().path))
      return known.file;
  for (check::CFunction& function : reading.file.functions)
    function.symbol = fmt::format("scaly_c{}_{}", imports_.size(), function.name);
  imports_.push_back({std::move(reading), name, std::move(folders)});
  return imports_.back().file;
}

std::vector<Companion> Importer::companions(llvm::ArrayRef<const ir::Module*> variants, bool for_source) const {
  if (imports_.empty()) return {};
  llvm::StringSet<> called;
  for (const ir::Module* variant : variants)
    for (ir::FunctionId id : variant->reachable()) called.insert((*variant)[id].name);
  const ir::Module& module = *variants.front();
  std::vector<Companion> all;
  for (const Import& import : imports_) {
    bool is_source = import.name.ends_with(".c");
    Companion companion{.after = include_line(import.name), .folders = import.folders, .needs_system_headers = true};
    if (is_source && for_source) {
      companion.after = fmt::format("/* {} */\n{}\n", interface::comment_text(import.name),
                                    without_byte_order_mark(import.file.inputs.front().text));
      for (const Definition& definition : import.definitions)
        companion.before += hide(definition, module[module.exports.front().function].name);
    }
    for (const check::CFunction& function : import.file.functions)
      if (called.contains(function.symbol)) add_shim(function, companion);
    if (is_source || !companion.provides.empty()) all.push_back(std::move(companion));
  }
  return all;
}

std::string compile(const Companion& companion, const emit_llvm::Target& target, passes::Effort effort) {
  Job job{fmt::format("{}{}{}", object_prelude, companion.before, companion.after),
          options_for(target, companion.folders)};
  auto add = [&](const auto&... words) { (job.options.emplace_back(words), ...); };
  if (!companion.needs_system_headers) add("-ffreestanding", "-nostdlibinc");
  add(effort == passes::Effort::Size ? "-Os" : "-O2");
  if (llvm::Triple(target.triple).isOSBinFormatELF()) add(target.is_bare_metal ? "-fno-pic" : "-fPIC");
  // Its arithmetic is as written and its frames can be measured, like the model's, and it needs no runtime.
  add("-ffp-contract=off", "-mno-red-zone", "-fomit-frame-pointer", "-fno-stack-protector", "-fno-unwind-tables",
      "-fno-asynchronous-unwind-tables", "-fno-ident");
  return compile_with_clang(job);
}

}  // namespace scalyc::import_c
