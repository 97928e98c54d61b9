// The directives that make the C compiler build a source file as the model means it.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>

#include "scalyc/emit_c/emit_c.h"

namespace scalyc::emit_c {

std::string preamble(llvm::ArrayRef<Variant> variants, bool has_companions);

// Stops a build that could not call this function of libmvec's.
std::string libmvec_guard(const ir::Function& function);

}  // namespace scalyc::emit_c
