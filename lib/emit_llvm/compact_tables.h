#pragma once

#include <map>

#include "scalyc/ir/module.h"

namespace scalyc::emit_llvm {

// Smaller tables that can stand for the module's: cut after the last entry that can be read, and with integers in the
// narrowest type that holds them. Only a table that is loaded from by name, an entry at a time, has one.
std::map<ir::TableId, ir::Table> compact_tables(const ir::Module& module, llvm::ArrayRef<ir::FunctionId> functions);

}  // namespace scalyc::emit_llvm
