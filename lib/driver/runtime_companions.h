#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

#include "scalyc/driver/options.h"
#include "scalyc/interface/companion.h"
#include "scalyc/interface/interface.h"

namespace scalyc::driver {

// The parts of runtime/host that a library must carry, given its lowered variants.
std::vector<interface::Companion> runtime_companions(llvm::ArrayRef<const ir::Module*> variants,
                                                     const interface::Interface& interface, const Options& options,
                                                     const emit_llvm::Target& target, bool for_source);

}  // namespace scalyc::driver
