#include "specialise.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

#include "parts.h"
#include "scalyc/transform/transform.h"
#include "statements.h"

namespace scalyc::check {
namespace {

// Constants make a specialisation each. Past these, arguments stop being constants, so that the count stays finite.
constexpr unsigned most_constant_recursions = 16;
constexpr unsigned most_specialisations = 256;
constexpr unsigned most_size_recursions = 64;

void drop_constant(const Frame& frame, Form& number) {
  number.element = number.is_weak ? frame.float_type() : number.element;
  number.constant.reset();
  number.is_weak = number.fits_any_unit = false;
}

void drop_float_constants(const Frame& frame, Form& form) {
  form.for_each([&](Form& part) {
    if (part.constant && ir::is_float(part.element)) drop_constant(frame, part);
  });
}

Value with_fresh_tensors(Frame& frame, const Value& value) {
  return map_parts(value,
                   [&](const Value& part) { return part.as<Tensor>() ? copy_of(frame, *part.as<Tensor>()) : part; });
}

void generalise(Frame& frame, const Routine& routine, std::vector<Form>& forms) {
  for (size_t position : routine.variables) drop_float_constants(frame, forms[position]);
  Checker& checker = frame.checker;
  auto depth = static_cast<unsigned>(
      llvm::count_if(checker.active, [&](auto* other) { return other->origin == routine.origin; }));
  unsigned count = checker.specialisation_counts.lookup(routine.origin);
  bool is_crowded = !routine.is_standard && count >= (depth > 0 ? most_specialisations : 16 * most_specialisations);
  bool drops_constants = !routine.keeps_constants || is_crowded || depth >= most_constant_recursions;
  for (Form& form : forms)
    form.for_each([&](Form& part) {
      part.display = nullptr;
      if (drops_constants && part.constant) drop_constant(frame, part);
      if (depth < most_size_recursions) return;
      llvm::fill(part.sizes, std::nullopt);
      llvm::fill(part.strides, std::nullopt);
      frame.units().unify(part.unit, {frame.units().dimension(part.unit)});
    });
}

// All that is being checked from `head` inwards is part of one recursion.
void mark_cycle(Checker& checker, Specialisation& head) {
  head.was_reentered = true;
  for (Specialisation* member : llvm::drop_begin(checker.active, head.depth)) {
    checker.module[member->function].is_recursive = true;
    if (member != &head && (!member->cycle_head || member->cycle_head->depth > head.depth)) member->cycle_head = &head;
  }
}

// What was checked against a guess at a recursive result must be checked again.
void forget_cycle(Checker& checker, size_t first) {
  for (Specialisation& member : llvm::drop_begin(checker.specialisations, first))
    if (member.cycle_head && !member.key.empty()) checker.by_key.erase(std::exchange(member.key, {}));
}

// Gives whether this pass is the last.
bool check_once(Frame& frame, Specialisation& entry, const Routine& routine, llvm::ArrayRef<Form> forms) {
  frame.is_standard = routine.is_standard;
  std::vector<Value> arguments;
  for (const Form& form : forms)
    arguments.push_back(instantiate(frame, form, [&](ir::Type type) { return frame.builder.parameter(type); }));
  for (Binding* binding : entry.lessons.captures) frame.discard([&] { captured_leaves(frame, *binding); });

  std::optional<Form> assumed = entry.result;
  Values results;
  frame.attempt([&] {
    Value value = routine.body(frame, std::move(arguments));
    value = routine.is_differentiated ? with_fresh_tensors(frame, value) : stored(frame, std::move(value));
    Form form = form_of(frame, value);
    if (routine.is_differentiated) drop_float_constants(frame, form);
    entry.result = entry.was_reentered && assumed ? join(frame, *assumed, form, "a function's results") : form;
    results = leaves_of(frame, value, *entry.result);
  });
  // It is compiled all the same, and ends in a RecursionError if it runs.
  if (frame.awaits_recursion && !frame.has_failed && !entry.cycle_head && !entry.result && frame.syntax)
    entry.never_returns = frame.attempt([&] { entry.result = guess_result(frame); });
  bool has_new_captures = frame.captured.size() > entry.lessons.captures.size();
  entry.lessons.captures = {frame.captured.keys().begin(), frame.captured.keys().end()};
  bool has_new_result = entry.result && !(assumed && is_same(frame, *assumed, *entry.result));
  bool has_new_writes = frame.outside_writes > 0 && !std::exchange(entry.writes_outside, true);
  if (entry.result) {
    auto types = leaf_types(frame, *entry.result);
    frame.checker.module[entry.function].result_types.assign(types.begin(), types.end());
  }
  if (frame.has_learned || (entry.was_reentered && (has_new_result || has_new_captures || has_new_writes)))
    return false;

  if (entry.never_returns)
    frame.report(warning(frame.syntax->name.span, fmt::format("{} calls itself on every path", routine.name)));
  if (frame.awaits_recursion && !frame.has_failed && !entry.cycle_head)
    frame.report(frame.error(ErrorKind::Type, "{} is part of a recursion that never returns",
                             routine.name.empty() ? "this" : routine.name));
  entry.awaits_recursion = frame.awaits_recursion;
  entry.has_failed = frame.has_failed;
  entry.diagnostics = std::move(frame.diagnostics);
  if (entry.has_failed || entry.awaits_recursion) return true;
  frame.checker.compiled.insert(routine.origin);
  ir::Function& finished = frame.checker.module[entry.function];
  frame.function.is_recursive = finished.is_recursive;
  frame.function.is_pure = frame.mode.is_maths;
  finish_function(frame, results);
  finished = std::move(frame.function);
  return true;
}

Specialisation& specialise(Frame& caller, const Routine& routine, llvm::ArrayRef<Form> forms) {
  Checker& checker = caller.checker;
  std::string key{
      static_cast<char>(routine.mode.contract),  static_cast<char>(routine.mode.fast),
      static_cast<char>(routine.mode.is_strict), static_cast<char>(routine.mode.is_within_gpu),
      static_cast<char>(routine.mode.launches),  static_cast<char>(checker.has_heap || routine.mode.is_maths)};
  append_key(caller, {.kind = Form::Kind::Known, .known = routine.identity}, key);
  for (const Form& form : forms) append_key(caller, form, key);
  if (Specialisation* known = checker.by_key.lookup(key)) {
    Specialisation* head = known;
    while (!head->is_active && head->cycle_head) head = head->cycle_head;
    if (head->is_active && !caller.is_dead) mark_cycle(checker, *head);
    if (head->is_active && caller.is_dead) throw Abandon();
    return *known;
  }
  // A branch that a constant rules out must not keep a recursion going.
  if (caller.is_dead && llvm::any_of(checker.active, [&](auto* other) { return other->origin == routine.origin; }))
    throw Abandon();
  if (checker.active.size() >= limits::specialisations && !routine.is_standard)
    caller.fail(ErrorKind::Limit, "calls are specialised more than 1,000 deep");

  Specialisation& entry = checker.specialisations.emplace_back();
  entry.key = checker.by_key.try_emplace(key, &entry).first->first();
  entry.origin = routine.origin;
  entry.function = checker.module.functions.add({});
  entry.first_unknown = checker.units.next_variable();
  entry.depth = checker.active.size();
  ++checker.specialisation_counts[routine.origin];
  checker.active.push_back(&entry);
  llvm::scope_exit leave([&] {
    checker.active.pop_back();
    entry.lessons.variables.clear();
    entry.is_active = false;
  });
  for (size_t first = checker.specialisations.size();; forget_cycle(checker, first)) {
    Frame frame(checker, entry.lessons, routine.scope, routine.mode, routine.name);
    frame.at(caller.span);
    if (check_once(frame, entry, routine, forms)) return entry;
  }
}

void repeat_diagnostics(Frame& frame, const Routine& routine, const Specialisation& callee) {
  constexpr size_t most_notes = 4;
  const Sources& sources = frame.checker.sources;
  bool has_standard_error = false;
  for (Diagnostic diagnostic : callee.diagnostics) {
    if (sources[diagnostic.span.file].is_standard && !frame.is_standard) {
      // A wrong argument upsets many lines of a standard function, and the first says enough.
      if (diagnostic.severity == Severity::Error && std::exchange(has_standard_error, true)) continue;
      diagnostic.span = frame.span;
      diagnostic.labels.clear();
      diagnostic.notes.clear();
    } else if (routine.is_generic && !routine.is_standard && !frame.is_standard &&
               diagnostic.severity == Severity::Error && diagnostic.kind != ErrorKind::Name) {
      // The last note always names the outermost call.
      if (diagnostic.notes.size() >= most_notes) diagnostic.notes.pop_back();
      diagnostic.notes.push_back({frame.span, fmt::format("in this call of {}", routine.name)});
    }
    frame.report(std::move(diagnostic));
  }
}

// Each call has its own copy of the units that the callee left open.
Form fresh_result(Frame& frame, const Specialisation& callee) {
  Form result = *callee.result;
  if (callee.is_active) return result;
  std::map<UnitVariable, Unit> renamed;
  result.for_each([&](Form& part) {
    Unit resolved = frame.units().resolve(part.unit);
    part.unit = {resolved.known};
    for (const Unit::Unknown& unknown : resolved.unknowns) {
      bool is_own = unknown.variable >= callee.first_unknown;
      if (is_own && !renamed.contains(unknown.variable)) renamed[unknown.variable] = frame.units().fresh();
      part.unit = part.unit * (is_own ? renamed[unknown.variable].pow(unknown.exponent) : Unit{.unknowns = {unknown}});
    }
  });
  return result;
}

}  // namespace

void finish_function(Frame& frame, ValueSpan results) {
  frame.builder.finish(results);
  transform::scalarise(frame.checker.module, frame.function);
}

PreparedCall prepare_call(Frame& frame, const Routine& routine, llvm::ArrayRef<Value> arguments) {
  std::vector<Form> forms;
  for (const Value& argument : arguments) forms.push_back(form_of(frame, argument));
  generalise(frame, routine, forms);
  Specialisation& callee = specialise(frame, routine, forms);
  repeat_diagnostics(frame, routine, callee);
  if (callee.has_failed) throw Abandon();
  frame.awaits_recursion |= callee.awaits_recursion || !callee.result;
  if (!callee.result) throw Abandon();
  if (routine.is_generic && !routine.is_standard && !routine.name.empty() && frame.syntax)
    frame.remark([&] {
      auto types = llvm::map_range(forms, [&](const Form& form) { return describe(frame, form); });
      return fmt::format("specialised {} for ({})", routine.name, llvm::join(types, ", "));
    });

  Values leaves;
  for (auto [argument, form] : llvm::zip_equal(arguments, forms)) leaves.append(leaves_of(frame, argument, form));
  if (routine.passes_captures)
    for (Binding* binding : callee.lessons.captures) leaves.append(captured_leaves(frame, *binding));
  return {&callee, std::move(forms), std::move(leaves), fresh_result(frame, callee)};
}

void note_writes(Frame& frame, const PreparedCall& call) {
  if (!call.callee->writes_outside) return;
  ++frame.writes;
  ++frame.outside_writes;
}

Value emit_call(Frame& frame, const PreparedCall& call) {
  note_writes(frame, call);
  return instantiate(frame, call.result, frame.builder.call(call.callee->function, call.arguments));
}

Value call_routine(Frame& frame, const Routine& routine, llvm::ArrayRef<Value> arguments) {
  return emit_call(frame, prepare_call(frame, routine, arguments));
}

}  // namespace scalyc::check
