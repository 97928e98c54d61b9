#include "local_names.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace scalyc::interface {

std::string LocalNames::add(std::string_view wanted) {
  std::string name = c_identifier(wanted);
  // No underscore would take it out of a family of names such as __x or FLT_X.
  if (is_forbidden_(name) && is_forbidden_(name + '_')) name.insert(0, "v");
  while (is_forbidden_(name) || !taken_.insert(name).second) name += '_';
  if (llvm::isUpper(name.front())) capitalised_.push_back(name);
  return name;
}

std::string LocalNames::shield(const std::string& text) const {
  std::string before;
  std::string after;
  for (const std::string& name : capitalised_) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  return before + text + after;
}

}  // namespace scalyc::interface
