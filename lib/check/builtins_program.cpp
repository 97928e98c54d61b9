// Built-ins that reach outside the model: print, arg, clock and those about threads.
#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "checker.h"
#include "formatter.h"
#include "indexing.h"
#include "scalyc/ir/host.h"

namespace scalyc::check {
namespace {

using ir::Host;

class Printer : public Formatter {
 public:
  using Formatter::Formatter;

  void flush() {
    if (!pending.empty()) print_text(std::exchange(pending, {}));
  }

 private:
  void print_text(std::string_view words) { call_host(frame.builder, Host::PrintText, frame.builder.text(words)); }

  void add_unit(const Unit& unit) override {
    flush();
    ir::TableId table = frame.checker.module.add_text("");
    frame.checker.printed_units.emplace_back(table, unit);
    call_host(frame.builder, Host::PrintText, frame.builder.table(table));
  }

  void add_rows(const Tensor& tensor, std::string_view format) override {
    flush();
    frame.builder.for_each(tensor.sizes[0], [&](ValueId i) {
      frame.builder.when(frame.builder.less(frame.integer(0), i), [&] { print_text(", "); });
      add_numbers(read_place(frame, row_of(frame, tensor, i)), format);
      flush();
    });
  }

  void add_number(ValueId number, const Conversion& conversion) override {
    flush();
    ir::Builder& builder = frame.builder;
    auto word = [&](bool truth) {
      print_text(fmt::format("{:>{}}", truth, conversion.width));
      return Values();
    };
    if (builder.type(number) == Scalar::Bool)
      builder.branch(number, [&] { return word(true); }, [&] { return word(false); });
    else if (builder.type(number).is_integer())
      call_host(builder, Host::PrintInt, {builder.text(conversion.text), number});
    else
      call_host(builder, Host::PrintFloat,
                {builder.text(conversion.text), builder.boolean(conversion.marks_float), number});
  }
};

Value print(Frame& frame, const BuiltinCall& call) {
  // Whatever fails while the items are computed does so before any of the line is out.
  std::vector<Operand> items;
  items.reserve(call.rest.size());
  for (const Operand& item : call.rest) items.push_back({stored(frame, item.value), item.span});
  Printer printer(frame);
  for (auto [position, item] : llvm::enumerate(items)) {
    if (position > 0) printer.text(" ");
    printer.add(item);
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

Value native_threads(Frame& frame, const BuiltinCall& call) {
  ValueId count = expect_int(frame, call[0], "a number of threads");
  frame.require(frame.builder.less_equal(frame.integer(0), count), ErrorKind::Value,
                "a number of threads cannot be negative");
  call_host(frame.builder, Host::SetThreads, count);
  return {};
}

Value native_info(Frame& frame, const BuiltinCall& /*call*/) {
  return Group{Group::Kind::Record,
               {int_number(call_host(frame.builder, Host::ThreadCount, {})),
                as_non_constant(int_number(frame.integer(frame.checker.options.lanes)))},
               make_labels({"threads", "lanes"})};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"print", "*", print},
    {"arg", "position default", command_line_argument},
    {"clock", "", clock},
    {"native_threads", "count", native_threads},
    {"native_info", "", native_info},
});

}  // namespace

llvm::ArrayRef<Builtin> program_builtins() { return builtins; }

}  // namespace scalyc::check
