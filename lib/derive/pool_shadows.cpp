#include "pool_shadows.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include "merge_rewriter.h"
#include "primal_sweep.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/analysis/order.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// A run-time count with a bound this low is not worth measuring.
constexpr int64_t small_count = 1 << 16;

using Largest = llvm::MapVector<const Instruction*, Cell>;

// Runs the function ahead, to see how large some allocations get.
class Measurement : public PrimalSweep {
 public:
  Measurement(const Function& from, Builder& into, const Activity& activity, const Largest& largest)
      : PrimalSweep(from, into, activity, Run::Replay), largest_(largest) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (const auto* found = largest_.find(&instruction); found != largest_.end())
      found->second.set(builder.max(found->second.get(), map(instruction.operands[0])));
    PrimalSweep::rewrite(instruction);
  }

  const Largest& largest_;
};

class Pooler : public MergeRewriter {
 public:
  Pooler(const Function& from, Builder& into, const Activity& linear, analysis::Summaries& summaries)
      : MergeRewriter(from, into), linear_(linear), aliases_(from, summaries), order_(from) {}

  void rewrite_function() override {
    Values parameters = copy_parameters();
    lay_out(parameters);
    builder.finish(rewrite_region(source.body, parameters));
  }

 private:
  // An allocation has a slot for each carried value that may still hold an older buffer of it, and one more.
  struct Slots {
    Values holders;
    ValueId start;
    ValueId size;
  };

  bool is_pooled(ValueId value) const { return linear_[value] && linear_.is_merged(value); }

  Values holders_of(const Instruction& alloc) const {
    Values holders;
    for (const Instruction* outer = order_.owner(alloc.parent); outer; outer = order_.owner(outer->parent))
      if (outer->is_loop())
        for (ValueId carried : source.carried(*outer))
          if (aliases_.has_root(carried, alloc.result())) holders.push_back(carried);
    return holders;
  }

  void lay_out(ValueSpan parameters) {
    Largest largest;
    source.walk([&](const Instruction& alloc) {
      if (alloc.op != Op::Alloc || !is_pooled(alloc.result())) return;
      Range count = source[alloc.operands[0]].range;
      slots_[&alloc] = {.holders = holders_of(alloc), .size = builder.integer(std::max<int64_t>(count.high, 0))};
      if (count.low != count.high && count.high > small_count) largest[&alloc] = Cell(builder, builder.integer(0));
    });
    if (!largest.empty()) Measurement(source, builder, linear_, largest).rewrite_region(source.body, parameters);
    for (const auto& [alloc, cell] : largest) slots_[alloc].size = cell.get();

    llvm::MapVector<unsigned, std::pair<const Instruction*, ValueId>> ends;
    for (auto& [alloc, slots] : slots_) {
      ValueId& end =
          ends.try_emplace(linear_.class_of(alloc->result()), alloc, builder.integer(0)).first->second.second;
      slots.start = std::exchange(end, builder.add(end, builder.multiply(slots.size, std::ssize(slots.holders) + 1)));
    }
    for (const auto& [pool, first_and_end] : ends) {
      enter(*first_and_end.first);
      pools_[pool] = builder.alloc(source.type(first_and_end.first->result()).scalar, first_and_end.second);
    }
  }

  ValueId offset_of(ValueId buffer) {
    const Instruction* view = builder.function().definition(map(buffer), Op::View);
    return view ? view->operands[1] : builder.integer(0);
  }

  void bind_offset(ValueId buffer, ValueId offset) {
    ValueId pool = pools_.lookup(linear_.class_of(buffer));
    bind(buffer, builder.view(pool, offset));
  }

  ValueId free_slot(const Slots& slots) {
    auto start_of = [&](int64_t slot) { return builder.add(slots.start, builder.multiply(slots.size, slot)); };
    ValueId chosen = start_of(std::ssize(slots.holders));
    for (int64_t slot = 0; slot < std::ssize(slots.holders); ++slot) {
      ValueId is_taken = builder.boolean(false);
      for (ValueId holder : slots.holders)
        is_taken = builder.either(is_taken, builder.both(builder.less_equal(start_of(slot), offset_of(holder)),
                                                         builder.less(offset_of(holder), start_of(slot + 1))));
      chosen = builder.select(is_taken, chosen, start_of(slot));
    }
    return chosen;
  }

  void rewrite(const Instruction& instruction) override {
    ValueSpan in = instruction.operands;
    if (!instruction.regions.empty())
      copy_control(instruction);
    else if (const auto* slots = slots_.find(&instruction); slots != slots_.end())
      bind_offset(instruction.result(), free_slot(slots->second));
    else if (instruction.op == Op::Select && is_pooled(instruction.result()))
      bind_offset(instruction.result(), builder.select(map(in[0]), offset_of(in[1]), offset_of(in[2])));
    else
      copy(instruction);
  }

  void pack(ValueId merge, ValueId incoming, Values& packed) override {
    packed.push_back(is_pooled(merge) ? offset_of(incoming) : map(incoming));
  }

  void unpack(ValueId merge, ValueSpan& packed) override {
    if (is_pooled(merge))
      bind_offset(merge, packed.consume_front());
    else
      bind(merge, packed.consume_front());
  }

  const Activity& linear_;
  analysis::Aliases aliases_;
  analysis::Order order_;
  llvm::MapVector<const Instruction*, Slots> slots_;
  llvm::DenseMap<unsigned, ValueId> pools_;
};

}  // namespace

void pool_shadows(Module& module, Function& function, const Activity& linear) {
  analysis::Summaries summaries(module);
  transform::rebuild<Pooler>(module, function, linear, summaries);
}

}  // namespace scalyc::derive
