#include "scalyc/ir/model_span.h"

namespace scalyc::ir {

Span span_in_model(const Module& module, LocationId location, const Sources& sources) {
  for (LocationId id = location; id; id = module.locations[id].caller)
    if (Span span = module.locations[id].span; span.file && !sources[span.file].is_standard) return span;
  return {};
}

}  // namespace scalyc::ir
