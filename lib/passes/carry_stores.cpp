// A load of what the iteration before has just stored would wait for memory. The value is carried in a register
// instead.
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "scalyc/analysis/loop_bounds.h"
#include "scalyc/analysis/memory.h"

namespace scalyc::passes {

using namespace ir;

namespace {

constexpr size_t most_instructions = 200;

class StoreCarrier : public transform::Rewriter {
 public:
  StoreCarrier(const Function& from, Builder& into, analysis::Summaries& summaries)
      : Rewriter(from, into), aliases_(from, summaries), order_(from) {}

 private:
  struct Link {
    const Instruction* load;
    const Instruction* store;
  };

  const Instruction* only_writer(const Instruction& loop, ValueId buffer) const {
    llvm::SmallVector<const Instruction*> writers;
    source.walk(loop.regions[0], [&](const Instruction& instruction) {
      aliases_.for_each_write(instruction, [&](ValueId written, LocationId) {
        if (aliases_.may_alias(written, buffer)) writers.push_back(&instruction);
      });
    });
    return writers.size() == 1 ? writers[0] : nullptr;
  }

  std::optional<Link> find_link(const Instruction& loop, const Instruction& load) const {
    ValueId buffer = load.operands[0];
    const Instruction* store = only_writer(loop, buffer);
    if (!store || store->op != Op::Store || store->operands[0] != buffer || store->parent != load.parent ||
        !order_.precedes(load, *store) || order_.contains(loop, buffer))
      return std::nullopt;
    analysis::LoopBounds bounds(source, order_, loop);
    ValueId index = source[loop.regions[0]].parameters[0];
    analysis::Polynomial place = bounds.expand(load.operands[1]);
    analysis::Polynomial stride = place.coefficient(index);
    bool follows = !bounds.varies(stride) && !bounds.varies(place - stride * analysis::Polynomial(index)) &&
                   (bounds.expand(store->operands[1]) - place - stride * loop.attribute).constant() == 0;
    return follows ? std::optional<Link>({&load, store}) : std::nullopt;
  }

  void rewrite_loop(const Instruction& loop, llvm::ArrayRef<Link> links) {
    ValueId low = map(loop.operands[0]);
    Values initial = map(loop.initial());
    for (const Link& link : links) initial.push_back(builder.zero(source.type(link.load->result())));
    auto iterate = [&](ValueId index, ValueSpan carried) {
      ValueSpan own = carried.take_front(loop.results.size());
      Values next =
          rewrite_region(loop.regions[0], llvm::to_vector(llvm::concat<const ValueId>(ValueSpan(index), own)));
      for (const Link& link : links) next.push_back(map(link.store->operands[2]));
      return next;
    };
    auto iterate_later = [&](ValueId index, ValueSpan carried) {
      for (auto [link, value] : llvm::zip_equal(links, carried.take_back(links.size()))) held_[link.load] = value;
      return iterate(index, carried);
    };
    // The first iteration stands apart, and reads memory after its own checks.
    ValueId high = map(loop.operands[1]);
    auto run = [&] {
      Values first = iterate(low, initial);
      enter(loop);
      return builder.loop(builder.add(low, loop.attribute), high, first, iterate_later, loop.attribute, loop.flags);
    };
    bind(loop.results, builder.branch(builder.less(low, high), run, [&] { return initial; }));
  }

  void rewrite(const Instruction& instruction) override {
    if (auto held = held_.find(&instruction); held != held_.end()) {
      bind(instruction.result(), held->second);
      return;
    }
    llvm::SmallVector<Link> links;
    if (instruction.op == Op::For && !instruction.flags.independent && !instruction.flags.unlikely &&
        !is_cold(order_, instruction) && !holds_loop(source, instruction.regions[0]) &&
        size_of(source, instruction.regions[0]) <= most_instructions)
      for (InstructionId id : source[instruction.regions[0]].body)
        if (std::optional<Link> link = source[id].op == Op::Load && !source.type(source[id].result()).is_vector()
                                           ? find_link(instruction, source[id])
                                           : std::nullopt)
          links.push_back(*link);
    if (links.empty())
      copy(instruction);
    else
      rewrite_loop(instruction, links);
  }

  analysis::Aliases aliases_;
  analysis::Order order_;
  llvm::DenseMap<const Instruction*, ValueId> held_;
};

}  // namespace

void carry_stores(Module& module, const Options& options) {
  if (options.effort != Effort::Speed) return;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module))
    if (any_instruction(module[id], [](const Instruction& loop) {
          return loop.op == Op::For && !loop.flags.independent && !loop.flags.unlikely;
        }))
      transform::rebuild<StoreCarrier>(module, module[id], summaries);
}

}  // namespace scalyc::passes
