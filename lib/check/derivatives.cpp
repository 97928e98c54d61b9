#include "derivatives.h"

#include <fmt/ranges.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "builtins.h"
#include "operators.h"
#include "specialise.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

size_t choose(Frame& frame, const Choice& choice, llvm::ArrayRef<syntax::Parameter> named, size_t count,
              std::string_view what) {
  if (const auto* position = std::get_if<int64_t>(&choice)) {
    if (*position < 0 || std::cmp_greater_equal(*position, count))
      frame.fail(ErrorKind::Type, "the function has no {} {}", what, *position);
    return *position;
  }
  std::vector<std::string_view> names;
  for (const syntax::Parameter& candidate : named) names.push_back(candidate.name.text);
  const auto& name = std::get<std::string>(choice);
  if (auto found = llvm::find(names, name); found != names.end()) return found - names.begin();
  throw ModelError(
      frame.error(ErrorKind::Name, "the function has no {} '{}'", what, name).hint(did_you_mean(name, names)));
}

Value chosen_result(Frame& frame, const Derivative& derivative, const syntax::Function& function, const Value& result) {
  const Group* several = result.as_group(Group::Kind::Tuple);
  if (several && !derivative.of) frame.fail(ErrorKind::Type, "the function has several results: pick one with of=");
  size_t position =
      choose(frame, derivative.of.value_or(0), function.named_results, several ? several->items.size() : 1, "result");
  const Value& chosen = several ? several->items[position] : result;
  if (derivative.second_order && !chosen.as<Number>())
    frame.fail(ErrorKind::Type, "a Hessian needs a scalar result, not {}", describe(frame, chosen));
  return chosen;
}

// As one contiguous vector of floats, whose size is known.
Tensor as_vector(Frame& frame, const Value& value) {
  if (!value.is_numeric() && !value.as_group(Group::Kind::Record))
    fail_expected(frame, {value, frame.span}, "each side of a derivative", "a number, a tensor or a record");
  flat_size(frame, form_of(frame, value));
  Tensor vector =
      value.as<Tensor>() ? flattened(frame, *value.as<Tensor>()) : flatten_record(frame, {value, frame.span});
  vector.unit = {};
  return stored(frame, ir::is_float(vector.element) ? vector : convert_elements(frame, vector, frame.float_type()));
}

void check_rule(Frame& frame, ir::FunctionId function, const Checker::PendingRule& pending) {
  Span span = pending.rule.function->name.span;
  frame.at(span);
  std::vector<Value> parameters;
  for (const Form& form : pending.parameters) {
    if (form.kind != Form::Kind::Number || pending.has_captures)
      frame.unsupported("a @derivative of a function that takes or captures more than numbers");
    parameters.push_back(instantiate(frame, form, [&](ir::Type type) { return frame.placeholder(type); }));
  }
  std::vector<Argument> arguments;
  for (const Value& parameter : parameters) arguments.push_back({{parameter, span}});
  for (const Value& parameter : parameters)
    if (parameter.as<Number>()->is_float()) arguments.push_back({{parameter, span}});
  llvm::SaveAndRestore mode(frame.mode, pending.mode);
  PreparedCall rule =
      prepare_closure(frame, pending.rule, bind_parameters(frame, pending.rule, std::move(arguments)), false);
  ir::Module& module = frame.checker.module;
  if (!rule.callee->lessons.captures.empty()) frame.unsupported("a @derivative that captures run-time values");
  if (module[rule.callee->function].result_types != module[function].result_types)
    frame.fail(ErrorKind::Type, "a @derivative must give a tangent for each number that its function gives");
  module[function].derivative = rule.callee->function;
}

// Rules call functions that have rules of their own.
void check_rules(Frame& frame, ir::FunctionId root) {
  Checker& checker = frame.checker;
  llvm::DenseSet<ir::FunctionId> seen;
  for (std::vector<ir::FunctionId> roots{root}; !roots.empty();)
    for (ir::FunctionId function : checker.module.reachable(std::exchange(roots, {}))) {
      if (!seen.insert(function).second) continue;
      if (checker.pending_rules.contains(function) && !checker.module[function].derivative)
        frame.discard([&] { check_rule(frame, function, Checker::PendingRule(checker.pending_rules[function])); });
      if (checker.module[function].derivative) roots.push_back(checker.module[function].derivative);
    }
}

