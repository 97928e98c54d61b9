#pragma once

#include <string_view>

namespace scalyc::emit_llvm {

// An archive of runtime/host with its start code, compiled for this machine's architecture.
std::string_view standalone_runtime();

}  // namespace scalyc::emit_llvm
