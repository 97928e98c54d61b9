// C code that an output holds beside the model's own. C source has it as text; for an object, Clang compiles it.
#pragma once

#include <string>
#include <vector>

namespace scalyc::interface {

// Its text may use <stdbool.h>, <stddef.h> and <stdint.h>. SCALY_INTERNAL marks the functions that it provides, and
// SCALY_EXTERN the others that it shares with the model's code or its callers.
struct Companion {
  std::string before;                 // the model's functions
  std::string after;                  // them, where its macros cannot reach them
  std::vector<std::string> provides;  // what the model's code may call; declared in `before`
  std::vector<std::string> exposes;   // what stays visible outside the output
  std::vector<std::string> folders;   // where its includes are sought
  bool needs_system_headers = false;
};

}  // namespace scalyc::interface
