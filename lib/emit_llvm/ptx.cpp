#include "scalyc/emit_llvm/ptx.h"

#include <fmt/format.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "gpu/protocol.h"
#include "optimise.h"
#include "scalyc/ir/gpu_threads.h"
#include "scalyc/support/text.h"
#include "translate.h"

namespace scalyc::emit_llvm {
namespace {

constexpr const char* gpu_triple = "nvptx64-nvidia-cuda";
constexpr unsigned oldest_arch = 75;

const llvm::Target& gpu_generator() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::string never;
  return *llvm::TargetRegistry::lookupTarget(llvm::Triple(gpu_triple), never);
}

void place_shared_memory(llvm::Module& module) {
  llvm::Function* allocator = module.getFunction(ir::shared_memory_symbol);
  if (allocator == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(allocator->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::Type* bytes = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()),
                                             llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
    auto* memory = new llvm::GlobalVariable(module, bytes, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(bytes), "shared", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, llvm::NVPTXAS::ADDRESS_SPACE_SHARED);
    memory->setAlignment(llvm::Align(ir::shared_alignment));
    call->replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(memory, call->getType()));
    call->eraseFromParent();
  }
  allocator->eraseFromParent();
}

// A call passes its arguments through memory, and hides which space a pointer is in.
void mark_functions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.setConvergent();
    if (!function.hasLocalLinkage())
      function.setCallingConv(llvm::CallingConv::PTX_Kernel);
    else if (!function.hasFnAttribute(llvm::Attribute::NoInline) && function.hasOneUse())
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

bool accesses_vectors(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    return llvm::getLoadStorePointerOperand(&instruction) != nullptr &&
           llvm::getLoadStoreType(&instruction)->isVectorTy();
  });
}

// A thread that reads its own row wastes most of each transaction, unless it takes neighbours together.
void add_aligned_twins(llvm::Module& module, llvm::TargetMachine& machine) {
  std::vector<llvm::Function*> twins;
  for (llvm::Function& kernel : module)
    if (kernel.getCallingConv() == llvm::CallingConv::PTX_Kernel) twins.push_back(&kernel);
  for (llvm::Function*& twin : twins) {
    std::string name = twin->getName().str() + SCALY_ALIGNED_SUFFIX;
    llvm::ValueToValueMapTy copies;
    twin = llvm::CloneFunction(twin, copies);
    twin->setName(name);
    for (llvm::Argument& parameter : llvm::drop_end(twin->args()))
      if (parameter.getType()->isPointerTy())
        parameter.addAttr(llvm::Attribute::getWithAlignment(module.getContext(), llvm::Align(SCALY_GPU_ALIGNMENT)));
  }
  join_accesses(module, machine);
  for (llvm::Function* twin : twins)
    if (!accesses_vectors(*twin)) twin->eraseFromParent();
}

}  // namespace

void require_gpu_arch(const std::string& arch) {
  llvm::StringRef digits = arch;
  unsigned number = 0;
  std::unique_ptr<llvm::MCSubtargetInfo> known(gpu_generator().createMCSubtargetInfo(llvm::Triple(gpu_triple), "", ""));
  if (!digits.consume_front("sm_") || digits.consumeInteger(10, number) || number < oldest_arch ||
      !known->isCPUStringValid(arch))
    throw TargetError(fmt::format("--gpu-arch takes sm_75 or a later architecture, not '{}'", printable(arch)));
}

std::string compile_kernels(const ir::Module& module, const std::string& arch) {
  std::unique_ptr<llvm::TargetMachine> machine(gpu_generator().createTargetMachine(
      llvm::Triple(gpu_triple), arch, "", {}, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::Aggressive));
  llvm::LLVMContext context;
  llvm::Module output("kernels", context);
  output.setTargetTriple(machine->getTargetTriple());
  output.setDataLayout(machine->createDataLayout());
  // Its addresses are longer, but its registers have 32 bits, so an index that fits takes half the instructions.
  translate(module, {.triple = gpu_triple, .cpu = arch, .address_bits = 32}, passes::Effort::Speed, nullptr, output);
  place_shared_memory(output);
  mark_functions(output);
  optimise_kernels(output, *machine);
  add_aligned_twins(output, *machine);

  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  llvm::legacy::PassManager manager;
  if (machine->addPassesToEmitFile(manager, stream, nullptr, llvm::CodeGenFileType::AssemblyFile))
    throw CompilerBug("emit_llvm: no PTX printer");
  manager.run(output);
  return std::string(text);
}

}  // namespace scalyc::emit_llvm
