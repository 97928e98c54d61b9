// The passes from reference IR to what the emitters take. lib/driver/pipeline.cpp puts them in order.
// None changes a bit of any result, unless an option asks for it.
#pragma once

#include "scalyc/ir/module.h"
#include "scalyc/passes/options.h"

namespace scalyc::passes {

// Gives exports with run-time sizes their own copies of the functions that they share with those of fixed size, since
// the two keep their temporaries in different ways.
void separate_callees(ir::Module& module, const Options& options);

// On request, removes every print.
void drop_prints(ir::Module& module, const Options& options);

// On request, multiplies in a loop by the reciprocal of a divisor that it does not change.
void take_reciprocals(ir::Module& module, const Options& options);

// On request, calls the target's libm for the maths functions that it has.
void call_libm(ir::Module& module, const Options& options);

// Calls CBLAS for those of Module::matrix_products that are large.
void call_blas(ir::Module& module, const Options& options);

// Copies each input that an output of the same name may overwrite. Other exports learn that their buffers are distinct.
void separate_state(ir::Module& module, const Options& options);

// Inlines all but maths functions, recursion and what would repeat too much code, and turns small tensors into scalars.
void inline_functions(ir::Module& module, const Options& options);

// Computes an export's results in place, and reads constants from their tables. What copies remain become loops.
void forward_copies(ir::Module& module, const Options& options);

// Makes each call of a @gpu function ask for a GPU, and choose between two copies of its body.
void open_gpu_calls(ir::Module& module, const Options& options);

// Removes the checks that a loop's bounds settle, in a second copy of the loop if that takes a test before it.
void remove_checks(ir::Module& module, const Options& options);

// Moves each loop that threads may share into a function of its own.
void outline_tasks(ir::Module& module, const Options& options);

// In the copy that has a GPU: makes kernels of those functions, launches them, and fetches what the host goes on to
// use.
void launch_kernels(ir::Module& module, const Options& options);

// Inlines maths functions, within a budget.
void expand_maths(ir::Module& module, const Options& options);

// Moves out of loops what they do not change. A load stays if the loop may not run, or a check may guard it.
void hoist_invariants(ir::Module& module, const Options& options);

// Lets several sweeps of a stencil go through its tensors together, each a little behind the last.
void skew_sweeps(ir::Module& module, const Options& options);

// Arranges large matrix products, and nests like them, for the cache and the registers. Each sum keeps its order.
void tile_products(ir::Module& module, const Options& options);

// Runs independent iterations side by side in vector lanes, each lane doing the scalar operations in their order.
void widen_loops(ir::Module& module, const Options& options);

// Runs a few iterations of a loop in one pass through the loop within it, as a register tile. Each sum keeps its order.
void jam_loops(ir::Module& module, const Options& options);

// Keeps in a register what one iteration stores and the next loads.
void carry_stores(ir::Module& module, const Options& options);

// Orders long runs of arithmetic: so that independent work fills the waits of dependent chains, or else so that
// operands are still in registers when they are needed.
void schedule_loops(ir::Module& module, const Options& options);

// On request, calls libmvec in place of libm for each lane of a vector.
void call_libmvec(ir::Module& module, const Options& options);

// On a target with no heap, makes a failure of each overlap that would need a copy of run-time size.
void refuse_overlaps(ir::Module& module, const Options& options);

// In exports that have no heap: gives each buffer a constant size, and one that outlives its region a few slots to
// rotate among. Throws ModelError for a size that has no bound.
void bound_buffers(ir::Module& module, const Options& options);

// Moves the buffers that do not fit in the frame to the workspace or the heap.
void plan_memory(ir::Module& module, const Options& options);

// Counts the depth of recursion, and checks it.
void guard_recursion(ir::Module& module, const Options& options);

// Inlines a small recursive function into itself a few times.
void inline_recursion(ir::Module& module, const Options& options);

// Cuts very long functions into pieces, which compile in linear time.
void split_functions(ir::Module& module, const Options& options);

// Makes each function that can fail return a status. A program also reports the error and its call chain.
void lower_checks(ir::Module& module, const Options& options);

// Hands the calls of those functions to the host runtime's threads.
void start_threads(ir::Module& module, const Options& options);

// Wraps each export in its entry, and each program in one that owns its heap.
void add_entries(ir::Module& module, const Options& options);

// In kernels, writes a thread's own tensor straight to the row that it would be copied to.
void bypass_locals(ir::Module& module, const Options& options);

// Wraps each kernel in its entry, in a module whose exports are its kernels.
void add_kernel_entries(ir::Module& module, const Options& options);

}  // namespace scalyc::passes
