#include "kernel_derivatives.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

#include "block_derivatives.h"
#include "dense_blocks.h"
#include "elimination.h"
#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

using Coefficient = KernelAlgebra::Coefficient;

// The best first: a large kernel gets fewer tries.
constexpr auto orders = std::to_array<EliminationOrder>({
    {.threshold = INT64_MAX, .is_reverse = true},
    {.threshold = 0, .is_reverse = false},
    {.threshold = 0, .is_reverse = true},
    {.threshold = INT64_MAX, .is_reverse = false},
    {.threshold = INT64_MAX, .is_reverse = true, .counts_savings = false},
    {.threshold = -1, .is_reverse = false},
    {.threshold = -1, .is_reverse = true},
    {.threshold = 3, .is_reverse = false},
    {.threshold = 3, .is_reverse = true},
});
constexpr size_t search_budget = 200'000;  // instructions, over all tries

struct Edge {
  Vertex from;
  Vertex to;
  Coefficient slope;
};

struct Curvature {
  Vertex result;
  Vertex a;
  Vertex b;
  bool is_mixed;
  Coefficient value;
};

// A call of a dense block. It has an edge for each of its slopes, and these stand together.
struct BlockUse {
  FunctionId block;
  Values operands;
  std::vector<size_t> active;
  std::vector<Entry> slopes;
  size_t end_edge = 0;
  std::vector<Vertex> inputs;
  std::vector<std::optional<Vertex>> results;
};

// A copy of a kernel with the partials of each instruction. Its first vertices are the parameters.
struct Linearisation {
  Function function;
  Vertex vertex_count = 0;
  std::vector<std::optional<Vertex>> results;
  std::vector<Edge> edges;  // in the order of their ends
  std::vector<Curvature> curvatures;
  std::vector<BlockUse> blocks;
};

// Fills in the block's edges, adds its curvatures, and gives its results.
Values call_block(const Differentiation& context, Builder& builder, Linearisation& linear, const BlockUse& use,
                  llvm::ArrayRef<Weight> weights, ValueSpan factors) {
  BlockDerivative derivative = differentiate_block(context, use.block, use.active, use.slopes, weights);
  Values arguments = use.operands;
  llvm::append_range(arguments, factors);
  Values results = builder.call(derivative.function, arguments);
  ValueSpan rest = ValueSpan(results).drop_front(use.results.size());
  for (size_t edge = use.end_edge - use.slopes.size(); edge < use.end_edge; ++edge)
    linear.edges[edge].slope = {rest.consume_front(), false, derivative.is_gated};
  bool is_gated = derivative.is_gated || llvm::all_of(weights, std::mem_fn(&Weight::is_gated));
  for (auto [row, column] : derivative.curvatures)
    linear.curvatures.push_back(
        {0, use.inputs[row], use.inputs[column], row != column, {rest.consume_front(), false, is_gated}});
  results.truncate(use.results.size());
  return results;
}

class GraphBuilder : public transform::Rewriter {
 public:
  GraphBuilder(const Function& from, Builder& into, const Differentiation& context, bool second_order,
               Linearisation& made)
      : Rewriter(from, into), context_(context), second_order_(second_order), made_(made) {}

  void run(const llvm::BitVector& parameters) {
    for (unsigned position : parameters.set_bits()) vertices_[source.parameters()[position]] = position;
    made_.vertex_count = source.parameters().size();
    rewrite_function();
    for (ValueId result : source.results()) made_.results.push_back(vertex(result));
  }

 private:
  std::optional<Vertex> vertex(ValueId value) const {
    auto found = vertices_.find(value);
    return found == vertices_.end() ? std::nullopt : std::optional(found->second);
  }

  void for_each_partial(const Instruction& instruction, llvm::ArrayRef<size_t> positions,
                        llvm::function_ref<void(ValueId, Coefficient)> visit) {
    for (auto [result, partial] :
         llvm::zip_equal(instruction.results,
                         context_.partials_of(builder, source, instruction, map(instruction.operands), positions)))
      if (partial) visit(result, *partial);
  }

  void add_edge(ValueId operand, ValueId result, Coefficient slope) {
    if (vertices_.try_emplace(result, made_.vertex_count).second) ++made_.vertex_count;
    made_.edges.push_back({*vertex(operand), vertices_[result], slope});
  }

