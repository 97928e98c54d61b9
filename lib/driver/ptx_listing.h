#pragma once

#include <string>

#include "scalyc/ir/module.h"

namespace scalyc::driver {

// The PTX of a module's kernels, under a comment that says how to launch each.
std::string ptx_listing(const ir::Module& module, const Sources& sources);

}  // namespace scalyc::driver
