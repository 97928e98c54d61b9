#include "chain.h"

#include <llvm/ADT/STLExtras.h>

#include "dataflow_algebra.h"
#include "elimination.h"
#include "structural_zeros.h"

namespace scalyc::derive {

using namespace ir;

namespace {

using Coefficient = DataflowAlgebra::Coefficient;
using KernelEntry = KernelDerivative::Entry;

class Chain {
 public:
  Chain(const Differentiation& context, const Request& request, Dataflow& dataflow, llvm::ArrayRef<Ref> outputs)
      : context_(context),
        request_(request),
        dataflow_(dataflow),
        outputs_(outputs),
        needed_(context.module, dataflow, outputs, Liveness::Checks::Ignore),
        primal_kernels_(dataflow.kernels),
        variables_(request.column_count()),
        zeros_(context.module, dataflow),
        algebra_(context, dataflow),
        graph_(algebra_) {
    for (Vertex v = 0; v < variables_; ++v) graph_.add_vertex(true);
    find_active();
    differentiate_kernels();
    for (size_t instance : active_)
      for_each_slope(instance,
                     [&](Vertex from, Vertex to, const Coefficient& slope) { graph_.add_edge(from, to, slope); });
  }

  std::vector<Nonzero> jacobian() {
    for (const Ref& output : outputs_) {
      Vertex sink = graph_.add_vertex(true);
      if (auto v = vertex(output)) graph_.add_edge(*v, sink, algebra_.one());
    }
    graph_.eliminate_all({});
    std::vector<Nonzero> nonzeros;
    for (size_t row = 0; row < outputs_.size(); ++row)
      for (const auto& [column, value] : graph_.predecessors(vertex_count_ + row))
        if (!algebra_.is_zero(value))
          nonzeros.push_back({{static_cast<int32_t>(row), static_cast<int32_t>(column)}, value.ref});
    return nonzeros;
  }

  std::vector<Nonzero> hessian() {
    add_curvatures(find_adjoints());
    graph_.eliminate_all({});
    std::vector<Nonzero> nonzeros;
    for (Vertex later = 0; later < variables_; ++later)
      for (const auto& [earlier, value] : graph_.curvatures(later)) {
        if (algebra_.is_zero(value)) continue;
        auto high = static_cast<int32_t>(later);
        auto low = static_cast<int32_t>(earlier);
        if (request_.triangle != Triangle::Lower || low == high) nonzeros.push_back({{low, high}, value.ref});
        if (request_.triangle != Triangle::Upper && low != high) nonzeros.push_back({{high, low}, mirrored(value.ref)});
      }
    return nonzeros;
  }

 private:
  using Adjoints = std::vector<Coefficient>;  // by vertex

  KernelId kernel_of(size_t instance) const { return dataflow_.instances[instance].kernel; }

  // Only the variable's elements, and the results of active instances, have one.
  std::optional<Vertex> vertex(const Ref& ref) const {
    if (ref.kind == Ref::Kind::Parameter && ref.source == 0) return ref.index;
    if (!ref.is_result() || !first_vertices_[ref.source]) return std::nullopt;
    const Function& function = primal_kernels_[kernel_of(ref.source)].function;
    return function.result_types[ref.index].is_float() ? std::optional<Vertex>(*first_vertices_[ref.source] + ref.index)
                                                       : std::nullopt;
  }

  void find_active() {
    for (const Kernel& kernel : primal_kernels_)
      active_parameters_.add(llvm::BitVector(kernel.function.parameters().size()));
    first_vertices_.resize(dataflow_.instances.size());
    vertex_count_ = variables_;
    for (size_t instance : needed_.instances.set_bits()) {
      bool is_active = false;
      for (unsigned slot : needed_.parameters[kernel_of(instance)].set_bits())
        if (vertex(dataflow_.inputs(instance)[slot])) {
          active_parameters_[kernel_of(instance)].set(slot);
          is_active = true;
        }
      if (!is_active) continue;
      active_.push_back(instance);
      first_vertices_[instance] = vertex_count_;
      for (size_t slot = 0; slot < dataflow_.function_of(instance).results().size(); ++slot)
        vertex_count_ = graph_.add_vertex(false) + 1;
    }
  }

  // An instance then gives its slopes along with its values.
  void differentiate_kernels() {
    slopes_.resize(primal_kernels_.size());
    for (size_t index = 0; index < primal_kernels_.size(); ++index) {
      KernelId kernel(index);
      if (active_parameters_[kernel].none()) continue;
      KernelDerivative derivative =
          context_.jacobian(primal_kernels_[kernel].function, active_parameters_[kernel], needed_.results[kernel]);
      dataflow_.kernels[kernel].function = std::move(derivative.function);
      slopes_[kernel] = std::move(derivative.entries);
    }
  }

