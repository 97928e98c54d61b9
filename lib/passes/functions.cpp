#include "functions.h"

#include "scalyc/ir/model_span.h"

namespace scalyc::passes {

using namespace ir;

std::vector<FunctionId> bodies(const Module& module) {
  std::vector<FunctionId> functions = module.reachable();
  std::erase_if(functions, [&](FunctionId id) { return module[id].linkage == Linkage::External; });
  return functions;
}

FunctionSet used_by_exports(const Module& module, llvm::function_ref<bool(const Export&)> is_chosen) {
  std::vector<FunctionId> roots;
  for (const Export& exported : module.exports)
    if (!is_chosen || is_chosen(exported)) roots.push_back(exported.function);
  return {llvm::from_range, module.reachable(roots)};
}

FunctionSet used_without_heap(const Module& module, const Options& options) {
  return used_by_exports(module, [&](const Export& exported) { return !exported.is_direct() || !options.has_heap; });
}

size_t size_of(const Function& function, RegionId region) {
  size_t size = 0;
  function.walk(region, [&](const Instruction&) { ++size; });
  return size;
}

bool any_instruction(const Function& function, llvm::function_ref<bool(const Instruction&)> test) {
  bool found = false;
  function.walk([&](const Instruction& instruction) { found = found || test(instruction); });
  return found;
}

bool holds_loop(const Function& function, RegionId region) {
  return llvm::any_of(function[region].body, [&](InstructionId id) { return function[id].is_loop(); });
}

bool has_loop_nest(const Function& function) {
  return any_instruction(
      function, [&](const Instruction& loop) { return loop.op == Op::For && holds_loop(function, loop.regions[0]); });
}

bool is_cold(const analysis::Order& order, const Instruction& instruction) {
  const Instruction* owner = order.owner(instruction.parent);
  return owner && ((owner->flags.unlikely && instruction.parent == owner->regions[0]) || is_cold(order, *owner));
}

void remark(const Module& module, const Options& options, const Instruction& instruction, std::string text) {
  if (!options.remarks) return;
  if (Span span = span_in_model(module, instruction.location, *options.sources); span.file)
    options.remarks->insert({span, std::move(text)});
}

FunctionSet with_callers(const Module& module, llvm::function_ref<bool(FunctionId, const Instruction&)> test) {
  FunctionSet found;
  llvm::DenseMap<FunctionId, std::vector<FunctionId>> callers;
  std::vector<FunctionId> pending;
  for (FunctionId id : bodies(module))
    module[id].walk([&](const Instruction& instruction) {
      if (instruction.op == Op::Call) callers[instruction.callee()].push_back(id);
      if (test(id, instruction) && found.insert(id).second) pending.push_back(id);
    });
  while (!pending.empty()) {
    FunctionId callee = pending.back();
    pending.pop_back();
    for (FunctionId caller : callers[callee])
      if (found.insert(caller).second) pending.push_back(caller);
  }
  return found;
}

void ContextRewriter::rewrite_function() {
  Values parameters = copy_parameters();
  context = make_context();
  builder.finish(rewrite_region(source.body, parameters));
}

void ContextRewriter::rewrite(const Instruction& instruction) {
  if (instruction.op != Op::Call || !takers_.contains(instruction.callee())) {
    copy(instruction);
    return;
  }
  Values arguments = map(instruction.operands);
  arguments.push_back(context_for(instruction));
  bind(instruction.results, builder.call(instruction.callee(), arguments));
}

}  // namespace scalyc::passes
