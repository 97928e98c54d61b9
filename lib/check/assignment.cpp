#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "expressions.h"
#include "indexing.h"
#include "operators.h"
#include "parallel.h"
#include "statements.h"
#include "types.h"

namespace scalyc::check {
namespace {

Binding& find_var(Frame& frame, const syntax::Name& name) {
  frame.span = name.span;
  Binding* binding = find(frame, name.text);
  if (binding && binding->kind == Binding::Kind::Var && binding->owner == &frame) return *binding;
  if (!binding && name.text.ends_with('\''))
    frame.fail(ErrorKind::Name, "{} is the rate of no state of this evolve", name.text);
  if (!binding)
    throw ModelError(frame.error(ErrorKind::Name, "'{}' is assigned but not declared", name.text)
                         .hint(suggest_name(frame, name.text, {}))
                         .hint(fmt::format("declare it, as in `var {} = ...`", name.text)));
  frame.discard([&] { read(frame, *binding); });  // which rejects what is out of reach
  if (binding->kind != Binding::Kind::Var) {
    bool is_static = std::holds_alternative<Known>(binding->value);
    bool is_tensor = binding->value.as<Tensor>() != nullptr;
    throw ModelError(frame.error(ErrorKind::Type, "cannot assign to '{}', which is a {}", name.text, binding->role)
                         .hint(is_tensor                ? fmt::format("{}[:] changes its elements in place", name.text)
                               : binding->role == "let" ? "declare it with var"
                               : is_static              ? ""
                                                        : "copy it into a var")
                         .note(binding->name.span, "declared here"));
  }
  throw ModelError(
      frame.error(ErrorKind::Type, "cannot assign to '{}' from inside a nested function or an evolve", name.text)
          .note(binding->name.span, "declared here"));
}

void forbid_state_write(Frame& frame, const syntax::Expr& target) {
  if (const auto* index = std::get_if<syntax::Index>(&target.node)) forbid_state_write(frame, *index->base);
  if (const auto* field = std::get_if<syntax::Field>(&target.node)) forbid_state_write(frame, *field->base);
  const auto* name = std::get_if<syntax::Identifier>(&target.node);
  if (const Binding* binding = name ? find(frame, name->name) : nullptr; binding && binding->role == evolve_state_role)
    throw ModelError(error(ErrorKind::Type, target.span, "the body of an evolve cannot write to a state")
                         .hint(fmt::format("give it a rate, as in {}' = ...", name->name)));
}

Place locate_target(Frame& frame, const syntax::Index& target, Span span) {
  forbid_state_write(frame, *target.base);
  Tensor base = stored(frame, expect_tensor(frame, operand(frame, *target.base), "what is assigned by index"));
  frame.at(span);
  return locate(frame, base, target.subscripts);
}

void assign(Frame& frame, const syntax::Expr& target, Operand value, Span span);

// A gradient is shaped like its struct but has other units. The var that holds it checks those.
void leave_units_open(TypeSpec& type) {
  type.dimension.reset();
  for (TypeSpec& item : type.items) leave_units_open(item);
}

void assign_field(Frame& frame, const syntax::Field& target, const Operand& value, Span span) {
  Operand base = operand(frame, *target.base);
  const Group* found = base.value.as_group(Group::Kind::Record);
  if (!found) fail_expected(frame, base, "what has its field assigned", "a record");
  Group record = *found;
  size_t field = find_field(frame, record, target.name);
  record.items[field] = without_display(value.value);
  if (const TypeName& declared = record.labels->type; declared.scope) {
    TypeSpec type = resolve_type(frame, declared).items[field];
    leave_units_open(type);
    record.items[field] =
        coerce(frame, {record.items[field], value.span}, type, fmt::format("field '{}'", target.name.text));
  }
  assign(frame, *target.base, {std::move(record), value.span}, span);
}

void assign_each(Frame& frame, const syntax::Tuple& targets, const Operand& values, Span span) {
  std::vector<Value> items = unpack(frame, values, targets.items.size());
  if (items.size() == 1) fail_expected(frame, values, "what is unpacked", "several values");
  // All are read before any is written, so a view must not see an earlier target change.
  for (auto [target, item] : llvm::zip_equal(targets.items, items))
    if (item.as<Tensor>() && std::holds_alternative<syntax::Index>(target->node))
      item = copy_of(frame, *item.as<Tensor>());
  for (auto [target, item] : llvm::zip_equal(targets.items, items))
    assign(frame, *target, {std::move(item), values.span}, span);
}

void assign(Frame& frame, const syntax::Expr& target, Operand value, Span span) {
  frame.span = target.span;
  std::visit(Overloaded{
                 [&](const syntax::Identifier& name) { assign_name(frame, {name.name, target.span}, value); },
                 [&](const syntax::Field& field) { assign_field(frame, field, value, span); },
                 [&](const syntax::Tuple& targets) { assign_each(frame, targets, value, span); },
                 [&](const syntax::Index& index) {
                   Place place;
                   evaluate_after(frame, value, [&] { place = locate_target(frame, index, target.span); });
                   frame.at(span);
                   write_place(frame, place, value);
                 },
                 [&](const auto&) { frame.fail(ErrorKind::Type, "only a field of a var can be assigned"); },
             },
             target.node);
}

}  // namespace

void assign_name(Frame& frame, const syntax::Name& name, const Operand& value) {
  if (name.text == "_") {
    stored(frame, value.value);
    return;
  }
  forbid_state_write(frame, {name.span, syntax::Identifier{name.text}});
  Binding& binding = find_var(frame, name);
  if (frame.variable_uses) frame.variable_uses->uses.push_back({&binding, name.span, true});
  frame.at(value.span);
  if (binding.annotation)
    write_var(frame, binding, coerce(frame, value, *binding.annotation, fmt::format("'{}'", name.text)));
  else
    write_var(frame, binding, value.value);
}

void check_assignment(Frame& frame, const syntax::Assign& assignment) {
  const syntax::Expr& target = *assignment.target;
  if (!assignment.op) {
    assign(frame, target, operand(frame, *assignment.value), assignment.op_span);
    return;
  }
  std::optional<Place> place;
  if (const auto* index = std::get_if<syntax::Index>(&target.node)) place = locate_target(frame, *index, target.span);
  Operand old{place ? read_place(frame, *place) : evaluate(frame, target), target.span};
  Operand change;
  evaluate_after(frame, old, [&] { change = operand(frame, *assignment.value); });
  frame.at(assignment.op_span);
  Operand result{binary(frame, *assignment.op, old, change), change.span};
  if (place)
    write_place(frame, *place, result);
  else
    assign(frame, target, std::move(result), assignment.op_span);
}

}  // namespace scalyc::check
