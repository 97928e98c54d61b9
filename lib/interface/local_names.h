// The names of parameters and fields, which are the model's own wherever the language allows.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <string>
#include <string_view>
#include <vector>

#include "scalyc/interface/c_text.h"

namespace scalyc::interface {

// Those of one parameter list, struct or namespace.
class LocalNames {
 public:
  explicit LocalNames(bool (*is_forbidden)(std::string_view) = is_keyword) : is_forbidden_(is_forbidden) {}

  // A keyword, or a name that is taken, gets an underscore.
  std::string add(std::string_view wanted);
  // C text that uses the names, kept from the caller's macros, such as the I of <complex.h>.
  std::string shield(const std::string& text) const;

 private:
  bool (*is_forbidden_)(std::string_view);
  llvm::StringSet<> taken_;
  std::vector<std::string> capitalised_;
};

}  // namespace scalyc::interface
