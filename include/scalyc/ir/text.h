// The IR's text form, which docs/architecture.md describes.
#pragma once

#include <string>
#include <string_view>

#include "scalyc/ir/module.h"

namespace scalyc::ir {

// The reachable functions and their tables. Locations, names of values and exports are left out.
std::string print(const Module& module);

// Throws std::invalid_argument, naming the line, for text that is malformed. The result is not verified.
Module parse(std::string_view text);

}  // namespace scalyc::ir
