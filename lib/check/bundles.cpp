// Closures that outlive the call that made them.
#include <llvm/ADT/STLExtras.h>

#include "calls.h"
#include "checker.h"

namespace scalyc::check {
namespace {

bool is_local(const Frame& frame, const Scope* scope) { return scope->frame == &frame && !scope->is_module(); }

Scope* surroundings(const Frame& frame, Scope* scope) {
  while (is_local(frame, scope)) scope = scope->parent;
  return scope;
}

// In a bundle, a local function has no scope: it gets the bundle's.
Value detached(const Frame& frame, const Value& value) {
  const auto* closure = value.as<Closure>();
  return closure && is_local(frame, closure->scope) ? known(Closure{closure->function}) : value;
}

}  // namespace

Value bundle_closures(Frame& frame, Value result) {
  if (auto* group = std::get_if<Group>(&result); group && group->kind != Group::Kind::Bundle)
    for (Value& item : group->items) item = bundle_closures(frame, std::move(item));
  if (const auto* derivative = result.as<Derivative>())
    if (const auto* inner = std::get_if<Closure>(derivative->function.get()); inner && is_local(frame, inner->scope))
      frame.unsupported("a function that returns the derivative of one of its own functions");
  const auto* closure = result.as<Closure>();
  if (!closure || !is_local(frame, closure->scope)) return result;

  Group bundle{Group::Kind::Bundle, {known(Closure{closure->function, surroundings(frame, closure->scope)})}};
  std::vector<std::string_view> names{""};
  for (const Scope* scope = closure->scope; is_local(frame, scope); scope = scope->parent)
    for (const auto& [name, binding] : scope->names) {
      bool is_visible = binding->serial < closure->horizon || binding->role == "function";
      if (!is_visible || llvm::is_contained(names, std::string_view(name))) continue;
      names.push_back(name);
      bundle.items.push_back(detached(frame, read(frame, *binding)));
    }
  bundle.labels = make_labels(std::move(names));
  return bundle;
}

Value unbundle(Frame& frame, const Value& value) {
  const Group* bundle = value.as_group(Group::Kind::Bundle);
  if (!bundle) return value;
  const Closure& head = *bundle->items[0].as<Closure>();
  Nested scope(frame, head.scope);
  for (auto [name, item] : llvm::drop_begin(llvm::zip_equal(*bundle->labels, bundle->items))) {
    const auto* closure = item.as<Closure>();
    declare_let(frame, {name, frame.span},
                closure && !closure->scope ? known(Closure{closure->function, frame.scope}) : item);
  }
  return known(Closure{head.function, frame.scope});
}

}  // namespace scalyc::check
