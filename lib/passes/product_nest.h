// A nest of three loops in which element (i, j) of a result is updated for each k, as in a matrix product. The loops
// may stand in any order, and the update may be any arithmetic.
#pragma once

#include "scalyc/analysis/dependence.h"

namespace scalyc::passes {

struct ProductNest {
  const ir::Instruction* rows = nullptr;
  const ir::Instruction* columns = nullptr;  // along which the result's elements are consecutive
  const ir::Instruction* terms = nullptr;
  const ir::Instruction* store = nullptr;
  ir::ValueId start;  // of the element
  ir::ValueId total;  // before a term
  ir::ValueId next;   // after it
  ir::Values shared;  // the loads that all rows make alike, and that differ by column
  analysis::Independence independence;
};

std::optional<ProductNest> find_product(const ir::Module& module, const ir::Function& function,
                                        const analysis::Aliases& aliases, const analysis::Order& order,
                                        const ir::Instruction& outermost);

}  // namespace scalyc::passes
