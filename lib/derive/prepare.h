#pragma once

#include "scalyc/ir/module.h"

namespace scalyc::derive {

// Inlines all but the functions that have their own rules, turns small tensors into scalars, and replaces each branch
// that the arguments decide by selects. What control flow is left, loop indices decide. Throws ModelError otherwise.
void prepare(ir::Module& module, ir::Function& function, Span request);

[[noreturn]] void fail_untraceable(const ir::Module& module, const ir::Instruction& instruction, Span request,
                                   std::string_view what);

}  // namespace scalyc::derive
