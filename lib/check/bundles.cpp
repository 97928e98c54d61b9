// Closures that outlive the call that made them. A bundle holds the function, and then a tuple for each local scope
// that it can reach: that scope, the one around it, and the value of each of its names.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include "calls.h"
#include "checker.h"

namespace scalyc::check {
namespace {

using ScopeMap = llvm::function_ref<Scope*(Scope*)>;

Known map_scopes(const Known& thing, ScopeMap map) {
  Static result = *thing;
  if (auto* closure = std::get_if<Closure>(&result)) closure->scope = map(closure->scope);
  if (auto* space = std::get_if<Namespace>(&result)) space->scope = map(space->scope);
  if (auto* derivative = std::get_if<Derivative>(&result)) derivative->function = map_scopes(derivative->function, map);
  return std::make_shared<const Static>(std::move(result));
}

Value map_scopes(Value value, ScopeMap map) {
  if (const auto* thing = std::get_if<Known>(&value)) return map_scopes(*thing, map);
  if (auto* group = std::get_if<Group>(&value))
    for (Value& item : group->items) item = map_scopes(std::move(item), map);
  return value;
}

Scope* saved_scope(const Value& saved, size_t position) {
  return saved.as<Group>()->items[position].as<Namespace>()->scope;
}

}  // namespace

Value bundle_closures(Frame& frame, Value result) {
  if (result.is_numeric()) return result;
  if (auto* group = std::get_if<Group>(&result); group && group->kind != Group::Kind::Bundle) {
    for (Value& item : group->items) item = bundle_closures(frame, std::move(item));
    return result;
  }
  llvm::SetVector<Scope*> locals;
  auto note = [&](Scope* scope) {
    if (scope->frame == &frame && !scope->is_module()) locals.insert(scope);
    return scope;
  };
  Group bundle{Group::Kind::Bundle, {map_scopes(result, note)}};
  for (size_t done = 0; done < locals.size(); ++done) {  // NOLINT(modernize-loop-convert): it grows
    Scope* scope = locals[done];
    std::vector<Value> saved{known(Namespace{.scope = scope}), known(Namespace{.scope = note(scope->parent)})};
    for (Binding* binding : scope->names.values()) saved.push_back(map_scopes(read(frame, *binding), note));
    bundle.items.push_back(tuple(std::move(saved)));
  }
  return locals.empty() ? result : bundle;
}

Value unbundle(Frame& frame, const Value& value) {
  const Group* bundle = value.as_group(Group::Kind::Bundle);
  if (!bundle) return value;
  llvm::ArrayRef<Value> saved_scopes = llvm::ArrayRef(bundle->items).drop_front();
  llvm::DenseMap<Scope*, Scope*> copies;
  for (const Value& saved : saved_scopes) {
    Nested copy(frame);
    copies[saved_scope(saved, 0)] = frame.scope;
  }
  auto revive = [&](Scope* scope) { return copies.lookup_or(scope, scope); };
  for (const Value& saved : saved_scopes) {
    const Scope& original = *saved_scope(saved, 0);
    llvm::SaveAndRestore current(frame.scope, revive(saved_scope(saved, 0)));
    frame.scope->parent = revive(saved_scope(saved, 1));
    frame.scope->horizon = original.horizon;
    for (auto [function, rule] : original.rules) frame.scope->rules[function] = {rule.function, revive(rule.scope)};
    for (auto [binding, item] : llvm::zip(original.names.values(), llvm::drop_begin(saved.as<Group>()->items, 2)))
      declare_let(frame, binding->name, map_scopes(item, revive), binding->role).serial = binding->serial;
  }
  return unbundle(frame, map_scopes(bundle->items[0], revive));
}

}  // namespace scalyc::check
