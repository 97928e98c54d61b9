#include <llvm/ADT/STLExtras.h>

#include "dependence_graph.h"
#include "functions.h"
#include "vector_unit.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t least_instructions = 64;
// Below this, the processor finds enough independent work by itself.
constexpr double latency_bound = 0.35;

class GraphBuilder {
 public:
  GraphBuilder(const Module& module, const Function& function, RegionId region, const analysis::Aliases& aliases)
      : module_(module), function_(function), aliases_(aliases) {
    function.walk(region, [&](const Instruction& instruction) {
      aliases.for_each_write(instruction, [&](ValueId buffer, LocationId) {
        if (!llvm::is_contained(written_, buffer)) written_.push_back(buffer);
      });
    });
    for (InstructionId id : function[region].body) add(function[id]);
  }

  DependenceGraph graph;

 private:
  bool is_movable(const Instruction& instruction) const {
    if (instruction.op == Op::Call) return module_[instruction.callee()].is_pure;
    if (instruction.op == Op::Load)
      return !has_barrier_ && llvm::none_of(written_, [&](ValueId buffer) {
        return aliases_.may_alias(buffer, instruction.operands[0]);
      });
    return instruction.op == Op::If || info(instruction.op).effect == Effect::None;
  }

  void add(const Instruction& instruction) {
    auto index = static_cast<uint32_t>(graph.size());
    DependenceNode node{&instruction};
    auto depend_on = [&](ValueSpan values) {
      for (ValueId value : values)
        if (auto source = makers_.find(value); source != makers_.end()) node.sources.push_back(source->second);
    };
    auto note = [&](const Instruction& part) {
      depend_on(part.operands);
      for (RegionId region : part.regions) depend_on(function_[region].results);
      node.is_ordered |= !is_movable(part);
      has_barrier_ |= part.op == Op::Check || part.op == Op::Repeat || (part.op == Op::Call && node.is_ordered);
    };
    note(instruction);
    for (RegionId region : instruction.regions) function_.walk(region, note);
    if (node.is_ordered && last_ordered_) node.sources.push_back(*last_ordered_);
    if (node.is_ordered) last_ordered_ = index;
    llvm::sort(node.sources);
    node.sources.erase(llvm::unique(node.sources), node.sources.end());
    for (uint32_t source : node.sources) graph[source].users.push_back(index);
    for (ValueId result : instruction.results) makers_[result] = index;
    graph.push_back(std::move(node));
  }

  const Module& module_;
  const Function& function_;
  const analysis::Aliases& aliases_;
  Values written_;
  llvm::DenseMap<ValueId, uint32_t> makers_;
  std::optional<uint32_t> last_ordered_;
  bool has_barrier_ = false;
};

bool is_long_and_straight(const Function& function, RegionId region) {
  return function[region].body.size() >= least_instructions && !holds_loop(function, region);
}

}  // namespace

void schedule_loops(Module& module, const Options& options) {
  if (options.effort != Effort::Speed) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    std::vector<RegionId> regions;
    function.walk([&](const Instruction& loop) {
      if (loop.op == Op::For && !loop.flags.unlikely && is_long_and_straight(function, loop.regions[0]))
        regions.push_back(loop.regions[0]);
    });
    if (regions.empty()) continue;
    analysis::Aliases aliases(function, summaries);
    for (RegionId region : regions) {
      DependenceGraph graph = GraphBuilder(module, function, region, aliases).graph;

      std::vector<uint32_t> order = latency_ratio(function, region) > latency_bound
                                        ? order_for_latency(function, graph)
                                        : order_for_registers(function, graph, vector_registers(options));
      std::vector<InstructionId> old = function[region].body;
      for (auto [id_there, node] : llvm::zip_equal(function.regions[region].body, order)) id_there = old[node];
    }
  }
}

}  // namespace scalyc::passes
