#pragma once

namespace llvm {
class AAResults;
class Function;
}  // namespace llvm

namespace scalyc::emit_llvm {

// Makes a loop of straight code that stores the same expression again and again, at evenly spaced places, where that
// is shorter.
void roll_repeats(llvm::Function& function, llvm::AAResults& aliases);

}  // namespace scalyc::emit_llvm
