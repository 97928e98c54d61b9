// The parts of a C header that are about statuses.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <string_view>

#include "scalyc/ir/module.h"

namespace scalyc::interface {

// The same in every header.
std::string status_macros();

// Defines NAME_error_message.
std::string error_message_function(std::string_view entry, llvm::ArrayRef<ir::FailureId> failures,
                                   const ir::Module& module, const Sources& sources);

}  // namespace scalyc::interface
