#pragma once

#include "frame.h"

namespace scalyc::check {

// If the export is a derivative, compares it with finite differences at a few points, and throws where they differ.
void audit_derivative(Frame& frame, const syntax::Name& name, const Value& exported);

}  // namespace scalyc::check
