#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "lifetimes.h"
#include "scalyc/analysis/order.h"

namespace scalyc::passes {

using namespace ir;

namespace {

class Bounder : public transform::Rewriter {
 public:
  Bounder(const Function& from, Builder& into, analysis::Summaries& summaries)
      : Rewriter(from, into), lifetimes_(from, summaries), order_(from) {}

 private:
  int64_t capacity(const Instruction& alloc) const {
    int64_t count = source[alloc.operands[0]].range.high;
    if (count <= largest_bounded_count) return std::max<int64_t>(count, 0);
    Span span = builder.module().span_of(alloc);
    if (source.integer(alloc.operands[0]))
      throw ModelError(error(ErrorKind::Limit, span, "an export's tensor is larger than 2 GiB"));
    throw ModelError(error(ErrorKind::Export, span,
                           "this tensor's size is not known at compile time, and there is no heap on bare metal or in "
                           "an export of fixed size")
                         .hint("make it as large as it can get, and use a slice of it"));
  }

  // Whatever older buffer from this allocation is still needed, one of these points into it.
  Values holders(const Instruction& alloc) {
    Values found;
    for (const Instruction* outer = order_.owner(alloc.parent); outer; outer = order_.owner(outer->parent))
      if (outer->is_loop())
        for (ValueId carried : source.carried(*outer))
          if (lifetimes_.aliases().has_root(carried, alloc.result())) found.push_back(map(carried));
    return found;
  }

  ValueId free_slot(const Instruction& alloc) {
    int64_t size = std::max<int64_t>(capacity(alloc), 1);
    Values held = holders(alloc);
    ValueId pool;
    builder.build_ahead(builder.function().body, [&] {
      pool = builder.alloc(source.type(alloc.result()).scalar, size * (std::ssize(held) + 1));
    });
    ValueId offset = builder.integer(size * std::ssize(held));
    for (int64_t slot = 0; slot < std::ssize(held); ++slot) {
      ValueId start = builder.integer(slot * size);
      ValueId is_taken = builder.boolean(false);
      for (ValueId holder : held)
        is_taken = builder.either(
            is_taken, builder.emit(Op::Overlaps, Scalar::Bool,
                                   {builder.view(pool, start), builder.integer(size), holder, builder.integer(1)}));
      offset = builder.select(is_taken, offset, start);
    }
    return builder.view(pool, offset);
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::Alloc)
      copy(instruction);
    else if (lifetimes_.escapes(instruction))
      bind(instruction.result(), free_slot(instruction));
    else
      bind(instruction.result(), builder.alloc(source.type(instruction.result()).scalar, capacity(instruction)));
  }

  Lifetimes lifetimes_;
  analysis::Order order_;
};

}  // namespace

void bound_buffers(Module& module, const Options& options) {
  analysis::Summaries summaries(module);
  FunctionSet without_heap = used_without_heap(module, options);
  for (FunctionId id : bodies(module))
    if (without_heap.contains(id) &&
        any_instruction(module[id], [](const Instruction& instruction) { return instruction.op == Op::Alloc; }))
      transform::rebuild<Bounder>(module, module[id], summaries);
}

}  // namespace scalyc::passes
