#include "optimise.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

#include "fit_registers.h"
#include "roll_repeats.h"

namespace scalyc::emit_llvm {
namespace {

// Callees go first, so that a caller knows which of its calls leave memory alone.
constexpr llvm::StringLiteral pipeline =
    "cgscc(function<eager-inv>("
    // Structured control leaves conditions that are tested twice: a `while` is an If inside a Repeat.
    "sroa,early-cse,simplifycfg,jump-threading,correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg,"
    // A short loop over a small array unrolls, after which the array becomes registers.
    "loop(indvars,loop-deletion,loop-unroll-full),sroa,"
    "early-cse<memssa>,adce,instcombine<no-verify-fixpoint>,div-rem-pairs,simplifycfg"
    "),function-attrs)";

// It also drops the results that no caller takes, and merges equal tables.
constexpr llvm::StringLiteral size_pipeline =
    "always-inline,deadargelim,function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg<sink-common-"
    "insts>),"
    "constmerge,globaldce";

class Optimiser {
 public:
  Optimiser(llvm::Module& module, llvm::TargetMachine& machine) : module_(module), builder_(&machine) {
    builder_.registerLoopAnalyses(loops_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerCGSCCAnalyses(call_graphs_);
    builder_.registerModuleAnalyses(modules_);
    builder_.crossRegisterProxies(loops_, functions_, call_graphs_, modules_);
  }

  void run(llvm::StringRef passes) {
    llvm::ModulePassManager manager;
    llvm::cantFail(builder_.parsePassPipeline(manager, passes));
    manager.run(module_, modules_);
  }

  void run(llvm::function_ref<void(llvm::Function&, llvm::AAResults&)> pass) {
    for (llvm::Function& function : module_)
      if (!function.isDeclaration()) pass(function, functions_.getResult<llvm::AAManager>(function));
    modules_.invalidate(module_, llvm::PreservedAnalyses::none());
    functions_.clear();
  }

  // Packs like arithmetic that unrolling has left side by side. In a loop it may lengthen a chain, and loops are
  // widened.
  void pack_scalars() {
    constexpr unsigned most_instructions = 2000;
    for (llvm::Function& function : module_) {
      if (function.isDeclaration() || function.getInstructionCount() > most_instructions ||
          !functions_.getResult<llvm::LoopAnalysis>(function).empty())
        continue;
      llvm::FunctionPassManager manager;
      manager.addPass(llvm::SLPVectorizerPass());
      manager.run(function, functions_);
    }
  }

 private:
  llvm::Module& module_;
  llvm::PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager call_graphs_;
  llvm::ModuleAnalysisManager modules_;
};

// An export's body and its entry then save registers once.
void mark_bodies_for_inlining(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.hasLocalLinkage() || !function.hasOneUse() || function.hasFnAttribute(llvm::Attribute::NoInline))
      continue;
    auto* call = llvm::dyn_cast<llvm::CallInst>(function.user_back());
    if (call != nullptr && !call->getFunction()->hasLocalLinkage()) function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

}  // namespace

void optimise(llvm::Module& module, llvm::TargetMachine& machine, const Target& target, passes::Effort effort) {
  if (effort == passes::Effort::None) return;
  Optimiser optimiser(module, machine);
  optimiser.run(pipeline);
  if (effort == passes::Effort::Speed && target.vector_bytes > 0) optimiser.pack_scalars();
  if (effort != passes::Effort::Size) return;
  optimiser.run(roll_repeats);
  mark_bodies_for_inlining(module);
  optimiser.run(size_pipeline);
  optimiser.run([&](llvm::Function& function, llvm::AAResults& aliases) { fit_registers(function, aliases, target); });
}

void optimise_kernels(llvm::Module& module, llvm::TargetMachine& machine) {
  Optimiser(module, machine).run(llvm::StringRef("default<O3>"));
}

void join_accesses(llvm::Module& module, llvm::TargetMachine& machine) {
  Optimiser(module, machine).run(llvm::StringRef("function(infer-alignment,load-store-vectorizer)"));
}

}  // namespace scalyc::emit_llvm
