#pragma once

#include <llvm/IR/IRBuilder.h>

#include <set>
#include <tuple>

#include "scalyc/ir/function.h"

namespace scalyc::emit_llvm {

// Spells the ops of one function that compute a value from values: those before Op::Alloc.
class Arithmetic {
 public:
  Arithmetic(const ir::Function& function, llvm::IRBuilder<>& builder);

  llvm::Value* emit(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in, llvm::Type* result);

 private:
  using Operation = std::tuple<ir::Op, ir::ValueId, ir::ValueId>;

  static Operation operation(ir::Op op, const ir::Instruction& instruction);
  bool cannot_wrap(const ir::Instruction& instruction) const;

  llvm::Value* on_floats(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* on_integers(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* wrapping(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* with_overflow(ir::Op op, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* convert(const ir::Instruction& instruction, llvm::Value* value, llvm::Type* result);
  llvm::Value* pack(llvm::ArrayRef<llvm::Value*> lanes, llvm::Type* result);
  llvm::Value* shuffle(llvm::ArrayRef<llvm::Value*> in);

  const ir::Function& function_;
  llvm::IRBuilder<>& builder_;
  std::set<Operation> tested_for_overflow_;
};

}  // namespace scalyc::emit_llvm
