#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::ir {

// Where the user's own text leads to the location: for one in the standard library, the call that was inlined.
// It has no file if there is no such place.
Span span_in_model(const Module& module, LocationId location, const Sources& sources);

}  // namespace scalyc::ir
