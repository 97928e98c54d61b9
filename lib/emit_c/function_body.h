#pragma once

#include <string>
#include <vector>

#include "module_emitter.h"

namespace scalyc::emit_c {

// Of `w` among an entry's parameters.
constexpr size_t workspace_position = 3;

struct FunctionBody {
  std::vector<std::string> parameters;  // the names that the statements use
  std::string statements;
};

FunctionBody function_body(ModuleEmitter& emitter, ir::FunctionId id);

}  // namespace scalyc::emit_c
