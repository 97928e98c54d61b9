#include "constants.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "calls.h"
#include "expressions.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/interp/interpret.h"
#include "specialise.h"
#include "statements.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

// A let of a program may be a whole simulation, which it would take long to find out.
constexpr uint64_t most_steps_for_a_program = 30'000'000;

// A chain of constants that each use the next is not nesting, so past this length it is unwound, and taken up again
// from its far end.
constexpr unsigned longest_chain = 256;
struct Postponed : std::exception {
  std::vector<Binding*> chain;  // innermost first
};

Value contiguous(Frame& frame, Value value) {
  if (const auto* tensor = value.as<Tensor>(); tensor && !tensor->strides.empty()) return copy_of(frame, *tensor);
  if (auto* group = std::get_if<Group>(&value))
    for (Value& item : group->items) item = contiguous(frame, std::move(item));
  return value;
}

// A size that is not known yet counts as 0.
void require_within_limit(Frame& frame, const Binding& binding, const Form& part) {
  uint64_t bytes = size_in_bytes(part.element);
  for (std::optional<int64_t> size : part.sizes) bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size.value_or(0));
  if (bytes > limits::constant_bytes) frame.fail(ErrorKind::Limit, "'{}' is larger than 1 GiB", binding.name.text);
}

// Puts the results of a run into the form, as constants and tables.
void freeze(Frame& frame, Binding& binding, llvm::ArrayRef<interp::Datum> leaves) {
  binding.form.for_each([&](Form& part) {
    if (part.kind == Form::Kind::Number && !part.constant) part.constant = leaves.consume_front().bits;
    if (part.kind != Form::Kind::Tensor) return;
    const auto* elements = static_cast<const char*>(leaves.consume_front().address());
    int64_t bytes = size_in_bytes(part.element);
    for (std::optional<int64_t>& size : part.sizes) {
      if (!size) size = static_cast<int64_t>(leaves.consume_front().bits);
      bytes *= *size;
    }
    require_within_limit(frame, binding, part);
    binding.tables.push_back(
        frame.checker.module.tables.add({part.element, std::string(elements, bytes), std::string(binding.name.text)}));
  });
}

void run(Frame& frame, Binding& binding, Value value) {
  Checker& checker = frame.checker;
  value = contiguous(frame, std::move(value));
  binding.form = form_of(frame, value);
  Values leaves = leaves_of(frame, value, binding.form);
  frame.at(binding.name.span);
  bool is_trivial = leaves.empty() && frame.function[frame.function.body].body.empty();
  if (is_trivial) return;
  binding.form.for_each([&](const Form& part) { require_within_limit(frame, binding, part); });
  finish_function(frame, leaves);
  ir::FunctionId function = checker.module.functions.add(frame.function);
  std::vector<ir::FunctionId> callees = checker.module.reachable(function);
  if (llvm::any_of(checker.active,
                   [&](const Specialisation* open) { return llvm::is_contained(callees, open->function); }))
    frame.fail(ErrorKind::Name, "'{}' depends on itself", binding.name.text);
  if (auto call = find_host_call(checker.module, function))
    throw ModelError(
        frame
            .error(ErrorKind::Export,
                   "'{}' must be known at compile time, but it prints, calls C or depends on how the program is run",
                   binding.name.text)
            .note(*call, "here"));
  forbid_table_writes(frame, function, ErrorKind::Export);
  if (frame.has_failed) return;
  uint64_t most_steps = binding.scope && binding.scope == checker.constant_lets.scope
                            ? most_steps_for_a_program
                            : checker.options.max_constant_steps;
  try {
    freeze(frame, binding, interp::interpret(checker.module, function, {}, most_steps));
  } catch (const interp::RunError& problem) {
    const ir::Failure& failure = problem.failure;
    throw ModelError(
        error(failure.kind, failure.span, failure.message)
            .hint(failure.kind == ErrorKind::Limit ? "--max-constant-steps raises the limit" : "")
            .note(binding.name.span, fmt::format("while '{}' is evaluated at compile time", binding.name.text)));
  }
}

