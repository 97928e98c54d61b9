#include "differentiate.h"

#include <llvm/ADT/STLExtras.h>

#include "derivatives.h"
#include "gpu.h"
#include "modules.h"
#include "parts.h"

namespace scalyc::check {
namespace {

using Kind = Derivative::Kind;

Value as_floats(Frame& frame, const Value& part) {
  bool is_float = ir::is_float(element_of(part)) && !(part.as<Number>() && part.as<Number>()->is_weak);
  return with_element(frame, part, is_float ? element_of(part) : frame.float_type());
}

// The Ints and Bools of a record stay as they are, and have no derivative.
Value as_variable(Frame& frame, const Value& value) {
  if (value.is_numeric()) return as_floats(frame, value);
  if (value.as_group(Group::Kind::Bundle) || parts_of(value).empty())
    fail_expected(frame, {value, frame.span}, "what a derivative is taken with respect to",
                  "a number, a tensor or a record");
  return map_parts(value,
                   [&](const Value& part) { return ir::is_float(element_of(part)) ? as_floats(frame, part) : part; });
}

// One value, or a tuple if `wrt` was one.
Value variables_of(const Derivative& derivative, llvm::ArrayRef<Value> arguments) {
  std::vector<Value> variables;
  variables.reserve(derivative.wrt.size());
  for (size_t position : derivative.wrt) variables.push_back(arguments[position]);
  return derivative.is_several ? tuple(std::move(variables)) : variables[0];
}

// Gives a direction or weights the element types and sizes of `like`, whose structure they must have.
Value fit_seed(Frame& frame, const Value& seed, const Value& like, std::string_view role) {
  auto mismatch = [&] {
    return fmt::format("{} must be {}, not {}", role, describe(frame, like), describe(frame, seed));
  };
  if (seed.is_numeric() && like.is_numeric()) {
    if (sizes_of(seed).size() != sizes_of(like).size()) frame.fail(ErrorKind::Shape, "{}", mismatch());
    for (auto [given, wanted] : llvm::zip_equal(sizes_of(seed), sizes_of(like)))
      require_same_size(frame, given, wanted, mismatch);
    bool is_any = seed.as<Number>() && fits_any_unit(frame, *seed.as<Number>());
    return with_unit(ir::is_float(element_of(like)) ? with_element(frame, seed, element_of(like)) : seed,
                     is_any ? frame.units().fresh() : *seed.unit());
  }
  if (seed.as<Sparse>() && like.as<Sparse>() && *seed.as<Sparse>()->pattern == *like.as<Sparse>()->pattern)
    return fit_seed(frame, seed.as<Sparse>()->values, like.as<Sparse>()->values, role);
  const auto* given = seed.as<Group>();
  const auto* wanted = like.as<Group>();
  if (!given || !wanted || given->kind != wanted->kind || given->items.size() != wanted->items.size() ||
      (wanted->labels && *given->labels != *wanted->labels))
    frame.fail(ErrorKind::Type, "{}", mismatch());
  Group fitted = *given;
  for (auto [item, item_like] : llvm::zip_equal(fitted.items, wanted->items))
    item = fit_seed(frame, item, item_like, role);
  return fitted;
}

// The unit that `unit_of` gives for each pair of parts.
Unit shared_unit(Frame& frame, const Value& seed, const Value& like, std::string_view rule,
                 llvm::function_ref<Unit(const Unit&, const Unit&)> unit_of) {
  Unit shared = frame.units().fresh();
  for (auto [given, wanted] : llvm::zip_equal(parts_of(seed), parts_of(like)))
    if (ir::is_float(element_of(wanted)) && !frame.units().unify(shared, unit_of(*given.unit(), *wanted.unit())))
      frame.fail(ErrorKind::Unit, "{}", rule);
  return shared;
}

derive::Call describe_call(Frame& frame, const Derivative& derivative, const PreparedCall& call) {
  return {call.callee->function, describe_arguments(frame, call, derivative.wrt), frame.span, frame.checker.has_heap,
          derivative.is_silent};
}

// The float parts of the variables, in the order of the parameters. `items` has one value for each of `wrt`.
std::vector<Value*> in_parameter_order(const Derivative& derivative, std::vector<std::vector<Value>>& items) {
  std::map<size_t, std::vector<Value>*> sorted;
  for (auto [position, parts] : llvm::zip_equal(derivative.wrt, items)) sorted[position] = &parts;
  std::vector<Value*> ordered;
  for (auto [_, parts] : sorted)
    for (Value& part : *parts) ordered.push_back(&part);
  return ordered;
}

std::vector<std::vector<Value>> parts_by_variable(const Derivative& derivative, const Value& like_variables) {
  std::vector<std::vector<Value>> items;
  for (const Value& item : derivative.is_several ? llvm::ArrayRef(like_variables.as<Group>()->items) : like_variables)
    items.push_back(parts_of(item));
  return items;
}

Value forward(Frame& frame, const Derivative& derivative, llvm::ArrayRef<Value> arguments) {
  Value variables = variables_of(derivative, arguments);
  Value direction = fit_seed(frame, arguments.back(), variables, "the direction");
  Unit scale = shared_unit(frame, direction, variables, "each field of a direction must have the unit of its variable",
                           [](const Unit& given, const Unit& variable) { return given / variable; });
  PreparedCall source = prepare_source(
      frame, derivative, arguments.drop_back(),
      [&](Frame& inner, const std::vector<Value>& own) { return chosen_result(inner, derivative, own); });
  derive::Call call = describe_call(frame, derivative, source);
  auto steps = parts_by_variable(derivative, direction);
  auto points = parts_by_variable(derivative, variables);
  auto next = call.arguments.begin();
  for (auto [step, point] :
       llvm::zip_equal(in_parameter_order(derivative, steps), in_parameter_order(derivative, points))) {
    if (!ir::is_float(element_of(*point))) continue;
    next = std::ranges::find(next, call.arguments.end(), true, &derive::Argument::is_variable);
    (next++)->direction = step->as<Number>() ? step->as<Number>()->id : step->as<Tensor>()->buffer;
  }
  return map_parts(instantiate(frame, source.result, derive::forward(frame.builder, call)),
                   [&](const Value& part) { return with_unit(part, *part.unit() * scale); });
}

Number weighted_sum(Frame& frame, const Value& given, const Value& result) {
  Value weights = fit_seed(frame, given, result, "the weights");
  Number sum{.type = Scalar::F32,
             .unit = shared_unit(frame, weights, result, "each weight times its field of the result must have one unit",
                                 [](const Unit& weight, const Unit& field) { return weight * field; })};
  for (const Value& part : parts_of(result)) sum.type = wider(sum.type, element_of(part));
  ir::Builder& builder = frame.builder;
  auto add = [&](ValueId total, ValueId weight, ValueId term) {
    return builder.add(total, builder.convert(builder.apply(Op::Gate, weight, term), sum.type));
  };
  sum.id = builder.zero(sum.type);
  for (auto [weight, term] : llvm::zip_equal(parts_of(weights), parts_of(result))) {
    const auto* tensor = term.as<Tensor>();
    if (!tensor) {
      sum.id = add(sum.id, weight.as<Number>()->id, term.as<Number>()->id);
      continue;
    }
    sum.id =
        builder.loop(frame.integer(0), element_count(frame, tensor->sizes), sum.id, [&](ValueId i, ValueSpan total) {
          ValueId factor = element_at(frame, *weight.as<Tensor>(), i);
          return Values{add(total[0], factor, element_at(frame, *tensor, i))};
        })[0];
  }
  return sum;
}

Value reverse(Frame& frame, const Derivative& derivative, llvm::ArrayRef<Value> arguments) {
  PreparedCall source =
      prepare_source(frame, derivative, arguments, [&](Frame& inner, std::vector<Value> own) -> Value {
        if (derivative.kind != Kind::Reverse) return chosen_result(inner, derivative, own);
        return weighted_sum(inner, own.back(), chosen_result(inner, derivative, llvm::ArrayRef(own).drop_back()));
      });
  Values results = derive::reverse(frame.builder, describe_call(frame, derivative, source));
  ValueSpan rest = results;
  Value value = instantiate(frame, source.result, rest.consume_front());
  Value variables = variables_of(derivative, arguments);
  auto slopes = parts_by_variable(derivative, variables);
  for (Value* part : in_parameter_order(derivative, slopes)) {
    if (!ir::is_float(element_of(*part))) {
      *part = zero_like(frame, *part);
      continue;
    }
    (part->as<Number>() ? std::get<Number>(*part).id : std::get<Tensor>(*part).buffer) = rest.consume_front();
    *part = with_unit(*part, *value.unit() / *part->unit());
  }
  std::vector<Value> parts;
  for (const std::vector<Value>& item : slopes) llvm::append_range(parts, item);
  Value gradient = from_parts(variables, parts);
  return derivative.kind == Kind::ValueAndGradient ? tuple({value, gradient}) : gradient;
}

Value matrices(Frame& frame, const Derivative& derivative, const std::vector<Value>& arguments) {
  std::vector<Value> made;
  for (size_t position : derivative.wrt) {
    Derivative single = derivative;
    single.wrt = {position};
    single.is_several = false;
    made.push_back(derivative_matrix(frame, single, arguments));
  }
  return derivative.is_several ? tuple(std::move(made)) : made[0];
}

Routine routine_for(Frame& frame, const Derivative& derivative, llvm::ArrayRef<size_t> variables) {
  const Closure* closure = closure_of(*derivative.function);
  Mode mode = closure ? mode_of(frame, *closure->function) : frame.mode;
  mode.is_within_gpu = frame.mode.is_within_gpu;
  return {.origin = derivative.function.get(),
          .identity = std::make_shared<const Static>(derivative),
          .scope = closure ? closure->scope : frame.scope,
          .mode = mode,
          .variables = variables};
}

}  // namespace

size_t choose(Frame& frame, const Choice& choice, llvm::ArrayRef<std::string> names, std::string_view what) {
  if (const auto* position = std::get_if<int64_t>(&choice)) {
    if (*position < 0 || std::cmp_greater_equal(*position, names.size()))
      frame.fail(ErrorKind::Type, "the function has no {} {}", what, *position);
    return *position;
  }
  const auto& name = std::get<std::string>(choice);
  if (const auto* found = llvm::find(names, name); found != names.end()) return found - names.begin();
  throw ModelError(frame.error(ErrorKind::Name, "the function has no {} '{}'", what, name)
                       .hint(did_you_mean(name, {names.begin(), names.end()})));
}

Value chosen_result(Frame& frame, const Derivative& derivative, llvm::ArrayRef<Value> arguments) {
  Span span = frame.span;
  Value result = call(frame, derivative.function, arguments);
  frame.at(span);
  const Group* several = result.as_group(Group::Kind::Tuple);
  if (derivative.of) {
    size_t count = several ? several->items.size() : 1;
    size_t position = choose(frame, *derivative.of,
                             llvm::ArrayRef(result_names(*derivative.function, count)).take_front(count), "result");
    if (several) result = Value(several->items[position]);
  } else if (several && !derivative.takes_seed()) {
    frame.fail(ErrorKind::Type, "the function has several results: pick one with of=");
  }
  bool needs_scalar = derivative.kind <= Kind::ValueAndGradient || derivative.is_second_order();
  if (needs_scalar && !result.as<Number>())
    throw ModelError(frame
                         .error(ErrorKind::Type, "a {} needs a scalar result, not {}",
                                derivative.is_second_order() ? "Hessian" : "gradient", describe(frame, result))
                         .hint(derivative.is_second_order() ? "" : "use jacobian or vjp"));
  if (result.as_group(Group::Kind::Bundle) || parts_of(result).empty())
    fail_expected(frame, {result, span}, "the result that is differentiated", "a number, a tensor or a record");
  return map_parts(result, [&](const Value& part) { return as_floats(frame, part); });
}

Value sample(Frame& frame, llvm::function_ref<Value()> make) {
  Value made;
  ir::RegionId region = frame.builder.new_region();
  frame.builder.build_in(region, [&] { made = make(); });
  if (!form_of(frame, made).has_fixed_size()) frame.builder.splice(region);
  return made;
}

PreparedCall prepare_source(Frame& frame, Derivative derivative, llvm::ArrayRef<Value> arguments,
                            llvm::function_ref<Value(Frame&, std::vector<Value>)> body) {
  Span span = frame.span;
  derivative.is_source = true;
  Routine routine = routine_for(frame, derivative, derivative.wrt);
  routine.is_differentiated = true;
  routine.body = body;
  PreparedCall source = prepare_call(frame, routine, arguments);
  std::vector<ir::FunctionId> callees = frame.checker.module.reachable(source.callee->function);
  if (source.callee->awaits_recursion ||
      llvm::any_of(frame.checker.active, [&](auto* open) { return llvm::is_contained(callees, open->function); }))
    frame.fail(ErrorKind::Type, "a function cannot call its own derivative");
  check_rules(frame, source.callee->function);
  frame.at(span);
  keep_off_the_gpu(frame, source);
  return source;
}

std::vector<derive::Argument> describe_arguments(Frame& frame, const PreparedCall& call,
                                                 llvm::ArrayRef<size_t> variables) {
  std::vector<Form> forms = all_forms(call);
  std::vector<derive::Argument> arguments;
  for (auto [position, form] : llvm::enumerate(forms))
    form.for_each([&](const Form& part) {
      if (part.kind != Form::Kind::Tensor && (part.kind != Form::Kind::Number || part.constant)) return;
      size_t first = arguments.size();
      Value value = instantiate(frame, part, [&](ir::Type) {
        return arguments.emplace_back(derive::Argument{call.arguments[arguments.size()]}).value;
      });
      derive::Argument& argument = arguments[first];
      argument.is_variable = ir::is_float(part.element) && llvm::is_contained(variables, position);
      if (const auto* tensor = value.as<Tensor>()) std::tie(argument.first, argument.count) = reach_of(frame, *tensor);
    });
  return arguments;
}

Value differentiate(Frame& frame, const Derivative& derivative, std::vector<Value> arguments) {
  for (size_t position : derivative.wrt) arguments[position] = as_variable(frame, arguments[position]);
  auto body = [&](Frame& inner, const std::vector<Value>& own) {
    if (derivative.kind == Kind::Forward) return forward(inner, derivative, own);
    return derivative.kind <= Kind::ValueAndGradient || derivative.kind == Kind::Reverse
               ? reverse(inner, derivative, own)
               : matrices(inner, derivative, own);
  };
  Routine routine = routine_for(frame, derivative, derivative.wrt);
  routine.body = body;
  return call_routine(frame, routine, arguments);
}

Value sample_seed(Frame& frame, const Derivative& derivative, llvm::ArrayRef<Value> arguments) {
  if (derivative.kind == Kind::Forward)
    return sample(frame, [&] { return as_variable(frame, variables_of(derivative, arguments)); });
  return map_parts(sample(frame, [&] { return chosen_result(frame, derivative, arguments); }),
                   [](const Value& part) { return with_unit(part, Unit() / *part.unit()); });
}

}  // namespace scalyc::check
