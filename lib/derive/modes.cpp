#include "scalyc/derive/modes.h"

#include <llvm/ADT/STLExtras.h>

#include "linearise.h"
#include "prepare.h"
#include "scalyc/transform/transform.h"
#include "transpose.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// Tensors up to this size become scalars. It is fixed, since it decides how derivatives round.
constexpr int64_t max_trips = 16;

// The function with its tangents, as a new one whose parameters stand for the caller's values.
class Linearised {
 public:
  Linearised(Builder& caller, const Call& call)
      : builder(caller.module(), function),
        caller_(caller),
        call_(call),
        context_(caller.module(), {caller.float_flags, call.span, true, call.is_silent,
                                   [&](Function& other) { inline_and_simplify(caller.module(), other, max_trips); }}),
        primal_(context_.prepared(call.function)),
        activity_(caller.module(), primal_, seeds()) {
    forbid_writes_to_arguments(caller.module(), call.function, call.span);
    builder.location = caller.location;
    for (auto [parameter, argument] : llvm::zip_equal(primal_.parameters(), call.arguments)) {
      duals_.values.push_back(import(argument.value));
      duals_.tangents.push_back(activity_[parameter] && !argument.is_variable ? zero_shadow(argument) : ValueId());
    }
  }

  ValueId import(ValueId value) {
    if (auto bits = caller_.function().bits(value)) return function.constant(caller_.type(value), *bits);
    arguments.push_back(value);
    return builder.parameter(caller_.type(value));
  }

  // Asks for each variable's tangent, and says whether a branch or a loop chooses it among other buffers.
  Duals emit(llvm::function_ref<ValueId(const Argument&, bool)> tangent_of) {
    for (auto [parameter, argument, tangent] : llvm::zip_equal(primal_.parameters(), call_.arguments, duals_.tangents))
      if (argument.is_variable) tangent = tangent_of(argument, activity_.is_merged(parameter));
    Duals results = context_.emit(builder, primal_, activity_, duals_);
    for (auto [value, tangent] : llvm::zip_equal(results.values, results.tangents))
      if (!tangent) tangent = is_float(builder.type(value).scalar) ? builder.zero(builder.type(value)) : value;
    return results;
  }

  Values call(Function made) {
    made.name = "derivative";
    return caller_.call(caller_.module().functions.add(std::move(made)), arguments);
  }

  Function function;
  Builder builder;
  Values arguments;

 private:
  Values seeds() const {
    Values found;
    for (auto [parameter, argument] : llvm::zip_equal(primal_.parameters(), call_.arguments))
      if (argument.is_variable) found.push_back(parameter);
    for (ValueId result : primal_.results())
      if (primal_.type(result).is_buffer) found.push_back(result);
    return found;
  }

  ValueId zero_shadow(const Argument& argument) {
    ValueId zeros = zeroed_buffer(builder, caller_.type(argument.value).scalar, import(argument.count));
    return builder.view(zeros, builder.apply(Op::Negate, import(argument.first)));
  }

  Builder& caller_;
  const Call& call_;
  Linearisations context_;
  const Function& primal_;
  Activity activity_;
  Duals duals_;
};

void forbid_recursion(const Module& module, const Function& function, size_t first_tangent, Span request) {
  Activity linear(module, function, function.parameters().drop_front(first_tangent));
  function.walk([&](const Instruction& instruction) {
    if (instruction.op == Op::Call && (linear.any(instruction.operands) || linear.any(instruction.results)))
      fail_derivative(module, instruction, request,
                      "reverse mode cannot go through recursion to a depth that is not known at compile time",
                      "write it as a loop, or use jvp or jacobian");
  });
}

}  // namespace

Values forward(Builder& builder, const Call& call) {
  Linearised linear(builder, call);
  linear.builder.finish(
      linear.emit([&](const Argument& variable, bool) { return linear.import(variable.direction); }).tangents);
  transform::remove_dead_code(builder.module(), linear.function);
  return linear.call(std::move(linear.function));
}

Values reverse(Builder& builder, const Call& call) {
  Linearised linear(builder, call);
  Builder& inner = linear.builder;
  size_t first_tangent = linear.function.parameters().size();
  auto [values, tangents] = linear.emit([&](const Argument& variable, bool is_merged) {
    Type type = builder.type(variable.value);
    ValueId tangent = inner.parameter(type);
    if (!type.is_buffer) return tangent;
    linear.arguments.push_back(variable.count);
    ValueId count = inner.parameter(Scalar::I64);
    linear.function.values[count].range = builder.range(variable.count);
    if (!is_merged) return tangent;
    if (auto constant = builder.function().integer(variable.count)) count = inner.integer(*constant);
    ValueId own = inner.alloc(type.scalar, count);
    inner.for_each(count, [&](ValueId i) { inner.store(own, i, inner.load(tangent, i)); }, {.independent = true});
    return own;
  });
  inner.finish({values[0], tangents[0]});
  forbid_recursion(builder.module(), linear.function, first_tangent, call.span);
  return linear.call(
      transpose(builder.module(), std::move(linear.function), first_tangent, builder.float_flags, call.has_heap));
}

}  // namespace scalyc::derive
