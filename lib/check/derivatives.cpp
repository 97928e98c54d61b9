#include "derivatives.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "builtins.h"
#include "differentiate.h"
#include "parts.h"

namespace scalyc::check {
namespace {

using Kind = Derivative::Kind;

std::string result_name(const Derivative& derivative) {
  if (const auto* name = derivative.of ? std::get_if<std::string>(&*derivative.of) : nullptr) return *name;
  size_t position = derivative.of ? std::get<int64_t>(*derivative.of) : 0;
  return result_names(*derivative.function, derivative.of ? std::max<size_t>(position + 1, 2) : 1)[position];
}

std::vector<std::string> variable_names(const Derivative& derivative) {
  std::vector<std::string> parameters = parameter_names(*derivative.function);
  std::vector<std::string> names;
  names.reserve(derivative.wrt.size());
  for (size_t position : derivative.wrt) names.push_back(parameters[position]);
  return names;
}

// A value for each parameter.
std::vector<Value> bind_arguments(Frame& frame, const Static& function, std::vector<Argument> arguments) {
  std::vector<Value> values;
  if (const auto* closure = std::get_if<Closure>(&function)) {
    values = bind_parameters(frame, *closure, std::move(arguments));
    values.resize(closure->function->parameters.size());
    return values;
  }
  std::vector<std::string> names = parameter_names(function);
  const auto* derivative = std::get_if<Derivative>(&function);
  if (!derivative) {
    std::string_view callee = std::get<const Builtin*>(function)->name;
    std::vector<std::string_view> views(names.begin(), names.end());
    for (auto [name, given] : llvm::zip_equal(views, match_arguments(frame, callee, views, views.size(), arguments))) {
      if (!given) fail_missing_argument(frame, callee, name);
      values.push_back(without_display(stored(frame, given->value)));
    }
    return values;
  }
  if (!derivative->takes_seed()) return bind_arguments(frame, *derivative->function, std::move(arguments));

  auto is_positional = [](const Argument& given) { return given.name.text.empty(); };
  auto seed = llvm::find_if(arguments, [&](const Argument& given) { return given.name.text == names.back(); });
  if (auto count = llvm::count_if(arguments, is_positional); seed == arguments.end() && count > 0)
    seed = arguments.begin() + count - 1;
  if (seed == arguments.end())
    fail_missing_argument(frame, derivative->kind == Kind::Forward ? "jvp" : "vjp", names.back());
  Value last = without_display(stored(frame, std::move(seed->value)));
  arguments.erase(seed);
  try {
    values = bind_arguments(frame, *derivative->function, std::move(arguments));
  } catch (ModelError& mistake) {
    if (mistake.diagnostic.kind != ErrorKind::Type) throw;
    throw ModelError(std::move(mistake.diagnostic)
                         .note(frame.span, derivative->kind == Kind::Forward ? "a jvp's last argument is the direction"
                                                                             : "a vjp's last argument is the weights"));
  }
  values.push_back(std::move(last));
  return values;
}

Choice read_choice(Frame& frame, const Operand& operand, std::string_view role) {
  if (const auto* name = operand.value.as<std::string>()) return *name;
  return expect_constant_int(frame, operand, role);
}

void read_variables(Frame& frame, const std::optional<Operand>& given, Derivative& derivative) {
  Operand wrt = given.value_or(Operand{int_number(frame.integer(0)), frame.span});
  const Group* several = wrt.value.as_group(Group::Kind::Tuple);
  derivative.is_several = several != nullptr;
  for (const Value& item : several ? llvm::ArrayRef(several->items) : llvm::ArrayRef(wrt.value)) {
    size_t position =
        choose(frame, read_choice(frame, {item, wrt.span}, "wrt"), parameter_names(*derivative.function), "parameter");
    if (llvm::is_contained(derivative.wrt, position)) frame.fail(ErrorKind::Type, "wrt names a parameter twice");
    derivative.wrt.push_back(position);
  }
}

template <Kind Chosen>
Value make_derivative(Frame& frame, const BuiltinCall& call) {
  Value function = unbundle(frame, call[0].value);
  if (!function.as<Closure>() && !function.as<Derivative>() && !function.as<const Builtin*>())
    fail_expected(frame, call[0], "what is differentiated", "a function");
  Derivative derivative{.kind = Chosen, .function = std::get<Known>(function)};
  read_variables(frame, call.named("wrt"), derivative);
  if (call.has("of")) derivative.of = read_choice(frame, *call.named("of"), "of");
  if (derivative.is_sparse())
    derivative.layout =
        static_cast<ir::Layout>(read_option(frame, call.named("layout"), "the layout", {"csc", "csr", "coo"}));
  if (Chosen == Kind::SparseHessian)
    derivative.triangle = static_cast<derive::Triangle>(
        read_option(frame, call.named("triangle"), "the triangle", {"full", "upper", "lower"}));
  return known(std::move(derivative));
}

constexpr auto builtins = std::to_array<Builtin>({
    {"grad", "f wrt? of?", make_derivative<Kind::Gradient>},
    {"value_and_grad", "f wrt? of?", make_derivative<Kind::ValueAndGradient>},
    {"jacobian", "f wrt? of?", make_derivative<Kind::Jacobian>},
    {"hessian", "f wrt? of?", make_derivative<Kind::Hessian>},
    {"sparse_jacobian", "f wrt? of? layout?", make_derivative<Kind::SparseJacobian>},
    {"sparse_hessian", "f wrt? of? triangle? layout?", make_derivative<Kind::SparseHessian>},
    {"jvp", "f wrt? of?", make_derivative<Kind::Forward>},
    {"vjp", "f wrt? of?", make_derivative<Kind::Reverse>},
});

}  // namespace

llvm::ArrayRef<Builtin> derivative_builtins() { return builtins; }

const Closure* closure_of(const Static& function) {
  const auto* derivative = std::get_if<Derivative>(&function);
  return derivative ? closure_of(*derivative->function) : std::get_if<Closure>(&function);
}

std::vector<std::string> parameter_names(const Static& function) {
  std::vector<std::string> names;
  if (const auto* closure = std::get_if<Closure>(&function)) {
    for (const syntax::Parameter& parameter : closure->function->parameters) names.emplace_back(parameter.name.text);
  } else if (const auto* builtin = std::get_if<const Builtin*>(&function)) {
    for (llvm::StringRef word : llvm::split((*builtin)->parameters, ' '))
      if (!word.ends_with('?') && !word.starts_with('*')) names.emplace_back(word);
  } else {
    const auto& derivative = std::get<Derivative>(function);
    names = parameter_names(*derivative.function);
    if (!derivative.takes_seed()) return names;
    std::string seed = derivative.kind == Kind::Forward
                           ? fmt::format("fwd_{}", fmt::join(variable_names(derivative), "_"))
                           : "adj_" + result_name(derivative);
    while (llvm::is_contained(names, seed)) seed += '2';
    names.push_back(seed);
  }
  return names;
}

std::vector<std::string> result_names(const Static& function, size_t count) {
  std::vector<std::string> names;
  if (const auto* closure = std::get_if<Closure>(&function))
    for (const syntax::Parameter& result : closure->function->named_results) names.emplace_back(result.name.text);
  if (const auto* derivative = std::get_if<Derivative>(&function)) {
    constexpr std::array prefixes{"grad", "grad", "jac", "hess", "spjac", "sphess", "fwd", "adj"};
    std::vector<std::string> results{result_name(*derivative)};
    std::vector<std::string> variables = variable_names(*derivative);
    if (derivative->kind == Kind::Forward) {
      if (!derivative->of) results = result_names(*derivative->function, count);
      variables = {llvm::join(variables, "_")};
    }
    if (derivative->kind == Kind::ValueAndGradient) names = results;
    for (const std::string& of : results)
      for (const std::string& wrt : variables)
        names.push_back(fmt::format("{}_{}_{}{}", prefixes[static_cast<size_t>(derivative->kind)], of, wrt,
                                    derivative->is_second_order() ? "_" + wrt : ""));
  }
  while (names.size() < count) names.push_back(count == 1 ? "out" : fmt::format("out{}", names.size()));
  return names;
}

std::vector<Value> add_seed_arguments(Frame& frame, const Known& function, std::vector<Value> arguments,
                                      llvm::function_ref<Value(std::string_view, const Value&)> take) {
  const auto* derivative = std::get_if<Derivative>(function.get());
  if (!derivative) return arguments;
  arguments = add_seed_arguments(frame, derivative->function, std::move(arguments), take);
  if (derivative->takes_seed())
    arguments.push_back(take(parameter_names(*function).back(), sample_seed(frame, *derivative, arguments)));
  return arguments;
}

Value call_derivative(Frame& frame, const Known& derivative, std::vector<Argument> arguments) {
  return differentiate(frame, std::get<Derivative>(*derivative),
                       bind_arguments(frame, *derivative, std::move(arguments)));
}

}  // namespace scalyc::check
