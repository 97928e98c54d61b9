// A function's result. Returns from inside branches and loops meet in cells.
#include <llvm/ADT/STLExtras.h>

#include "calls.h"
#include "expressions.h"
#include "statements.h"
#include "tensors.h"
#include "types.h"

namespace scalyc::check {
namespace {

Value coerce_result(Frame& frame, const syntax::Function& function, const Operand& result) {
  // The annotations see the parameters and size names, but not the body's names that shadow them.
  Nested scope(frame, frame.parameter_scope);
  if (function.result) return coerce(frame, result, resolve_type(frame, *function.result), "the result");
  const std::vector<syntax::Parameter>& named = function.named_results;
  if (named.empty()) return result.value;
  if (const Group* items = result.value.as_group(Group::Kind::Tuple);
      named.size() > 1 && (!items || items->items.size() != named.size()))
    fail_expected(frame, result, "the result", fmt::format("{} values", named.size()));
  std::vector<Value> items = unpack(frame, result, named.size());
  for (auto [declared, item] : llvm::zip_equal(named, items))
    if (declared.type)
      item = coerce(frame, {item, result.span}, resolve_type(frame, *declared.type),
                    fmt::format("result '{}'", declared.name.text));
  return items.size() == 1 ? items[0] : tuple(std::move(items));
}

void return_through_cells(Frame& frame, const Value& value) {
  std::optional<Form>& known = frame.lessons.returned;
  Form own = form_of(frame, value);
  Form form = known ? join(frame, *known, own, "a function's results") : own;
  bool is_outgrown = frame.has_returned && !is_same(frame, form, *known);
  frame.has_learned |= is_outgrown;
  known = form;
  if (!frame.has_returned || is_outgrown)
    frame.builder.build_ahead(frame.function.body, [&] {
      frame.has_returned = frame.make_flag();
      frame.result_cells = make_cells(frame, form);
    });
  store_cells(frame, frame.result_cells, value, form);
  frame.raise_flag(frame.has_returned);
  for (LoopExits* loop = frame.loop; loop; loop = loop->outer) {
    loop->has_return = true;
    frame.raise_flag(loop->skip);
    frame.raise_flag(loop->stop);
  }
}

// What a body that fails or loops for ever stands for, so that its callers can be checked.
Value unreachable_result(Frame& frame) {
  bool is_declared = frame.syntax->result || !frame.syntax->named_results.empty();
  Form form = !frame.dead_results.empty() ? frame.dead_results.front() : is_declared ? guess_result(frame) : Form();
  return instantiate(frame, form, [&](ir::Type type) {
    return type.is_buffer ? frame.builder.alloc(type.scalar, 0) : frame.builder.zero(type);
  });
}

}  // namespace

void check_return(Frame& frame, const syntax::Return& statement) {
  Operand result = statement.value ? operand(frame, *statement.value) : Operand{.span = frame.span};
  Value value = coerce_result(frame, *frame.syntax, result);
  frame.at(result.span);
  value = bundle_closures(frame, without_display(stored(frame, std::move(value))));
  if (frame.is_dead)
    frame.dead_results.push_back(form_of(frame, value));
  else if (frame.builder.current_region() == frame.function.body && !frame.has_returned)
    frame.result = std::move(value);
  else
    return_through_cells(frame, value);
}

Form guess_result(Frame& frame) {
  const syntax::Function& function = *frame.syntax;
  Nested scope(frame, frame.parameter_scope);
  auto guess = [&](const syntax::Type* written) {
    TypeSpec type = written ? resolve_type(frame, *written) : TypeSpec();
    return is_complete(type) ? form_of(frame, type) : Form{Form::Kind::Number, Scalar::I64, frame.units().fresh()};
  };
  if (function.named_results.empty()) return guess(function.result);
  Form several{Form::Kind::Group};
  for (const syntax::Parameter& named : function.named_results) several.items.push_back(guess(named.type));
  return several.items.size() == 1 ? several.items[0] : several;
}

Value check_body(Frame& frame, const syntax::Function& function) {
  frame.syntax = &function;
  frame.parameter_scope = frame.scope;
  Flow flow = check_block(frame, function.body);
  frame.at(function.name.span);
  Value value = frame.result         ? *frame.result
                : frame.has_returned ? load_cells(frame, frame.result_cells, *frame.lessons.returned)
                                     : Value();
  bool has_returned = frame.result || frame.has_returned;
  if (frame.has_failed || (frame.awaits_recursion && !has_returned && !flow.continues)) throw Abandon();
  if (flow.continues && (!value.as<Nothing>() || function.result || !function.named_results.empty()))
    frame.fail(ErrorKind::Type, "{} may reach its end without returning a value", frame.name);
  if (!flow.continues && !has_returned) return unreachable_result(frame);
  if (frame.dead_results.empty()) return value;

  // A result's type does not depend on which branch a constant argument happens to pick.
  Form form = form_of(frame, value);
  for (const Form& other : frame.dead_results) form = widen(std::move(form), other);
  return instantiate(frame, form, leaves_of(frame, value, form));
}

}  // namespace scalyc::check
