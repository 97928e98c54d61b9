// A function's own @derivative, which is checked only once a derivative needs it.
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include "derivatives.h"
#include "parts.h"
#include "scalyc/derive/modes.h"
#include "specialise.h"

namespace scalyc::check {
namespace {

bool holds_floats(const Value& value) {
  return !value.as_group(Group::Kind::Bundle) &&
         llvm::any_of(parts_of(value), [](const Value& part) { return ir::is_float(element_of(part)); });
}

// A tensor's tangent has its sizes and strides. The rule gets a copy, which has a tangent of its own in any case.
Value tangent_parameter(Frame& frame, const Value& part) {
  if (!ir::is_float(element_of(part))) return part;
  if (const auto* number = part.as<Number>())
    return Number{frame.builder.parameter(number->type), number->type, number->unit};
  Tensor tangent = *part.as<Tensor>();
  tangent.buffer = frame.builder.parameter(ir::Type::buffer(tangent.element));
  return copy_of(frame, tangent);
}

Values tangent_results(Frame& frame, const Value& given, const Form& result) {
  std::vector<Value> wanted =
      parts_of(instantiate(frame, result, [&](ir::Type type) { return frame.placeholder(type); }));
  std::vector<Value> tangents = parts_of(given);
  auto mismatch = [&] {
    return fmt::format("a @derivative must give a tangent like its function's result, {}, and not {}",
                       describe(frame, result), describe(frame, given));
  };
  if (tangents.size() != wanted.size()) frame.fail(ErrorKind::Type, "{}", mismatch());
  Values leaves;
  for (auto [tangent, part] : llvm::zip_equal(tangents, wanted)) {
    if (!ir::is_float(element_of(part))) continue;
    if (sizes_of(tangent).size() != sizes_of(part).size()) frame.fail(ErrorKind::Shape, "{}", mismatch());
    for (auto [size, wanted_size] : llvm::zip_equal(sizes_of(tangent), sizes_of(part)))
      if (frame.constant(wanted_size)) require_same_size(frame, size, wanted_size, mismatch);
    const auto* number = tangent.as<Number>();
    if (!(number && fits_any_unit(frame, *number)) && !frame.units().unify(*tangent.unit(), *part.unit()))
      frame.fail(ErrorKind::Unit, "{}", mismatch());
    Value fitted = with_element(frame, tangent, element_of(part));
    leaves.push_back(number ? fitted.as<Number>()->id : copy_of(frame, *fitted.as<Tensor>()).buffer);
  }
  return leaves;
}

// The IR function takes all that the ruled one does, and then a tangent for each float of its own parameters.
void build_rule(Frame& frame, const Checker::PendingRule& pending) {
  std::vector<Value> arguments;
  arguments.reserve(pending.parameters.size());
  for (const Form& form : pending.parameters)
    arguments.push_back(instantiate(frame, form, [&](ir::Type type) { return frame.builder.parameter(type); }));
  arguments.resize(pending.own_parameters);
  const std::vector<Binding*>& captures = pending.function->lessons.captures;
  for (Binding* binding : captures) captured_leaves(frame, *binding);
  frame.reads_constant_lets = true;
  for (size_t position = 0; position < pending.own_parameters; ++position)
    if (holds_floats(arguments[position]))
      arguments.push_back(
          map_parts(arguments[position], [&](const Value& part) { return tangent_parameter(frame, part); }));
  Span span = frame.span;
  Value tangent = call(frame, known(pending.rule), arguments);
  frame.at(span);
  if (frame.captured.size() > captures.size())
    frame.fail(ErrorKind::Type, "a @derivative can capture '{}' only if its function does",
               frame.captured.back().first->name.text);
  finish_function(frame, tangent_results(frame, tangent, *pending.function->result));
}

void check_rule(Frame& user, const Checker::PendingRule& pending) {
  Checker& checker = user.checker;
  const syntax::Name& name = pending.rule.function->name;
  derive::forbid_writes_to_arguments(checker.module, pending.function->function, user.span);
  Lessons lessons;
  Frame frame(checker, lessons, pending.rule.scope, pending.mode, name.text);
  frame.is_standard = checker.sources[name.span.file].is_standard;
  frame.function.is_pure = checker.module[pending.function->function].is_pure;
  frame.at(name.span);
  frame.attempt([&] { build_rule(frame, pending); });
  for (Diagnostic& diagnostic : frame.diagnostics) user.report(std::move(diagnostic));
  if (frame.has_failed || frame.awaits_recursion) throw Abandon();
  checker.module[pending.function->function].derivative = checker.module.functions.add(std::move(frame.function));
}

}  // namespace

// Rules call functions that have rules of their own.
void check_rules(Frame& frame, ir::FunctionId root) {
  Checker& checker = frame.checker;
  llvm::DenseSet<ir::FunctionId> seen;
  for (std::vector<ir::FunctionId> roots{root}; !roots.empty();)
    for (ir::FunctionId function : checker.module.reachable(std::exchange(roots, {}))) {
      if (!seen.insert(function).second) continue;
      if (auto pending = checker.pending_rules.extract(function)) check_rule(frame, pending.mapped());
      if (checker.module[function].derivative) roots.push_back(checker.module[function].derivative);
    }
}

}  // namespace scalyc::check