  // For a Hessian its slopes come later, along with its curvatures.
  void add_block(const Instruction& call, llvm::ArrayRef<size_t> active) {
    BlockUse use{call.callee(), map(call.operands), active.vec(),
                 block_pattern(context_.module, call.callee(), active)};
    for (Entry entry : use.slopes)
      add_edge(call.operands[active[entry.column]], call.results[entry.row], {builder.zero(context_.type)});
    use.end_edge = made_.edges.size();
    for (size_t position : active) use.inputs.push_back(*vertex(call.operands[position]));
    for (ValueId result : call.results) use.results.push_back(vertex(result));
    if (second_order_ || use.slopes.empty())
      copy(call);
    else
      bind(call.results, call_block(context_, builder, made_, use, {}, {}));
    if (!use.slopes.empty()) made_.blocks.push_back(std::move(use));
  }

  void rewrite(const Instruction& instruction) override {
    llvm::SmallVector<size_t, 2> active;
    for (auto [position, operand] : llvm::enumerate(instruction.operands))
      if (vertex(operand)) active.push_back(position);
    if (instruction.op == Op::Call && is_dense_block(context_.module[instruction.callee()]) && !active.empty()) {
      add_block(instruction, active);
      return;
    }
    copy(instruction);
    if (llvm::none_of(instruction.results, [&](ValueId result) { return source.type(result).is_float(); })) return;
    auto operand = [&](size_t position) { return *vertex(instruction.operands[position]); };
    for (size_t a : active)
      for_each_partial(instruction, a,
                       [&](ValueId result, Coefficient slope) { add_edge(instruction.operands[a], result, slope); });
    for (size_t a : active)
      for (size_t b : active)
        if (second_order_ && a <= b)
          for_each_partial(instruction, {a, b}, [&](ValueId result, Coefficient value) {
            if (vertex(result)) made_.curvatures.push_back({vertices_[result], operand(a), operand(b), a != b, value});
          });
  }

  const Differentiation& context_;
  bool second_order_;
  Linearisation& made_;
  llvm::DenseMap<ValueId, Vertex> vertices_;
};

Linearisation linearise(const Differentiation& context, const Function& kernel, const llvm::BitVector& parameters,
                        bool second_order) {
  Linearisation made;
  Builder builder(context.module, made.function);
  GraphBuilder(kernel, builder, context, second_order, made).run(parameters);
  return made;
}

// One try: it has the graph, and collects the entries that are left of it.
class Trial {
 public:
  Trial(const Differentiation& context, const Linearisation& linear, size_t parameters)
      : made_{linear.function}, builder_(context.module, made_.function), algebra(builder_), graph(algebra) {
    builder_.float_flags = context.float_flags;
    for (Vertex v = 0; v < linear.vertex_count; ++v) graph.add_vertex(v < parameters);
    for (const Edge& edge : linear.edges) graph.add_edge(edge.from, edge.to, edge.slope);
  }

  KernelDerivative finish(Values results,
                          const std::vector<std::pair<size_t, const Eliminator<KernelAlgebra>::Row*>>& rows,
                          size_t copies) {
    for (const auto& [row, entries] : rows)
      for (const auto& [column, value] : *entries) {
        if (algebra.is_zero(value)) continue;
        made_.entries.push_back({row, column, results.size(), value.is_gated});
        results.append(copies, algebra.lower(value));
      }
    builder_.finish(results);
    transform::remove_dead_code(builder_.module(), made_.function);
    return std::move(made_);
  }

 private:
  KernelDerivative made_;
  Builder builder_;

 public:
  KernelAlgebra algebra;
  Eliminator<KernelAlgebra> graph;
};

KernelDerivative cheapest(llvm::function_ref<KernelDerivative(EliminationOrder)> eliminate) {
  std::optional<KernelDerivative> best;
  size_t spent = 0;
  for (EliminationOrder order : orders) {
    KernelDerivative tried = eliminate(order);
    size_t size = tried.function.instructions.size();
    if (!best || size < best->function.instructions.size()) best = std::move(tried);
    spent += size;
    if (spent > search_budget) break;
  }
  return std::move(*best);
}

