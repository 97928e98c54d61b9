// What only the standard modules may call: widths, units and options of their arguments, and a closure's captures.
#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "differentiate.h"
#include "parts.h"

namespace scalyc::check {
namespace {

Value truth(Frame& frame, bool holds) { return bool_number(frame.builder.boolean(holds)); }

const Unit& unit_of(Frame& frame, const Operand& operand) {
  if (!operand.value.is_numeric()) fail_expected(frame, operand, "an argument", "a number or a tensor");
  return *operand.value.unit();
}

// The first argument without its unit, in the width that arithmetic with all the others would have.
Value floats(Frame& frame, const BuiltinCall& call) {
  std::optional<Scalar> widest;
  for (const Operand& given : call.rest) {
    unit_of(frame, given);
    const auto* number = given.value.as<Number>();
    Scalar element = element_of(given.value);
    if (ir::is_float(element) && !(number && number->is_weak)) widest = wider(widest.value_or(element), element);
  }
  Scalar width = widest.value_or(frame.float_type());
  Value plain = with_unit(without_display(call.rest[0].value), {});
  if (const auto* tensor = plain.as<Tensor>()) return convert_elements(frame, *tensor, width);
  return with_element(frame, plain, width);
}

Value choice(Frame& frame, const BuiltinCall& call) {
  std::vector<std::string_view> words;
  for (const Operand& word : llvm::drop_begin(call.rest, 2)) words.emplace_back(*word.value.as<std::string>());
  size_t position = read_option(frame, call.rest[0], *call.rest[1].value.as<std::string>(), words);
  return int_number(frame.integer(static_cast<int64_t>(position)));
}

// A call of f(x), as the same specialisation wherever it is asked for.
PreparedCall prepare_application(Frame& frame, const BuiltinCall& call, bool passes_captures) {
  static const Known identity = std::make_shared<const Static>(std::string("f(x)"));
  auto body = [](Frame& inner, const std::vector<Value>& own) { return check::call(inner, own[0], own[1]); };
  Routine routine{.origin = identity.get(),
                  .identity = identity,
                  .scope = frame.scope,
                  .mode = frame.mode,
                  .is_standard = true,
                  .passes_captures = passes_captures,
                  .body = body};
  Span span = frame.span;
  PreparedCall prepared = prepare_call(frame, routine, {call.named("f")->value, stored(frame, call.named("x")->value)});
  frame.at(span);
  return prepared;
}

// A record of all that f(x) captures, as plain values that a derivative can be taken for. Each number of the call is
// an item. A tensor is two: the run of memory that holds it, and where its first element is in that.
Value captures(Frame& frame, const BuiltinCall& call) {
  size_t own = prepare_application(frame, call, false).arguments.size();
  std::vector<derive::Argument> leaves = describe_arguments(frame, prepare_application(frame, call, true), {});
  // A derivative needs some float to be taken for.
  std::vector<Value> items{Number{frame.builder.zero(Scalar::F32), Scalar::F32}};
  for (const derive::Argument& leaf : llvm::drop_begin(leaves, own)) {
    ir::Type type = frame.builder.type(leaf.value);
    if (!type.is_buffer) {
      items.emplace_back(Number{leaf.value, type.scalar});
      continue;
    }
    items.emplace_back(Tensor{type.scalar, {}, {leaf.count}, frame.builder.view(leaf.value, leaf.first)});
    items.emplace_back(int_number(frame.builder.subtract(frame.integer(0), leaf.first)));
  }
  return tuple(std::move(items));
}

// f(x), with other values in place of those that `_captures` gave.
Value call_with(Frame& frame, const BuiltinCall& call) {
  PreparedCall prepared = prepare_application(frame, call, false);
  for (auto items = llvm::ArrayRef(call.named("captures")->value.as<Group>()->items).drop_front(); !items.empty();) {
    const auto* run = items[0].as<Tensor>();
    ValueId number = items[run ? 1 : 0].as<Number>()->id;
    prepared.arguments.push_back(run ? frame.builder.view(run->buffer, number) : number);
    items = items.drop_front(run ? 2 : 1);
  }
  return emit_call(frame, prepared);
}

constexpr auto builtins = std::to_array<Builtin>({
    {"_floats", "*", floats},
    {"_unit", "x",
     [](Frame& frame, const BuiltinCall& call) -> Value { return weak_number(frame, 1, unit_of(frame, call[0])); }},
    {"_in_unit", "x like",
     [](Frame& frame, const BuiltinCall& call) { return with_unit(call[0].value, unit_of(frame, call[1])); }},
    {"_is_constant", "n",
     [](Frame& frame, const BuiltinCall& call) {
       return truth(frame, frame.constant(expect_int(frame, call[0], call.role())).has_value());
     }},
    {"_is_sparse", "x",
     [](Frame& frame, const BuiltinCall& call) { return truth(frame, call[0].value.as<Sparse>() != nullptr); }},
    {"_choice", "*", choice},
    {"_captures", "f x", captures},
    {"_call_with", "f captures x", call_with},
});

}  // namespace

llvm::ArrayRef<Builtin> library_builtins() { return builtins; }

}  // namespace scalyc::check
