#include "calls.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "builtins.h"
#include "derivatives.h"
#include "expressions.h"
#include "gpu.h"
#include "modules.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/interp/interpret.h"
#include "scalyc/transform/transform.h"
#include "specialise.h"
#include "statements.h"
#include "tensors.h"
#include "types.h"

namespace scalyc::check {
namespace {

std::string_view name_of(const syntax::Function& function) {
  return function.name.text.empty() ? "lambda" : function.name.text;
}

// Gives each size name the size that it first stands for in a parameter's type.
void bind_size_names(Frame& frame, const syntax::Function& function, const syntax::Type& type, const Value& value) {
  if (const auto* tuple_type = std::get_if<syntax::TupleType>(&type.node)) {
    if (const auto* items = value.as<Group>())
      for (auto [item_type, item] : llvm::zip(tuple_type->items, items->items))
        bind_size_names(frame, function, *item_type, item);
    return;
  }
  const auto* tensor = value.as<Tensor>();
  for (auto [axis, argument] : llvm::enumerate(std::get<syntax::NamedType>(type.node).arguments)) {
    const auto* name = std::get_if<syntax::Identifier>(&argument->node);
    auto size = name ? std::ranges::find(function.sizes, name->name, &syntax::Name::text) : function.sizes.end();
    if (size == function.sizes.end() || frame.scope->names.contains(size->text)) continue;
    // Where the argument has no such axis, coercing it gives the error.
    declare_let(frame, *size,
                int_number(tensor && axis < tensor->rank() ? tensor->sizes[axis] : frame.placeholder(Scalar::I64)),
                "size name");
  }
}

// Inside the function, a size that has a name is that very value, so that checks against it fold.
void share_sizes(Frame& frame, const syntax::Parameter& parameter, Value& value) {
  auto* tensor = std::get_if<Tensor>(&value);
  const auto* type = tensor && parameter.type ? std::get_if<syntax::NamedType>(&parameter.type->node) : nullptr;
  if (!type) return;
  for (auto [size, argument] : llvm::zip(tensor->sizes, type->arguments)) {
    const auto* name = std::get_if<syntax::Identifier>(&argument->node);
    const Binding* named = name ? frame.scope->names.lookup(name->name) : nullptr;
    if (named && named->role == "size name" && !frame.constant(size)) size = named->value.as<Number>()->id;
  }
}

std::vector<Operand> with_defaults(Frame& frame, std::string_view callee, llvm::ArrayRef<syntax::Parameter> parameters,
                                   std::vector<Argument> arguments) {
  Span call_span = frame.span;
  std::vector<std::string_view> names;
  for (const syntax::Parameter& parameter : parameters) names.push_back(parameter.name.text);
  for (Argument& argument : arguments) argument.value = stored(frame, std::move(argument.value));
  std::vector<Operand> operands;
  for (auto [parameter, given] :
       llvm::zip_equal(parameters, match_arguments(frame, callee, names, names.size(), std::move(arguments)))) {
    if (!given && !parameter.default_value) fail_missing_argument(frame, callee, parameter.name.text);
    operands.push_back(given ? std::move(*given) : operand(frame, *parameter.default_value));
    operands.back().value = stored(frame, std::move(operands.back().value));
    frame.at(call_span);
  }
  return operands;
}

Value construct(Frame& frame, const TypeName& name, std::vector<Argument> arguments) {
  const auto* declared = std::get_if<syntax::Struct>(&name.declaration->node);
  if (!declared) frame.fail(ErrorKind::Type, "only a struct can be called to make a value");
  TypeSpec type = resolve_type(frame, name);
  Nested scope(frame, name.scope);
  Group record{.kind = Group::Kind::Record, .labels = type.labels};
  for (auto [field, field_type, value] : llvm::zip_equal(
           declared->fields, type.items, with_defaults(frame, type.written, declared->fields, std::move(arguments))))
    record.items.push_back(
        without_display(stored(frame, coerce(frame, value, field_type, fmt::format("field '{}'", field.name.text)))));
  return record;
}

PreparedCall prepare_closure(Frame& frame, const Closure& closure, llvm::ArrayRef<Value> values, bool has_rule) {
  const syntax::Function& function = *closure.function;
  auto body = [&](Frame& inner, std::vector<Value> parameters) {
    Nested scope(inner, closure.scope, closure.horizon);
    for (auto [position, size] : llvm::enumerate(function.sizes))
      declare_let(inner, size, parameters[function.parameters.size() + position], "size name");
    for (auto [parameter, value] : llvm::zip_first(function.parameters, parameters)) {
      share_sizes(inner, parameter, value);
      declare_let(inner, parameter.name, std::move(value), "parameter");
    }
    return check_body(inner, function);
  };
  // A Tensor's annotation seldom says everything.
  auto is_open = [](const auto& pair) {
    return !std::get<0>(pair).type || std::holds_alternative<Tensor>(std::get<1>(pair));
  };
  auto variables = llvm::to_vector(llvm::seq<size_t>(has_rule ? values.size() : 0));
  Routine routine{.origin = &function,
                  .identity = std::make_shared<const Static>(closure),
                  .name = name_of(function),
                  .scope = closure.scope,
                  .mode = mode_of(frame, function),
                  .is_standard = frame.checker.sources[function.name.span.file].is_standard,
                  .is_generic = llvm::any_of(llvm::zip_first(function.parameters, values), is_open),
                  .keeps_constants = !has_decorator(function, "cold"),
                  .variables = variables,
                  .is_differentiated = has_rule,
                  .body = body};
  return prepare_call(frame, routine, values);
}

// A maths function of constants is a constant.
Values call_primitive(Frame& frame, const PreparedCall& call) {
  std::vector<interp::Datum> constants;
  for (ValueId argument : call.arguments)
    if (auto bits = frame.function.bits(argument)) constants.push_back({*bits});
  ir::FunctionId callee = call.callee->function;
  if (constants.size() < call.arguments.size()) return frame.builder.call(callee, call.arguments);
  const ir::Module& module = frame.checker.module;
  Values results;
  for (auto [type, result] : llvm::zip_equal(module[callee].result_types, interp::interpret(module, callee, constants)))
    results.push_back(frame.function.constant(type, result.bits));
  return results;
}

// An annotation converts a tensor by copying it, so its owner would not see what the callee writes.
void forbid_lost_writes(Frame& frame, const PreparedCall& call, const Operand& given, const Value& passed) {
  const Specialisation& callee = *call.callee;
  if (!callee.writes_outside || callee.is_active || callee.cycle_head) return;
  if (const auto* group = given.value.as<Group>())
    for (auto [item, passed_item] : llvm::zip_equal(group->items, passed.as<Group>()->items))
      forbid_lost_writes(frame, call, {item, given.span}, passed_item);
  const auto* original = given.value.as<Tensor>();
  const auto* copy = passed.as<Tensor>();
  if (!original || original->element == copy->element) return;
  if (frame.function.definition(original->buffer, Op::Alloc) && frame.function[original->buffer].name.empty()) return;
  analysis::Summaries summaries(frame.checker.module);
  for (auto [leaf, write] : llvm::zip_equal(call.arguments, summaries[callee.function].parameter_writes))
    if (write && leaf == copy->buffer)
      throw ModelError(error(ErrorKind::Type, given.span,
                             fmt::format("this tensor holds {}, so the call would write to a copy of it that holds {}",
                                         ir::name_of(original->element), ir::name_of(copy->element)))
                           .hint("give it the parameter's element type, or leave that out of the annotation")
                           .note(frame.checker.module.locations[*write].span, "written here"));
}

Value call_closure(Frame& frame, const Closure& closure, std::vector<Argument> arguments) {
  Checker& checker = frame.checker;
  const syntax::Function& function = *closure.function;
  std::optional<ir::GpuCall> gpu = gpu_call_of(function);
  Values residents;
  if (gpu)
    for (Argument& argument : arguments) argument.value = without_residence(std::move(argument.value), &residents);
  std::vector<Operand> given;
  std::vector<Value> values = bind_parameters(frame, closure, std::move(arguments), &given);
  auto rule = closure.scope->rules.find(&function);
  bool has_rule = rule != closure.scope->rules.end();
  bool is_standard = checker.sources[function.name.span.file].is_standard;
  bool is_primitive = has_rule && is_standard && mode_of(frame, function).is_maths;
  if (is_primitive) {
    Numbers numbers;
    for (const Value& value : values) numbers.push_back(*value.as<Number>());
    promote(frame, numbers, true);
    for (auto [value, number] : llvm::zip_equal(values, numbers)) value = Number{number.id, number.type};
  }
  bool is_cold = has_decorator(function, "cold");
  PreparedCall call = prepare_closure(frame, closure, values, has_rule);
  for (auto [argument, value] : llvm::zip_first(given, values)) forbid_lost_writes(frame, call, argument, value);
  ir::Function& callee = checker.module[call.callee->function];
  if (has_rule && !callee.derivative)
    checker.pending_rules[call.callee->function] = {rule->second, call.callee, call.forms, function.parameters.size(),
                                                    frame.mode};
  callee.is_cold = is_cold;
  callee.is_primitive = is_primitive;
  if (callee.is_primitive) return instantiate(frame, call.result, call_primitive(frame, call));
  if (gpu && !frame.mode.is_within_gpu) return emit_gpu_call(frame, call, *gpu, residents);
  if (!is_standard || has_rule || is_cold || callee.is_recursive) return emit_call(frame, call);
  // Its run-time errors then point at the user's call.
  note_writes(frame, call);
  return instantiate(frame, call.result,
                     transform::inline_call(frame.builder, callee, call.arguments, transform::Blame::Caller));
}

}  // namespace

void fail_missing_argument(Frame& frame, std::string_view callee, std::string_view parameter) {
  frame.fail(ErrorKind::Type, "{} needs an argument for '{}'", callee, parameter);
}

std::vector<std::optional<Operand>> match_arguments(Frame& frame, std::string_view callee,
                                                    llvm::ArrayRef<std::string_view> parameters, size_t positional,
                                                    std::vector<Argument> arguments) {
  std::vector<std::optional<Operand>> slots(parameters.size());
  for (auto [position, argument] : llvm::enumerate(arguments)) {
    std::string_view name = argument.name.text;
    size_t slot = name.empty() ? position : llvm::find(parameters, name) - parameters.begin();
    if (name.empty() && slot >= positional)
      throw ModelError(frame
                           .error(ErrorKind::Type, "{} takes at most {} argument{}, not {}", callee, positional,
                                  positional == 1 ? "" : "s", arguments.size())
                           .label(argument.span));
    if (slot == parameters.size())
      throw ModelError(error(ErrorKind::Type, argument.name.span, fmt::format("{} has no parameter '{}'", callee, name))
                           .hint(did_you_mean(name, parameters.vec())));
    if (slots[slot])
      throw ModelError(
          error(ErrorKind::Type, argument.name.span, fmt::format("{} gets two arguments for '{}'", callee, name)));
    slots[slot] = Operand{std::move(argument.value), argument.span};
  }
  return slots;
}

std::vector<Value> bind_parameters(Frame& frame, const Closure& closure, std::vector<Argument> arguments,
                                   std::vector<Operand>* given) {
  const syntax::Function& function = *closure.function;
  Span call_span = frame.span;
  Nested scope(frame, closure.scope, closure.horizon);
  std::vector<Operand> operands = with_defaults(frame, name_of(function), function.parameters, std::move(arguments));
  for (auto [parameter, argument] : llvm::zip_equal(function.parameters, operands))
    if (parameter.type) bind_size_names(frame, function, *parameter.type, argument.value);
  for (const syntax::Name& size : function.sizes)
    if (!frame.scope->names.contains(size.text))
      throw ModelError(
          error(ErrorKind::Type, size.span, fmt::format("no parameter has a size that is just '{}'", size.text)));

  std::vector<Value> values;
  Unstated unstated = function.exported ? Unstated::PlainFloats : Unstated::Anything;
  values.reserve(operands.size() + function.sizes.size());
  for (auto [parameter, argument] : llvm::zip_equal(function.parameters, operands)) {
    if (argument.value.as<Nothing>()) fail_expected(frame, argument, "an argument", "a value");
    Value value = argument.value;
    if (parameter.type)
      value = as_non_constant(coerce(frame, argument, resolve_type(frame, *parameter.type, unstated),
                                     fmt::format("argument '{}'", parameter.name.text)));
    values.push_back(without_display(stored(frame, std::move(value))));
  }
  if (given) *given = std::move(operands);
  for (const syntax::Name& size : function.sizes) values.push_back(frame.scope->names.lookup(size.text)->value);
  frame.at(call_span);
  return values;
}

Value call(Frame& frame, const Operand& callee, std::vector<Argument> arguments) {
  Value function = unbundle(frame, callee.value);
  if (const auto* closure = function.as<Closure>()) return call_closure(frame, *closure, std::move(arguments));
  if (const auto* builtin = function.as<const Builtin*>()) return call_builtin(frame, **builtin, std::move(arguments));
  if (const auto* type = function.as<TypeName>()) return construct(frame, *type, std::move(arguments));
  if (function.as<Derivative>()) return call_derivative(frame, std::get<Known>(function), std::move(arguments));
  if (function.as<Rates>()) return call_rates(frame, std::get<Known>(function), arguments[0].value, arguments[1].value);
  fail_expected(frame, callee, "what is called", "a function");
}

Value call(Frame& frame, const Value& callee, llvm::ArrayRef<Value> arguments) {
  std::vector<Argument> positional;
  for (const Value& argument : arguments) positional.push_back({{argument, frame.span}});
  return call(frame, Operand{callee, frame.span}, std::move(positional));
}

}  // namespace scalyc::check
