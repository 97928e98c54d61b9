#include "fewest_spills.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

namespace scalyc::emit_llvm {
namespace {

// Choosing among ends takes quadratic time.
constexpr size_t most_ends = 1024;
constexpr int polishing_rounds = 2;

std::vector<uint32_t> positions_in(const StepOrder& order) {
  std::vector<uint32_t> positions(order.size());
  for (auto [position, step] : llvm::enumerate(order)) positions[step] = position;
  return positions;
}

// The loads, stores and stack slots that the order needs, if a full register file gives up what is needed last.
size_t spill_cost(const BlockGraph& graph, const StepOrder& order, unsigned registers) {
  std::vector<llvm::SmallVector<uint32_t, 3>> reads(graph.size());  // positions, the last first
  for (size_t position = order.size(); position-- > 0;)
    for (uint32_t input : graph[order[position]].inputs) reads[input].push_back(position);
  std::vector<uint32_t> resident;
  llvm::BitVector is_spilt(graph.size());
  size_t moves = 0;
  size_t slots = 0;
  size_t most_slots = 0;
  for (uint32_t step : order) {
    for (uint32_t input : graph[step].inputs) {
      if (!llvm::is_contained(resident, input)) {
        resident.push_back(input);
        ++moves;
      }
      reads[input].pop_back();
      if (reads[input].empty() && is_spilt[input]) --slots;
    }
    if (!graph[step].is_reloadable) resident.push_back(step);
    std::erase_if(resident, [&](uint32_t value) { return reads[value].empty(); });
    while (resident.size() > registers) {
      auto furthest = std::ranges::max_element(resident, {}, [&](uint32_t value) { return reads[value].back(); });
      if (!is_spilt[*furthest] && !graph[*furthest].is_reloadable) {
        is_spilt.set(*furthest);
        ++moves;
        most_slots = std::max(most_slots, ++slots);
      }
      resident.erase(furthest);
    }
  }
  return moves + most_slots;
}

// For each step that nothing follows, all that it needs but the loads that could be anywhere.
std::vector<llvm::BitVector> needs_of_ends(const BlockGraph& graph) {
  std::vector<llvm::BitVector> all;
  for (auto [end, step] : llvm::enumerate(graph)) {
    if (!step.followers.empty()) continue;
    if (all.size() == most_ends) return {};
    llvm::BitVector& needs = all.emplace_back(graph.size());
    needs.set(end);
    for (int next = static_cast<int>(end); next >= 0; next = needs.find_prev(next))
      for (uint32_t source : graph[next].sources)
        if (!graph[source].is_reloadable) needs.set(source);
  }
  return all;
}

// Finishes one result at a time, and always the nearest. Others go along if that does this share of their work.
StepOrder finish_nearest_first(std::vector<llvm::BitVector> needs, double share) {
  StepOrder order;
  while (!needs.empty()) {
    llvm::BitVector batch = *std::ranges::min_element(needs, {}, &llvm::BitVector::count);
    auto goes_along = [&](const llvm::BitVector& own) {
      llvm::BitVector common = own;
      common &= batch;
      if (common.count() < share * own.count()) return false;
      batch |= own;
      return true;
    };
    while (std::erase_if(needs, goes_along) > 0) continue;
    llvm::append_range(order, batch.set_bits());
    for (llvm::BitVector& own : needs) own.reset(batch);
  }
  return order;
}

// Takes a step early once it frees a register, or takes none and finds its inputs still in theirs.
class Hastener {
 public:
  Hastener(const BlockGraph& graph, unsigned registers) : graph_(graph), window_(registers), states_(graph.size()) {
    for (auto [state, step] : llvm::zip_equal(states_, graph)) state = {step.sources.size(), step.readers.size()};
  }

