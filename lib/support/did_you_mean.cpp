#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "scalyc/support/diagnostics.h"

namespace scalyc {

std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& candidates) {
  constexpr size_t longest_name = 100;  // the distance costs the product of the lengths
  if (name.empty() || name.size() > longest_name) return {};
  llvm::StringRef wanted = name;
  // Ties go to the right case and then to the alphabet, so the order of the candidates does not matter.
  std::optional<std::tuple<unsigned, unsigned, std::string_view>> best;
  for (std::string_view candidate : candidates) {
    if (candidate.empty() || candidate == name) continue;
    // About one edit in three, but never so many that nothing of the shorter name is left.
    size_t allowed = std::min({(name.size() + 2) / 3, name.size() - 1, candidate.size() - 1});
    unsigned distance = wanted.edit_distance_insensitive(candidate, /*AllowReplacements=*/true, allowed + 1);
    if (distance > allowed) continue;
    std::tuple rank(distance, wanted.edit_distance(candidate), candidate);
    if (!best || rank < *best) best = rank;
  }
  return best ? fmt::format("did you mean '{}'?", std::get<std::string_view>(*best)) : std::string();
}

}  // namespace scalyc
