// The part of a loop's body that threads may share becomes a function over a range of iterations. What must go in
// order, such as the fold of a reduction, stays behind, and reads what each iteration has left for it.
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "loop_tests.h"
#include "product_nest.h"
#include "scalyc/support/limits.h"
#include "scalyc/transform/outline.h"

namespace scalyc::passes {

using namespace ir;

namespace {

using Instructions = llvm::ArrayRef<InstructionId>;

// Of all iterations together. A larger reduction keeps to one thread.
constexpr int64_t most_handed_elements = 1 << 22;

struct Split {
  Instructions shared;
  Instructions ordered;
  Values handed;  // from the first part to the second
};

bool is_chunk_of(const Instruction& loop, const Instruction& inner) {
  return loop.flags.chunk && inner.flags.chunk && !inner.flags.parallel;
}

int64_t most_chunks(const Instruction& loop) { return loop.flags.gpu ? limits::gpu_chunks : limits::chunks; }

class TaskOutliner : public transform::Rewriter {
 public:
  TaskOutliner(const Function& from, Builder& into, const Options& options, analysis::Summaries& summaries,
               bool spreads_expressions)
      : Rewriter(from, into),
        options_(options),
        aliases_(from, summaries),
        order_(from),
        spreads_expressions_(spreads_expressions) {}

 private:
  Split split(const Instruction& loop) const {
    const Region& body = source[loop.regions[0]];
    size_t count = 0;
    // A chunk for a GPU goes on to fold its own lanes, until it needs a tensor from outside.
    for (bool is_past = false; count < body.body.size() && (!is_past || loop.flags.gpu); ++count) {
      if (llvm::any_of(transform::free_values(source, body.body[count]), [&](ValueId value) {
            return llvm::is_contained(source.carried(loop), value) ||
                   (is_past && source.type(value).is_buffer && !order_.contains(loop, value));
          }))
        break;
      is_past |= is_chunk_of(loop, source[body.body[count]]);
    }
    Split parts{Instructions(body.body).take_front(count), Instructions(body.body).drop_front(count)};
    Values needed = transform::free_values(source, parts.ordered);
    needed.append(body.results);
    for (InstructionId id : parts.shared)
      for (ValueId result : source[id].results)
        if (llvm::is_contained(needed, result)) parts.handed.push_back(result);
    return parts;
  }

  // How many elements an iteration leaves, or 0 if that is not fixed.
  int64_t handed_size(ValueId value) const {
    if (!source.type(value).is_buffer) return 1;
    const Instruction* alloc = source.definition(value, Op::Alloc);
    return alloc ? source.integer(alloc->operands[0]).value_or(0) : 0;
  }

  analysis::Independence independence_of(const Instruction& loop, const Split& parts) const {
    if (loop.flags.independent) return {};
    analysis::Dependences dependences(builder.module(), source, aliases_, order_, loop);
    const auto* chunk = llvm::find_if(parts.shared, [&](InstructionId id) { return is_chunk_of(loop, source[id]); });
    const Instruction& counter = chunk == parts.shared.end() ? loop : source[*chunk];
    std::vector<analysis::Access> shared = dependences.accesses(parts.shared);
    dependences.separate_by(source[counter.regions[0]].parameters[0], shared);
    dependences.separate(shared, dependences.accesses(parts.ordered));
    dependences.independence.is_possible &=
        llvm::none_of(loop.results, [&](ValueId result) { return source.type(result).is_buffer; }) &&
        llvm::all_of(parts.handed, [&](ValueId value) {
          return handed_size(value) > 0 && handed_size(value) <= most_handed_elements / most_chunks(loop);
        });
    return dependences.independence;
  }

  // Whether a nest that computes a tensor has enough work for threads.
  ValueId is_large(const Instruction& outermost) {
    ValueId work = builder.integer(1);
    ValueId enough = builder.integer(limits::threaded_elements);
    for (const Instruction* loop = &outermost; loop;) {
      if (!order_.contains(outermost, loop->operands[1]) && source.integer(loop->operands[0]) == 0) {
        ValueId trips = builder.min(builder.max(map(loop->operands[1]), builder.integer(0)), enough);
        work = builder.min(builder.multiply(work, trips), enough);
      }
      Instructions body = source[loop->regions[0]].body;
      const auto* inner = llvm::find_if(body, [&](InstructionId id) { return source[id].op == Op::For; });
      loop = inner == body.end() ? nullptr : &source[*inner];
    }
    return builder.less_equal(enough, work);
  }

  bool are_distinct(ValueSpan values) const {
    for (auto [position, a] : llvm::enumerate(values))
      if (llvm::any_of(values.take_front(position), [&](ValueId b) { return aliases_.may_alias(a, b); })) return false;
    return true;
  }

