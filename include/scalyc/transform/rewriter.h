#pragma once

#include "scalyc/ir/builder.h"

namespace scalyc::transform {

// Copies a function through a Builder, which simplifies it. A pass overrides `rewrite` for what it changes.
class Rewriter {
 public:
  // One that works within another shares its map of values.
  Rewriter(const ir::Function& from, ir::Builder& into, Rewriter* outer = nullptr);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  // Copies the whole source into an empty function.
  virtual void rewrite_function();
  // Copies a region to the insertion point, and gives its results.
  ir::Values rewrite_region(ir::RegionId region, ir::ValueSpan arguments);

 protected:
  virtual void rewrite(const ir::Instruction& instruction) { copy(instruction); }
  // Runs once a region's parameters are mapped.
  virtual void start_region(ir::RegionId /*region*/) {}
  // Runs after a region's instructions, and gives its results.
  virtual ir::Values finish_region(ir::RegionId region);
  virtual ir::LocationId locate(const ir::Instruction& instruction) { return instruction.location; }

  // Whether a branch's result or a loop's carried value stays. One that does not is left unmapped.
  virtual bool keeps(ir::ValueId /*merge*/) { return true; }
  // More values for a branch or a loop to carry.
  virtual ir::Values state(const ir::Instruction& /*control*/) { return {}; }
  virtual void set_state(const ir::Instruction& /*control*/, ir::ValueSpan /*values*/) {}

  void copy(const ir::Instruction& instruction);
  // Copies an instruction that has no region, with the operands `in`.
  ir::Values copy(const ir::Instruction& instruction, ir::ValueSpan in);
  ir::Values copy_parameters();
  // Sets the builder's location and flags for the instruction.
  void enter(const ir::Instruction& instruction);

  ir::ValueId map(ir::ValueId value);
  ir::Values map(ir::ValueSpan values);
  void bind(ir::ValueId from, ir::ValueId to);
  void bind(ir::ValueSpan from, ir::ValueSpan to);

  const ir::Function& source;
  ir::Builder& builder;

 private:
  void copy_branch(const ir::Instruction& branch);
  void copy_loop(const ir::Instruction& loop);

  IdVector<ir::ValueId, ir::ValueId> own_map_;
  IdVector<ir::ValueId, ir::ValueId>& mapped_;
};

// What the rewriter `Pass` makes of a function.
template <class Pass, class... Arguments>
ir::Function rebuilt(ir::Module& module, const ir::Function& function, Arguments&&... arguments) {
  ir::Function result(static_cast<const ir::Signature&>(function));
  ir::Builder builder(module, result);
  Pass(function, builder, std::forward<Arguments>(arguments)...).rewrite_function();
  return result;
}

template <class Pass, class... Arguments>
void rebuild(ir::Module& module, ir::Function& function, Arguments&&... arguments) {
  function = rebuilt<Pass>(module, function, std::forward<Arguments>(arguments)...);
}

}  // namespace scalyc::transform
