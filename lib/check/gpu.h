// Calls of @gpu functions, and the tensors that stay on a GPU between them.
#pragma once

#include "calls.h"
#include "specialise.h"

namespace scalyc::check {

// Set if the function is a @gpu one.
std::optional<ir::GpuCall> gpu_call_of(const syntax::Function& function);

// Within a @gpu function, a resident tensor is like any other. The buffers of those are added to `found`.
Value without_residence(Value value, Values* found = nullptr);

// Calls from the host. `residents` are the buffers of the resident tensors that the arguments held.
Value emit_gpu_call(Frame& frame, const PreparedCall& call, ir::GpuCall gpu, Values residents);

// For the function that a derivative is taken of. Its loops stay on the host, and so must its tensors.
void keep_off_the_gpu(Frame& frame, const PreparedCall& source);

// Those of its arguments, and then of what it captures.
std::vector<Form> all_forms(const PreparedCall& call);

}  // namespace scalyc::check
