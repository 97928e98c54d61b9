// Kernels to PTX, the assembly that NVIDIA's driver compiles for the GPU at hand.
#pragma once

#include <string>

#include "scalyc/ir/module.h"

namespace scalyc::emit_llvm {

// Throws TargetError unless it names a GPU architecture from sm_75 on.
void require_gpu_arch(const std::string& arch);

// Each of the module's entries becomes a kernel.
std::string compile_kernels(const ir::Module& module, const std::string& arch);

}  // namespace scalyc::emit_llvm
