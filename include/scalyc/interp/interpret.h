// Runs reference IR: for compile-time constants, `--engine interp`, and as the oracle for everything else.
#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "scalyc/ir/module.h"

namespace scalyc::interp {

// A scalar, or a buffer's address with whatever keeps it alive.
struct Datum {
  ir::Bits bits = 0;
  std::shared_ptr<void> owner;

  static Datum at(const void* address) { return {reinterpret_cast<uintptr_t>(address)}; }
  void* address() const { return reinterpret_cast<void*>(bits); }  // NOLINT(performance-no-int-to-ptr)
};

// A failed check. Its kind is Limit if the steps ran out.
struct RunError : std::exception {
  ir::Failure failure;
  std::vector<std::string_view> call_chain;  // innermost first

  const char* what() const noexcept override { return failure.message.c_str(); }
};

// Prints and arguments go through the host runtime. Throws RunError.
std::vector<Datum> interpret(const ir::Module& module, ir::FunctionId function, llvm::ArrayRef<Datum> arguments,
                             uint64_t max_steps = std::numeric_limits<uint64_t>::max());

}  // namespace scalyc::interp
