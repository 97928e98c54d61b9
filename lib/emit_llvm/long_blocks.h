#pragma once

#include <cstddef>

namespace llvm {
class BasicBlock;
class Module;
}  // namespace llvm

namespace scalyc::emit_llvm {

// Cuts a block into pieces of about that many instructions, which LLVM schedules one by one.
void cut_block(llvm::BasicBlock& block, size_t piece);

// LLVM's scheduler and register allocator take quadratic time on a block of thousands of operations, and spill more
// than they must. This spills the floats of each such block itself, by Belady's rule, and then cuts it into short ones.
void tame_long_blocks(llvm::Module& module, unsigned registers);

}  // namespace scalyc::emit_llvm
