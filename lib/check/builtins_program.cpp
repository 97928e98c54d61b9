// Built-ins that reach outside the model: print, arg and clock.
#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "checker.h"
#include "expressions.h"
#include "indexing.h"
#include "scalyc/ir/host.h"

namespace scalyc::check {
namespace {

using ir::Host;

class Printer {
 public:
  explicit Printer(Frame& frame) : frame_(frame), builder_(frame.builder) {}

  void text(std::string_view more) { pending_ += more; }

  void flush() {
    if (!pending_.empty()) call_host(builder_, Host::PrintText, builder_.text(std::exchange(pending_, {})));
  }

  void print(const Operand& item, std::string_view format = {}) {
    const Value& value = item.value;
    if (const auto* string = value.as<std::string>()) {
      text(*string);
    } else if (const auto* group = value.as<Group>(); group && group->kind != Group::Kind::Bundle) {
      print_group(*group, item.span, format);
    } else if (value.is_numeric()) {
      std::shared_ptr<const Display> display = display_of(value);
      print_numbers(stored(frame_, magnitude(frame_, item, display.get())), format);
      if (display)
        text(fmt::format(" {}", display->text));
      else
        print_unit(*value.unit());
    } else {
      fail_expected(frame_, item, "what is printed", "a number, a tensor, a tuple, a record or a string");
    }
  }

 private:
  void print_group(const Group& group, Span span, std::string_view format) {
    bool is_string = group.kind == Group::Kind::Formatted;
    if (!is_string) text("(");
    for (auto [position, item] : llvm::enumerate(group.items)) {
      if (!is_string && position > 0) text(", ");
      if (group.kind == Group::Kind::Record) text(fmt::format("{}=", (*group.labels)[position]));
      print({item, span}, is_string ? (*group.labels)[position] : format);
    }
    if (!is_string) text(group.kind == Group::Kind::Tuple && group.items.size() == 1 ? ",)" : ")");
  }

  void print_unit(const Unit& unit) {
    if (frame_.units().resolve(unit).is_plain()) return;
    flush();
    ir::TableId table = frame_.checker.module.add_text("");
    frame_.checker.printed_units.emplace_back(table, unit);
    call_host(builder_, Host::PrintText, builder_.table(table));
  }

  void print_numbers(const Value& value, std::string_view format) {
    const auto* tensor = value.as<Tensor>();
    if (!tensor) {
      print_number(strong(frame_, *value.as<Number>()), format);
      return;
    }
    text("[");
    flush();
    builder_.for_each(tensor->sizes[0], [&](ValueId i) {
      builder_.when(builder_.less(frame_.integer(0), i),
                    [&] { call_host(builder_, Host::PrintText, builder_.text(", ")); });
      print_numbers(read_place(frame_, row_of(frame_, *tensor, i)), format);
      flush();
    });
    text("]");
  }

  void print_number(const Number& number, std::string_view format) {
    flush();
    char style = !format.empty() && format.back() >= 'a' ? format.back() : '\0';
    std::string_view layout = style == '\0' ? format : format.substr(0, format.size() - 1);
    bool has_precision = layout.find('.') != std::string_view::npos;
    if (number.type == Scalar::Bool && style == '\0') {
      auto word = [&](bool truth) {
        int width = 0;
        llvm::StringRef(layout).getAsInteger(10, width);
        call_host(builder_, Host::PrintText, builder_.text(fmt::format("{:>{}}", truth, width)));
        return Values();
      };
      builder_.branch(number.id, [&] { return word(true); }, [&] { return word(false); });
    } else if (!number.is_float() && (style == 'd' || (style == '\0' && !has_precision))) {
      call_host(builder_, Host::PrintInt,
                {builder_.text(fmt::format("%{}lld", layout)), builder_.convert(number.id, Scalar::I64)});
    } else {
      if (style == 'd') frame_.fail(ErrorKind::Type, "the format 'd' is for Ints; use .0f, or round(x)");
      std::string_view digits = has_precision || style != '\0' ? "" : number.type == Scalar::F32 ? ".7" : ".12";
      std::string conversion = fmt::format("%{}{}{}", layout, digits, style == '\0' ? 'g' : style);
      call_host(builder_, Host::PrintFloat,
                {builder_.text(conversion), builder_.boolean(style == '\0'), builder_.convert(number.id, Scalar::F64)});
    }
  }

  Frame& frame_;
  ir::Builder& builder_;
  std::string pending_;
};

Value print(Frame& frame, const BuiltinCall& call) {
  // Whatever fails while the items are computed does so before any of the line is out.
  std::vector<Operand> items;
  for (const Operand& item : call.rest) items.push_back({stored(frame, item.value), item.span});
  Printer printer(frame);
  for (auto [position, item] : llvm::enumerate(items)) {
    if (position > 0) printer.text(" ");
    printer.print(item);
  }
  printer.text("\n");
  printer.flush();
  return {};
}

Value command_line_argument(Frame& frame, const BuiltinCall& call) {
  ir::Builder& builder = frame.builder;
  ValueId index = expect_int(frame, call[0], "an argument's position");
  Number fallback = expect_number(frame, call[1], "an argument's default");
  Scalar held = fallback.is_float() ? Scalar::F64 : fallback.type;
  ValueId cell = builder.alloc(held, 1);
  builder.store(cell, frame.integer(0), builder.convert(fallback.id, held));
  Host reader = held == Scalar::F64   ? Host::FloatArgument
                : held == Scalar::I64 ? Host::IntArgument
                                      : Host::BoolArgument;
  frame.require(call_host(builder, reader, {index, cell}), ErrorKind::Value,
                fmt::format("the command-line argument is not {}", describe(frame, Number{fallback.id, held})));
  return convert(frame, {builder.load(cell, frame.integer(0)), held, fallback.unit}, strong(frame, fallback).type);
}

// In f64 whatever a Float is, since f32 could not resolve a short interval.
Value clock(Frame& frame, const BuiltinCall& /*call*/) {
  return Number{call_host(frame.builder, Host::Clock, {}), Scalar::F64, {*units::find_dimension("Time")}};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"print", "*", print},
    {"arg", "position default", command_line_argument},
    {"clock", "", clock},
});

}  // namespace

llvm::ArrayRef<Builtin> program_builtins() { return builtins; }

}  // namespace scalyc::check