void evaluate_once(Checker& checker, Binding& binding, unsigned depth) {
  binding.kind = Binding::Kind::Evaluating;
  Lessons lessons;
  Frame frame(checker, lessons, binding.scope, checker.default_mode(), "");
  frame.constant_depth = depth;
  frame.is_standard = checker.sources[binding.name.span.file].is_standard;
  frame.attempt([&] { run(frame, binding, bundle_closures(frame, evaluate_declaration(frame, binding))); });
  if (frame.awaits_recursion)
    frame.report(error(ErrorKind::Name, binding.name.span, fmt::format("'{}' depends on itself", binding.name.text)));
  binding.kind = frame.has_failed ? Binding::Kind::Broken : Binding::Kind::Evaluated;
  if (binding.scope == checker.constant_lets.scope) return;  // then it is simply not a constant
  // It is evaluated once, so its errors cannot wait for the last pass over its user.
  for (Diagnostic& diagnostic : frame.diagnostics) checker.diagnostics.report(std::move(diagnostic));
}

void evaluate_link(Frame& user, Binding& binding) try {
  if (user.constant_depth == longest_chain) throw Postponed();
  evaluate_once(user.checker, binding, user.constant_depth + 1);
} catch (Postponed& postponed) {
  postponed.chain.push_back(&binding);
  throw;
}

void evaluate_chain(Checker& checker, Binding& binding) {
  for (std::vector<Binding*> pending{&binding}; !pending.empty();) {
    try {
      evaluate_once(checker, *pending.back(), 1);
      pending.pop_back();
    } catch (const Postponed& postponed) {
      llvm::append_range(pending, llvm::reverse(postponed.chain));
    }
  }
}

}  // namespace

Value evaluate_declaration(Frame& frame, const Binding& binding) {
  if (const auto* exported = std::get_if<syntax::Export>(&binding.statement->node))
    return stored(frame, evaluate(frame, *exported->value));
  const auto& let = std::get<syntax::Let>(binding.statement->node);
  return evaluate_let(frame,
                      let)[std::ranges::find(let.names, binding.name.span, &syntax::Name::span) - let.names.begin()];
}

Value evaluate_constant(Frame& user, const syntax::Expr& expr) {
  Binding result{.name = {user.checker.sources.text(expr.span), expr.span}, .kind = Binding::Kind::Evaluated};
  Lessons lessons;
  Frame frame(user.checker, lessons, user.scope, user.mode, "");
  frame.is_standard = user.is_standard;
  frame.reads_constant_lets = true;
  frame.constant_user = &user;
  frame.attempt([&] {
    Value value = stored(frame, evaluate(frame, expr));
    if (!frame.captured.empty())
      throw ModelError(
          error(ErrorKind::Type, expr.span,
                fmt::format("this must be known at compile time, but '{}' is not",
                            frame.captured.front().first->name.text))
              .hint("a top-level let that nothing writes to is, if it does not depend on how the program is run"));
    run(frame, result, value);
  });
  for (Diagnostic& diagnostic : frame.diagnostics) user.report(std::move(diagnostic));
  if (frame.has_failed || frame.awaits_recursion) throw Abandon();
  return read_constant(user, result);
}

Value read_constant(Frame& frame, Binding& binding) {
  if (binding.kind == Binding::Kind::Evaluating)
    frame.fail(ErrorKind::Name, "'{}' depends on itself", binding.name.text);
  if (binding.kind == Binding::Kind::Constant && frame.constant_depth > 0) evaluate_link(frame, binding);
  if (binding.kind == Binding::Kind::Constant) evaluate_chain(frame.checker, binding);
  if (binding.kind == Binding::Kind::Broken) throw Abandon();
  llvm::ArrayRef tables(binding.tables);
  return instantiate(frame, binding.form, [&](ir::Type) { return frame.builder.table(tables.consume_front()); });
}

void forbid_table_writes(Frame& frame, ir::FunctionId function, ErrorKind kind) {
  const ir::Module& module = frame.checker.module;
  if (auto write = analysis::Summaries(module)[function].table_write)
    frame.report(error(kind, module.locations[*write].span,
                       "this writes to a top-level let that is a compile-time constant here")
                     .hint("write to a copy(...) of it"));
}

std::optional<Span> find_host_call(const ir::Module& module, ir::FunctionId function) {
  std::optional<Span> found;
  for (ir::FunctionId id : module.reachable(function))
    module[id].walk([&](const ir::Instruction& instruction) {
      if (!found && instruction.op == Op::Call && module[instruction.callee()].linkage == ir::Linkage::External)
        found = module.span_of(instruction);
    });
  return found;
}

}  // namespace scalyc::check
