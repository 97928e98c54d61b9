// The parts of a C header that are about statuses.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <string>
#include <string_view>

#include "scalyc/interface/interface.h"

namespace scalyc::interface {

// The same in every header.
std::string status_macros();

// What each status other than success means, of those that the entry may give.
std::map<int32_t, std::string> status_messages(const Entry& entry, llvm::ArrayRef<ir::FailureId> failures,
                                               const ir::Module& module, const Sources& sources);

// Defines NAME_error_message.
std::string error_message_function(const Entry& entry, llvm::ArrayRef<ir::FailureId> failures, const ir::Module& module,
                                   const Sources& sources);

}  // namespace scalyc::interface
