#include "own_heap.h"

#include <llvm/ADT/STLExtras.h>

#include "host.h"
#include "scalyc/ir/host.h"

namespace scalyc::passes {

using namespace ir;

ValueId call_with_own_heap(Builder& builder, FunctionId function, Values arguments) {
  std::optional<size_t> position = builder.module()[function].heap_position;
  arguments.resize(builder.module()[function].parameters().size());
  if (position) {
    arguments[*position] = builder.alloc(Scalar::I64, SCALY_HEAP_WORDS);
    for (int64_t word = 0; word < SCALY_HEAP_WORDS; ++word)
      builder.store(arguments[*position], builder.integer(word), builder.integer(0));
  }
  Values results = builder.call(function, arguments);
  // An error may have cut short a call of a @gpu function.
  if (!results.empty() && llvm::any_of(builder.module().reachable(function),
                                       [&](FunctionId id) { return find_host(builder.module()[id]) == Host::GpuOpen; }))
    builder.when(builder.not_equal(results[0], builder.zero(Scalar::I32)),
                 [&] { call_host(builder, Host::GpuAbandon, {}); }, {.unlikely = true});
  if (position) call_host(builder, Host::HeapSweep, {arguments[*position], builder.integer(0)});
  // A function that cannot fail has no status.
  return results.empty() ? builder.integer(0, Scalar::I32) : results[0];
}

}  // namespace scalyc::passes
