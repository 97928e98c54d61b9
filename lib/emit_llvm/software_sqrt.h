#pragma once

namespace llvm {
class Module;
}

namespace scalyc::emit_llvm {

// Where the CPU has no instruction for a square root, LLVM would call libm. This gives the module its own routine for
// each float that is wider than `fpu_bits`. It rounds correctly, so it has the bits of an FPU's.
void supply_square_roots(llvm::Module& module, unsigned fpu_bits);

}  // namespace scalyc::emit_llvm
