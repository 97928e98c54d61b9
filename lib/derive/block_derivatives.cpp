// Slopes go forward or backward, whichever has fewer directions. Curvatures take one backward pass more, whatever their
// number: each nonlinear operation feeds its second-order term into a single linear system, which is then transposed.
#include "block_derivatives.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include "activity.h"
#include "colouring.h"
#include "dense_blocks.h"
#include "merge_rewriter.h"
#include "scalyc/transform/transform.h"
#include "transpose.h"

namespace scalyc::derive {

using namespace ir;

namespace {

using Coefficient = KernelAlgebra::Coefficient;
using Tangents = llvm::SmallVector<std::optional<Coefficient>, 4>;

// Of the sum of the chosen results if it is of second order.
std::vector<Entry> find_pattern(Module& module, FunctionId block, llvm::ArrayRef<size_t> active,
                                llvm::ArrayRef<size_t> results, bool second_order) {
  Function wrapper;
  Builder builder(module, wrapper);
  Request request{.extents = {{0, std::ssize(active) - 1}},
                  .output_size = second_order ? 1 : std::ssize(results),
                  .second_order = second_order};
  ValueId variables = builder.parameter(Type::buffer(Scalar::F64));
  Values arguments;
  for (auto [position, parameter] : llvm::enumerate(module[block].parameters())) {
    Type type = module[block].type(parameter);
    const size_t* found = llvm::find(active, position);
    if (found == active.end()) request.extents.push_back({0, -1});
    arguments.push_back(
        found == active.end()
            ? builder.parameter(type)
            : builder.convert(builder.load(variables, builder.integer(found - active.begin())), type.scalar));
  }
  Values values = transform::inline_call(builder, module[block], arguments);
  ValueId output = builder.alloc(Scalar::F64, request.output_size);
  ValueId sum = builder.zero(Scalar::F64);
  for (auto [position, result] : llvm::enumerate(results)) {
    ValueId value = builder.convert(values[result], Scalar::F64);
    builder.store(output, builder.integer(second_order ? 0 : position),
                  second_order ? sum = builder.add(sum, value) : value);
  }
  builder.finish(output);
  request.function = module.functions.add(std::move(wrapper));
  request.triangle = second_order ? Triangle::Upper : Triangle::Full;
  request.layout = Layout::Csr;
  return entries_of(explore_pattern(module, request));
}

// Copies a block with several tangents for each value. The first `forward` of them are directions, and the rest are
// linear systems that will be transposed. If there are `sources`, the last system gets the second-order terms.
class TangentSweep : public MergeRewriter {
 public:
  TangentSweep(const Function& from, Builder& into, const Differentiation& context, const Activity& activity,
               size_t forward, size_t count)
      : MergeRewriter(from, into),
        tangents(from.values.size()),
        context_(context),
        activity_(activity),
        algebra_(into),
        forward_(forward),
        count_(count) {
    for (Tangents& own : tangents) own.resize(count);
  }

  ValueId lowered(ValueId value, size_t direction) {
    const std::optional<Coefficient>& tangent = tangents[value][direction];
    return tangent ? algebra_.lower(*tangent) : builder.zero(context_.type);
  }

  IdVector<ValueId, Tangents> tangents;
  std::map<size_t, std::map<size_t, ValueId>> sources;  // for each curvature, a tangent whose adjoint it will be

 private:
  // A zero in memory may stand for a tangent that does not exist.
  Coefficient from_memory(ValueId tangent, size_t direction) const { return {tangent, false, direction < forward_}; }

  void add_product(std::optional<Coefficient>& sum, const std::optional<Coefficient>& a,
                   const std::optional<Coefficient>& b) {
    if (a && b) sum = sum ? algebra_.add_product(*sum, *a, *b) : algebra_.product(*a, *b);
  }

  // Nested so that, once transposed, each entry takes one product and one sum.
  std::optional<Coefficient> second_order_term(ValueId first, ValueId second) {
    std::optional<Coefficient> term;
    for (const auto& [row, columns] : sources) {
      std::optional<Coefficient> inner;
      for (auto [column, seed] : tangents[first][row] ? columns : std::map<size_t, ValueId>())
        add_product(inner, tangents[second][column], Coefficient{seed});
      add_product(term, tangents[first][row], inner);
    }
    return term;
  }

  void differentiate(const Instruction& instruction) {
    ValueSpan in = instruction.operands;
    auto for_each_partial = [&](llvm::ArrayRef<size_t> positions,
                                llvm::function_ref<void(Tangents&, Coefficient)> visit) {
      for (auto [result, partial] : llvm::zip_equal(
               instruction.results, context_.partials_of(builder, source, instruction, map(in), positions))) {
        builder.float_flags = context_.float_flags;
        if (partial) visit(tangents[result], *partial);
      }
    };
    for (size_t a = 0; a < in.size(); ++a) {
      if (!activity_[in[a]]) continue;
      for_each_partial(a, [&](Tangents& own, Coefficient slope) {
        for (auto [sum, tangent] : llvm::zip_equal(own, tangents[in[a]])) add_product(sum, slope, tangent);
      });
      for (size_t b = 0; b < in.size() && !sources.empty(); ++b)
        if (activity_[in[b]])
          for_each_partial({std::min(a, b), std::max(a, b)}, [&](Tangents& own, Coefficient curvature) {
            add_product(own.back(), curvature, second_order_term(in[a], in[b]));
          });
    }
  }

