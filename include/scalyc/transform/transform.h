// Rewrites of one function that check, derive and the passes share. All of them keep every bit of every result.
#pragma once

#include "scalyc/analysis/memory.h"
#include "scalyc/ir/builder.h"

namespace scalyc::transform {

// Whose position an inlined instruction has when it fails.
enum class Blame : uint8_t { Callee, Caller };

// Copies the callee's body to the insertion point, as a call at the builder's location.
ir::Values inline_call(ir::Builder& builder, const ir::Function& callee, ir::ValueSpan arguments,
                       Blame blame = Blame::Callee);

// Inlines the calls of the chosen functions, and those calls within them.
void inline_calls(ir::Module& module, ir::Function& function, llvm::function_ref<bool(ir::FunctionId)> chosen);

// Turns each buffer that is only loaded and stored at constant indices into scalars.
void scalarise(ir::Module& module, ir::Function& function);

// Drops what no result or effect needs, stores to buffers that are never read included.
void remove_dead_code(ir::Module& module, ir::Function& function);

// Gives a fixed-size buffer that a branch yields or a loop carries its own storage, and copies into that, where no
// write can tell the copy from the original. Such a buffer can then be scalarised.
void own_buffers(ir::Module& module, ir::Function& function, analysis::Summaries& summaries);

// Replaces each Copy by a loop.
void expand_copies(ir::Module& module, ir::Function& function);

// Unrolls short loops and copies of at most `max_trips` iterations, which then take at most `max_size` instructions.
// Gives whether it found any.
bool unroll_loops(ir::Module& module, ir::Function& function, int64_t max_trips, int64_t max_size = INT64_MAX);

// Owns buffers, unrolls, scalarises and removes dead code, until small tensors have become scalars.
void simplify(ir::Module& module, ir::Function& function, int64_t max_trips, int64_t max_size = INT64_MAX);

}  // namespace scalyc::transform
