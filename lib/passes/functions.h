// What the passes share about a module's functions.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "scalyc/analysis/order.h"
#include "scalyc/passes/passes.h"
#include "scalyc/transform/rewriter.h"

namespace scalyc::passes {

using FunctionSet = llvm::DenseSet<ir::FunctionId>;

// The most elements that a tensor may have where there is no heap. The header counts a workspace in an int.
constexpr int64_t largest_bounded_count = INT32_MAX / 8;

// The reachable functions that have bodies, callees first.
std::vector<ir::FunctionId> bodies(const ir::Module& module);
// By all exports, or by the chosen ones.
FunctionSet used_by_exports(const ir::Module& module, llvm::function_ref<bool(const ir::Export&)> is_chosen = {});
FunctionSet used_without_heap(const ir::Module& module, const Options& options);
size_t size_of(const ir::Function& function, ir::RegionId region);
inline size_t size_of(const ir::Function& function) { return size_of(function, function.body); }
bool any_instruction(const ir::Function& function, llvm::function_ref<bool(const ir::Instruction&)> test);

bool holds_loop(const ir::Function& function, ir::RegionId region);
bool has_loop_nest(const ir::Function& function);
// Whether it stands in a region that seldom runs.
bool is_cold(const analysis::Order& order, const ir::Instruction& instruction);
// If remarks are wanted. One in the standard library goes to the call that led there.
void remark(const ir::Module& module, const Options& options, const ir::Instruction& instruction, std::string text);

// The functions with such an instruction, and all that may call them.
FunctionSet with_callers(const ir::Module& module,
                         llvm::function_ref<bool(ir::FunctionId, const ir::Instruction&)> test);

// Gives a function one more parameter, last, and passes one on to each callee in `takers`.
class ContextRewriter : public transform::Rewriter {
 public:
  ContextRewriter(const ir::Function& from, ir::Builder& into, const FunctionSet& takers)
      : Rewriter(from, into), takers_(takers) {}

  void rewrite_function() override;

 protected:
  // The context of the function that is being rewritten, which comes after its other parameters.
  virtual ir::ValueId make_context() = 0;
  virtual ir::ValueId context_for(const ir::Instruction& /*call*/) { return context; }
  void rewrite(const ir::Instruction& instruction) override;

  ir::ValueId context;

 private:
  const FunctionSet& takers_;
};

}  // namespace scalyc::passes
