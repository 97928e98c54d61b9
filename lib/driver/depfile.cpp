#include "scalyc/driver/depfile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace scalyc::driver {
namespace {

std::string escaped(std::string_view path) {
  if (path.find_first_of("\n\r") != std::string_view::npos || path.ends_with('\\'))
    throw check::UsageError(fmt::format("a depfile cannot name the file '{}'", path));
  std::string text;
  size_t backslashes = 0;
  for (char next : path) {
    // Backslashes are doubled only where they would escape what follows.
    if (next == ' ' || next == '\t') text.append(backslashes + 1, '\\');
    if (next == '#' || next == ':') text += '\\';
    if (next == '$') text += '$';
    text += next;
    backslashes = next == '\\' ? backslashes + 1 : 0;
  }
  return text;
}

}  // namespace

OutputFile make_depfile(const DepfileOptions& options, const std::filesystem::path& output,
                        llvm::ArrayRef<check::Result::Input> inputs) {
  std::vector<std::string> prerequisites;
  std::set<std::string_view> seen;
  for (const check::Result::Input& input : inputs)
    if (input.contents && seen.insert(input.path).second) prerequisites.push_back(escaped(input.path));
  std::vector<std::string> targets = options.targets.empty() ? std::vector{escaped(output.native())} : options.targets;
  std::string text = fmt::format("{}: {}\n", fmt::join(targets, " "), fmt::join(prerequisites, " \\\n "));
  if (options.has_phony_targets)
    for (const std::string& prerequisite : llvm::drop_begin(prerequisites)) text += prerequisite + ":\n";
  std::filesystem::path path = options.path;
  return {path.empty() ? std::filesystem::path(output).replace_extension(".d") : path, text};
}

}  // namespace scalyc::driver
