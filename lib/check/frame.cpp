#include "frame.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "checker.h"

namespace scalyc::check {

Frame::Frame(Checker& owner, Lessons& known, Scope* outer, Mode arithmetic, std::string_view function_name)
    : checker(owner),
      lessons(known),
      scope(outer),
      mode(arithmetic),
      name(function_name),
      function({.name = std::string(function_name)}),
      builder(owner.module, function) {
  builder.float_flags = {.contract = mode.contract, .fast = mode.fast};
}

// A scope outlives its frame, and a later frame may get the same address.
Frame::~Frame() {
  for (Scope* own : own_scopes) own->frame = nullptr;
}

void Frame::at(Span where) {
  span = where;
  auto& locations = checker.module.locations;
  if (!builder.location || locations[builder.location].span != where) builder.location = locations.add({where, name});
}

void Frame::unsupported(std::string_view what) const { fail(ErrorKind::Type, "this version cannot compile {}", what); }

void Frame::report(Diagnostic diagnostic) {
  constexpr size_t most = 64;
  bool is_error = diagnostic.severity == Severity::Error;
  bool depends_on_arguments = diagnostic.kind == ErrorKind::Shape || diagnostic.kind == ErrorKind::Value ||
                              (syntax && diagnostic.kind == ErrorKind::Type);
  if (is_dead && is_error && depends_on_arguments) {
    checker.excused_errors.emplace(diagnostic.span, std::move(diagnostic.message));
    return;
  }
  bool is_first_error = is_error && !std::exchange(has_failed, has_failed || is_error);
  auto repeats = [&](const Diagnostic& old) {
    return old.span == diagnostic.span && old.message == diagnostic.message;
  };
  if ((is_first_error || diagnostics.size() < most) && llvm::none_of(diagnostics, repeats))
    diagnostics.push_back(std::move(diagnostic));
}

void Frame::remark(llvm::function_ref<std::string()> text) const {
  if (checker.options.remarks && !is_standard && !is_dead) checker.options.remarks->insert({span, text()});
}

void Frame::note(std::string message) {
  if (is_dead || is_standard) return;
  Diagnostic diagnostic = scalyc::error(ErrorKind::Type, span, std::move(message));
  if (!mode.is_strict) diagnostic.severity = Severity::Note;
  report(std::move(diagnostic));
}

bool Frame::attempt(llvm::function_ref<void()> step) {
  try {
    step();
    return true;
  } catch (ModelError& mistake) {
    report(std::move(mistake.diagnostic));
  } catch (const std::overflow_error&) {
    report(error(ErrorKind::Unit, "a unit's exponent is too large"));
  } catch (const Abandon&) {
    has_failed |= !is_dead && !awaits_recursion;
  }
  return false;
}

void Frame::check_dead(llvm::function_ref<void()> step) {
  if (is_standard) return;
  llvm::SaveAndRestore dead(is_dead, true);
  llvm::SaveAndRestore position(span);
  discard([&] { attempt(step); });
}

void Frame::require(ValueId condition, ErrorKind kind, std::string_view message) {
  builder.check(condition, [&] { return checker.module.failures.add({kind, span, std::string(message)}); });
}

Scalar Frame::float_type() const { return checker.options.float_type; }

UnitSolver& Frame::units() const { return checker.units; }

ValueId Frame::make_flag() {
  ValueId cell = builder.alloc(Scalar::Bool, 1);
  builder.store(cell, integer(0), builder.boolean(false));
  return cell;
}

}  // namespace scalyc::check
