#include "task_rows.h"

#include <llvm/ADT/STLExtras.h>

#include "kernels.h"
#include "loop_tests.h"

namespace scalyc::passes {

using namespace ir;
using namespace analysis;

namespace {

class RowFinder {
 public:
  RowFinder(const Module& module, const Function& task)
      : task_(task),
        loop_(*loop_of(task)),
        summaries_(module),
        aliases_(task, summaries_),
        order_(task),
        bounds_(task, order_, loop_) {
    Dependences dependences(module, task, aliases_, order_, loop_);
    accesses_ = dependences.accesses(task[loop_.regions[0]].body);
    knows_all_ = dependences.independence.is_possible;
  }

  // In elements.
  std::optional<Polynomial> row_of(ValueId buffer, Premises& premises) {
    std::optional<Polynomial> row;
    for (const Access& access : accesses_) {
      if (!aliases_.has_root(access.buffer, buffer)) continue;
      std::optional<Polynomial> own = access.buffer == buffer && access.index ? row_of(access, premises) : std::nullopt;
      if (!own || (row && row != own)) return std::nullopt;
      row = own;
    }
    return knows_all_ ? row : std::nullopt;
  }

 private:
  ValueId index_of(const Instruction& loop) const { return task_[loop.regions[0]].parameters[0]; }

  std::optional<Polynomial> row_of(const Access& access, Premises& premises) {
    const Instruction* chunk = chunk_of(task_);
    bool is_in_chunk = chunk && access.index->uses(index_of(*chunk));
    ValueId index = index_of(is_in_chunk ? *chunk : loop_);
    Polynomial row = access.index->coefficient(index);
    if (bounds_.varies(row)) return std::nullopt;
    Polynomial within = *access.index - row * Polynomial(index);
    for (const Polynomial& least : bounds_.lower(within, premises)) premises.add(task_, least);
    for (const Polynomial& most : bounds_.upper(within + access.spread, premises)) premises.add(task_, row - 1 - most);
    if (!is_in_chunk) return row;
    // Chunks follow each other without gaps, so their rows do too if the first starts at 0.
    Polynomial first = bounds_.expand(chunk->operands[0]);
    Polynomial length = first.coefficient(index_of(loop_));
    premises.add(task_, first - length * Polynomial(index_of(loop_)));
    premises.add(task_, length * Polynomial(index_of(loop_)) - first);
    return bounds_.varies(length) || bounds_.varies(first - length * Polynomial(index_of(loop_)))
               ? std::nullopt
               : std::optional(row * length);
  }

  const Function& task_;
  const Instruction& loop_;
  Summaries summaries_;
  Aliases aliases_;
  Order order_;
  LoopBounds bounds_;
  std::vector<Access> accesses_;
  bool knows_all_ = false;
};

}  // namespace

Values row_sizes(Builder& builder, const Function& task, ValueSpan arguments) {
  RowFinder finder(builder.module(), task);
  LoopTests tests(builder, [&](ValueId parameter) { return arguments[task[parameter].position]; });
  Values sizes(arguments.size(), builder.integer(0));
  for (auto [parameter, size] : llvm::zip_equal(task.parameters(), sizes)) {
    Premises premises;
    std::optional<Polynomial> row = task.type(parameter).is_buffer ? finder.row_of(parameter, premises) : std::nullopt;
    if (!row || !row->is_known() || !premises.is_possible()) continue;
    ValueId holds = tests.holds(premises);
    size = builder.select(holds, tests.evaluate(*row * size_in_bytes(task.type(parameter).scalar)), size);
  }
  return sizes;
}

}  // namespace scalyc::passes
