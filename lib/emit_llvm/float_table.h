#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace scalyc::emit_llvm {

// A new read-only array of constants, which are of one type.
inline llvm::GlobalVariable* float_table(llvm::Module& module, llvm::ArrayRef<llvm::Value*> constants) {
  llvm::Type* element = constants.front()->getType();
  auto* type = llvm::ArrayType::get(element, constants.size());
  auto* table = new llvm::GlobalVariable(
      module, type, /*isConstant=*/true, llvm::GlobalValue::InternalLinkage,
      llvm::ConstantArray::get(type, llvm::map_to_vector(constants, llvm::CastTo<llvm::Constant>)), "table.constants");
  table->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  table->setAlignment(module.getDataLayout().getABITypeAlign(element));
  return table;
}

}  // namespace scalyc::emit_llvm
