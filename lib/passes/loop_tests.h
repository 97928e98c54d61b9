// Builds the tests that the analyses of a loop ask for, ahead of it.
#pragma once

#include "scalyc/analysis/dependence.h"
#include "scalyc/ir/builder.h"

namespace scalyc::passes {

class LoopTests {
 public:
  // `map` takes the analysed function's values to the builder's.
  LoopTests(ir::Builder& builder, std::function<ir::ValueId(ir::ValueId)> map)
      : builder_(builder), map_(std::move(map)) {}

  ir::ValueId holds(const analysis::Premises& premises);
  ir::ValueId holds(const analysis::Independence& independence);
  // It may wrap.
  ir::ValueId evaluate(const analysis::Polynomial& polynomial) {
    ir::ValueId is_exact = builder_.boolean(false);
    return evaluate(polynomial, is_exact);
  }

 private:
  // Each of these clears `is_exact` if it overflows.
  ir::ValueId apply(ir::Op op, ir::ValueId a, ir::ValueId b, ir::ValueId& is_exact);
  ir::ValueId evaluate(const analysis::Polynomial& polynomial, ir::ValueId& is_exact);
  std::pair<ir::ValueId, ir::ValueId> run_of(const analysis::Footprint& footprint, ir::ValueId& is_exact);
  ir::ValueId are_apart(const std::array<analysis::Footprint, 2>& footprints);

  ir::Builder& builder_;
  std::function<ir::ValueId(ir::ValueId)> map_;
};

}  // namespace scalyc::passes
