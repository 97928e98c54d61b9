// Runs programs and exports in this process. A run-time error goes to standard error, and makes the result false.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "scalyc/driver/compilation.h"
#include "scalyc/emit_llvm/jit.h"

namespace scalyc::driver {

enum class Engine : uint8_t { Native, Interpreter };

// `index` counts through Module::programs.
bool run_program(const emit_llvm::LoadedObject& code, size_t index);
bool interpret_program(const Compilation& checked, size_t index);

// The sizes of an export, and a buffer for each input and then for each output.
struct ExportCall {
  std::vector<int64_t> sizes;
  std::vector<void*> buffers;
};

// Each calls the first export of a checked module, and shows the warnings first.
bool run_export(Compilation& compilation, const ExportCall& call);
bool interpret_export(Compilation& compilation, const ExportCall& call);

}  // namespace scalyc::driver
