#include "optimise.h"

#include <llvm/Passes/PassBuilder.h>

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

}  // namespace

void optimise(llvm::Module& module, llvm::TargetMachine& machine, passes::Effort effort) {
  if (effort == passes::Effort::None) return;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(call_graphs);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, call_graphs, modules);

  llvm::ModulePassManager manager;
  llvm::cantFail(builder.parsePassPipeline(manager, pipeline));
  manager.run(module, modules);
}

}  // namespace scalyc::emit_llvm
