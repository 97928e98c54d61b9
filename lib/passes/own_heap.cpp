#include "own_heap.h"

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
  if (position) call_host(builder, Host::HeapSweep, {arguments[*position], builder.integer(0)});
  // A function that cannot fail has no status.
  return results.empty() ? builder.integer(0, Scalar::I32) : results[0];
}

}  // namespace scalyc::passes
