#pragma once

#include <string>

#include "scalyc/emit_llvm/compile.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace scalyc::emit_llvm {

// The C that shares an object with the model. LLVM's errors may be about the user's code then, so it collects them.
class LinkedC {
 public:
  LinkedC(llvm::LLVMContext& context, const Extras& extras);
  LinkedC(const LinkedC&) = delete;
  LinkedC& operator=(const LinkedC&) = delete;

  // What is neither exposed nor used is left out.
  void add_to(llvm::Module& output) const;
  void require_no_error() const;

 private:
  const Extras& extras_;
  std::string error_;
};

}  // namespace scalyc::emit_llvm