  // An entry that goes straight into the matrix is best stored by its own kernel, even if it is just an input.
  // As a factor it is best read where it is, since the kernel may then not need to run.
  Coefficient coefficient(size_t instance, const KernelEntry& entry, bool is_factor) {
    const Function& function = dataflow_.function_of(instance);
    const Value& value = function[function.results()[entry.slot]];
    if (zeros_.of(instance)[entry.slot]) return {};
    if (value.kind == Value::Kind::Constant) return {Ref::constant(value.payload)};
    if (value.kind == Value::Kind::Parameter && is_factor)
      return {dataflow_.inputs(instance)[value.position], entry.is_gated};
    return {Ref::result(instance, entry.slot), entry.is_gated};
  }

  void for_each_slope(size_t instance, llvm::function_ref<void(Vertex, Vertex, const Coefficient&)> visit) {
    for (const KernelEntry& entry : slopes_[kernel_of(instance)]) {
      std::optional<Vertex> from = vertex(dataflow_.inputs(instance)[entry.column]);
      if (!from) continue;
      Coefficient slope = coefficient(instance, entry, request_.second_order || *from >= variables_);
      if (!algebra_.is_zero(slope)) visit(*from, *first_vertices_[instance] + entry.row, slope);
    }
  }

  Adjoints find_adjoints() {
    // Its own kernels, or they and the chain's would seem to wait for each other.
    DataflowAlgebra algebra(context_, dataflow_);
    Adjoints adjoints(vertex_count_);
    if (auto output = vertex(outputs_[0])) adjoints[*output] = algebra.one();
    for (size_t instance : llvm::reverse(active_))
      for_each_slope(instance, [&](Vertex from, Vertex to, const Coefficient& slope) {
        if (from >= variables_) adjoints[from] = algebra.add_product(adjoints[from], adjoints[to], slope);
      });
    return adjoints;
  }

  // A weight that only some instances have is zero in the others, and there it must hide a nan.
  std::vector<Weight> weights_of(llvm::ArrayRef<size_t> instances, const Adjoints& adjoints) const {
    std::vector<Weight> weights;
    for (unsigned result : needed_.results[kernel_of(instances[0])].set_bits()) {
      bool is_used = false;
      bool is_gated = false;
      for (size_t instance : instances) {
        const Coefficient& adjoint = adjoints[*first_vertices_[instance] + result];
        is_used |= !algebra_.is_zero(adjoint);
        is_gated |= adjoint.is_gated || algebra_.is_zero(adjoint);
      }
      if (is_used) weights.push_back({result, is_gated});
    }
    return weights;
  }

  void add_curvatures(const Adjoints& adjoints) {
    std::map<KernelId, std::vector<size_t>> weighted;
    for (size_t instance : active_) {
      auto own = llvm::ArrayRef(adjoints).slice(*first_vertices_[instance],
                                                primal_kernels_[kernel_of(instance)].function.results().size());
      if (!llvm::all_of(own, [&](const Coefficient& adjoint) { return algebra_.is_zero(adjoint); }))
        weighted[kernel_of(instance)].push_back(instance);
    }
    for (const auto& [primal, instances] : weighted) {
      std::vector<Weight> weights = weights_of(instances, adjoints);
      KernelDerivative derivative =
          context_.hessian(primal_kernels_[primal].function, active_parameters_[primal], weights);
      if (derivative.entries.empty()) continue;
      KernelId kernel = dataflow_.kernels.add({std::move(derivative.function)});
      hessian_kernels_.insert(kernel);
      for (size_t instance : instances) {
        std::vector<Ref> inputs = dataflow_.inputs(instance).vec();
        for (const Weight& weight : weights) inputs.push_back(adjoints[*first_vertices_[instance] + weight.result].ref);
        size_t block = dataflow_.add(kernel, inputs);
        for (const KernelEntry& entry : derivative.entries) {
          std::optional<Vertex> a = vertex(inputs[entry.row]);
          std::optional<Vertex> b = vertex(inputs[entry.column]);
          Coefficient value = coefficient(block, entry, false);
          if (a && b && !algebra_.is_zero(value)) graph_.add_curvature(*a, *b, value, entry.row != entry.column);
        }
      }
    }
  }

  Ref mirrored(Ref ref) const {
    if (ref.is_result() && hessian_kernels_.contains(kernel_of(ref.source))) ++ref.index;
    return ref;
  }

  const Differentiation& context_;
  const Request& request_;
  Dataflow& dataflow_;
  llvm::ArrayRef<Ref> outputs_;
  Liveness needed_;
  decltype(Dataflow::kernels) primal_kernels_;
  Vertex variables_;
  Vertex vertex_count_ = 0;
  std::vector<size_t> active_;
  std::vector<std::optional<Vertex>> first_vertices_;  // by instance
  IdVector<KernelId, llvm::BitVector> active_parameters_;
  IdVector<KernelId, std::vector<KernelEntry>> slopes_;
  std::set<KernelId> hessian_kernels_;
  StructuralZeros zeros_;
  DataflowAlgebra algebra_;
  Eliminator<DataflowAlgebra> graph_;
};

}  // namespace

std::vector<Nonzero> chain_derivatives(const Differentiation& context, const Request& request, Dataflow& dataflow,
                                       llvm::ArrayRef<Ref> outputs) {
  Chain chain(context, request, dataflow, outputs);
  return request.second_order ? chain.hessian() : chain.jacobian();
}

}  // namespace scalyc::derive
