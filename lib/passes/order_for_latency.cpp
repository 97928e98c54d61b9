// A processor looks only so far ahead. Long chains of dependent arithmetic stall it unless the independent work stands
// between their links, so this is a list scheduler.
#include <llvm/ADT/STLExtras.h>

#include <queue>
#include <set>

#include "dependence_graph.h"
#include "vector_unit.h"

namespace scalyc::passes {

std::vector<uint32_t> order_for_latency(const ir::Function& function, const DependenceGraph& graph) {
  struct Timing {
    int64_t height = 0;  // cycles from its start to the end of the longest chain
    int64_t ready_at = 0;
    size_t waits_for = 0;
  };
  using Entry = std::pair<int64_t, uint32_t>;
  std::vector<Timing> timings(graph.size());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
  int64_t operations_left = 0;
  for (auto index = static_cast<uint32_t>(graph.size()); index-- > 0;) {
    Timing& timing = timings[index];
    for (uint32_t user : graph[index].users) timing.height = std::max(timing.height, timings[user].height);
    timing.height += latency(function, *graph[index].instruction);
    timing.waits_for = graph[index].sources.size();
    operations_left += operation_count(function, *graph[index].instruction);
    if (timing.waits_for == 0) waiting.emplace(0, index);
  }

  std::vector<uint32_t> order;
  std::set<Entry> by_height;
  std::set<uint32_t> by_position;

  for (int64_t issued = 0; order.size() < graph.size();) {
    if (by_position.empty()) issued = std::max(issued, waiting.top().first * operations_per_cycle);
    int64_t cycle = issued / operations_per_cycle;
    for (; !waiting.empty() && waiting.top().first <= cycle; waiting.pop()) {
      by_height.emplace(-timings[waiting.top().second].height, waiting.top().second);
      by_position.insert(waiting.top().second);
    }
    // A chain goes first once it would outlast half the other work.
    bool is_urgent = -by_height.begin()->first * operations_per_cycle * 2 >= operations_left;
    uint32_t index = order.emplace_back(is_urgent ? by_height.begin()->second : *by_position.begin());
    by_height.erase({-timings[index].height, index});
    by_position.erase(index);
    const ir::Instruction& instruction = *graph[index].instruction;
    issued += operation_count(function, instruction);
    operations_left -= operation_count(function, instruction);
    for (uint32_t user : graph[index].users) {
      timings[user].ready_at = std::max(timings[user].ready_at, cycle + latency(function, instruction));
      if (--timings[user].waits_for == 0) waiting.emplace(timings[user].ready_at, user);
    }
  }
  return order;
}

}  // namespace scalyc::passes
