// The functions that C calls: one buffer for each parameter and result.
#pragma once

#include "frame.h"
#include "scope.h"

namespace scalyc::check {

// Ends the frame's function as the export's.
ir::Export check_export(Frame& frame, const syntax::Name& name, const Value& function);

}  // namespace scalyc::check
