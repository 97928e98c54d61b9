// The shapes of an export's tensors, in terms of its size names.
#pragma once

#include <optional>
#include <vector>

#include "scalyc/ir/module.h"

namespace scalyc::check {

// For each result of a finished function whose first parameters are the size names: how it follows from them, if it
// does.
std::vector<std::optional<ir::Extent>> find_extents(ir::Module& module, ir::Function function, size_t name_count);

}  // namespace scalyc::check