// Multiplies each curvature by the adjoint of its instruction's result, and drops those that have none.
void weigh_curvatures(const Differentiation& context, Linearisation& linear, llvm::ArrayRef<Weight> weights) {
  Builder builder(context.module, linear.function);
  builder.float_flags = context.float_flags;
  KernelAlgebra algebra(builder);
  std::vector<std::optional<Coefficient>> adjoints(linear.vertex_count);
  auto accumulate = [&](Vertex v, const Coefficient& more) {
    adjoints[v] = adjoints[v] ? algebra.sum(*adjoints[v], more) : more;
  };
  for (const Weight& weight : weights) {
    ValueId parameter = builder.parameter(context.type);
    if (auto v = linear.results[weight.result]) accumulate(*v, {parameter, false, weight.is_gated});
  }
  std::vector<Curvature> unweighed = std::exchange(linear.curvatures, {});
  auto weigh_block = [&](const BlockUse& use) {
    std::vector<Weight> own;
    Values factors;
    for (auto [result, v] : llvm::enumerate(use.results))
      if (v && adjoints[*v]) {
        own.push_back({result, adjoints[*v]->is_gated});
        factors.push_back(algebra.lower(*adjoints[*v]));
      }
    if (!own.empty()) call_block(context, builder, linear, use, own, factors);
  };
  for (size_t end = linear.edges.size(); end > 0; --end) {
    if (!linear.blocks.empty() && linear.blocks.back().end_edge == end) {
      weigh_block(linear.blocks.back());
      linear.blocks.pop_back();
    }
    if (const Edge& edge = linear.edges[end - 1]; adjoints[edge.to])
      accumulate(edge.from, algebra.product(*adjoints[edge.to], edge.slope));
  }
  for (Curvature& curvature : unweighed)
    if (adjoints[curvature.result]) {
      curvature.value = algebra.product(*adjoints[curvature.result], curvature.value);
      linear.curvatures.push_back(curvature);
    }
}

}  // namespace

llvm::SmallVector<std::optional<Coefficient>, 2> Differentiation::partials_of(Builder& builder,
                                                                              const Function& function,
                                                                              const Instruction& instruction,
                                                                              ValueSpan operands,
                                                                              llvm::ArrayRef<size_t> positions) const {
  bool is_gated = instruction.op == Op::Select || instruction.op == Op::GateBoth ||
                  (instruction.op == Op::Gate && positions.front() == 1);
  llvm::SmallVector<std::optional<Coefficient>, 2> found;
  for (ValueId partial : partials.emit(builder, function, instruction, operands, positions))
    found.push_back(partial ? std::optional(KernelAlgebra(builder).lift(builder.convert(partial, type), is_gated))
                            : std::nullopt);
  return found;
}

KernelDerivative Differentiation::jacobian(const Function& kernel, const llvm::BitVector& parameters,
                                           const llvm::BitVector& results) const {
  Linearisation linear = linearise(*this, kernel, parameters, false);
  ValueId one = linear.function.constant(type, float_bits(type, 1));
  return cheapest([&](EliminationOrder order) {
    Trial trial(*this, linear, parameters.size());
    std::vector<std::pair<size_t, Vertex>> sinks;
    for (unsigned result : results.set_bits())
      if (auto v = linear.results[result])
        trial.graph.add_edge(*v, sinks.emplace_back(result, trial.graph.add_vertex(true)).second, {one});
    trial.graph.eliminate_all(order);
    std::vector<std::pair<size_t, const Eliminator<KernelAlgebra>::Row*>> rows;
    rows.reserve(sinks.size());
    for (auto [result, sink] : sinks) rows.emplace_back(result, &trial.graph.predecessors(sink));
    return trial.finish(Values(linear.function.results()), rows, 1);
  });
}

KernelDerivative Differentiation::hessian(const Function& kernel, const llvm::BitVector& parameters,
                                          llvm::ArrayRef<Weight> weights) const {
  Linearisation linear = linearise(*this, kernel, parameters, true);
  weigh_curvatures(*this, linear, weights);
  return cheapest([&](EliminationOrder order) {
    Trial trial(*this, linear, parameters.size());
    for (const Curvature& term : linear.curvatures)
      trial.graph.add_curvature(term.a, term.b, term.value, term.is_mixed);
    trial.graph.eliminate_all(order);
    std::vector<std::pair<size_t, const Eliminator<KernelAlgebra>::Row*>> rows;
    for (unsigned parameter : parameters.set_bits()) rows.emplace_back(parameter, &trial.graph.curvatures(parameter));
    return trial.finish({}, rows, 2);
  });
}

}  // namespace scalyc::derive
