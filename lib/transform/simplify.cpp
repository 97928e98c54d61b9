#include "scalyc/transform/transform.h"

namespace scalyc::transform {

void simplify(ir::Module& module, ir::Function& function, int64_t max_trips, int64_t max_size) {
  // Scalars can reveal constant bounds and cheap bodies, so a later round may unroll more.
  constexpr int max_rounds = 4;
  analysis::Summaries summaries(module);
  for (int round = 0; round < max_rounds; ++round) {
    own_buffers(module, function, summaries);
    if (!unroll_loops(module, function, max_trips, max_size) && round > 0) break;
    scalarise(module, function);
    remove_dead_code(module, function);
  }
}

}  // namespace scalyc::transform
