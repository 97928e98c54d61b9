#pragma once

#include <string>
#include <vector>

#include "scalyc/ir/exports.h"

namespace scalyc::tool {

// Lines of text. A small matrix has a character for each entry; a larger one is scaled to fit a terminal, in Braille.
std::vector<std::string> draw(const ir::Pattern& pattern);

}  // namespace scalyc::tool
