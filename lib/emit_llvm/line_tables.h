// The debug information by which gdb and perf show the model's lines.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include <map>

#include "scalyc/ir/module.h"

namespace scalyc::emit_llvm {

class LineTables {
 public:
  LineTables(const ir::Module& module, const Sources& sources, llvm::Module& output);

  // Gives the place of the function's own start. The calls of `locate` that follow are for its instructions.
  llvm::DILocation* enter(ir::FunctionId id, llvm::Function& output);
  // Null if it has no place.
  llvm::DILocation* locate(ir::LocationId id);
  void finish() { builder_.finalize(); }

 private:
  Span start_of(ir::FunctionId id) const;
  llvm::DIFile* file(Span span);
  llvm::DISubprogram* subprogram(std::string_view name, Span span);

  const ir::Module& module_;
  const Sources& sources_;
  llvm::DIBuilder builder_;
  llvm::DISubprogram* current_ = nullptr;
  llvm::DenseMap<ir::LocationId, llvm::DILocation*> located_;  // within the current function
  std::map<std::pair<std::string_view, FileId>, llvm::DISubprogram*> inlined_;
};

}  // namespace scalyc::emit_llvm
