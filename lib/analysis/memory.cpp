#include "scalyc/analysis/memory.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace scalyc::analysis {

using namespace ir;

namespace {

Summary without_effects(const Function& function) {
  Summary summary;
  summary.parameter_writes.resize(function.parameters().size());
  summary.returns_parameter.resize(function.parameters().size());
  return summary;
}

}  // namespace

const Summary& Summaries::operator[](FunctionId function) {
  if (auto known = summaries_.find(function); known != summaries_.end()) return known->second;
  std::vector<FunctionId> fresh = module_.reachable(function);
  std::erase_if(fresh, [&](FunctionId id) { return !summaries_.try_emplace(id, without_effects(module_[id])).second; });
  bool recurses = llvm::any_of(fresh, [&](FunctionId id) { return module_[id].is_recursive; });
  for (bool changed = true; changed;) {
    changed = false;
    for (FunctionId id : fresh) {
      Summary summary = summarise(module_[id]);
      Summary& known = summaries_[id];
      // The first witness of each effect stays, so that recursion settles.
      for (auto [write, old] : llvm::zip_equal(summary.parameter_writes, known.parameter_writes))
        if (old) write = old;
      if (known.table_write) summary.table_write = known.table_write;
      if (known.returned_table) summary.returned_table = known.returned_table;
      changed |= recurses && summary != known;
      known = std::move(summary);
    }
  }
  return summaries_[function];
}

Summary Summaries::summarise(const Function& function) {
  Summary summary = without_effects(function);
  if (function.is_pure) return summary;
  if (function.linkage == Linkage::External) {
    summary.calls_external = true;
    return summary;
  }
  Aliases aliases(function, *this);
  auto table_of = [&](ValueId root) {
    if (function[root].kind == Value::Kind::Table) return function[root].table();
    const Instruction* call = function.definition(root, Op::Call);
    return call ? (*this)[call->callee()].returned_table : TableId();
  };
  function.walk([&](const Instruction& instruction) {
    summary.may_fail |= instruction.op == Op::Check;
    if (instruction.op == Op::Call) {
      const Summary& callee = (*this)[instruction.callee()];
      summary.may_fail |= callee.may_fail;
      summary.calls_external |= callee.calls_external;
      if (callee.table_write) summary.table_write = callee.table_write;
    }
    aliases.for_each_write(instruction, [&](ValueId buffer, LocationId location) {
      for (ValueId root : aliases.roots(buffer)) {
        if (aliases.is_parameter(root)) summary.parameter_writes[function[root].position] = location;
        if (table_of(root)) summary.table_write = location;
      }
    });
  });
  for (ValueId result : function.results())
    for (ValueId root : aliases.roots(result)) {
      if (aliases.is_parameter(root)) summary.returns_parameter[function[root].position] = true;
      if (table_of(root)) summary.returned_table = table_of(root);
    }
  return summary;
}

Aliases::Aliases(const Function& function, Summaries& summaries) : function_(function), summaries_(summaries) {
  for (size_t i = 0; i < function.values.size(); ++i) {
    ValueId value(i);
    if (!function.type(value).is_buffer || function.bits(value)) continue;
    const Instruction* source = function.definition(value);
    bool is_derived = source && (source->op == Op::View || source->op == Op::Reinterpret || source->op == Op::Select);
    roots_[value] = is_derived ? Values() : Values{value};
  }
  for (bool changed = !roots_.empty(); changed;) {
    changed = false;
    function.walk([&](const Instruction& instruction) { changed |= propagate(instruction); });
  }
}

bool Aliases::flow(ValueId from, ValueId to) {
  if (!function_.type(to).is_buffer) return false;
  Values& known = roots_.find(to)->second;
  if (std::ranges::includes(known, roots(from))) return false;
  Values merged;
  std::ranges::set_union(known, roots(from), std::back_inserter(merged));
  known = std::move(merged);
  return true;
}

bool Aliases::propagate(const Instruction& instruction) {
  bool changed = false;
  auto flow_each = [&](ValueSpan from, ValueSpan to) {
    for (auto [source, target] : llvm::zip_equal(from, to)) changed |= flow(source, target);
  };
  if (instruction.op == Op::Call) return propagate_call(instruction);
  if (instruction.op == Op::View || instruction.op == Op::Reinterpret || instruction.op == Op::Select)
    for (ValueId operand : instruction.operands) flow_each(operand, instruction.results);
  if (instruction.op == Op::If)
    for (RegionId arm : instruction.regions) flow_each(function_[arm].results, instruction.results);
  if (instruction.is_loop()) {
    flow_each(instruction.initial(), function_.carried(instruction));
    flow_each(function_.yielded(instruction), function_.carried(instruction));
    flow_each(function_.carried(instruction), instruction.results);
  }
  return changed;
}

bool Aliases::propagate_call(const Instruction& call) {
  bool changed = false;
  for (ValueId result : call.results) {
    if (!function_.type(result).is_buffer) continue;
    for (ValueId other : call.results)
      if (function_.type(other) == function_.type(result)) changed |= flow(other, result);
    for (auto [argument, returned] : llvm::zip_equal(call.operands, summaries_[call.callee()].returns_parameter))
      if (returned) changed |= flow(argument, result);
  }
  return changed;
}

ValueSpan Aliases::roots(ValueId buffer) const {
  auto found = roots_.find(buffer);
  return found == roots_.end() ? ValueSpan() : ValueSpan(found->second);
}

bool Aliases::has_root(ValueId buffer, ValueId root) const { return std::ranges::binary_search(roots(buffer), root); }

bool Aliases::is_parameter(ValueId root) const {
  return function_[root].kind == Value::Kind::Parameter && function_[root].region() == function_.body;
}

bool Aliases::is_merge(ValueId root) const {
  const Instruction* source = function_.definition(root);
  return source ? !source->regions.empty() : function_[root].kind == Value::Kind::Parameter && !is_parameter(root);
}

bool Aliases::may_alias(ValueId a, ValueId b) const {
  auto is_foreign = [&](ValueId root) {
    return function_.definition(root, Op::Load) || (is_parameter(root) && !function_.distinct_buffers);
  };
  return llvm::any_of(roots(a), [&](ValueId root) { return has_root(b, root); }) ||
         (llvm::any_of(roots(a), is_foreign) && llvm::any_of(roots(b), is_foreign));
}

void Aliases::for_each_write(const Instruction& instruction,
                             llvm::function_ref<void(ValueId, LocationId)> visit) const {
  if (instruction.op == Op::Store || instruction.op == Op::StoreWhere || instruction.op == Op::Copy)
    visit(instruction.operands[0], instruction.location);
  if (instruction.op != Op::Call) return;
  const Function& callee = summaries_.module()[instruction.callee()];
  for (auto [position, argument, write] :
       llvm::enumerate(instruction.operands, summaries_[instruction.callee()].parameter_writes)) {
    if (write) visit(argument, *write);
    if (callee.linkage != Linkage::External || !function_.type(argument).is_buffer) continue;
    if (callee.only_reads.empty() ? function_[argument].kind != Value::Kind::Table : !callee.only_reads[position])
      visit(argument, instruction.location);
  }
}

std::optional<LocationId> Aliases::find_write(ValueId root) const {
  std::optional<LocationId> found;
  function_.walk([&](const Instruction& instruction) {
    for_each_write(instruction, [&](ValueId buffer, LocationId location) {
      if (!found && has_root(buffer, root)) found = location;
    });
  });
  return found;
}

}  // namespace scalyc::analysis
