// Objects to libraries and executables, with no tool but this process. Each takes bytes and gives bytes.
#pragma once

#include <string>
#include <string_view>

#include "scalyc/emit_llvm/target.h"

namespace scalyc::emit_llvm {

// The entry that an executable starts at. runtime/host/standalone.c calls it by this name.
constexpr std::string_view program_symbol = "scaly_program";

std::string make_archive(std::string_view object, std::string_view member_name);

// Both throw TargetError for a target that cannot have one, and FileError if there is no room for temporary files.
std::string link_shared_library(std::string_view object, const Target& target);
std::string link_executable(std::string_view object, const Target& target);

}  // namespace scalyc::emit_llvm
