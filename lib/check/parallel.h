// `parallel for`. What a loop does with outer variables decides whether its reductions run in chunks.
#pragma once

#include "scope.h"

namespace scalyc::check {

// Logs how a loop's body touches variables.
struct VariableUses {
  struct Use {
    Binding* variable;
    Span span;
    bool is_write;
  };
  std::vector<Use> uses;
};

// `iterate` checks the body for one index. It holds no `break` or `return` unless `may_stop`.
// Gives false, after a note, if the loop must run as a plain `for`.
bool check_parallel_for(Frame& frame, const syntax::For& loop, ValueId low, ValueId high, bool may_stop,
                        llvm::function_ref<void(ValueId)> iterate);

}  // namespace scalyc::check
