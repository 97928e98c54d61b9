// `evolve` packs its states into a record, and hands its body to a method of runtime/std/evolve.apsi.
#include <llvm/ADT/STLExtras.h>

#include <array>

#include "checker.h"
#include "expressions.h"
#include "modules.h"
#include "operators.h"
#include "specialise.h"
#include "statements.h"
#include "tensors.h"
#include "types.h"

namespace scalyc::check {
namespace {

const syntax::Name& rate_name(Frame& frame, const syntax::Name& state) {
  auto& [text, name] = frame.checker.rate_names[&state];
  if (text.empty()) name = {text = fmt::format("{}'", state.text), state.span};
  return name;
}

bool targets(const syntax::Expr& target, std::string_view name) {
  return std::visit(Overloaded{
                        [&](const syntax::Identifier& identifier) { return identifier.name == name; },
                        [&](const syntax::Index& index) { return targets(*index.base, name); },
                        [&](const syntax::Field& field) { return targets(*field.base, name); },
                        [&](const syntax::Tuple& all) {
                          return llvm::any_of(all.items, [&](auto* item) { return targets(*item, name); });
                        },
                        [](const auto&) { return false; },
                    },
                    target.node);
}

bool always_assigns(const syntax::Block& block, std::string_view name) {
  return llvm::any_of(block, [&](const syntax::Stmt* statement) {
    if (const auto* assignment = std::get_if<syntax::Assign>(&statement->node))
      return targets(*assignment->target, name);
    if (const auto* loop = std::get_if<syntax::For>(&statement->node)) return always_assigns(loop->body, name);
    const auto* branch = std::get_if<syntax::If>(&statement->node);
    return branch && always_assigns(branch->otherwise, name) &&
           llvm::all_of(branch->arms, [&](const auto& arm) { return always_assigns(arm.body, name); });
  });
}

Value zero_like(Frame& frame, Value value) {
  if (auto* record = std::get_if<Group>(&value))
    for (Value& field : record->items) field = zero_like(frame, std::move(field));
  auto zero = [&](Scalar type) { return Number{frame.builder.zero(type), type, frame.units().fresh()}; };
  if (const auto* tensor = value.as<Tensor>())
    return stored(frame, filled(frame, zero(tensor->element), tensor->sizes));
  return value.as<Number>() ? zero(value.as<Number>()->type) : value;
}

// It asks only for the state's shapes.
TypeSpec rate_type(const Value& state) {
  if (const auto* tensor = state.as<Tensor>())
    return {.kind = TypeSpec::Kind::Tensor, .sizes = tensor->sizes, .written = "a tensor like its state"};
  const auto* record = state.as<Group>();
  if (!record) return {};
  TypeSpec type{.kind = TypeSpec::Kind::Record, .labels = record->labels, .written = "a record like its state"};
  for (const Value& field : record->items) type.items.push_back(rate_type(field));
  return type;
}

Value check_rates(Frame& frame, const syntax::Evolve& evolve, const Value& time, const Group& states) {
  declare_let(frame, evolve.time, time, "time");
  std::vector<Binding*> rates;
  for (auto [name, state] : llvm::zip_equal(evolve.states, states.items)) {
    declare_let(frame, name, state, evolve_state_role);
    Form form = var_form(frame, state);
    form.for_each([&](Form& part) {
      if (part.kind != Form::Kind::Group) part.unit = part.unit / *time.unit();
      part.strides.clear();
    });
    rates.push_back(&declare_var(frame, rate_name(frame, name), zero_like(frame, state), form));
    rates.back()->annotation = std::make_shared<const TypeSpec>(rate_type(state));
  }
  check_block(frame, evolve.body);
  Group result{.kind = Group::Kind::Record, .labels = states.labels};
  for (Binding* rate : rates) result.items.push_back(read(frame, *rate));
  return result;
}

std::string_view method_of(Frame& frame, const syntax::Evolve& evolve) {
  const std::vector<std::string_view> methods{"euler", "midpoint", "rk4", "verlet", "rk45"};
  std::string_view method = evolve.method ? evolve.method->text : "rk4";
  if (evolve.method) frame.at(evolve.method->span);
  if (!llvm::is_contained(methods, method))
    throw ModelError(frame.error(ErrorKind::Name, "unknown method '{}'", method)
                         .hint("the methods are euler, midpoint, rk4, verlet and rk45"));
  if (method == "verlet" && evolve.states.size() != 2)
    frame.fail(ErrorKind::Type, "verlet takes two states: a position and its velocity");
  if (evolve.tolerance && method != "rk45") frame.fail(ErrorKind::Type, "only rk45 takes a tolerance");
  return method;
}

// As Floats of a definite width, so that the body is checked once.
Value as_floats(Frame& frame, const Operand& operand) {
  Value value = binary(frame, syntax::Operator::Multiply, operand, {weak_number(frame, 1), operand.span});
  return value.as<Number>() ? strong(frame, *value.as<Number>()) : stored(frame, value);
}

}  // namespace

Value call_rates(Frame& frame, const Known& rates, const Value& time, const Value& state) {
  const auto& [evolve, scope] = std::get<Rates>(*rates);
  std::array<Value, 2> arguments{strong(frame, *time.as<Number>()), state};
  auto body = [&](Frame& inner, std::vector<Value> values) {
    inner.sees_top_level_vars = scope->frame->sees_top_level_vars;
    Nested nested(inner);
    return check_rates(inner, *evolve, values[0], *values[1].as<Group>());
  };
  Routine routine{
      .origin = evolve, .identity = rates, .scope = scope, .mode = frame.mode, .keeps_constants = false, .body = body};
  return call_routine(frame, routine, arguments);
}

void check_evolve(Frame& frame, const syntax::Evolve& evolve) {
  Span whole = frame.span;
  std::string_view method = method_of(frame, evolve);
  Group state{Group::Kind::Record};
  std::vector<std::string_view> labels;
  for (const syntax::Name& name : evolve.states) {
    Operand value = operand(frame, {name.span, syntax::Identifier{name.text}});
    frame.discard([&] { assign_name(frame, name, value); });
    if (!always_assigns(evolve.body, rate_name(frame, name).text))
      frame.fail(ErrorKind::Type, "the body must give {} a value on every path", rate_name(frame, name).text);
    state.items.push_back(as_floats(frame, value));
    labels.push_back(name.text);
  }
  state.labels = make_labels(method == "verlet" ? std::vector<std::string_view>{"position", "velocity"} : labels);

  std::vector<Value> arguments{known(Rates{&evolve, frame.scope}), state};
  Number time{frame.placeholder(Scalar::F64), Scalar::F64, frame.units().fresh()};
  for (const syntax::Expr* text : {evolve.start, evolve.end, evolve.step}) {
    Number number = expect_number(frame, operand(frame, *text), "a time");
    frame.at(text->span);
    number.unit = common_unit(frame, time, number, "mix {} and {} as the times of an evolve");
    promote(frame, number, true);
    arguments.emplace_back(number);
  }
  if (method == "rk45") {
    Number tolerance = evolve.tolerance ? expect_number(frame, operand(frame, *evolve.tolerance), "a tolerance")
                                        : weak_number(frame, frame.float_type() == Scalar::F32 ? 1e-4 : 1e-8);
    require_plain(frame, tolerance.unit, "a tolerance");
    arguments.emplace_back(tolerance);
  }
  frame.at(whole);
  Value last = call_standard(frame, "evolve", method, arguments);
  for (auto [name, value] : llvm::zip_equal(evolve.states, last.as<Group>()->items))
    assign_name(frame, name, {value, name.span});
}

}  // namespace scalyc::check
