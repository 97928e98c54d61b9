#include "scalyc/analysis/sums.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::analysis {

using namespace ir;

namespace {

class SumFinder {
 public:
  explicit SumFinder(const Function& function) : function_(function) {}

  // Goes back from a value to `start`, and gives whether every way there only adds terms.
  bool leads_to(ValueId value, ValueId start, Sum& sum) {
    if (value == start || sum.totals.contains(value)) return true;
    const Instruction* step = function_.definition(value);
    if (!step || value < start || budget_-- <= 0) return false;
    Sum tried = sum;
    if (!passes_through(*step, function_[value].position, start, tried)) return false;
    sum = std::move(tried);
    sum.totals.insert(value);
    return true;
  }

  // Whether a total goes anywhere but into another.
  bool is_observed(const Instruction& loop, const Sum& sum) const {
    bool found = false;
    auto flow = [&](ValueSpan from, ValueSpan to) {
      for (auto [source, target] : llvm::zip_equal(from, to))
        found |= sum.totals.contains(source) && !sum.totals.contains(target);
    };
    flow(function_.yielded(loop), function_.carried(loop));
    function_.walk(loop.regions[0], [&](const Instruction& user) {
      ValueSpan read = ValueSpan(user.operands).drop_back(user.is_loop() ? user.results.size() : 0);
      if (user.is_loop()) flow(user.initial(), user.results);
      for (RegionId region : user.regions)
        flow(ValueSpan(function_[region].results).take_back(user.results.size()), user.results);
      bool passes_it_on = user.regions.empty() && user.results.size() == 1 && sum.totals.contains(user.result());
      found |= !passes_it_on && llvm::any_of(read, [&](ValueId value) { return sum.totals.contains(value); });
    });
    return found;
  }

 private:
  bool passes_through(const Instruction& step, size_t position, ValueId start, Sum& sum) {
    auto leads = [&](ValueId value) { return leads_to(value, start, sum); };
    switch (step.op) {
      case Op::Add:
      case Op::Subtract:
        sum.steps.push_back(&step);
        return leads(step.operands[0]) || (step.op == Op::Add && leads(step.operands[1]));
      case Op::Select: return leads(step.operands[1]) && leads(step.operands[2]);
      case Op::If:
        return llvm::all_of(step.regions, [&](RegionId arm) { return leads(function_[arm].results[position]); });
      case Op::For:
        sum.enters_loops = true;
        if (!leads(step.initial()[position])) return false;
        sum.totals.insert(function_.carried(step)[position]);
        return leads(function_.yielded(step)[position]);
      default: return false;
    }
  }

  const Function& function_;
  int budget_ = 128;
};

}  // namespace

std::optional<Sum> find_sum(const Function& function, const Instruction& loop, size_t position) {
  SumFinder finder(function);
  ValueId start = function.carried(loop)[position];
  Sum sum{.totals = {start}};
  if (!finder.leads_to(function.yielded(loop)[position], start, sum) ||
      llvm::any_of(sum.steps, [&](const Instruction* step) { return sum.totals.contains(sum.term_of(*step)); }))
    return std::nullopt;
  sum.is_observed = finder.is_observed(loop, sum);
  return sum;
}

}  // namespace scalyc::analysis
