// Forward mode, which holds the only rules of differentiation. A buffer's tangents lie in a shadow with the same views.
#pragma once

#include <functional>
#include <map>

#include "activity.h"
#include "scalyc/ir/builder.h"

namespace scalyc::derive {

struct Duals {
  ir::Values values;
  ir::Values tangents;  // none for a structural zero
};

class Linearisations {
 public:
  struct Options {
    ir::Flags float_flags;
    Span request;
    bool gates_tangents = true;  // a zero tangent may stand for an unused value, and must then hide a nan
    bool is_silent = false;      // leaves out prints
    // Readies a rule or a recursive function, as the caller has readied the function itself.
    std::function<void(ir::Function&)> prepare;
  };

  Linearisations(ir::Module& module, Options chosen) : options(std::move(chosen)), module_(module) {}

  // Copies the function to the insertion point, with its tangents. It has no Copy, and calls only functions that have
  // rules, recurse or are external. Each buffer parameter that is active needs a shadow.
  Duals emit(ir::Builder& builder, const ir::Function& function, const Activity& activity, const Duals& arguments);

  const ir::Function& prepared(ir::FunctionId function);
  // Takes a tangent for each parameter of floats as well, and also gives one for each such result.
  ir::FunctionId of_recursion(ir::FunctionId id);

  const Options options;

 private:
  ir::Module& module_;
  std::map<ir::FunctionId, ir::Function> prepared_;
  std::map<ir::FunctionId, ir::FunctionId> recursions_;
};

// Those that are floats, or buffers of floats.
ir::Values floats_among(const ir::Function& function, ir::ValueSpan values);
ir::ValueId zeroed_buffer(ir::Builder& builder, ir::Scalar element, ir::ValueId count);
bool is_print(const ir::Module& module, const ir::Instruction& instruction);

}  // namespace scalyc::derive
