#include "linked_c.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Internalize.h>

namespace scalyc::emit_llvm {
namespace {

void keep_first_error(const llvm::DiagnosticInfo* found, void* kept) {
  auto& text = *static_cast<std::string*>(kept);
  if (found->getSeverity() != llvm::DS_Error || !text.empty()) return;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  found->print(printer);
}

}  // namespace

LinkedC::LinkedC(llvm::LLVMContext& context, const Extras& extras) : extras_(extras) {
  if (!extras.bitcodes.empty()) context.setDiagnosticHandlerCallBack(keep_first_error, &error_);
}

void LinkedC::add_to(llvm::Module& output) const {
  if (extras_.bitcodes.empty()) return;
  llvm::StringSet<> visible(llvm::from_range, extras_.exposed);
  for (const llvm::Function& function : output)
    if (!function.isDeclaration()) visible.insert(function.getName());
  for (const std::string& bitcode : extras_.bitcodes) {
    llvm::Linker::linkModules(output, llvm::cantFail(llvm::parseBitcodeFile({bitcode, "c"}, output.getContext())));
    require_no_error();
  }
  llvm::internalizeModule(output, [&](const llvm::GlobalValue& value) { return visible.contains(value.getName()); });
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(output, analyses);
}

void LinkedC::require_no_error() const {
  if (!error_.empty())
    throw TargetError("cannot compile the C that the model uses: " + llvm::StringRef(error_).split('\n').first.str());
}

}  // namespace scalyc::emit_llvm
