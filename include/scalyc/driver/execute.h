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

// Each calls the module's first export, on a buffer for each input and then for each output.
bool run_export(const Compilation& lowered, const emit_llvm::LoadedObject& code, llvm::ArrayRef<void*> buffers);
bool interpret_export(const Compilation& checked, llvm::ArrayRef<void*> buffers);

}  // namespace scalyc::driver
