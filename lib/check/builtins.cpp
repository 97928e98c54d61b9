#include "builtins.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <array>
#include <limits>
#include <numbers>

#include "tensors.h"

namespace scalyc::check {
namespace {

constexpr auto constants = std::to_array<std::pair<std::string_view, double>>({
    {"pi", std::numbers::pi},
    {"e", std::numbers::e},
    {"tau", 2 * std::numbers::pi},
    {"inf", std::numeric_limits<double>::infinity()},
    {"nan", std::numeric_limits<double>::quiet_NaN()},
});

// In the language, but not in this version.
constexpr auto absent = std::to_array<std::string_view>({"solver"});

auto tables() {
  return std::array{number_builtins(), bit_builtins(),     constructor_builtins(),
                    tensor_builtins(), program_builtins(), derivative_builtins(),
                    sparse_builtins(), library_builtins(), gpu_builtins()};
}

void label_arguments(Diagnostic& diagnostic, const BuiltinCall& call) {
  if (!diagnostic.labels.empty()) return;
  for (const Argument& argument : call.rest) diagnostic.labels.push_back({argument.span});
  for (const std::optional<Operand>& argument : call.slots)
    if (argument) diagnostic.labels.push_back({argument->span});
}

}  // namespace

const std::optional<Operand>& BuiltinCall::named(std::string_view parameter) const {
  return slots[llvm::find(parameters, parameter) - parameters.begin()];
}

std::optional<Value> find_builtin(Frame& frame, std::string_view name) {
  static const llvm::StringMap<Known> functions = [] {
    llvm::StringMap<Known> all;
    for (llvm::ArrayRef<Builtin> table : tables())
      for (const Builtin& builtin : table) all[builtin.name] = std::make_shared<const Static>(&builtin);
    return all;
  }();
  if (name.starts_with('_') && !frame.is_standard) return std::nullopt;
  if (Known function = functions.lookup(name)) return function;
  for (auto [constant, value] : constants)
    if (constant == name) return weak_number(frame, value);
  if (llvm::is_contained(absent, name)) frame.unsupported(fmt::format("`{}`", name));
  if (name == "range" || name == "enumerate")
    frame.fail(ErrorKind::Type, "{}(...) stands only after the `in` of a loop", name);
  return std::nullopt;
}

std::vector<std::string_view> builtin_names() {
  std::vector<std::string_view> names{"true", "false", "range", "enumerate"};
  for (llvm::ArrayRef<Builtin> table : tables())
    for (const Builtin& builtin : table)
      if (!builtin.name.starts_with('_')) names.push_back(builtin.name);
  llvm::append_range(names, llvm::make_first_range(constants));
  return names;
}

Value call_builtin(Frame& frame, const Builtin& builtin, std::vector<Argument> arguments) {
  BuiltinCall call{builtin.name, &builtin};
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(builtin.parameters, words);
  bool takes_rest = builtin.parameters.starts_with('*');
  if (takes_rest) {
    bool takes_all = words[0] == "**";
    words.erase(words.begin());
    auto named = takes_all ? arguments.end()
                           : llvm::find_if(arguments, [](const Argument& given) { return !given.name.text.empty(); });
    call.rest.assign(arguments.begin(), named);
    arguments.erase(arguments.begin(), named);
  }
  for (llvm::StringRef word : words) call.parameters.push_back(word.rtrim('?'));
  call.slots = match_arguments(frame, builtin.name, call.parameters, words.size(), std::move(arguments));
  for (auto [word, slot] : llvm::zip_equal(words, call.slots))
    if (!slot && !word.ends_with('?')) fail_missing_argument(frame, builtin.name, word);
  Span whole = frame.span;
  try {
    return builtin.check(frame, call);
  } catch (ModelError& mistake) {
    if (mistake.diagnostic.span == whole && mistake.diagnostic.kind == ErrorKind::Unit)
      label_arguments(mistake.diagnostic, call);
    throw;
  }
}

size_t read_option(Frame& frame, const std::optional<Operand>& given, std::string_view role,
                   llvm::ArrayRef<std::string_view> words) {
  if (!given) return 0;
  const auto* found = llvm::find(words, expect_string(frame, *given, role));
  if (found == words.end())
    throw ModelError(
        error(ErrorKind::Type, given->span, fmt::format("{} must be one of \"{}\"", role, fmt::join(words, "\", \""))));
  return found - words.begin();
}

Value map_arguments(Frame& frame, const BuiltinCall& call, const ElementFunction& function) {
  llvm::SmallVector<Value, 3> values;
  for (const std::optional<Operand>& given : call.slots) {
    if (!given) continue;
    if (!given->value.is_numeric()) fail_expected(frame, *given, call.role(), "a number or a tensor");
    values.push_back(given->value);
  }
  return elementwise(frame, values, function);
}

}  // namespace scalyc::check