  // The order need not hold the reloadable steps, which come first.
  StepOrder run(const StepOrder& order) && {
    for (auto [number, step] : llvm::enumerate(graph_))
      if (step.is_reloadable) take(number);
    for (uint32_t next : order)
      for (std::vector<uint32_t> pending = {next}; !pending.empty();) {
        uint32_t step = pending.back();
        pending.pop_back();
        if (states_[step].is_done) continue;
        take(step);
        add_worth_taking(step, pending);
      }
    return std::move(order_);
  }

 private:
  struct State {
    size_t sources_left = 0;
    size_t readers_left = 0;
    size_t last_touch = 0;
    bool is_done = false;
  };

  void take(uint32_t step) {
    order_.push_back(step);
    states_[step].is_done = true;
    if (!graph_[step].is_reloadable) states_[step].last_touch = order_.size();
    for (uint32_t follower : graph_[step].followers) --states_[follower].sources_left;
    for (uint32_t input : graph_[step].inputs) {
      --states_[input].readers_left;
      states_[input].last_touch = order_.size();
    }
  }

  void add_worth_taking(uint32_t step, std::vector<uint32_t>& pending) const {
    auto consider = [&](llvm::ArrayRef<uint32_t> steps) {
      llvm::copy_if(steps, std::back_inserter(pending), [&](uint32_t other) { return is_worth_taking(other); });
    };
    for (uint32_t input : graph_[step].inputs) consider(graph_[input].readers);
    consider(graph_[step].followers);
  }

  bool is_worth_taking(uint32_t step) const {
    if (states_[step].is_done || states_[step].sources_left > 0) return false;
    int freed = graph_[step].readers.empty() ? 0 : -1;
    bool needs_load = false;
    for (uint32_t input : graph_[step].inputs) {
      if (states_[input].readers_left == 1 && !graph_[input].is_reloadable)
        ++freed;
      else
        needs_load |= order_.size() - states_[input].last_touch > window_;
    }
    return freed > 0 || (freed == 0 && !needs_load);
  }

  const BlockGraph& graph_;
  size_t window_;
  std::vector<State> states_;
  StepOrder order_;
};

// Puts a step off until just before its first follower, unless more than one input would then have to wait for it.
StepOrder delay(const BlockGraph& graph, const StepOrder& order) {
  std::vector<uint32_t> places = positions_in(order);
  for (uint32_t step : llvm::reverse(order)) {
    if (graph[step].followers.empty()) continue;
    auto place_of = [&](uint32_t other) { return places[other]; };
    uint32_t place = *llvm::min_element(llvm::map_range(graph[step].followers, place_of));
    auto would_wait = [&](uint32_t input) {
      return !graph[input].is_reloadable &&
             llvm::all_of(graph[input].readers, [&](uint32_t reader) { return places[reader] < place; });
    };
    if (llvm::count_if(graph[step].inputs, would_wait) <= 1) places[step] = place;
  }
  StepOrder delayed = order;
  std::vector<uint32_t> positions = positions_in(order);
  std::ranges::sort(delayed, {}, [&](uint32_t step) { return std::pair(places[step], positions[step]); });
  return delayed;
}

}  // namespace

StepOrder order_with_fewest_spills(const BlockGraph& graph, unsigned registers) {
  StepOrder original(llvm::seq<uint32_t>(graph.size()).begin(), llvm::seq<uint32_t>(graph.size()).end());
  std::vector<StepOrder> starts = {original};
  if (std::vector<llvm::BitVector> needs = needs_of_ends(graph); !needs.empty())
    for (double share : {1.0, 0.85, 0.7, 0.55}) starts.push_back(finish_nearest_first(needs, share));

  std::pair best(SIZE_MAX, original);
  for (StepOrder& order : starts)
    for (int round = 0; round < polishing_rounds; ++round) {
      order = delay(graph, Hastener(graph, registers).run(order));
      if (size_t cost = spill_cost(graph, order, registers); cost < best.first) best = {cost, order};
    }
  return best.second;
}

}  // namespace scalyc::emit_llvm
