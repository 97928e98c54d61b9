#include "parallel.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <cmath>
#include <set>

#include "checker.h"
#include "gpu_chunks.h"
#include "indexing.h"
#include "modules.h"
#include "operators.h"
#include "reductions.h"
#include "scalyc/analysis/dependence.h"
#include "scalyc/ir/host.h"

namespace scalyc::check {
namespace {

using syntax::Operator;

// The places where a name is the target or the first operand of a reduction.
using ReductionSites = std::map<Span, Reduction>;

// The name, if the assignment is `name[:] += ...`.
const syntax::Expr* summed_tensor(const syntax::Assign& assignment) {
  const auto* index = std::get_if<syntax::Index>(&assignment.target->node);
  bool is_whole = index && llvm::all_of(index->subscripts, [](const syntax::Subscript& subscript) {
                    return subscript.is_slice && !subscript.low && !subscript.high && !subscript.step;
                  });
  bool adds = assignment.op == Operator::Add || assignment.op == Operator::Subtract;
  return is_whole && adds && std::holds_alternative<syntax::Identifier>(index->base->node) ? &*index->base : nullptr;
}

void note_reduction(Frame& frame, const syntax::Assign& assignment, ReductionSites& sites) {
  if (const syntax::Expr* tensor = summed_tensor(assignment)) sites[tensor->span] = Reduction::Sum;
  const auto* target = std::get_if<syntax::Identifier>(&assignment.target->node);
  if (!target) return;
  if (assignment.op == Operator::Add || assignment.op == Operator::Subtract)
    sites[assignment.target->span] = Reduction::Sum;
  if (assignment.op == Operator::Multiply) sites[assignment.target->span] = Reduction::Product;
  const auto* call = assignment.op ? nullptr : std::get_if<syntax::Call>(&assignment.value->node);
  const auto* callee =
      call && call->arguments.size() == 2 ? std::get_if<syntax::Identifier>(&call->callee->node) : nullptr;
  if (!callee || (callee->name != "min" && callee->name != "max") || find(frame, callee->name)) return;
  const syntax::Expr& first = *call->arguments[0].value;
  if (const auto* name = std::get_if<syntax::Identifier>(&first.node); name && name->name == target->name)
    sites[assignment.target->span] = sites[first.span] = callee->name == "min" ? Reduction::Min : Reduction::Max;
}

void find_reductions(Frame& frame, const syntax::Block& block, ReductionSites& sites) {
  for (const syntax::Stmt* statement : block)
    std::visit(Overloaded{
                   [&](const syntax::Assign& assignment) { note_reduction(frame, assignment, sites); },
                   [&](const syntax::For& loop) { find_reductions(frame, loop.body, sites); },
                   [&](const syntax::While& loop) { find_reductions(frame, loop.body, sites); },
                   [&](const syntax::If& branch) {
                     for (const syntax::If::Arm& arm : branch.arms) find_reductions(frame, arm.body, sites);
                     find_reductions(frame, branch.otherwise, sites);
                   },
                   [](const auto&) {},
               },
               statement->node);
}

bool prints(const Frame& frame, ir::RegionId region) {
  const ir::Module& module = frame.checker.module;
  std::vector<ir::FunctionId> callees;
  frame.function.walk(region, [&](const ir::Instruction& call) {
    if (call.op == Op::Call) callees.push_back(call.callee());
  });
  return llvm::any_of(module.reachable(callees), [&](ir::FunctionId id) {
    std::optional<ir::Host> host = ir::find_host(module[id]);
    return host && ir::is_print(*host);
  });
}

class ParallelLoop {
 public:
  ParallelLoop(Frame& frame, llvm::function_ref<void(ValueId)> iterate)
      : frame_(frame), builder_(frame.builder), iterate_(iterate), is_for_gpu_(frame.mode.launches) {}

