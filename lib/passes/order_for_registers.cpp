// A large derivative has far more live values than there are registers. A value with one user is computed just before
// it, so that sums are never spilt half done. The trees that this makes then go in an order in which each finds most of
// its operands still in registers.
#include <llvm/ADT/STLExtras.h>

#include <set>

#include "dependence_graph.h"

namespace scalyc::passes {
namespace {

class RegisterOrder {
 public:
  RegisterOrder(const ir::Function& function, const DependenceGraph& graph, int64_t registers)
      : function_(function), graph_(graph), capacity_(registers * 3 / 4), trees_(graph.size()) {
    std::vector<uint32_t> roots(graph.size());
    for (auto node = static_cast<uint32_t>(graph.size()); node-- > 0;)
      roots[node] = graph[node].users.size() == 1 && !graph[node].is_ordered ? roots[graph[node].users[0]] : node;
    for (auto [node, root] : llvm::enumerate(roots))
      for (uint32_t source : graph[node].sources)
        if (roots[source] != root && !llvm::is_contained(llvm::reverse(trees_[root].leaves), source)) {
          trees_[root].leaves.push_back(source);
          trees_[source].readers.push_back(root);
        }
    for (auto [node, tree] : llvm::enumerate(trees_)) {
      tree.waits_for = tree.leaves.size();
      tree.readers_left = tree.readers.size();
      if (roots[node] == node && tree.leaves.empty()) ready_.insert(node);
    }
  }

  std::vector<uint32_t> run() && {
    while (!ready_.empty()) emit(choose());
    return std::move(order_);
  }

 private:
  struct Tree {
    llvm::SmallVector<uint32_t, 4> leaves;
    llvm::SmallVector<uint32_t, 4> readers;
    size_t waits_for = 0;
    size_t readers_left = 0;
    bool is_resident = false;
    bool is_done = false;
  };

  bool takes_register(uint32_t node) const {
    const ir::Instruction& instruction = *graph_[node].instruction;
    return !instruction.results.empty() &&
           (function_.type(instruction.result()).is_float() || function_.type(instruction.result()).is_vector());
  }

  // The share of its operands that need no load, and more for those that it is the last to need.
  double merit(const Tree& tree) const {
    constexpr double last_use_merit = 3;
    double hits = 0;
    double count = 0;
    for (uint32_t leaf : tree.leaves) {
      if (!takes_register(leaf)) continue;
      ++count;
      if (trees_[leaf].is_resident) hits += trees_[leaf].readers_left == 1 ? last_use_merit : 1;
    }
    return hits / (count + 1);
  }

  uint32_t choose() const {
    constexpr size_t most_readers = 256;  // a value that everything reads says little
    uint32_t best = *ready_.begin();
    double best_merit = merit(trees_[best]);
    for (uint32_t value : resident_) {
      if (trees_[value].readers.size() > most_readers) continue;
      for (uint32_t reader : trees_[value].readers) {
        if (trees_[reader].waits_for > 0 || trees_[reader].is_done) continue;
        double own = merit(trees_[reader]);
        if (own > best_merit || (own == best_merit && reader < best))
          std::tie(best, best_merit) = std::pair(reader, own);
      }
    }
    return best;
  }

  void touch(uint32_t value) {
    if (std::exchange(trees_[value].is_resident, false)) resident_.erase(llvm::find(resident_, value));
    if (trees_[value].readers_left == 0 || !takes_register(value)) return;
    resident_.push_back(value);
    trees_[value].is_resident = true;
    if (std::ssize(resident_) <= capacity_) return;
    trees_[resident_.front()].is_resident = false;
    resident_.erase(resident_.begin());
  }

  // Depth first, and the earliest source first: for a sum, that is the part already added up.
  void emit(uint32_t root) {
    ready_.erase(root);
    std::vector<std::pair<uint32_t, size_t>> stack{{root, 0}};
    while (!stack.empty()) {
      auto& [node, next] = stack.back();
      if (next < graph_[node].sources.size()) {
        if (uint32_t source = graph_[node].sources[next++]; !trees_[source].is_done) stack.emplace_back(source, 0);
        continue;
      }
      trees_[order_.emplace_back(node)].is_done = true;
      stack.pop_back();
    }
    for (uint32_t leaf : trees_[root].leaves) {
      --trees_[leaf].readers_left;
      touch(leaf);
    }
    touch(root);
    for (uint32_t reader : trees_[root].readers)
      if (--trees_[reader].waits_for == 0) ready_.insert(reader);
  }

  const ir::Function& function_;
  const DependenceGraph& graph_;
  int64_t capacity_;
  std::vector<Tree> trees_;  // by root
  std::set<uint32_t> ready_;
  std::vector<uint32_t> resident_;  // the least recently used first
  std::vector<uint32_t> order_;
};

}  // namespace

std::vector<uint32_t> order_for_registers(const ir::Function& function, const DependenceGraph& graph,
                                          int64_t registers) {
  return RegisterOrder(function, graph, registers).run();
}

}  // namespace scalyc::passes
