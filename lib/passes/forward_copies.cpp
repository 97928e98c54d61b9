#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

struct Forwarding {
  llvm::DenseMap<ValueId, ValueId> replacements;  // for allocations
  llvm::DenseSet<const Instruction*> dropped;
};

bool is_whole_allocation(const Function& function, ValueId buffer, ValueId count) {
  const Instruction* alloc = function.definition(buffer, Op::Alloc);
  return alloc && alloc->operands[0] == count;
}

// An export writes each output once, after all else.
void forward_outputs(const Function& function, const Export& exported, Forwarding& forwarding) {
  ValueSpan outputs = function.parameters().drop_front(exported.first_output_position());
  for (InstructionId id : function[function.body].body) {
    const Instruction& copy = function[id];
    if (copy.op != Op::Copy || !llvm::is_contained(outputs, copy.operands[0])) continue;
    if (is_whole_allocation(function, copy.operands[1], copy.operands[2]) &&
        forwarding.replacements.try_emplace(copy.operands[1], copy.operands[0]).second)
      forwarding.dropped.insert(&copy);
  }
}

void forward_tables(const Function& function, analysis::Summaries& summaries, Forwarding& forwarding) {
  analysis::Aliases aliases(function, summaries);
  llvm::DenseMap<ValueId, int> changes;
  for (ValueId result : function.results())
    for (ValueId root : aliases.roots(result)) ++changes[root];
  function.walk([&](const Instruction& instruction) {
    aliases.for_each_write(instruction, [&](ValueId buffer, LocationId) {
      for (ValueId root : aliases.roots(buffer)) ++changes[root];
    });
  });
  function.walk([&](const Instruction& copy) {
    if (copy.op != Op::Copy || function[copy.operands[1]].kind != Value::Kind::Table || changes[copy.operands[0]] != 1)
      return;
    if (is_whole_allocation(function, copy.operands[0], copy.operands[2]) &&
        forwarding.replacements.try_emplace(copy.operands[0], copy.operands[1]).second)
      forwarding.dropped.insert(&copy);
  });
}

class Forwarder : public transform::Rewriter {
 public:
  Forwarder(const Function& from, Builder& into, const Forwarding& forwarding)
      : Rewriter(from, into), forwarding_(forwarding) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (ValueId other = instruction.op == Op::Alloc ? forwarding_.replacements.lookup(instruction.result()) : ValueId())
      bind(instruction.result(), map(other));
    else if (!forwarding_.dropped.contains(&instruction))
      copy(instruction);
  }

  const Forwarding& forwarding_;
};

}  // namespace

void forward_copies(Module& module, const Options& /*options*/) {
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    if (!any_instruction(function, [](const Instruction& instruction) { return instruction.op == Op::Copy; })) continue;
    Forwarding forwarding;
    for (const Export& exported : module.exports)
      if (exported.function == id) forward_outputs(function, exported, forwarding);
    forward_tables(function, summaries, forwarding);
    transform::rebuild<Forwarder>(module, function, forwarding);
    transform::expand_copies(module, function);
  }
}

}  // namespace scalyc::passes
