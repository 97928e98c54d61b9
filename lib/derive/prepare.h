// Readies a function to be differentiated.
#pragma once

#include "scalyc/derive/modes.h"

namespace scalyc::derive {

// Inlines all but recursion and the functions that have their own rules, turns small tensors into scalars, and
// expands copies.
void inline_and_simplify(ir::Module& module, ir::Function& function, int64_t max_trips);

// The arguments decide a loop's length, an index or a size.
struct Untraceable : std::exception {};

// Replaces each branch that the arguments decide by selects. What control flow is left, loop indices decide.
// Throws Untraceable otherwise.
void flatten_branches(ir::Module& module, ir::Function& function);

// Does both, and keeps dense blocks whole if it may.
enum class Blocks : uint8_t { Outline, Follow };
void prepare_to_trace(ir::Module& module, ir::Function& function, Blocks blocks);

// Throws a TypeError at the instruction.
[[noreturn]] void fail_derivative(const ir::Module& module, const ir::Instruction& instruction, Span request,
                                  std::string_view message, std::string_view hint = {});

}  // namespace scalyc::derive
