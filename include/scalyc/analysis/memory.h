// What buffers may point into, and what functions may do.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <map>
#include <optional>

#include "scalyc/ir/module.h"

namespace scalyc::analysis {

// What a call may do. A write is known by the location of one instruction that makes it.
struct Summary {
  llvm::SmallVector<std::optional<ir::LocationId>> parameter_writes;
  llvm::SmallVector<bool> returns_parameter;
  std::optional<ir::LocationId> table_write;
  ir::TableId returned_table;  // one of the tables that a result may point into
  bool may_fail = false;
  bool calls_external = false;

  friend bool operator==(const Summary&, const Summary&) = default;
};

// Summarises functions as they are asked for, so it must not outlive a change to their effects.
class Summaries {
 public:
  explicit Summaries(const ir::Module& module) : module_(module) {}
  const Summary& operator[](ir::FunctionId function);
  const ir::Module& module() const { return module_; }

 private:
  Summary summarise(const ir::Function& function);

  const ir::Module& module_;
  std::map<ir::FunctionId, Summary> summaries_;
};

// A buffer's roots are the values that it may have come from: allocations, parameters, tables, the results of calls
// and loads, and the merges on the way, which are the results of branches and the carried values of loops.
class Aliases {
 public:
  Aliases(const ir::Function& function, Summaries& summaries);

  // In ascending order.
  ir::ValueSpan roots(ir::ValueId buffer) const;
  bool has_root(ir::ValueId buffer, ir::ValueId root) const;
  bool is_merge(ir::ValueId root) const;
  bool is_parameter(ir::ValueId root) const;
  // Whether a write through one can change what the other holds.
  bool may_alias(ir::ValueId a, ir::ValueId b) const;

  // The buffers that the instruction itself may write, without those of its regions.
  void for_each_write(const ir::Instruction& instruction,
                      llvm::function_ref<void(ir::ValueId, ir::LocationId)> visit) const;
  // Whether it may write to the root, through whichever buffer.
  std::optional<ir::LocationId> find_write(ir::ValueId root) const;

 private:
  bool flow(ir::ValueId from, ir::ValueId to);
  bool propagate(const ir::Instruction& instruction);
  bool propagate_call(const ir::Instruction& call);

  const ir::Function& function_;
  Summaries& summaries_;
  llvm::DenseMap<ir::ValueId, ir::Values> roots_;
};

}  // namespace scalyc::analysis