// The indices that each of the call's buffers has, counted from its first element.
std::vector<ir::Range> parameter_extents(Frame& frame, const PreparedCall& call) {
  std::vector<Form> forms = call.forms;
  for (const Binding* binding : call.callee->lessons.captures) forms.push_back(captured_form(*binding));
  std::vector<ir::Range> extents;
  for (Form& form : forms)
    form.for_each([&](Form& part) {
      if (part.kind == Form::Kind::Number && !part.constant) extents.emplace_back();
      if (part.kind != Form::Kind::Tensor) return;
      if (llvm::is_contained(part.sizes, std::nullopt) || llvm::is_contained(part.strides, std::nullopt))
        frame.fail(ErrorKind::Shape, "a sparse derivative needs sizes that are known at compile time, not {}",
                   describe_shape(part.sizes));
      ir::Range extent{0, 0};
      int64_t count = 1;
      for (size_t axis = part.sizes.size(); axis-- > 0; count *= *part.sizes[axis]) {
        int64_t reach = (*part.sizes[axis] - 1) * (part.strides.empty() ? count : *part.strides[axis]);
        (reach < 0 ? extent.low : extent.high) += reach;
      }
      extents.push_back(count == 0 ? ir::Range{0, -1} : extent);
    });
  return extents;
}

Choice read_choice(Frame& frame, const Operand& operand, std::string_view role) {
  if (const auto* name = operand.value.as<std::string>()) return *name;
  if (operand.value.as<Group>()) frame.unsupported("a derivative with respect to several parameters at once");
  return expect_constant_int(frame, operand, role);
}

size_t read_option(Frame& frame, const std::optional<Operand>& given, std::string_view role,
                   llvm::ArrayRef<std::string_view> words) {
  if (!given) return 0;
  const auto* found = llvm::find(words, expect_string(frame, *given, role));
  if (found == words.end())
    throw ModelError(
        error(ErrorKind::Type, given->span, fmt::format("{} must be one of \"{}\"", role, fmt::join(words, "\", \""))));
  return found - words.begin();
}

Value make_derivative(Frame& frame, const BuiltinCall& call, bool second_order) {
  Value function = unbundle(frame, call[0].value);
  if (!function.as<Closure>())
    fail_expected(frame, call[0], "what is differentiated", "a function written in the model");
  Derivative derivative{.function = std::get<Known>(function), .second_order = second_order};
  if (call.has("wrt")) derivative.wrt = read_choice(frame, *call.named("wrt"), "wrt");
  if (call.has("of")) derivative.of = read_choice(frame, *call.named("of"), "of");
  derivative.layout =
      static_cast<ir::Layout>(read_option(frame, call.named("layout"), "the layout", {"csc", "csr", "coo"}));
  if (second_order)
    derivative.triangle = static_cast<derive::Triangle>(
        read_option(frame, call.named("triangle"), "the triangle", {"full", "upper", "lower"}));
  const syntax::Function& text = *function.as<Closure>()->function;
  choose(frame, derivative.wrt, text.parameters, text.parameters.size(), "parameter");
  return known(std::move(derivative));
}

Value densify(Frame& frame, const BuiltinCall& call) {
  const auto* matrix = call[0].value.as<Sparse>();
  if (!matrix) fail_expected(frame, call[0], "the argument of dense", "a sparse matrix");
  const ir::Pattern& pattern = *matrix->pattern;
  ir::Table places{Scalar::I64, std::string(pattern.rows.size() * sizeof(int64_t), '\0')};
  for (auto [k, row, column] : llvm::enumerate(pattern.rows, pattern.columns))
    ir::write_element(Scalar::I64, places.bytes.data(), k, row * pattern.column_count + column);
  ir::Builder& builder = frame.builder;
  ValueId table = builder.table(frame.checker.module.tables.add(std::move(places)));
  Scalar element = matrix->values.element;
  Tensor result = copy_of(frame, filled(frame, {builder.zero(element), element},
                                        {frame.integer(pattern.row_count), frame.integer(pattern.column_count)}));
  builder.for_each(matrix->values.sizes[0], [&](ValueId k) {
    builder.store(result.buffer, builder.load(table, k), element_at(frame, matrix->values, k));
  });
  result.unit = matrix->values.unit;
  return result;
}

