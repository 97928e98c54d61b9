#include "scope.h"

#include <llvm/ADT/STLExtras.h>

#include "checker.h"
#include "constants.h"
#include "gpu.h"
#include "modules.h"
#include "numbers.h"
#include "parallel.h"

namespace scalyc::check {
namespace {

using Kind = Binding::Kind;

bool is_private(std::string_view name) { return name.starts_with('_'); }

Value capture(Frame& frame, Binding& binding) {
  if (auto* known = frame.captured.find(&binding); known != frame.captured.end()) return known->second;
  size_t parameters = frame.function.parameters().size();
  Value value =
      instantiate(frame, captured_form(binding), [&](ir::Type type) { return frame.builder.parameter(type); });
  if (frame.function.parameters().size() > parameters) frame.captured[&binding] = value;
  return value;
}

Value read_local(Frame& frame, Binding& binding) {
  if (frame.variable_uses) frame.variable_uses->uses.push_back({&binding, frame.span, false});
  if (binding.owner != &frame) return capture(frame, binding);
  if (binding.kind == Kind::Let) return binding.value;
  if (binding.last_value && frame.builder.is_open(binding.last_region) && binding.last_loop == frame.current_loop())
    return Number{.id = binding.last_value, .unit = binding.form.unit, .is_variable = true};
  return load_cells(frame, binding.cells, binding.form);
}

[[noreturn]] void fail_top_level_var(Frame& frame, const Binding& binding) {
  throw ModelError(
      frame.error(ErrorKind::Name, "'{}' is a top-level var, which only the program can read", binding.name.text)
          .hint("pass it as an argument, or declare it with let")
          .note(binding.name.span, "declared here"));
}

[[noreturn]] void fail_redeclared(const syntax::Name& name, Span first) {
  throw ModelError(error(ErrorKind::Name, name.span, fmt::format("'{}' is already declared in this block", name.text))
                       .note(first, "declared here"));
}

Binding* find_opened(Frame& frame, const Scope& module, std::string_view name) {
  Binding* found = nullptr;
  if (is_private(name)) return nullptr;
  for (const Scope* other : module.opened) {
    Binding* candidate = other->names.lookup(name);
    if (found && candidate && candidate != found)
      throw ModelError(frame.error(ErrorKind::Name, "two imports define '{}'", name)
                           .hint("import one of them with `as`")
                           .note(found->name.span, "one is here")
                           .note(candidate->name.span, "the other is here"));
    if (candidate) found = candidate;
  }
  return found;
}

void widen_var(Frame& frame, Binding& binding, const Form& given) {
  Form form;
  try {
    form = join(frame, binding.form, given, fmt::format("the values of '{}'", binding.name.text));
  } catch (ModelError& mistake) {
    if (given.kind == Form::Kind::Number || given.kind == Form::Kind::Tensor)
      mistake.diagnostic.message = fmt::format("'{}' holds {}, so it cannot be assigned {}", binding.name.text,
                                               describe(frame, binding.form), describe(frame, given));
    mistake.diagnostic.notes.push_back({binding.name.span, "declared here"});
    throw;
  }
  if (frame.is_dead) form = widen(binding.form, given);
  if (is_same(frame, form, binding.form)) return;
  frame.lessons.variables[binding.declaration] = binding.form = form;
  binding.cells = make_cells(frame, form);
  frame.has_learned = true;
}

}  // namespace

Nested::Nested(Frame& frame) : Nested(frame, frame.scope) {}

Nested::Nested(Frame& frame, Scope* parent, uint32_t horizon)
    : frame_(frame), outer_(std::exchange(frame.scope, &frame.checker.scopes.emplace_back())) {
  frame.scope->parent = parent;
  frame.own_scopes.emplace_back(frame.scope)->frame = &frame;
  frame.scope->horizon = horizon;
}

Nested::~Nested() { frame_.scope = outer_; }

void require_distinct_names(llvm::ArrayRef<syntax::Parameter> parameters) {
  llvm::SmallDenseMap<llvm::StringRef, Span, 16> seen;
  for (const syntax::Parameter& parameter : parameters) {
    auto [first, is_new] = seen.try_emplace(parameter.name.text, parameter.name.span);
    if (!is_new && parameter.name.text != "_") fail_redeclared(parameter.name, first->second);
  }
}

Binding& declare(Frame& frame, const syntax::Name& name, Kind kind) {
  auto& bindings = frame.checker.bindings;
  auto serial = static_cast<uint32_t>(bindings.size());
  Binding& binding = bindings.emplace_back(
      Binding{.name = name, .kind = kind, .scope = frame.scope, .serial = serial, .owner = &frame});
  if (name.text == "_") return binding;
  Binding*& slot = frame.scope->names[name.text];
  if (slot && (slot->kind != Kind::Unreached || slot->name.span != name.span)) fail_redeclared(name, slot->name.span);
  slot = &binding;
  return binding;
}

Binding& declare_let(Frame& frame, const syntax::Name& name, Value value, std::string_view role) {
  Binding& binding = declare(frame, name, Kind::Let);
  const auto* tensor = value.as<Tensor>();
  const auto* number = value.as<Number>();
  if (ValueId id = tensor   ? tensor->buffer
                   : number ? number->id
                            : ValueId();
      id && frame.function[id].name.empty() && !frame.is_standard && name.text != "_")
    frame.function.values[id].name = name.text;
  binding.value = std::move(value);
  binding.role = role;
  binding.writes_before = frame.writes;
  binding.last_loop = frame.current_loop();
  return binding;
}

Form var_form(Frame& frame, const Value& value) {
  Form form = form_of(frame, without_display(value));
  form.for_each([&](Form& part) {
    if (part.fits_any_unit) part.unit = frame.units().fresh();
    if (part.is_weak) part.element = frame.float_type();
    part.constant.reset();
    part.is_weak = part.fits_any_unit = false;
  });
  return form;
}

Binding& declare_var(Frame& frame, const syntax::Name& name, const Value& value, const Form& form) {
  Binding& binding = declare(frame, name, Kind::Broken);
  binding.declaration = &name;
  binding.form = frame.lessons.variables.try_emplace(&name, form).first->second;
  binding.cells = make_cells(frame, binding.form);
  for (ValueId cell : binding.cells) frame.function.values[cell].name = frame.is_standard ? "" : name.text;
  write_var(frame, binding, value);
  binding.kind = Kind::Var;
  return binding;
}

void write_var(Frame& frame, Binding& binding, const Value& value) {
  const auto* number = value.as<Number>();
  Form& form = binding.form;
  bool fits = number && form.kind == Form::Kind::Number && form.element == number->type &&
              (fits_any_unit(frame, *number) || frame.units().unify(form.unit, number->unit));
  if (!fits) widen_var(frame, binding, form_of(frame, value));
  if (!form.unit.unknowns.empty()) form.unit = frame.units().resolve(form.unit);
  if (frame.is_dead) return;
  store_cells(frame, binding.cells, value, form);
  std::optional<int64_t> constant = number && form.element == Scalar::I64 ? frame.constant(number->id) : std::nullopt;
  binding.last_value = constant ? frame.integer(*constant) : ValueId();
  binding.last_region = frame.builder.current_region();
  binding.last_loop = frame.current_loop();
}

Binding* find(Frame& frame, std::string_view name) {
  uint32_t horizon = UINT32_MAX;
  for (const Scope* scope = frame.scope;; scope = scope->parent) {
    Binding* binding = scope->names.lookup(name);
    if (scope->is_module()) {
      if (binding && (binding->kind != Kind::Unreached || scope->frame != &frame)) return binding;
      return find_opened(frame, *scope, name);
    }
    if (binding && (binding->serial < horizon || binding->role == "function")) return binding;
    horizon = std::min(horizon, scope->horizon);
  }
}

Binding& find_member(Frame& frame, const Namespace& space, const syntax::Name& name) {
  frame.at(name.span);
  Binding* binding = space.scope->names.lookup(name.text);
  if (binding && is_private(name.text)) frame.fail(ErrorKind::Name, "'{}' is private to {}", name.text, space.name);
  if (binding) return *binding;
  std::vector<std::string_view> members;
  for (const auto& [member, _] : space.scope->names)
    if (!is_private(member)) members.push_back(member);
  throw ModelError(
      frame.error(ErrorKind::Name, "{} has no '{}'", space.name, name.text).hint(did_you_mean(name.text, members)));
}

std::string suggest_name(Frame& frame, std::string_view name, std::vector<std::string_view> others) {
  // Each looks at every name, and few errors are shown.
  constexpr unsigned most_suggestions = 200;
  if (++frame.checker.suggestions > most_suggestions) return {};
  for (const Scope* scope = frame.scope; scope; scope = scope->parent) {
    llvm::append_range(others, scope->names.keys());
    for (const Scope* module : scope->opened)
      llvm::copy_if(module->names.keys(), std::back_inserter(others), std::not_fn(is_private));
  }
  return did_you_mean(name, others);
}

void fail_unknown_name(Frame& frame, std::string_view name, std::vector<std::string_view> others) {
  for (const Scope* scope = frame.scope; scope; scope = scope->parent) {
    if (const Binding* later = scope->names.lookup(name))
      throw ModelError(frame.error(ErrorKind::Name, "'{}' is used before it is declared", name)
                           .note(later->name.span, "declared here"));
    for (const Scope* module : scope->opened)
      if (module->names.contains(name))
        frame.fail(ErrorKind::Name, "'{}' is private to the file that declares it", name);
  }
  std::string hint = suggest_name(frame, name, std::move(others));
  if (units::find_unit(name) && (hint.empty() || name.size() <= 2))
    hint = fmt::format("a unit is not a variable: write it in brackets, as in 3[m/s], or as u.{}", name);
  throw ModelError(
      frame.error(ErrorKind::Name, "unknown name '{}'", name).hint(suggest_module(frame, name)).hint(hint));
}

Value read(Frame& frame, Binding& binding) {
  switch (binding.kind) {
    case Kind::Broken: throw Abandon();
    case Kind::Constant:
    case Kind::Evaluating:
    case Kind::Evaluated: return read_constant(frame, binding);
    case Kind::Unreached:
      if (std::get<syntax::Let>(binding.statement->node).is_var) fail_top_level_var(frame, binding);
      throw ModelError(frame.error(ErrorKind::Name, "'{}' is read before the program declares it", binding.name.text)
                           .note(binding.name.span, "declared here"));
    case Kind::Var:
      if (binding.scope->is_module() && !frame.sees_top_level_vars) fail_top_level_var(frame, binding);
      break;
    case Kind::Let:
      if (std::holds_alternative<Known>(binding.value)) return binding.value;
      if (std::optional<Value> constant = read_constant_let(frame, binding)) return *constant;
      break;
  }
  return frame.mode.is_within_gpu ? without_residence(read_local(frame, binding)) : read_local(frame, binding);
}

Form captured_form(const Binding& binding) {
  return binding.kind == Kind::Var ? binding.form : form_of(*binding.owner, binding.value);
}

Values captured_leaves(Frame& frame, Binding& binding) {
  Form form = captured_form(binding);
  bool is_contiguous = true;  // as a constant is
  form.for_each([&](const Form& part) { is_contiguous &= part.strides.empty(); });
  std::optional<Value> constant = is_contiguous ? read_constant_let(frame, binding) : std::nullopt;
  return leaves_of(frame, constant ? *constant : read_local(frame, binding), form);
}

Values make_cells(Frame& frame, const Form& form) {
  Values cells;
  for (ir::Type type : leaf_types(frame, form))
    cells.push_back(frame.builder.alloc(type.is_buffer ? Scalar::Address : type.scalar, 1));
  return cells;
}

void store_cells(Frame& frame, ValueSpan cells, const Value& value, const Form& form) {
  for (auto [cell, leaf] : llvm::zip_equal(cells, leaves_of(frame, value, form)))
    frame.builder.store(cell, frame.integer(0), leaf);
}

Value load_cells(Frame& frame, ValueSpan cells, const Form& form) {
  return instantiate(frame, form, [&](ir::Type type) {
    return frame.builder.emit(Op::Load, type, {cells.consume_front(), frame.integer(0)});
  });
}

}  // namespace scalyc::check
