#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "scalyc/analysis/order.h"
#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::transform {
namespace {

using namespace ir;

// A branch's results, or a loop's carried values.
ValueSpan merges_of(const Function& function, const Instruction& control) {
  return control.is_loop() ? function.carried(control) : ValueSpan(control.results);
}

// Decides which merges get their own storage.
class Planner {
 public:
  Planner(const Function& function, analysis::Summaries& summaries)
      : function_(function), aliases_(function, summaries), order_(function) {
    function.walk([&](const Instruction& instruction) {
      aliases_.for_each_write(instruction, [&](ValueId buffer, LocationId) {
        for (ValueId root : aliases_.roots(buffer)) {
          writes_[root].emplace_back(&instruction, buffer);
          writes_parameters_ |= aliases_.is_parameter(root);
        }
      });
    });
  }

  // The size of each merge that is to be owned.
  llvm::DenseMap<ValueId, int64_t> plan() {
    llvm::DenseMap<ValueId, int64_t> sizes;
    function_.walk([&](const Instruction& control) {
      if (control.regions.empty()) return;
      ValueSpan merges = merges_of(function_, control);
      for (ValueId merge : merges)
        if (auto size = function_.type(merge).is_buffer ? extent(merge) : std::nullopt;
            size && can_copy(control, merge))
          sizes[merge] = *size;
      // A loop overwrites its storage, so no pointer into that may be carried into the next iteration.
      for (bool changed = control.is_loop(); changed;) {
        changed = false;
        for (ValueId merge : merges)
          if (!sizes.contains(merge))
            for (ValueId other : merges) changed |= aliases_.has_root(merge, other) && sizes.erase(other);
      }
    });
    return sizes;
  }

  const analysis::Aliases& aliases() const { return aliases_; }

 private:
  // The one size of all that flows into a merge.
  std::optional<int64_t> extent(ValueId merge) const {
    std::optional<int64_t> size;
    llvm::DenseSet<ValueId> seen;
    for (Values pending{merge}; !pending.empty();) {
      ValueId value = pending.pop_back_val();
      if (function_.bits(value) || !seen.insert(value).second) continue;
      const Instruction* source = function_.definition(value);
      if (aliases_.is_merge(value)) {
        pending.append(incoming(value));
        continue;
      }
      if (!source || (source->op != Op::Alloc && source->op != Op::View)) return std::nullopt;
      std::optional<int64_t> count = function_.integer(source->operands.back());
      if (!count || *count < 0 || (size && size != count)) return std::nullopt;
      size = count;
    }
    return size;
  }

  Values incoming(ValueId merge) const {
    size_t position = function_[merge].position;
    if (const Instruction* control = function_.definition(merge)) {
      if (control->is_loop()) return {function_.carried(*control)[position]};
      return {function_[control->regions[0]].results[position], function_[control->regions[1]].results[position]};
    }
    const Instruction& loop = *order_.owner(function_[merge].region());
    position -= loop.op == Op::For ? 1 : 0;
    return {loop.initial()[position], function_.yielded(loop)[position]};
  }

  bool can_copy(const Instruction& control, ValueId merge) const {
    if (llvm::any_of(function_.results(), [&](ValueId result) { return aliases_.has_root(result, merge); }))
      return false;
    for (ValueId root : aliases_.roots(merge)) {
      if (aliases_.is_parameter(root) && writes_parameters_ && !function_.distinct_buffers) return false;
      auto writes = writes_.find(root);
      if (writes == writes_.end()) continue;
      for (auto [write, buffer] : writes->second)
        if (aliases_.roots(buffer).size() > 1 || !comes_before_copy(*write, root, control)) return false;
    }
    return true;
  }

  bool comes_before_copy(const Instruction& write, ValueId root, const Instruction& control) const {
    if (order_.contains(control, root)) return true;
    if (!order_.precedes(write, control)) return false;
    for (const Instruction* outer = order_.owner(write.parent); outer; outer = order_.owner(outer->parent))
      if (outer->is_loop() && order_.contains(*outer, control) && !order_.contains(*outer, root)) return false;
    return true;
  }

  const Function& function_;
  analysis::Aliases aliases_;
  analysis::Order order_;
  llvm::DenseMap<ValueId, llvm::SmallVector<std::pair<const Instruction*, ValueId>, 2>> writes_;  // by root
  bool writes_parameters_ = false;
};

class Owner : public Rewriter {
 public:
  Owner(const Function& from, Builder& into, const llvm::DenseMap<ValueId, int64_t>& sizes,
        const analysis::Aliases& aliases)
      : Rewriter(from, into), sizes_(sizes), aliases_(aliases) {}

 private:
  bool keeps(ValueId merge) override { return !sizes_.contains(merge); }

  ValueId allocate(ValueId merge) { return builder.alloc(source.type(merge).scalar, sizes_.at(merge)); }

  // A null buffer stands for one that is never read.
  void fill(ValueId storage, ValueId from, ValueId merge) {
    if (from != storage && !builder.function().bits(from))
      builder.copy(storage, from, builder.integer(sizes_.at(merge)));
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.regions.empty()) {
      copy(instruction);
      return;
    }
    for (RegionId region : instruction.regions) controls_[region] = &instruction;
    ValueSpan merges = merges_of(source, instruction);
    for (auto [position, merge] : llvm::enumerate(merges)) {
      if (keeps(merge)) continue;
      ValueId storage = storage_[merge] = allocate(merge);
      if (instruction.is_loop()) fill(storage, map(instruction.initial()[position]), merge);
    }
    copy(instruction);
    for (auto [merge, result] : llvm::zip_equal(merges, instruction.results))
      if (!keeps(merge)) bind(result, storage_[merge]);
  }

  void start_region(RegionId region) override {
    for (ValueId parameter : source[region].parameters)
      if (!keeps(parameter)) bind(parameter, storage_[parameter]);
  }

  Values finish_region(RegionId region) override {
    Values results = map(source[region].results);
    const Instruction* control = controls_.lookup(region);
    if (!control) return results;
    ValueSpan merges = merges_of(source, *control);
    ValueSpan yields = ValueSpan(source[region].results).take_back(merges.size());
    Values next = map(yields);
    // What still lies in the loop's storage must be read before any of that is overwritten.
    for (auto [merge, yield, value] : llvm::zip_equal(merges, yields, next)) {
      if (keeps(merge) || yield == merge) continue;
      if (llvm::any_of(merges, [&](ValueId other) { return aliases_.has_root(yield, other); })) {
        ValueId saved = allocate(merge);
        fill(saved, std::exchange(value, saved), merge);
      }
    }
    for (auto [merge, value] : llvm::zip_equal(merges, next))
      if (!keeps(merge)) fill(storage_[merge], value, merge);
    return results;
  }

  const llvm::DenseMap<ValueId, int64_t>& sizes_;
  const analysis::Aliases& aliases_;
  llvm::DenseMap<ValueId, ValueId> storage_;
  llvm::DenseMap<RegionId, const Instruction*> controls_;
};

}  // namespace

void own_buffers(Module& module, Function& function, analysis::Summaries& summaries) {
  bool has_merges = false;
  function.walk([&](const Instruction& instruction) {
    has_merges |= !instruction.regions.empty() &&
                  llvm::any_of(instruction.results, [&](ValueId result) { return function.type(result).is_buffer; });
  });
  if (!has_merges) return;
  Planner planner(function, summaries);
  llvm::DenseMap<ValueId, int64_t> sizes = planner.plan();
  if (!sizes.empty()) rebuild<Owner>(module, function, sizes, planner.aliases());
}

}  // namespace scalyc::transform
