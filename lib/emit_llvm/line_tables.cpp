#include "line_tables.h"

#include <llvm/IR/Module.h>

namespace scalyc::emit_llvm {

LineTables::LineTables(const ir::Module& module, const Sources& sources, llvm::Module& output)
    : module_(module), sources_(sources), builder_(output) {
  output.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  output.addModuleFlag(llvm::Module::Max, "Dwarf Version", 4);
  // The model is the first file. With no folder named, the bytes do not depend on where it is built.
  builder_.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C99), file({FileId(0)}), "scalyc",
                             /*isOptimized=*/true, "", 0);
}

llvm::DIFile* LineTables::file(Span span) { return builder_.createFile(sources_[span.file].path, ""); }

llvm::DISubprogram* LineTables::subprogram(std::string_view name, Span span) {
  unsigned line = sources_.position(span).line;
  return builder_.createFunction(file(span), name, "", file(span), line,
                                 builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), line,
                                 llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
}

// A function has no place of its own, unless it is an export.
Span LineTables::start_of(ir::FunctionId id) const {
  for (const ir::Export& exported : module_.exports)
    if (exported.function == id) return exported.span;
  ir::LocationId first;
  module_[id].walk([&](const ir::Instruction& instruction) {
    if (!first && module_.span_of(instruction).file) first = instruction.location;
  });
  while (first && module_.locations[first].caller) first = module_.locations[first].caller;
  return first && module_.locations[first].span.file ? module_.locations[first].span : Span{FileId(0)};
}

llvm::DILocation* LineTables::enter(ir::FunctionId id, llvm::Function& output) {
  located_.clear();
  current_ = subprogram(module_[id].name, start_of(id));
  output.setSubprogram(current_);
  return llvm::DILocation::get(output.getContext(), current_->getLine(), 0, current_);
}

llvm::DILocation* LineTables::locate(ir::LocationId id) {
  if (!id) return nullptr;
  if (auto known = located_.find(id); known != located_.end()) return known->second;
  const auto& [span, function, caller] = module_.locations[id];
  llvm::DILocation* call = locate(caller);
  // The standard library is on no disk, so its code counts as the user's call.
  if (!span.file || (call != nullptr && sources_[span.file].is_standard)) return located_[id] = call;
  llvm::DILocalScope* scope = current_;
  if (call != nullptr) {
    llvm::DISubprogram*& callee = inlined_[{function, span.file}];
    if (callee == nullptr) callee = subprogram(function, span);
    scope = callee;
  } else if (file(span) != current_->getFile()) {
    scope = builder_.createLexicalBlockFile(current_, file(span));
  }
  auto [line, column] = sources_.position(span);
  return located_[id] = llvm::DILocation::get(current_->getContext(), line, column, scope, call);
}

}  // namespace scalyc::emit_llvm
