// Values as the buffers that C passes.
#pragma once

#include "frame.h"

namespace scalyc::check {

// A size that is not a constant is left as zero, for the caller to give its extent.
ir::Port make_port(Frame& frame, std::string_view name, const Form& form, bool column_major);

// Each adds the port's parameters to the frame's function. `sizes` are those of a tensor.
Value read_input(Frame& frame, const ir::Port& port, const Form& form, ValueSpan sizes);
void write_output(Frame& frame, const ir::Port& port, const Value& result);

}  // namespace scalyc::check
