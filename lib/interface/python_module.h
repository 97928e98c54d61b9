#pragma once

#include <string>

#include "scalyc/interface/interface.h"
#include "scalyc/interface/recipe.h"

namespace scalyc::interface {

std::string python_string(std::string_view text);

// The module that users import: a documented function for each entry, and the constants.
std::string python_module(const Interface& interface, const Recipe& recipe, const std::string& library,
                          std::string_view build);

}  // namespace scalyc::interface