  void rewrite(const Instruction& instruction) override {
    if (!instruction.regions.empty()) {
      copy_control(instruction);
      return;
    }
    copy(instruction);
    if (!activity_.includes(instruction)) return;
    if (instruction.op < Op::Alloc || instruction.op == Op::Call) {
      differentiate(instruction);
      return;
    }
    for (size_t direction = 0; direction < count_; ++direction) {
      Values operands = map(instruction.operands);
      if (instruction.op != Op::Alloc) operands[0] = lowered(instruction.operands[0], direction);
      if (instruction.op == Op::Store) {
        builder.store(operands[0], operands[1], lowered(instruction.operands[2], direction));
        continue;
      }
      Type type = instruction.op == Op::Load ? context_.type : Type::buffer(context_.type);
      tangents[instruction.result()][direction] = from_memory(builder.emit(instruction.op, type, operands), direction);
    }
  }

  void pack(ValueId merge, ValueId incoming, Values& packed) override {
    packed.push_back(map(incoming));
    for (size_t direction = 0; direction < count_ && activity_[merge]; ++direction)
      packed.push_back(lowered(incoming, direction));
  }

  void unpack(ValueId merge, ValueSpan& packed) override {
    bind(merge, packed.consume_front());
    for (size_t direction = 0; direction < count_ && activity_[merge]; ++direction)
      tangents[merge][direction] = from_memory(packed.consume_front(), direction);
  }

  const Differentiation& context_;
  const Activity& activity_;
  KernelAlgebra algebra_;
  size_t forward_;
  size_t count_;
};

bool may_choose(const Function& block) {
  bool found = false;
  block.walk([&](const Instruction& instruction) {
    found |= instruction.op == Op::Select || instruction.op == Op::Abs || instruction.op == Op::Gate ||
             instruction.op == Op::GateBoth;
  });
  return found;
}

}  // namespace

std::vector<Entry> block_pattern(Module& module, FunctionId block, llvm::ArrayRef<size_t> active) {
  return find_pattern(module, block, active, llvm::to_vector(llvm::seq(module[block].result_types.size())), false);
}

BlockDerivative differentiate_block(const Differentiation& context, FunctionId id, llvm::ArrayRef<size_t> active,
                                    std::vector<Entry> slopes, llvm::ArrayRef<Weight> weights) {
  Module& module = context.module;
  const Function& block = module[id];
  BlockDerivative made{.slopes = std::move(slopes), .is_gated = may_choose(block)};
  if (!weights.empty())
    made.curvatures =
        find_pattern(module, id, active, llvm::map_to_vector(weights, std::mem_fn(&Weight::result)), true);
  bool is_reverse = made.curvatures.empty() && 3 * block.results().size() < 2 * active.size();

  Function function;
  Builder builder(module, function);
  builder.float_flags = context.float_flags;
  Values arguments;
  for (ValueId parameter : block.parameters()) arguments.push_back(builder.parameter(block.type(parameter)));
  Values factors;
  while (factors.size() < weights.size()) factors.push_back(builder.parameter(context.type));
  size_t first_tangent = function.parameters().size();

  Activity activity(module, block,
                    llvm::map_to_vector(active, [&](size_t position) { return block.parameters()[position]; }));
  size_t forward = is_reverse ? 0 : active.size();
  TangentSweep sweep(block, builder, context, activity, forward,
                     is_reverse ? block.results().size() : forward + (made.curvatures.empty() ? 0 : 1));
  auto tangents_of = [&](size_t column) -> Tangents& { return sweep.tangents[block.parameters()[active[column]]]; };
  for (size_t column = 0; column < forward; ++column) tangents_of(column)[column] = {builder.real(1, context.type)};
  for (Entry entry : is_reverse ? made.slopes : made.curvatures) {
    ValueId seed = builder.parameter(context.type);
    if (is_reverse)
      tangents_of(entry.column)[entry.row] = {seed};
    else
      sweep.sources[entry.row][entry.column] = seed;
  }
  Values results = sweep.rewrite_region(block.body, arguments);
  if (!is_reverse)
    for (Entry entry : made.slopes) results.push_back(sweep.lowered(block.results()[entry.row], entry.column));

  builder.float_flags = context.float_flags;
  ValueId objective = builder.zero(context.type);
  for (size_t row = 0; row < block.results().size() && is_reverse; ++row)
    objective = builder.add(objective, sweep.lowered(block.results()[row], row));
  for (auto [weight, factor] : llvm::zip_equal(weights, factors))
    if (!made.curvatures.empty())
      objective = builder.add(objective, builder.apply(weight.is_gated ? Op::Gate : Op::Multiply, factor,
                                                       sweep.lowered(block.results()[weight.result], forward)));
  bool is_transposed = function.parameters().size() > first_tangent;
  if (is_transposed) results.push_back(objective);
  builder.finish(results);
  if (is_transposed) function = transpose(module, std::move(function), first_tangent, context.float_flags, false);
  function.name = dense_block_name;
  function.is_pure = true;
  made.function = module.functions.add(std::move(function));
  return made;
}

}  // namespace scalyc::derive
