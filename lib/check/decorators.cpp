#include <llvm/ADT/STLExtras.h>

#include "c_imports.h"
#include "checker.h"
#include "expressions.h"
#include "gpu.h"
#include "modules.h"
#include "numbers.h"

namespace scalyc::check {
namespace {

std::string_view word_of(const syntax::Argument& argument) {
  const auto* text = std::get_if<syntax::StringLiteral>(&argument.value->node);
  return text && !argument.name && text->pieces.size() == 1 ? std::string_view(text->pieces[0].text) : "";
}

// Of @native or @gpu.
Mode chosen_mode(Frame& frame, const syntax::Decorator& decorator) {
  Mode mode = frame.checker.default_mode();
  mode.is_within_gpu = mode.launches = decorator.name.text == "gpu";
  for (const syntax::Argument& argument : decorator.arguments) {
    std::string_view word = word_of(argument);
    if (word != "strict" && word != "fma" && word != "fast" && (word != "require" || !mode.launches))
      throw ModelError(error(ErrorKind::Type, argument.value->span,
                             mode.launches ? R"(@gpu takes "require", "strict", "fma" or "fast")"
                                           : R"(@native takes "strict", "fma" or "fast")"));
    mode.contract |= word == "fma" || word == "fast";
    mode.is_strict |= word == "strict";
    mode.fast |= word == "fast";
  }
  return mode;
}

void validate(Frame& frame, const syntax::Decorator& decorator) {
  std::string_view name = decorator.name.text;
  frame.at(decorator.name.span);
  if (name == "native" || name == "gpu")
    chosen_mode(frame, decorator);
  else if (name != "derivative" && !((name == "cold" || name == "unchecked") && frame.is_standard))
    throw ModelError(frame.error(ErrorKind::Name, "unknown decorator '@{}'", name)
                         .hint(did_you_mean(name, {"native", "gpu", "derivative"})));
}

}  // namespace

bool has_decorator(const syntax::Function& function, std::string_view name) {
  return llvm::any_of(function.decorators,
                      [&](const syntax::Decorator& decorator) { return decorator.name.text == name; });
}

Mode mode_of(Frame& frame, const syntax::Function& function) {
  const SourceFile& file = frame.checker.sources[function.name.span.file];
  // Its accuracy survives contraction, but nothing else that "fast" allows.
  if (file.is_standard && file.path.starts_with("std/math/"))
    return {.contract = frame.mode.contract, .is_maths = true, .is_trusted = true};
  for (const syntax::Decorator& decorator : function.decorators)
    if (decorator.name.text == "native" || decorator.name.text == "gpu") return chosen_mode(frame, decorator);
  Mode mode = frame.mode;
  mode.is_trusted = has_decorator(function, "unchecked");
  return mode;
}

std::optional<ir::GpuCall> gpu_call_of(const syntax::Function& function) {
  for (const syntax::Decorator& decorator : function.decorators)
    if (decorator.name.text == "gpu")
      return ir::GpuCall{function.name.span,
                         llvm::is_contained(llvm::map_range(decorator.arguments, word_of), "require")};
  return std::nullopt;
}

void declare_function(Frame& frame, const syntax::Function& function) {
  Binding& binding = declare(frame, function.name, Binding::Kind::Broken);
  for (const syntax::Decorator& decorator : function.decorators) validate(frame, decorator);
  if (has_decorator(function, "gpu") && has_decorator(function, "native"))
    throw ModelError(frame.error(ErrorKind::Type, "a function is either @gpu or @native")
                         .hint(R"(@gpu takes the same words, as in @gpu("fast"))"));
  require_distinct_names(function.parameters);
  binding.value = known(Closure{&function, frame.scope, frame.scope->is_module() ? UINT32_MAX : binding.serial});
  binding.kind = Binding::Kind::Let;
  binding.role = "function";
}

void attach_rule(Frame& frame, const syntax::Function& function) {
  for (const syntax::Decorator& decorator : function.decorators) {
    if (decorator.name.text != "derivative") continue;
    frame.at(decorator.name.span);
    if (decorator.arguments.size() != 1 || (decorator.arguments[0].name && decorator.arguments[0].name->text != "of"))
      frame.fail(ErrorKind::Type, "@derivative names one function, as in @derivative(of=f)");
    Operand target = operand(frame, *decorator.arguments[0].value);
    if (const CBuiltin* foreign = as_c_function(target.value)) {
      if (std::exchange(foreign->rule, Closure{&function, frame.scope}))
        frame.fail(ErrorKind::Type, "{} has a @derivative already", foreign->name);
      continue;
    }
    const auto* closure = target.value.as<Closure>();
    if (!closure || closure->scope != frame.scope)
      fail_expected(frame, target, "what has a @derivative", "a function declared beside it");
    if (!frame.scope->rules.try_emplace(closure->function, Closure{&function, frame.scope}).second)
      frame.fail(ErrorKind::Type, "{} has a @derivative already", closure->function->name.text);
  }
}

}  // namespace scalyc::check
