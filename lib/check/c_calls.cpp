#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "c_imports.h"
#include "specialise.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

bool writes_through(const CType& type) { return type.is_pointer && !type.points_to_const; }

// A float never becomes an integer unasked, nor a number a Bool.
bool converts(Scalar from, Scalar to) {
  return to == Scalar::Bool ? from == Scalar::Bool : ir::is_float(to) || !ir::is_float(from);
}

[[noreturn]] void fail_type(Frame& frame, const Operand& given, std::string_view role, const CType& type) {
  frame.fail(ErrorKind::Type, "{} is a {} in C, so it cannot be {}{}", role, type.spelling,
             describe(frame, given.value),
             given.value.as<Tensor>() ? fmt::format(" that holds {}", name_of(given.value.as<Tensor>()->element)) : "");
}

// The argument with the parameter's type, as far as the language has that type.
Value fit_argument(Frame& frame, const Operand& given, const CParameter& parameter, std::string_view role) {
  const CType& type = parameter.type;
  frame.at(given.span);
  const auto* tensor = given.value.as<Tensor>();
  const auto* number = given.value.as<Number>();
  bool fits = !type.is_pointer ? number && converts(number->type, type.scalar)
                               : tensor && (writes_through(type) ? tensor->element == type.scalar
                                                                 : converts(tensor->element, type.scalar));
  if (!fits) fail_type(frame, given, role, type);
  require_plain(frame, *given.value.unit(), "a C function");
  if (number) return ir::is_float(type.scalar) ? convert(frame, *number, type.scalar) : *number;
  ValueId count = element_count(frame, tensor->sizes);
  std::string shortage = fmt::format("{} needs at least {} elements", role, parameter.least_count);
  if (frame.constant(count).value_or(INT64_MAX) < parameter.least_count) frame.fail(ErrorKind::Shape, "{}", shortage);
  frame.require(frame.builder.less_equal(frame.integer(parameter.least_count), count), ErrorKind::Shape, shortage);
  return stored(frame, convert_elements(frame, *tensor, type.scalar));
}

// An Int holds only half of what a uint64_t does.
void require_common_range(Frame& frame, ValueId number, const CType& type) {
  if (type.scalar == Scalar::I64 && type.is_unsigned && frame.mode.is_checked())
    frame.require(frame.builder.less_equal(frame.integer(0), number), ErrorKind::Overflow,
                  fmt::format("the number does not fit in both an Int and a {}", type.spelling));
}

ir::FunctionId declaration_of(ir::Module& module, const CFunction& function) {
  llvm::SmallVector<ir::Type> parameters;
  std::vector<bool> only_reads;
  for (const CParameter& parameter : function.parameters) {
    const CType& type = parameter.type;
    parameters.push_back(type.is_pointer ? ir::Type::buffer(type.scalar) : ir::Type(type.scalar));
    only_reads.push_back(!writes_through(type));
  }
  llvm::SmallVector<ir::Type> results;
  if (function.result) results.push_back(function.result->scalar);
  ir::FunctionId id = module.external(function.symbol, parameters, results);
  module[id].only_reads = std::move(only_reads);
  return id;
}

// C sees consecutive elements, so a strided view goes by way of a copy.
Value emit_c_call(Frame& frame, const CFunction& function, llvm::ArrayRef<Value> values) {
  Values arguments;
  std::vector<std::pair<Tensor, Tensor>> copied_back;
  for (auto [parameter, value] : llvm::zip_equal(function.parameters, values)) {
    if (const auto* tensor = value.as<Tensor>()) {
      Tensor passed = tensor->strides.empty() ? *tensor : copy_of(frame, *tensor);
      arguments.push_back(passed.buffer);
      if (!writes_through(parameter.type)) continue;
      ++frame.writes;
      ++frame.outside_writes;
      if (!tensor->strides.empty()) copied_back.emplace_back(*tensor, passed);
    } else {
      arguments.push_back(cast(frame, *value.as<Number>(), parameter.type.scalar));
      require_common_range(frame, arguments.back(), parameter.type);
    }
  }
  Values results = frame.builder.call(declaration_of(frame.checker.module, function), arguments);
  for (const auto& [original, copy] : copied_back) write_elements(frame, original, copy);
  if (!function.result) return Nothing();
  require_common_range(frame, results[0], *function.result);
  Scalar type = function.result->scalar;
  return ir::is_integer(type) ? int_number(frame.builder.convert(results[0], Scalar::I64)) : Number{results[0], type};
}

// The call gets a function of its own, for the rule to belong to.
Value call_with_rule(Frame& frame, const CBuiltin& builtin, llvm::ArrayRef<Value> values) {
  Span span = frame.span;
  auto body = [&](Frame& inner, const std::vector<Value>& parameters) {
    inner.at(span);
    return emit_c_call(inner, *builtin.function, parameters);
  };
  auto variables = llvm::to_vector(llvm::seq(values.size()));
  PreparedCall call = prepare_call(frame,
                                   {.origin = builtin.function,
                                    .identity = std::make_shared<const Static>(static_cast<const Builtin*>(&builtin)),
                                    .name = builtin.name,
                                    .scope = builtin.rule->scope,
                                    .mode = frame.mode,
                                    .variables = variables,
                                    .is_differentiated = true,
                                    .body = body},
                                   values);
  Checker& checker = frame.checker;
  if (!checker.module[call.callee->function].derivative)
    checker.pending_rules[call.callee->function] = {*builtin.rule, call.callee, call.forms, values.size(), frame.mode};
  return emit_call(frame, call);
}

}  // namespace

Value call_c_function(Frame& frame, const BuiltinCall& call) {
  const auto& builtin = *static_cast<const CBuiltin*>(call.builtin);
  const CFunction& function = *builtin.function;
  if (!function.obstacle.empty())
    throw ModelError(frame.error(ErrorKind::Type, "a model cannot call {}: {}", function.name, function.obstacle)
                         .hint("wrap it in a C function over numbers and pointers to numbers"));
  Span span = frame.span;
  std::vector<Value> values;
  for (auto [parameter, name, given] : llvm::zip_equal(function.parameters, call.parameters, call.slots))
    values.push_back(fit_argument(frame, *given, parameter, fmt::format("parameter '{}' of {}", name, function.name)));
  frame.at(span);
  return builtin.rule ? call_with_rule(frame, builtin, values) : emit_c_call(frame, function, values);
}

}  // namespace scalyc::check
