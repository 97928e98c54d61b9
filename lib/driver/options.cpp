#include "scalyc/driver/options.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>

#include "scalyc/support/text.h"

namespace scalyc::driver {
namespace {

const char* spelling(passes::Effort effort) {
  return effort == passes::Effort::None ? "-O0" : effort == passes::Effort::Size ? "-Os" : "-O2";
}

}  // namespace

void Options::set_model(const std::string& word) {
  size_t colon = word.find_last_of(":/");
  bool has_names = colon != std::string::npos && word[colon] == ':' && !llvm::sys::fs::exists(word);
  path = has_names ? word.substr(0, colon) : word;
  if (!has_names) return;
  llvm::SmallVector<llvm::StringRef> names;
  llvm::StringRef(word).substr(colon + 1).split(names, ',');
  for (llvm::StringRef name : names) {
    if (name.empty()) throw UsageError(fmt::format("a name is missing in '{}'", printable(word)));
    if (!llvm::is_contained(model.chosen, name)) model.chosen.push_back(name.str());
  }
}

std::vector<std::string> Options::spelled() const {
  std::vector<std::string> words = {"--cpu", cpu};
  auto add = [&](const auto&... more) { (words.emplace_back(more), ...); };
  if (!triple.empty()) add("--target", triple);
  if (!floats.fpu.empty()) add("--fpu", floats.fpu);
  if (!floats.abi.empty()) add("--float-abi", floats.abi);
  if (gpu_arch != Options().gpu_arch) add("--gpu-arch", gpu_arch);
  if (effort) add(spelling(*effort));
  if (model.float_type == ir::Scalar::F32) add("--float", "f32");
  if (model.contract) add("--fma");
  if (model.fast) add("--fast");
  add("--lanes", lanes ? std::to_string(*lanes) : "auto");
  if (frame_budget) add("--frame-budget", std::to_string(*frame_budget));
  add("--dialect", dialect == emit_c::Dialect::C ? "c" : "gnu");
  if (forbids_doubles) add("--no-double");
  if (takes_reciprocals) add("--reciprocal");
  if (libm != passes::Libm::Builtin) add("--vector-libm", libm == passes::Libm::Glibc ? "glibc" : "none");
  if (model.blas) add("--blas");
  if (style.language != interface::Language::C)
    add("--lang", style.language == interface::Language::Cpp ? "cpp" : "python");
  if (style.has_casadi_queries) add("--casadi");
  if (!style.prefix.empty()) add("--prefix", style.prefix);
  if (!printf_name.empty()) add("--printf", printf_name);
  if (has_line_tables) add("-g");
  for (const std::string& definition : model.definitions) add("-D", definition);
  if (model.max_constant_steps != limits::constant_steps)
    add("--max-constant-steps", std::to_string(model.max_constant_steps));
  return words;
}

std::optional<std::string> setting(std::string_view name) {
  for (const char* prefix : {"SCALY_", "APSI_"}) {
    const char* value = std::getenv((prefix + std::string(name)).c_str());
    if (value != nullptr && *value != '\0') return value;
  }
  return std::nullopt;
}

bool is_switched_on(std::string_view name) { return setting(name).value_or("0") != "0"; }

}  // namespace scalyc::driver