  FunctionId make_task(const Instruction& loop, const Split& parts, ValueSpan captured) {
    Function task({.name = source.name + "_task", .distinct_buffers = are_distinct(captured), .is_spread = true});
    // Each share of a product copies the whole of one factor.
    constexpr int64_t least_product_rows = 128;
    if (loop.flags.independent && find_product(builder.module(), source, aliases_, order_, loop))
      task.least_share = least_product_rows;
    Builder inside(builder.module(), task);
    transform::Outliner outliner(source, inside);
    ValueId index = source[loop.regions[0]].parameters[0];
    Values ends{inside.parameter(Scalar::I64), inside.parameter(Scalar::I64)};
    for (ValueId end : ends)
      task.values[end].range = {source[loop.operands[0]].range.low, source[loop.operands[1]].range.high};
    inside.parameter(Scalar::Bool);
    outliner.receive(captured);
    Values slots;
    for (ValueId value : parts.handed) slots.push_back(inside.parameter(Type::buffer(source.type(value).scalar)));
    auto iterate = [&](ValueId at, ValueSpan) {
      outliner.bind(index, at);
      outliner.run(parts.shared);
      for (auto [value, slot] : llvm::zip_equal(parts.handed, slots)) {
        ValueId own = outliner.map(value);
        auto hand = [&](ValueId i) {
          inside.store(slot, inside.add(inside.multiply(at, handed_size(value)), i),
                       source.type(value).is_buffer ? inside.load(own, i) : own);
        };
        inside.for_each(inside.integer(handed_size(value)), hand, {.independent = true});
      }
      return Values();
    };
    inside.location = loop.location;
    inside.loop(ends[0], ends[1], {}, iterate, 1, {.independent = loop.flags.independent, .gpu = loop.flags.gpu});
    return builder.module().functions.add(std::move(task));
  }

  void spread(const Instruction& loop, const Split& parts, ValueId is_wanted) {
    ValueId index = source[loop.regions[0]].parameters[0];
    Values captured = transform::free_values(source, parts.shared);
    llvm::erase(captured, index);
    FunctionId task = make_task(loop, parts, captured);
    Values slots;
    ValueId chunks = loop.flags.gpu ? map(loop.operands[1]) : builder.integer(limits::chunks);
    for (ValueId value : parts.handed)
      slots.push_back(builder.alloc(source.type(value).scalar, builder.multiply(chunks, handed_size(value))));
    auto call = [&](ValueId low, ValueId high, ValueId uses_threads) {
      builder.location = {};  // the task's own instructions have the call chain
      builder.call(task, llvm::to_vector(llvm::concat<ValueId>(Values{low, high, uses_threads}, map(captured), slots)));
    };
    ValueId low = map(loop.operands[0]);
    ValueId high = map(loop.operands[1]);
    if (parts.ordered.empty() && loop.results.empty()) {
      call(low, high, is_wanted);
      return;
    }
    builder.when(is_wanted, [&] { call(low, high, is_wanted); });
    auto finish = [&](ValueId at, ValueSpan carried) {
      builder.when(builder.invert(is_wanted), [&] { call(at, builder.add(at, 1), is_wanted); });
      bind(index, at);
      bind(source.carried(loop), carried);
      for (auto [value, slot] : llvm::zip_equal(parts.handed, slots))
        bind(value, source.type(value).is_buffer ? builder.view(slot, builder.multiply(at, handed_size(value)))
                                                 : builder.load(slot, at));
      transform::Outliner(source, builder, this).run(parts.ordered);
      return map(source.yielded(loop));
    };
    bind(loop.results, builder.loop(low, high, map(loop.initial()), finish));
  }

  bool try_to_spread(const Instruction& loop) {
    bool is_expression = loop.flags.independent && loop.results.empty() && loop.attribute == 1 && spreads_expressions_;
    bool is_reduction = loop.flags.parallel && !loop.flags.chunk && !loop.results.empty();
    if (loop.flags.parallel ? is_reduction && !spreads_expressions_ : !is_expression) return false;
    ValueId is_wanted = is_expression ? is_large(loop) : builder.boolean(true);
    if (builder.function().integer(is_wanted) == 0) return false;
    Split parts = split(loop);
    bool has_slots =
        Range{0, most_chunks(loop)}.contains({source[loop.operands[0]].range.low, source[loop.operands[1]].range.high});
    if (!parts.handed.empty() && !has_slots) return false;
    analysis::Independence independence = independence_of(loop, parts);
    remark(builder.module(), options_, loop,
           !independence.is_possible   ? "on one thread: one iteration may touch an element that another writes"
           : is_expression             ? "on all threads, if it is large"
           : independence.is_certain() ? "on all threads"
                                       : "on all threads, unless its tensors overlap");
    if (!independence.is_possible || parts.shared.empty()) return false;
    spread(loop, parts,
           builder.both(is_wanted, LoopTests(builder, [&](ValueId value) { return map(value); }).holds(independence)));
    return true;
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::For || (is_cold(order_, instruction) && !instruction.flags.gpu) ||
        !try_to_spread(instruction))
      copy(instruction);
  }

  const Options& options_;
  analysis::Aliases aliases_;
  analysis::Order order_;
  bool spreads_expressions_;
};

}  // namespace

void outline_tasks(Module& module, const Options& options) {
  if (!options.has_threads) return;
  FunctionSet of_fixed_size = used_without_heap(module, options);
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module)) {
    bool spreads_expressions = !of_fixed_size.contains(id);
    if (!module[id].is_pure && any_instruction(module[id], [&](const Instruction& loop) {
          return loop.flags.parallel || (spreads_expressions && loop.flags.independent);
        }))
      transform::rebuild<TaskOutliner>(module, module[id], options, summaries, spreads_expressions);
  }
}

}  // namespace scalyc::passes
