// A processor looks only so far ahead. Long chains of dependent arithmetic stall it unless the independent work stands
// between their links, so this is a list scheduler for a simple model of one.
#include <llvm/ADT/STLExtras.h>

#include <queue>
#include <set>

#include "functions.h"
#include "scalyc/analysis/memory.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t least_instructions = 64;
int64_t env(const char* n, int64_t d) { return getenv(n) ? atoi(getenv(n)) : d; }

// In cycles.
int64_t latency(const Function& function, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Bitcast:
    case Op::Splat:
    case Op::View: return 0;
    case Op::Divide: return 14;
    case Op::Sqrt: return 20;
    case Op::Call: return 60;
    case Op::Load: return 8;
    case Op::Multiply:
    case Op::Shuffle:
    case Op::Less:
    case Op::LessEqual: return 3;
    default: return instruction.results.empty() || function.type(instruction.result()).is_vector() || function.type(instruction.result()).is_float() ? 2 : 1;
  }
}

struct Node {
  InstructionId id;
  int64_t latency = 0;
  int64_t slots = 0;   // that it takes of the vector units
  int64_t height = 0;  // cycles from its start to the end of the longest chain
  int64_t ready_at = 0;
  size_t unscheduled_sources = 0;
  size_t rank = 0;  // in an order that keeps few values alive
  llvm::SmallVector<size_t, 3> sources;
  llvm::SmallVector<size_t, 3> users;
};

class Scheduler {
 public:
  Scheduler(const Module& module, const Function& function, RegionId region, const analysis::Aliases& aliases)
      : module_(module), function_(function), aliases_(aliases) {
    function.walk(region, [&](const Instruction& instruction) {
      aliases.for_each_write(instruction, [&](ValueId buffer, LocationId) {
        if (!llvm::is_contained(written_, buffer)) written_.push_back(buffer);
      });
    });
    for (InstructionId id : function[region].body) add(id);
    for (Node& node : llvm::reverse(nodes_))
      for (size_t source : node.sources) nodes_[source].height = std::max(nodes_[source].height, nodes_[source].latency + node.height);
    if (env("DFS", 0)) rank_depth_first();
  }

  std::vector<InstructionId> run() {
    int64_t slots_per_cycle = env("W", 3);
    using Entry = std::pair<int64_t, size_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
    std::set<Entry> by_height;
    std::set<Entry> by_rank;
    int64_t slots_left = 0;
    for (auto [index, node] : llvm::enumerate(nodes_)) {
      slots_left += node.slots;
      if (node.unscheduled_sources == 0) waiting.emplace(0, index);
    }
    std::vector<InstructionId> order;
    for (int64_t slots_used = 0; order.size() < nodes_.size();) {
      if (by_rank.empty()) slots_used = std::max(slots_used, waiting.top().first * slots_per_cycle);
      int64_t cycle = slots_used / slots_per_cycle;
      for (; !waiting.empty() && waiting.top().first <= cycle; waiting.pop()) {
        size_t index = waiting.top().second;
        by_height.emplace(-nodes_[index].height, index);
        by_rank.emplace(nodes_[index].rank, index);
      }
      // A chain goes first once it would outlast all the other work.
      bool is_urgent = -by_height.begin()->first * slots_per_cycle * env("U", 10) / 10 >= slots_left;
      size_t index = (is_urgent ? by_height : by_rank).begin()->second;
      const Node& node = nodes_[index];
      by_height.erase({-node.height, index});
      by_rank.erase({node.rank, index});
      order.push_back(node.id);
      slots_used += node.slots;
      slots_left -= node.slots;
      for (size_t user : node.users) {
        nodes_[user].ready_at = std::max(nodes_[user].ready_at, cycle + node.latency);
        if (--nodes_[user].unscheduled_sources == 0) waiting.emplace(nodes_[user].ready_at, user);
      }
    }
    return order;
  }

 private:
  bool is_movable(const Instruction& instruction) const {
    if (instruction.op == Op::Call) return module_[instruction.callee()].is_pure;
    if (instruction.op == Op::Load) return !has_barrier_ && llvm::none_of(written_, [&](ValueId buffer) { return aliases_.may_alias(buffer, instruction.operands[0]); });
    return instruction.op == Op::If || info(instruction.op).effect == Effect::None;
  }

  void add(InstructionId id) {
    const Instruction& instruction = function_[id];
    size_t index = nodes_.size();
    Node node{.id = id, .latency = latency(function_, instruction), .rank = index};
    bool keeps_order = false;
    auto depend_on = [&](ValueSpan values) {
      for (ValueId value : values)
        if (auto source = makers_.find(value); source != makers_.end()) node.sources.push_back(source->second);
    };
    auto note = [&](const Instruction& part) {
      depend_on(part.operands);
      for (RegionId region : part.regions) depend_on(function_[region].results);
      keeps_order |= !is_movable(part);
      has_barrier_ |= part.op == Op::Check || part.op == Op::Repeat;
    };
    note(instruction);
    for (RegionId region : instruction.regions) function_.walk(region, note);
    if (keeps_order && last_ordered_) node.sources.push_back(*last_ordered_);
    if (keeps_order) last_ordered_ = index;
    if (instruction.op == Op::Store) node.latency = 0;
    bool is_free = node.latency == 0 || (!instruction.results.empty() && function_.type(instruction.result()) == Scalar::I64);
    node.slots = is_free ? 0 : 1;
    node.height = node.latency;
    node.unscheduled_sources = node.sources.size();
    for (size_t source : node.sources) nodes_[source].users.push_back(index);
    for (ValueId result : instruction.results) makers_[result] = index;
    nodes_.push_back(std::move(node));
  }

  void rank_depth_first() {
    std::vector<bool> seen(nodes_.size());
    size_t rank = 0;
    std::function<void(size_t)> visit = [&](size_t i) {
      if (seen[i]) return;
      seen[i] = true;
      auto s = nodes_[i].sources;
      std::ranges::sort(s);
      for (size_t source : s) visit(source);
      nodes_[i].rank = rank++;
    };
    for (size_t i = 0; i < nodes_.size(); ++i)
      if (nodes_[i].users.empty()) visit(i);
  }

  const Module& module_;
  const Function& function_;
  const analysis::Aliases& aliases_;
  Values written_;
  std::vector<Node> nodes_;
  llvm::DenseMap<ValueId, size_t> makers_;
  std::optional<size_t> last_ordered_;
  bool has_barrier_ = false;
};

}  // namespace

void schedule_loops(Module& module, const Options& options) {
  if (options.effort != Effort::Speed || env("NOS", 0)) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    std::vector<RegionId> regions;
    function.walk([&](const Instruction& loop) {
      if (loop.op != Op::For || function[loop.regions[0]].body.size() < least_instructions) return;
      if (llvm::none_of(function[loop.regions[0]].body, [&](InstructionId inner) { return function[inner].is_loop(); })) regions.push_back(loop.regions[0]);
    });
    if (regions.empty()) continue;
    analysis::Aliases aliases(function, summaries);
    for (RegionId region : regions) function.regions[region].body = Scheduler(module, function, region, aliases).run();
  }
}

}  // namespace scalyc::passes
