#pragma once

#include <llvm/IR/IRBuilder.h>

#include <set>
#include <tuple>

#include "scalyc/emit_llvm/target.h"
#include "scalyc/ir/function.h"

namespace scalyc::emit_llvm {

// Spells the ops of one function that compute a value from values: those before Op::Alloc.
class Arithmetic {
 public:
  Arithmetic(const ir::Function& function, llvm::IRBuilder<>& builder, const Target& target);

  llvm::Value* emit(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in, llvm::Type* result);

  // The type for an i64 in this range: i32 if it fits, and the CPU would otherwise need two registers.
  llvm::IntegerType* integer_type(ir::Range range) const;

 private:
  using Operation = std::tuple<ir::Op, ir::ValueId, ir::ValueId>;

  static Operation operation(ir::Op op, const ir::Instruction& instruction);
  bool cannot_wrap(const ir::Instruction& instruction) const;
  bool fits_in_32_bits(const ir::Instruction& instruction) const;

  llvm::Value* spell(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in, llvm::Type* result);
  llvm::Value* on_floats(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* on_integers(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* wrapping(const ir::Instruction& instruction, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* with_overflow(ir::Op op, llvm::ArrayRef<llvm::Value*> in);
  llvm::Value* convert(const ir::Instruction& instruction, llvm::Value* value, llvm::Type* result);
  llvm::Value* pack(llvm::ArrayRef<llvm::Value*> lanes, llvm::Type* result);
  llvm::Value* shuffle(llvm::ArrayRef<llvm::Value*> in);

  const ir::Function& function_;
  llvm::IRBuilder<>& builder_;
  bool has_32_bit_registers_;
  std::set<Operation> tested_for_overflow_;
};

}  // namespace scalyc::emit_llvm
