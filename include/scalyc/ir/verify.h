#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::ir {

// Throws CompilerBug if a reachable function uses a value that is not in scope or has the wrong type.
void verify(const Module& module);

}  // namespace scalyc::ir
