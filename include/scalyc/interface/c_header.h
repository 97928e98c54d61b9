#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <string>
#include <vector>

#include "scalyc/interface/interface.h"
#include "scalyc/interface/recipe.h"

namespace scalyc::interface {

// The stack that a call needs.
struct Frame {
  int64_t bytes = 0;
  bool is_exact = false;
  std::vector<std::string> left_out;  // what the figure cannot include: "recursion", "memcpy"
  bool is_bounded = true;             // not with recursion, or C's arrays of variable length
};

// For C source, whose frames the user's compiler lays out.
Frame estimate_frame(int64_t frame_array_bytes);

// What only compiling an export tells. With several lane counts, the sizes are the largest of any.
struct CompiledExport {
  int64_t workspace_bytes = 0;
  Frame frame;
  std::vector<ir::FailureId> failures;  // of the module that is given with it
};

// In C++ if the style asks for it. `compiled` has an element for each entry.
std::string c_header(const Interface& interface, llvm::ArrayRef<CompiledExport> compiled, const ir::Module& module,
                     const Sources& sources, const Recipe& recipe);

}  // namespace scalyc::interface
