#pragma once

#include <vector>

#include "scalyc/ir/module.h"

namespace scalyc::driver {

// The model's lines that compute with f64, in order, each by one place on it. Moving an f64 is not computing with it.
std::vector<Span> find_double_arithmetic(const ir::Module& module, const Sources& sources);

}  // namespace scalyc::driver