constexpr auto builtins = std::to_array<Builtin>({
    {"sparse_jacobian", "f wrt? of? layout?",
     [](Frame& frame, const BuiltinCall& call) { return make_derivative(frame, call, false); }},
    {"sparse_hessian", "f wrt? of? triangle? layout?",
     [](Frame& frame, const BuiltinCall& call) { return make_derivative(frame, call, true); }},
    {"dense", "matrix", densify},
});

}  // namespace

llvm::ArrayRef<Builtin> derivative_builtins() { return builtins; }

Value call_derivative(Frame& frame, const Known& identity, std::vector<Argument> arguments) {
  const auto& derivative = std::get<Derivative>(*identity);
  const auto& closure = std::get<Closure>(*derivative.function);
  const syntax::Function& text = *closure.function;
  Span span = frame.span;
  std::vector<Value> values = bind_parameters(frame, closure, std::move(arguments));
  values.resize(text.parameters.size());
  size_t wrt = choose(frame, derivative.wrt, text.parameters, values.size(), "parameter");

  // What derive sees takes the vector first. The argument's own place keeps only its form.
  Tensor input = as_vector(frame, values[wrt]);
  values.insert(values.begin(), input);
  auto body = [&](Frame& inner, std::vector<Value> parameters) -> Value {
    Form form = form_of(inner, parameters[wrt + 1]);
    if (!ir::is_float(form.element) && form.kind != Form::Kind::Group) form.element = inner.float_type();
    parameters[wrt + 1] = unflatten_record(inner, form, *parameters[0].as<Tensor>());
    Value result = chosen_result(inner, derivative, text,
                                 call(inner, derivative.function, llvm::ArrayRef(parameters).drop_front()));
    Tensor vector = as_vector(inner, result);
    if (result.unit() && form.kind != Form::Kind::Group)
      vector.unit = *result.unit() / form.unit.pow(units::Rational(derivative.second_order ? 2 : 1));
    return vector;
  };
  PreparedCall primal = prepare_call(
      frame, {.origin = &derivative, .identity = identity, .scope = closure.scope, .mode = frame.mode, .body = body},
      values);
  Checker& checker = frame.checker;
  ir::FunctionId function = primal.callee->function;
  if (primal.callee->is_active || primal.callee->cycle_head)
    frame.unsupported("a function that calls its own derivative");
  check_rules(frame, function);
  frame.at(span);

  derive::SparseDerivative& derived = checker.derivatives[function];
  if (!derived.function)
    derived = derive::sparse_derivative(
        checker.module, {function, parameter_extents(frame, primal), *primal.result.sizes[0], derivative.second_order,
                         derivative.triangle, derivative.layout, frame.builder.float_flags, span});
  ValueId buffer = frame.builder.call(derived.function, primal.arguments)[0];
  return Sparse{
      derived.pattern,
      {primal.result.element, primal.result.unit, {frame.integer(std::ssize(derived.pattern->rows))}, buffer}};
}

std::string output_name(const Derivative& derivative, const syntax::Function& function) {
  auto name = [](const Choice& choice, llvm::ArrayRef<syntax::Parameter> named) {
    const auto* position = std::get_if<int64_t>(&choice);
    if (!position) return std::get<std::string>(choice);
    return named.empty() ? fmt::format("out{}", *position) : std::string(named[*position].name.text);
  };
  std::string of = derivative.of || !function.named_results.empty()
                       ? name(derivative.of.value_or(0), function.named_results)
                       : "out";
  std::string wrt = name(derivative.wrt, function.parameters);
  return derivative.second_order ? fmt::format("sphess_{0}_{1}_{1}", of, wrt) : fmt::format("spjac_{}_{}", of, wrt);
}

}  // namespace scalyc::check
