#include <llvm/ADT/STLExtras.h>

#include "functions.h"

namespace scalyc::passes {

using namespace ir;

void separate_callees(Module& module, const Options& /*options*/) {
  FunctionSet of_fixed_size = used_by_exports(module, [](const Export& exported) { return !exported.is_direct(); });
  FunctionSet of_direct = used_by_exports(module, std::mem_fn(&Export::is_direct));
  llvm::DenseMap<FunctionId, FunctionId> copies;
  for (FunctionId id : bodies(module)) {
    if (!of_direct.contains(id) || module[id].is_pure) continue;
    // What both kinds call does not recurse, so its callees have been copied by now.
    FunctionId own = of_fixed_size.contains(id) ? copies[id] = module.functions.add(module[id]) : id;
    for (Instruction& instruction : module[own].instructions)
      if (instruction.op == Op::Call && copies.contains(instruction.callee()))
        instruction.attribute = copies[instruction.callee()].index;
  }
}

}  // namespace scalyc::passes
