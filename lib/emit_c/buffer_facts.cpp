#include "buffer_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "scalyc/interface/c_text.h"

namespace scalyc::emit_c {

using ir::FunctionId;
using ir::Op;
using ir::ValueSpan;

bool is_written_as_bits(const ir::Table& table) {
  return llvm::any_of(llvm::seq(table.size()),
                      [&](int64_t index) { return !interface::has_literal(table.element, table.at(index)); });
}

BufferFacts::BufferFacts(const ir::Module& module, llvm::ArrayRef<FunctionId> functions) : module_(module) {
  for (FunctionId id : functions) add_function(id);
  spread(written_, predecessors_);
  spread(punned_, successors_);
}

void BufferFacts::add_function(FunctionId id) {
  const ir::Function& function = module_[id];
  for (auto [index, value] : llvm::enumerate(function.values))
    if (value.kind == ir::Value::Kind::Table && is_written_as_bits(module_.tables[value.table()]))
      punned_.insert({id, ir::ValueId(index)});
  if (function.linkage == ir::Linkage::External)
    for (auto [position, parameter] : llvm::enumerate(function.parameters()))
      if (function.only_reads.empty() || !function.only_reads[position]) add_escapes(id, parameter);
  add_escapes(id, function.results());
  function.walk([&](const ir::Instruction& instruction) { add_instruction(id, instruction); });
}

void BufferFacts::add_instruction(FunctionId id, const ir::Instruction& instruction) {
  const ir::Function& function = module_[id];
  ValueSpan operands = instruction.operands;
  ValueSpan results = instruction.results;
  auto flow = [&](ValueSpan from, ValueSpan to) { add_flows(id, from, id, to); };
  auto come_from_memory = [&] {
    for (ir::ValueId result : results)
      if (function.type(result).is_buffer) add_flow(memory, {id, result});
  };
  switch (instruction.op) {
    case Op::Reinterpret:
      if (function.type(operands[0]) != function.type(results[0])) punned_.insert({id, results[0]});
      [[fallthrough]];
    case Op::View: flow(operands[0], results); break;
    case Op::Select:
      flow(operands[1], results);
      flow(operands[2], results);
      break;
    case Op::Load: come_from_memory(); break;
    case Op::StoreWhere:
    case Op::Store:
      written_.insert({id, operands[0]});
      add_escapes(id, operands[2]);
      break;
    case Op::If:
      for (ir::RegionId region : instruction.regions) flow(function[region].results, results);
      break;
    case Op::For:
    case Op::Repeat:
      flow(instruction.initial(), function.carried(instruction));
      flow(function.yielded(instruction), function.carried(instruction));
      flow(function.carried(instruction), results);
      break;
    case Op::Call:
      add_flows(id, operands, instruction.callee(), module_[instruction.callee()].parameters());
      come_from_memory();
      break;
    case Op::Exit: add_escapes(id, operands); break;
    default: break;
  }
}

void BufferFacts::add_flow(Node from, Node to) {
  successors_[from].push_back(to);
  predecessors_[to].push_back(from);
}

void BufferFacts::add_flows(FunctionId source, ValueSpan from, FunctionId target, ValueSpan to) {
  for (auto [origin, copy] : llvm::zip_equal(from, to))
    if (module_[source].type(origin).is_buffer) add_flow({source, origin}, {target, copy});
}

// A buffer that is stored, returned or given to C may turn up anywhere, and be written there.
void BufferFacts::add_escapes(FunctionId id, ValueSpan values) {
  for (ir::ValueId value : values) {
    if (!module_[id].type(value).is_buffer) continue;
    written_.insert({id, value});
    add_flow({id, value}, memory);
  }
}

void BufferFacts::spread(llvm::DenseSet<Node>& marked, const Edges& edges) {
  llvm::SmallVector<Node> pending(marked.begin(), marked.end());
  while (!pending.empty())
    for (Node next : edges.lookup(pending.pop_back_val()))
      if (marked.insert(next).second) pending.push_back(next);
}

}  // namespace scalyc::emit_c
