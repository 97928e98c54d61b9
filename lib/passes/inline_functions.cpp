#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// How many instructions the copies of one function may add.
size_t growth_budget(Effort effort) { return effort == Effort::Speed ? 20'000 : effort == Effort::Size ? 24 : 0; }

// The 16 accumulators of a long sum are better off as a loop, which is widened.
int64_t max_trips(Effort effort) { return effort == Effort::Speed ? 15 : effort == Effort::Size ? 4 : 1; }

// How many instructions an unrolled loop may take.
int64_t max_size(Effort effort) { return effort == Effort::Size ? 64 : INT64_MAX; }

}  // namespace

void inline_functions(Module& module, const Options& options) {
  llvm::DenseMap<FunctionId, size_t> call_counts;
  std::vector<FunctionId> functions = bodies(module);
  for (FunctionId id : functions)
    module[id].walk([&](const Instruction& instruction) {
      if (instruction.op == Op::Call) ++call_counts[instruction.callee()];
    });
  FunctionSet without_heap = used_by_exports(module);
  FunctionSet chosen;
  for (FunctionId id : functions) {
    Function& function = module[id];
    transform::inline_calls(module, function, [&](FunctionId callee) { return chosen.contains(callee); });
    size_t calls = call_counts.lookup(id);
    bool can_inline =
        calls > 0 && !function.is_recursive && !function.is_primitive && !function.is_cold && !function.gpu_call;
    // A function's only caller simplifies it, and knows whether its loops are the outermost.
    if (calls > 1 || !can_inline)
      transform::simplify(module, function, can_inline ? 1 : max_trips(options.effort), max_size(options.effort));
    bool needs_heap = llvm::any_of(function.result_types, [](Type type) { return type.is_buffer; });
    if (can_inline &&
        ((needs_heap && without_heap.contains(id)) || size_of(function) * (calls - 1) <= growth_budget(options.effort)))
      chosen.insert(id);
    else if (can_inline)
      transform::simplify(module, function, max_trips(options.effort), max_size(options.effort));
  }
}

}  // namespace scalyc::passes
