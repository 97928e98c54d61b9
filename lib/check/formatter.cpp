#include "formatter.h"

#include <llvm/ADT/STLExtras.h>

#include "expressions.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

int width_of(llvm::StringRef format) {
  int width = 0;
  format.consumeInteger(10, width);
  return width;
}

}  // namespace

void Formatter::add(const Operand& item, std::string_view format) {
  const Value& value = item.value;
  if (const auto* string = value.as<std::string>()) {
    text(fmt::format("{:<{}}", *string, width_of(format)));
  } else if (const auto* group = value.as<Group>(); group && group->kind < Group::Kind::Bundle) {
    add_group(*group, item.span, format);
  } else if (value.is_numeric()) {
    std::shared_ptr<const Display> display = display_of(value);
    Value numbers = stored(frame, magnitude(frame, item, display.get()));
    frame.at(item.span);
    add_numbers(numbers, format);
    if (display)
      text(fmt::format(" {}", display->text));
    else if (!frame.units().resolve(*value.unit()).is_plain())
      add_unit(*value.unit());
  } else {
    fail_expected(frame, item, "what is printed", "a number, a tensor, a tuple, a record or a string");
  }
}

void Formatter::add_group(const Group& group, Span span, std::string_view format) {
  bool is_string = group.kind == Group::Kind::Formatted;
  if (!is_string) text("(");
  for (auto [position, item] : llvm::enumerate(group.items)) {
    if (!is_string && position > 0) text(", ");
    if (group.kind == Group::Kind::Record) text(fmt::format("{}=", (*group.labels)[position]));
    add({item, span}, is_string ? (*group.labels)[position] : format);
  }
  if (!is_string) text(group.kind == Group::Kind::Tuple && group.items.size() == 1 ? ",)" : ")");
}

void Formatter::add_numbers(const Value& value, std::string_view format) {
  if (const auto* tensor = value.as<Tensor>()) {
    text("[");
    add_rows(*tensor, format);
    text("]");
    return;
  }
  Number number = strong(frame, *value.as<Number>());
  char style = !format.empty() && format.back() >= 'a' ? format.back() : '\0';
  std::string_view layout = style == '\0' ? format : format.substr(0, format.size() - 1);
  bool has_precision = layout.find('.') != std::string_view::npos;
  if (number.type == Scalar::Bool && style == '\0') {
    add_number(number.id, {.width = width_of(layout)});
  } else if (!number.is_float() && (style == 'd' || (style == '\0' && !has_precision))) {
    add_number(frame.builder.convert(number.id, Scalar::I64), {fmt::format("%{}lld", layout)});
  } else {
    if (style == 'd') frame.fail(ErrorKind::Type, "the format 'd' is for Ints; use .0f, or round(x)");
    std::string_view digits = has_precision || style != '\0' ? "" : number.type == Scalar::F32 ? ".7" : ".12";
    add_number(frame.builder.convert(number.id, Scalar::F64),
               {fmt::format("%{}{}{}", layout, digits, style == '\0' ? 'g' : style), style == '\0'});
  }
}

}  // namespace scalyc::check
