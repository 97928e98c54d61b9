#include "dataflow.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::derive {

using namespace ir;

namespace {

constexpr size_t most_inputs = size_t{1} << 26U;

bool may_fail(const Module& module, const Instruction& instruction) {
  return instruction.op == Op::Check || (instruction.op == Op::Call && !module[instruction.callee()].is_pure);
}

llvm::BitVector needed_parameters(const Module& module, const Function& function, const llvm::BitVector& results,
                                  bool counts_checks) {
  llvm::BitVector needed(function.values.size());
  for (unsigned slot : results.set_bits()) needed.set(function.results()[slot].index);
  for (InstructionId id : llvm::reverse(function[function.body].body)) {
    const Instruction& instruction = function[id];
    if ((counts_checks && may_fail(module, instruction)) ||
        llvm::any_of(instruction.results, [&](ValueId result) { return needed[result.index]; }))
      for (ValueId operand : instruction.operands) needed.set(operand.index);
  }
  llvm::BitVector parameters;
  for (ValueId parameter : function.parameters()) parameters.push_back(needed[parameter.index]);
  return parameters;
}

}  // namespace

size_t Dataflow::add(KernelId kernel, llvm::ArrayRef<Ref> inputs) {
  if (inputs_.size() + instances.size() > most_inputs) throw TooLarge();
  instances.push_back({kernel, inputs_.size()});
  llvm::append_range(inputs_, inputs);
  return instances.size() - 1;
}

std::optional<Bits> known_bits(const Module& module, const Ref& ref) {
  if (ref.kind == Ref::Kind::Table) return module.tables[TableId(ref.source)].at(static_cast<int64_t>(ref.index));
  return ref.kind == Ref::Kind::Constant ? std::optional(ref.index) : std::nullopt;
}

Liveness::Liveness(const Module& module, const Dataflow& dataflow, llvm::ArrayRef<Ref> roots, Checks checks)
    : instances(dataflow.instances.size()), parameters(dataflow.kernels.size()) {
  llvm::BitVector is_stale(dataflow.kernels.size(), true);
  llvm::BitVector always_runs;
  for (const Kernel& kernel : dataflow.kernels) {
    results.add(llvm::BitVector(kernel.function.results().size()));
    always_runs.push_back(checks == Checks::Count &&
                          llvm::any_of(kernel.function[kernel.function.body].body,
                                       [&](InstructionId id) { return may_fail(module, kernel.function[id]); }));
  }
  bool changed = true;
  auto need = [&](const Ref& ref) {
    if (!ref.is_result()) return;
    instances.set(ref.source);
    KernelId kernel = dataflow.instances[ref.source].kernel;
    if (results[kernel][ref.index]) return;
    results[kernel].set(ref.index);
    is_stale.set(kernel.index);
    changed = true;
  };
  for (const Ref& root : roots) need(root);
  while (std::exchange(changed, false))
    for (size_t instance = dataflow.instances.size(); instance-- > 0;) {
      KernelId kernel = dataflow.instances[instance].kernel;
      if (always_runs[kernel.index]) instances.set(instance);
      if (!instances[instance]) continue;
      if (is_stale[kernel.index])
        parameters[kernel] =
            needed_parameters(module, dataflow.kernels[kernel].function, results[kernel], checks == Checks::Count);
      is_stale.reset(kernel.index);
      for (unsigned slot : parameters[kernel].set_bits()) need(dataflow.inputs(instance)[slot]);
    }
}

}  // namespace scalyc::derive
