// The shared libraries of this machine that an object needs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scalyc::emit_llvm {

// Those that are not weak.
std::vector<std::string> undefined_symbols(std::string_view object);

// Loads libm, libc and any library that an option such as --blas brings in, and gives their paths. Throws FileError.
// They are found as a program would find them, so no development package is needed.
std::vector<std::string> load_libraries(std::string_view object);

// Throws TargetError.
[[noreturn]] void fail_undefined(std::string_view symbol);

}  // namespace scalyc::emit_llvm