  // Checks the body once for nothing, and gives why the loop must be a plain one, if it must.
  std::string survey(const syntax::For& loop, ValueId low, ValueId high) {
    size_t first_own = frame_.checker.bindings.size();
    VariableUses log;
    ir::RegionId region = builder_.new_region();
    {
      llvm::SaveAndRestore logging(frame_.variable_uses, &log);
      builder_.build_in(region, [&] { run(low, high, {}); });
    }
    if (frame_.variable_uses) llvm::append_range(frame_.variable_uses->uses, log.uses);
    if (prints(frame_, region)) return "it prints";
    ReductionSites sites;
    find_reductions(frame_, loop.body, sites);
    for (const auto& [variable, span, is_write] : log.uses)
      if (is_write && variable->serial < first_own)
        reductions_.try_emplace(variable, sites.contains(span) ? sites[span] : Reduction::Any);
    for (const auto& [variable, span, is_write] : log.uses) {
      auto* reduction = reductions_.find(variable);
      if (reduction == reductions_.end()) continue;
      bool is_number = variable->form.kind == Form::Kind::Number && variable->form.element != Scalar::Bool;
      if (!is_number || !sites.contains(span) || sites[span] != reduction->second)
        return fmt::format("'{}' changes from one iteration to the next, other than by a reduction",
                           variable->name.text);
    }
    find_tensor_sums(log, sites, first_own);
    Values cells;
    for (Binding* variable : reductions_.keys()) cells.append(variable->cells);
    const auto& surveyed = frame_.function[region].body;
    has_conflict = tensor_sums_.empty() && !surveyed.empty() && frame_.function[surveyed.back()].op == Op::For &&
                   analysis::surely_conflicts(frame_.function, frame_.function[surveyed.back()], cells);
    return {};
  }

  void emit(ValueId low, ValueId high) {
    if (reductions_.empty() && tensor_sums_.empty()) {
      run(low, high, {.parallel = !has_conflict, .gpu = is_for_gpu_ && !has_conflict});
      return;
    }
    if (is_for_gpu_) {
      for_each_gpu_chunk(frame_, low, high, [&](ValueId first, ValueId end) { run_in_lanes(first, end); });
      return;
    }
    ValueId count = builder_.max(checked(frame_, Op::Subtract, high, low), frame_.integer(0));
    for_each_chunk(frame_, count, {}, [&](ValueId start, ValueId length, ValueSpan) {
      Nested scope(frame_);
      std::vector<Tensor> partials;
      partials.reserve(tensor_sums_.size());
      for (const auto& [binding, total] : tensor_sums_) {
        Number zero{builder_.zero(sum_type(total)), sum_type(total), total.unit};
        Tensor& partial = partials.emplace_back(copy_of(frame_, filled(frame_, zero, total.sizes)));
        partial.unit = total.unit;
        declare_let(frame_, binding->name, partial);
      }
      Values totals;
      for (auto [variable, kind] : reductions_) totals.push_back(exchange(*variable, identity(*variable, kind)));
      // The limits change nothing, but show the passes where the index stays.
      ValueId first = builder_.add(low, start);
      run(builder_.max(first, low), builder_.min(builder_.add(first, length), high), {.chunk = true});
      for (auto [reduction, total] : llvm::zip_equal(reductions_, totals))
        exchange(*reduction.first, combine(reduction.second, total, exchange(*reduction.first, total)));
      add_to_tensors(partials);
      return Values();
    });
  }

  bool has_conflict = false;

 private:
  static Scalar sum_type(const Tensor& total) { return ir::is_float(total.element) ? total.element : Scalar::I64; }

  void run(ValueId low, ValueId high, ir::Flags flags, llvm::function_ref<void(ValueId)> body = nullptr) {
    // A loop within one for the GPU runs in the thread that reaches it.
    llvm::SaveAndRestore launches(frame_.mode.launches, false);
    auto iterate = [&](ValueId index, ValueSpan) {
      (body ? body : iterate_)(index);
      return Values();
    };
    Span span = frame_.span;
    builder_.loop(low, high, {}, iterate, 1, flags);
    frame_.at(span);
  }

  void add_to_tensors(llvm::ArrayRef<Tensor> partials) {
    for (auto [sum, partial] : llvm::zip_equal(tensor_sums_, partials)) {
      Value total = binary(frame_, Operator::Add, {sum.second, frame_.span}, {partial, frame_.span});
      write_place(frame_, {sum.second}, {total, frame_.span});
    }
  }

  void iterate_in_lane(ValueId index, ValueId position, llvm::ArrayRef<Lanes> scalars, llvm::ArrayRef<Lanes> tensors) {
    Nested scope(frame_);
    for (auto [sum, lanes] : llvm::zip_equal(tensor_sums_, tensors)) {
      Tensor own{sum_type(sum.second), sum.second.unit, sum.second.sizes, lanes.own(position)};
      own.strides = strides_of(frame_, own);
      for (ValueId& stride : own.strides) stride = builder_.multiply(stride, limits::gpu_lanes);
      declare_let(frame_, sum.first->name, own);
    }
    ValueId zero = frame_.integer(0);
    Values totals;
    for (auto [reduction, lanes] : llvm::zip_equal(reductions_, scalars))
      totals.push_back(exchange(*reduction.first, builder_.load(lanes.own(position), zero)));
    iterate_(index);
    for (auto [reduction, lanes, total] : llvm::zip_equal(reductions_, scalars, totals))
      builder_.store(lanes.own(position), zero, exchange(*reduction.first, total));
  }

