#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "scalyc/ir/exports.h"

namespace scalyc::interface {

// Each size of a leaf as a C expression, such as "N + 1", in which `size_names` stand for the export's.
std::vector<std::string> shape_text(const ir::Port& port, const ir::Leaf& leaf, llvm::ArrayRef<std::string> size_names);

}  // namespace scalyc::interface
