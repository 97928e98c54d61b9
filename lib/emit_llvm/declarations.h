#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <map>

#include "scalyc/emit_llvm/target.h"
#include "scalyc/ir/module.h"
#include "scalyc/passes/options.h"

namespace scalyc::emit_llvm {

// The LLVM types, functions and tables that stand for a module's own.
class Declarations {
 public:
  // Declares each of `functions` in `output`.
  Declarations(const ir::Module& module, llvm::ArrayRef<ir::FunctionId> functions, const Target& target,
               passes::Effort effort, llvm::Module& output);

  llvm::Type* type(ir::Type type) const;
  // The type of a buffer's elements, in which a Bool is a byte.
  llvm::Type* element_type(ir::Scalar scalar) const;
  llvm::Align element_alignment(ir::Scalar scalar) const;
  // For an array of our own, which vectors load faster when they do not straddle cache lines.
  llvm::Align array_alignment(ir::Scalar element, int64_t count) const;

  llvm::Function* function(ir::FunctionId id) const { return functions_.lookup(id); }
  llvm::GlobalVariable* table(ir::TableId id);
  // As it is stored, which for size may be in a narrower type.
  const ir::Table& contents(ir::TableId id) const;

 private:
  void declare(ir::FunctionId id);
  void preserve_registers(const ir::Function& source, llvm::Function& function) const;
  void add_code_attributes(const ir::Function& source, llvm::Function& function) const;

  const ir::Module& module_;
  const Target& target_;
  passes::Effort effort_;
  llvm::Module& output_;
  uint64_t vector_bytes_;  // of the widest vector registers that the module needs
  llvm::DenseMap<ir::FunctionId, llvm::Function*> functions_;
  llvm::DenseMap<ir::TableId, llvm::GlobalVariable*> tables_;
  std::map<ir::TableId, ir::Table> compact_tables_;
};

}  // namespace scalyc::emit_llvm
