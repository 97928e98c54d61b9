#include "product_nest.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t most_instructions = 64;

class ProductFinder {
 public:
  ProductFinder(const Function& function, const analysis::Order& order, const Instruction& outermost)
      : function_(function), order_(order), outermost_(outermost) {}

  bool match() {
    return collect(outermost_) && loops_.size() == 3 && nest.store && find_roles() && find_update() && find_shared();
  }

  analysis::Independence independence(const Module& module, const analysis::Aliases& aliases) const {
    std::vector<InstructionId> others;
    for (InstructionId id : members_)
      if (function_[id].op == Op::Load && !reads_result(function_[id])) others.push_back(id);
    analysis::Dependences dependences(module, function_, aliases, order_, outermost_);
    std::vector<analysis::Access> result = dependences.accesses(store_);
    dependences.separate_by(index_of(*nest.rows), result);
    dependences.separate(result, dependences.accesses(others));
    return dependences.independence;
  }

  ProductNest nest;

 private:
  ValueId index_of(const Instruction& loop) const { return function_[loop.regions[0]].parameters[0]; }

  bool collect(const Instruction& loop) {
    if (loop.attribute != 1 || loop.flags.one_group || order_.contains(outermost_, loop.operands[0]) ||
        order_.contains(outermost_, loop.operands[1]) ||
        (!loops_.empty() && loop.parent != loops_.back()->regions[0]) || loops_.size() == 3)
      return false;
    loops_.push_back(&loop);
    return llvm::all_of(function_[loop.regions[0]].body, [&](InstructionId id) {
      const Instruction& member = function_[members_.emplace_back(id)];
      if (members_.size() > most_instructions) return false;
      if (member.op == Op::For) return collect(member);
      if (member.op != Op::Store) return member.op == Op::Load || info(member.op).is_lanewise;
      store_ = id;
      return !std::exchange(nest.store, &member);
    });
  }

  bool depends_on(ValueId value, ValueId source) const {
    llvm::DenseSet<ValueId> reached{source};
    for (InstructionId id : members_)
      if (const Instruction& member = function_[id];
          llvm::any_of(member.operands, [&](ValueId operand) { return reached.contains(operand); }))
        reached.insert_range(member.results);
    return reached.contains(value);
  }
  bool depends_on(ValueId value, const Instruction& loop) const { return depends_on(value, index_of(loop)); }

  bool reads_result(const Instruction& load) const {
    return load.op == Op::Load && ValueSpan(load.operands) == ValueSpan(nest.store->operands).take_front(2);
  }

  bool find_roles() {
    ValueId place = nest.store->operands[1];
    analysis::Polynomial polynomial = analysis::polynomial_of(function_, place);
    for (const Instruction* loop : loops_) {
      bool is_consecutive = polynomial.coefficient(index_of(*loop)).constant() == 1;
      (!depends_on(place, *loop) ? nest.terms : is_consecutive ? nest.columns : nest.rows) = loop;
    }
    bool is_plain = !polynomial.uses(
        [&](ValueId value) { return order_.contains(outermost_, value) && function_.definition(value); });
    return is_plain && nest.rows && nest.columns && nest.terms && nest.rows->results.empty() &&
           nest.columns->results.empty() && !order_.contains(outermost_, nest.store->operands[0]) &&
           size_in_bytes(function_.type(nest.store->operands[2]).scalar) >= 4;
  }

  // The running total is either carried by the innermost loop, or kept in the result.
  bool find_update() {
    Values reads;
    for (InstructionId id : members_)
      if (reads_result(function_[id])) reads.push_back(function_[id].result());
    const Instruction& terms = *nest.terms;
    if (terms.results.empty()) {
      if (reads.size() != 1 || nest.store->parent != loops_.back()->regions[0] ||
          function_.definition(reads[0])->parent != nest.store->parent || function_[store_].operands[2] < reads[0])
        return false;
      nest.start = nest.total = reads[0];
      nest.next = nest.store->operands[2];
      return true;
    }
    if (&terms != loops_.back() || terms.results.size() != 1 || nest.store->operands[2] != terms.result()) return false;
    nest.start = terms.initial()[0];
    nest.total = function_.carried(terms)[0];
    nest.next = function_.yielded(terms)[0];
    return llvm::none_of(reads, [&](ValueId read) { return depends_on(nest.next, read); });
  }

  bool find_shared() {
    for (InstructionId id : members_) {
      if (function_[id].op != Op::Load) continue;
      ValueId value = function_[id].result();
      if (value == nest.total || !depends_on(nest.next, value)) continue;
      if (depends_on(value, nest.total)) return false;
      if (!depends_on(value, *nest.columns)) continue;
      if (depends_on(value, *nest.rows) || !function_.type(value).is_float()) return false;
      nest.shared.push_back(value);
    }
    return !nest.shared.empty() && function_.type(nest.total).is_float() &&
           llvm::none_of(members_, [&](InstructionId id) {
             return function_[id].op == Op::Convert && !function_.type(function_[id].result()).is_float();
           });
  }

  const Function& function_;
  const analysis::Order& order_;
  const Instruction& outermost_;
  std::vector<const Instruction*> loops_;
  std::vector<InstructionId> members_;
  InstructionId store_;
};

}  // namespace

std::optional<ProductNest> find_product(const Module& module, const Function& function,
                                        const analysis::Aliases& aliases, const analysis::Order& order,
                                        const Instruction& outermost) {
  ProductFinder finder(function, order, outermost);
  if (outermost.op != Op::For || !finder.match()) return std::nullopt;
  finder.nest.independence = finder.independence(module, aliases);
  return finder.nest.independence.is_possible ? std::optional(finder.nest) : std::nullopt;
}

}  // namespace scalyc::passes
