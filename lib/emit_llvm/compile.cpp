#include "scalyc/emit_llvm/compile.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "linked_c.h"
#include "long_blocks.h"
#include "machine.h"
#include "optimise.h"
#include "software_sqrt.h"
#include "stack_usage.h"
#include "translate.h"

namespace scalyc::emit_llvm {
namespace {

class RecordFunctions : public llvm::MachineFunctionPass {
 public:
  explicit RecordFunctions(MachineFunctions& functions) : MachineFunctionPass(identity), functions_(functions) {}

 protected:
  void getAnalysisUsage(llvm::AnalysisUsage& analyses) const override {
    analyses.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(analyses);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    functions_[function.getName().str()] = describe(function);
    return false;
  }

 private:
  static inline char identity = 0;  // LLVM knows a pass by this address

  MachineFunctions& functions_;
};

// TargetMachine::addPassesToEmitFile, with a look at each function before it is printed and freed.
Code generate(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  MachineFunctions functions;
  llvm::legacy::PassManager manager;
  llvm::TargetPassConfig* config = machine.createPassConfig(manager);
  auto* machine_module = new llvm::MachineModuleInfoWrapperPass(&machine);
  const llvm::TargetOptions& options = machine.Options;
  config->setDisableVerify(true);
  manager.add(config);
  manager.add(machine_module);
  manager.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  manager.add(new llvm::RuntimeLibraryInfoWrapper(machine.getTargetTriple(), options.ExceptionModel,
                                                  options.FloatABIType, options.EABIVersion));
  if (config->addISelPasses()) throw CompilerBug("emit_llvm: no instruction selector");
  config->addMachinePasses();
  config->setInitialized();
  manager.add(new RecordFunctions(functions));
  if (machine.addAsmPrinter(manager, stream, nullptr, type, machine_module->getMMI().getContext()))
    throw CompilerBug("emit_llvm: no assembly printer");
  manager.add(llvm::createFreeMachineFunctionPass());
  manager.run(module);
  return {std::string(bytes), worst_cases(functions), functions};
}

std::string print(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

}  // namespace

Code compile(const ir::Module& module, const Target& target, passes::Effort effort, Format format, const Extras& extras,
             const StageObserver& observer) {
  auto finished = [&](std::string_view stage) {
    if (observer) observer(stage);
  };
  std::unique_ptr<llvm::TargetMachine> machine = make_machine(target, effort);
  llvm::LLVMContext context;
  context.setDiscardValueNames(format == Format::Object);
  llvm::Module output("model", context);
  output.setTargetTriple(machine->getTargetTriple());
  output.setDataLayout(machine->createDataLayout());
  if (!target.is_bare_metal) output.setPICLevel(llvm::PICLevel::BigPIC);

  LinkedC linked(context, extras);
  translate(module, target, effort, extras.lines, output);
  finished("llvm-translate");
  if (!extras.may_call_libm) supply_square_roots(output, target.fpu_bits);
  optimise(output, *machine, target, effort);

  if (effort == passes::Effort::Speed && target.vector_bytes > 0)
    tame_long_blocks(output, machine->getTargetTriple().isX86() && target.vector_bytes < 64 ? 16 : 32);
  linked.add_to(output);  // which Clang has optimised already
  finished("llvm-optimise");
  if (format == Format::LlvmIr) return {print(output)};
  Code code =
      generate(output, *machine,
               format == Format::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile);
  linked.require_no_error();
  finished("llvm-generate");
  return code;
}

}  // namespace scalyc::emit_llvm
