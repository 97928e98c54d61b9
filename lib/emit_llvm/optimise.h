#pragma once

#include "scalyc/emit_llvm/target.h"
#include "scalyc/passes/options.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace scalyc::emit_llvm {

// Runs the few of LLVM's passes that still pay on code which we have inlined, unrolled and widened.
// For size it then rolls what repeats, and orders what does not.
void optimise(llvm::Module& module, llvm::TargetMachine& machine, const Target& target, passes::Effort effort);
// A kernel is small and scalar, and has been through few of our own passes, so it gets all of LLVM's.
void optimise_kernels(llvm::Module& module, llvm::TargetMachine& machine);
// Makes one wide load or store of neighbouring ones, where their alignment allows.
void join_accesses(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace scalyc::emit_llvm