  // Whatever needs the totals so far comes last, since the host does that part.
  void run_in_lanes(ValueId first, ValueId end) {
    std::vector<Lanes> scalars;
    std::vector<Lanes> tensors;
    for (auto [variable, kind] : reductions_) scalars.emplace_back(builder_, identity(*variable, kind), 1);
    tensors.reserve(tensor_sums_.size());
    for (const auto& [binding, total] : tensor_sums_)
      tensors.emplace_back(builder_, builder_.zero(sum_type(total)),
                           *frame_.constant(element_count(frame_, total.sizes)));
    run(first, end, {.chunk = true},
        [&](ValueId i) { iterate_in_lane(i, builder_.subtract(i, first), scalars, tensors); });
    Values folded;
    for (auto [reduction, lanes] : llvm::zip_equal(reductions_, scalars))
      folded.push_back(builder_.load(lanes.fold(std::bind_front(&ParallelLoop::combine, this, reduction.second)),
                                     frame_.integer(0)));
    std::vector<Tensor> partials;
    partials.reserve(tensor_sums_.size());
    for (auto [sum, lanes] : llvm::zip_equal(tensor_sums_, tensors))
      partials.push_back({sum_type(sum.second), sum.second.unit, sum.second.sizes,
                          lanes.fold(std::bind_front(&ParallelLoop::combine, this, Reduction::Sum))});
    for (auto [reduction, partial] : llvm::zip_equal(reductions_, folded))
      exchange(*reduction.first, combine(reduction.second, exchange(*reduction.first, partial), partial));
    add_to_tensors(partials);
  }

  void find_tensor_sums(const VariableUses& log, const ReductionSites& sites, size_t first_own) {
    llvm::MapVector<Binding*, bool> is_only_summed;
    for (const auto& [binding, span, is_write] : log.uses)
      if (binding->serial < first_own) is_only_summed.try_emplace(binding, true).first->second &= sites.contains(span);
    for (auto [binding, is_sum] : is_only_summed) {
      if (!is_sum || reductions_.contains(binding)) continue;
      Value value = read(frame_, *binding);
      const auto* tensor = value.as<Tensor>();
      if (tensor && llvm::all_of(tensor->sizes, [&](ValueId size) { return frame_.constant(size); }))
        tensor_sums_.emplace_back(binding, *tensor);
    }
  }

  ValueId exchange(Binding& variable, ValueId value) {
    ValueId old = builder_.load(variable.cells[0], frame_.integer(0));
    builder_.store(variable.cells[0], frame_.integer(0), value);
    variable.last_value = {};
    return old;
  }

  ValueId identity(const Binding& variable, Reduction kind) {
    Scalar type = variable.form.element;
    if (kind == Reduction::Sum || kind == Reduction::Product)
      return builder_.convert(frame_.integer(kind == Reduction::Sum ? 0 : 1), type);
    if (ir::is_float(type)) return builder_.real(kind == Reduction::Min ? INFINITY : -INFINITY, type);
    return frame_.integer(kind == Reduction::Min ? INT64_MAX : INT64_MIN);
  }

  ValueId combine(Reduction kind, ValueId total, ValueId partial) {
    if (kind == Reduction::Min) return builder_.min(total, partial);
    if (kind == Reduction::Max) return builder_.max(total, partial);
    Op op = kind == Reduction::Sum ? Op::Add : Op::Multiply;
    return builder_.type(total).is_float() ? builder_.apply(op, total, partial) : checked(frame_, op, total, partial);
  }

  Frame& frame_;
  ir::Builder& builder_;
  llvm::function_ref<void(ValueId)> iterate_;
  bool is_for_gpu_;
  llvm::MapVector<Binding*, Reduction> reductions_;
  std::vector<std::pair<Binding*, Tensor>> tensor_sums_;
};

}  // namespace

bool check_parallel_for(Frame& frame, const syntax::For& loop, ValueId low, ValueId high, bool may_stop,
                        llvm::function_ref<void(ValueId)> iterate) {
  Span span = frame.span;
  ParallelLoop parallel(frame, iterate);
  std::string obstacle = may_stop ? "it may stop early" : parallel.survey(loop, low, high);
  frame.at(span);
  if (parallel.has_conflict)
    frame.note("this uses one thread, since one iteration touches an element that another writes");
  if (obstacle.empty())
    parallel.emit(low, high);
  else
    frame.note(fmt::format("this runs as a plain `for`, since {}", obstacle));
  return obstacle.empty();
}

}  // namespace scalyc::check
