#include "constant_lets.h"

#include "checker.h"
#include "constants.h"
#include "modules.h"

namespace scalyc::check {
namespace {

Scope* constant_scope(Checker& checker) {
  ConstantLets& lets = checker.constant_lets;
  if (lets.scope) return lets.scope;
  Lessons lessons;
  Frame frame(checker, lessons, nullptr, checker.default_mode(), "");
  declare_module(frame, *lets.file, Lets::AtCompileTime);
  for (Binding* binding : frame.scope->names.values())
    if (lets.changing.contains(binding->name.span)) binding->kind = Binding::Kind::Broken;
  return lets.scope = frame.scope;
}

// A local let stands for its own expression for as long as no tensor can have been written.
std::optional<Value> read_local_let(Frame& frame, const Binding& binding) {
  const Frame* user = frame.constant_user;
  if (binding.owner != user || binding.writes_before != user->writes || binding.last_loop != user->current_loop())
    return std::nullopt;
  Nested scope(frame, binding.scope, binding.serial);
  return evaluate_declaration(frame, binding);
}

}  // namespace

std::optional<Value> read_constant_let(Frame& frame, const Binding& binding) {
  if (!frame.reads_constant_lets || binding.kind != Binding::Kind::Let || !binding.statement) return std::nullopt;
  if (!binding.scope->is_module()) return read_local_let(frame, binding);
  if (!binding.value.is_numeric() && !binding.value.as<Sparse>() && !binding.value.as_group(Group::Kind::Record))
    return std::nullopt;
  try {
    return read(frame, *constant_scope(frame.checker)->names.lookup(binding.name.text));
  } catch (const Abandon&) {
    return std::nullopt;
  }
}

bool retract_constant_let(Checker& checker, const syntax::Name& name) {
  ConstantLets& lets = checker.constant_lets;
  lets.changing.insert(name.span);
  return lets.scope && lets.scope->names.lookup(name.text)->kind == Binding::Kind::Evaluated;
}

}  // namespace scalyc::check
