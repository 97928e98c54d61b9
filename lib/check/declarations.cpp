#include "declarations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "calls.h"
#include "checker.h"
#include "expressions.h"
#include "numbers.h"
#include "types.h"

namespace scalyc::check {
namespace {

void try_aside(Frame& frame, llvm::function_ref<void()> step) {
  frame.discard([&] { frame.attempt(step); });
}

void check_defaults(Frame& frame, llvm::ArrayRef<syntax::Parameter> parameters) {
  for (const syntax::Parameter& parameter : parameters)
    if (parameter.type && parameter.default_value)
      try_aside(frame, [&] {
        Operand value = operand(frame, *parameter.default_value);
        coerce(frame, value, resolve_type(frame, *parameter.type),
               fmt::format("the default of '{}'", parameter.name.text));
      });
}

// Nothing calls what samples made of a function, so a large model need not hold on to it.
void forget_body(Checker& checker, Specialisation& entry) {
  if (entry.was_reentered || entry.key.empty()) return;
  checker.by_key.erase(std::exchange(entry.key, {}));
  checker.module[entry.function] = {};
}

// Does nothing unless each parameter has a type.
void call_with_samples(Frame& frame, const syntax::Function& function, Scalar element) {
  Binding* binding = frame.scope->names.lookup(function.name.text);
  if (!binding || binding->name.span != function.name.span) return;
  Value callee = read(frame, *binding);
  Nested scope(frame);
  for (const syntax::Name& size : function.sizes) declare_let(frame, size, int_number(frame.placeholder(Scalar::I64)));
  std::vector<Value> samples;
  for (const syntax::Parameter& parameter : function.parameters) {
    TypeSpec type = parameter.type ? resolve_type(frame, *parameter.type) : TypeSpec();
    if (!is_complete(type)) return;
    if (!type.element) type.element = element;
    samples.push_back(instantiate(frame, form_of(frame, type), [&](ir::Type leaf) { return frame.placeholder(leaf); }));
  }
  frame.at(function.name.span);
  std::deque<Specialisation>& made = frame.checker.specialisations;
  size_t first = made.size();
  call(frame, callee, samples);
  if (made.size() > first && made[first].origin == &function) forget_body(frame.checker, made[first]);
}

// A Tensor that names no element type may be meant for Ints, so a TypeError counts only if it is one for them too.
void check_with_samples(Frame& frame, const syntax::Function& function, std::vector<Doubt>& doubts) {
  auto errors_with = [&](Scalar element) {
    llvm::SaveAndRestore earlier(frame.diagnostics, {});
    llvm::SaveAndRestore failed(frame.has_failed);
    try_aside(frame, [&] { call_with_samples(frame, function, element); });
    return std::move(frame.diagnostics);
  };
  std::vector<Diagnostic> found = errors_with(frame.float_type());
  if (found.empty()) return;
  std::vector<Diagnostic> with_ints = errors_with(Scalar::I64);
  for (Diagnostic& diagnostic : found) {
    std::erase_if(diagnostic.notes, [&](const Diagnostic::Label& note) { return note.span == function.name.span; });
    if (diagnostic.kind != ErrorKind::Type || std::ranges::count(with_ints, diagnostic.span, &Diagnostic::span) > 0)
      doubts.push_back({&function, std::move(diagnostic)});
  }
}

// Whether there is one in the statement, or before the one that follows it.
bool has_excused_error(const Checker& checker, Span statement, const syntax::Stmt* next) {
  auto first = checker.excused_errors.lower_bound({{statement.file, statement.begin}, ""});
  Span end{statement.file, next ? next->span.begin : UINT32_MAX};
  return first != checker.excused_errors.end() && first->first < end;
}

}  // namespace

std::vector<Doubt> check_declarations(Frame& frame, const syntax::File& file) {
  std::vector<Doubt> doubts;
  for (auto [position, statement] : llvm::enumerate(file.statements)) {
    frame.span = statement->span;
    const auto* record = std::get_if<syntax::Struct>(&statement->node);
    if (record || std::holds_alternative<syntax::TypeAlias>(statement->node))
      try_aside(frame, [&] { resolve_type(frame, TypeName{statement, frame.scope}); });
    if (record) check_defaults(frame, record->fields);
    const auto* definition = std::get_if<syntax::Define>(&statement->node);
    if (!definition) continue;
    const syntax::Function& function = *definition->function;
    if (function.sizes.empty()) check_defaults(frame, function.parameters);
    const syntax::Stmt* next = position + 1 < file.statements.size() ? file.statements[position + 1] : nullptr;
    if (!frame.checker.specialisation_counts.contains(&function) ||
        has_excused_error(frame.checker, statement->span, next))
      check_with_samples(frame, function, doubts);
  }
  return doubts;
}

void report_doubts(Checker& checker, std::vector<Doubt> doubts) {
  for (auto& [function, diagnostic] : doubts)
    if (diagnostic.severity != Severity::Error || !checker.compiled.contains(function) ||
        checker.excused_errors.contains({diagnostic.span, diagnostic.message}))
      checker.diagnostics.report(std::move(diagnostic));
}

}  // namespace scalyc::check
