// `for`, `while` and comprehensions.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "builtins.h"
#include "expressions.h"
#include "indexing.h"
#include "parallel.h"
#include "statements.h"

namespace scalyc::check {
namespace {

// What a loop runs over: an item for each index from `low` up to `high`.
struct Sequence {
  ValueId low;
  ValueId high;
  std::function<Value(ValueId)> item;
  Span span;
  ir::Flags flags;
};

// The arguments, if the expression calls the built-in of that name by position.
const std::vector<syntax::Argument>* call_of(Frame& frame, const syntax::Expr& expr, std::string_view name) {
  const auto* call = std::get_if<syntax::Call>(&expr.node);
  const auto* callee = call ? std::get_if<syntax::Identifier>(&call->callee->node) : nullptr;
  if (!callee || callee->name != name || find(frame, name)) return nullptr;
  return llvm::any_of(call->arguments, [](const auto& argument) { return argument.name; }) ? nullptr : &call->arguments;
}

Sequence range_sequence(Frame& frame, const std::vector<syntax::Argument>& arguments, Span span) {
  Values bounds;
  for (const syntax::Argument& argument : arguments)
    bounds.push_back(expect_int(frame, operand(frame, *argument.value), "an argument of range"));
  frame.at(span);
  if (bounds.empty() || bounds.size() > 3)
    frame.fail(ErrorKind::Type, "range takes an end; a start and an end; or those and a step");
  if (bounds.size() == 1) bounds.insert(bounds.begin(), frame.integer(0));
  if (bounds.size() == 2) return {bounds[0], bounds[1], int_number, span};
  auto item = [&frame, bounds](ValueId k) {
    return int_number(frame.builder.add(bounds[0], frame.builder.multiply(k, bounds[2])));
  };
  return {frame.integer(0), steps_between(frame, bounds[0], bounds[1], bounds[2]), item, span};
}

// `_lanes(first, count)`, by which the standard library asks for one vector: so many independent iterations.
Sequence lane_sequence(Frame& frame, const std::vector<syntax::Argument>& arguments, Span span) {
  ValueId first = expect_int(frame, operand(frame, *arguments[0].value), "the first lane");
  int64_t count = expect_constant_int(frame, operand(frame, *arguments[1].value), "the number of lanes");
  auto item = [&frame, first](ValueId lane) { return int_number(frame.builder.add(first, lane)); };
  return {frame.integer(0), frame.integer(count), item, span, {.independent = true, .one_group = count > 1}};
}

Sequence evaluate_sequence(Frame& frame, const syntax::Expr& source) {
  if (const auto* range = std::get_if<syntax::Range>(&source.node)) {
    ValueId low = expect_int(frame, operand(frame, *range->low), "the start of a range");
    ValueId high = expect_int(frame, operand(frame, *range->high), "the end of a range");
    if (range->inclusive && frame.constant(high) == INT64_MAX)  // which has no successor to stop at
      return {checked(frame, Op::Subtract, low, frame.integer(1)), high,
              [&frame](ValueId i) { return int_number(frame.builder.add(i, 1)); }, source.span};
    frame.at(source.span);
    return {low, range->inclusive ? checked(frame, Op::Add, high, frame.integer(1)) : high, int_number, source.span};
  }
  if (const auto* arguments = call_of(frame, source, "range")) return range_sequence(frame, *arguments, source.span);
  if (const auto* arguments = call_of(frame, source, "_lanes"); arguments && frame.is_standard)
    return lane_sequence(frame, *arguments, source.span);
  if (const auto* arguments = call_of(frame, source, "enumerate"); arguments && arguments->size() == 1) {
    Sequence inner = evaluate_sequence(frame, *arguments->front().value);
    inner.item = [&frame, low = inner.low, item = inner.item](ValueId i) {
      return tuple({int_number(frame.builder.subtract(i, low)), item(i)});
    };
    return inner;
  }
  Operand rows = operand(frame, source);
  // Such as a shape. Stacking tensors would copy them, and lose the loop's writes.
  if (const Group* items = rows.value.as_group(Group::Kind::Tuple);
      items && llvm::all_of(items->items, [](const Value& item) { return item.as<Number>(); })) {
    std::vector<Operand> parts;
    parts.reserve(items->items.size());
    for (const Value& item : items->items) parts.push_back({item, source.span});
    rows.value = stack(frame, parts, 0);
  }
  if (!rows.value.as<Tensor>()) fail_expected(frame, rows, "what a loop runs over", "a range or a tensor");
  Tensor tensor = stored(frame, *rows.value.as<Tensor>());
  auto item = [&frame, tensor](ValueId i) { return read_place(frame, row_of(frame, tensor, i)); };
  return {frame.integer(0), tensor.sizes[0], item, source.span};
}

// After an error in it the loop's body can still be checked.
Sequence checked_sequence(Frame& frame, const syntax::Expr& source) {
  Sequence sequence;
  if (frame.attempt([&] { sequence = evaluate_sequence(frame, source); })) return sequence;
  return {frame.integer(0), frame.placeholder(Scalar::I64), [](ValueId) -> Value { throw Abandon(); }, source.span};
}

void declare_items(Frame& frame, llvm::ArrayRef<syntax::Name> names, const Sequence& sequence, ValueId index) {
  std::vector<Value> items;
  if (!frame.attempt([&] { items = unpack(frame, {sequence.item(index), sequence.span}, names.size()); }))
    for (const syntax::Name& name : names) declare(frame, name, Binding::Kind::Broken);
  for (auto [name, item] : llvm::zip(names, items))
    declare_let(frame, name, as_non_constant(std::move(item)), "loop variable");
}

// Whether the block has a `return`, or a `break` out of the loop that it is the body of.
bool may_stop(const syntax::Block& block, bool sees_break) {
  return llvm::any_of(block, [&](const syntax::Stmt* statement) {
    return std::visit(Overloaded{
                          [](const syntax::Return&) { return true; },
                          [&](const syntax::Break&) { return sees_break; },
                          [](const syntax::For& loop) { return may_stop(loop.body, false); },
                          [](const syntax::While& loop) { return may_stop(loop.body, false); },
                          [&](const syntax::If& branch) {
                            return may_stop(branch.otherwise, sees_break) ||
                                   llvm::any_of(branch.arms,
                                                [&](const auto& arm) { return may_stop(arm.body, sees_break); });
                          },
                          [](const auto&) { return false; },
                      },
                      statement->node);
  });
}

// Runs the body once if `goes_on`, and gives whether to come back for more.
ValueId iterate_if(Frame& frame, ValueId goes_on, llvm::function_ref<void()> body) {
  ir::Builder& builder = frame.builder;
  if (frame.constant(goes_on) == 0) frame.check_dead(body);
  auto iteration = [&] {
    body();
    return Values{builder.invert(frame.read_flag(frame.loop->stop))};
  };
  return builder.branch(goes_on, iteration, [&] { return Values{builder.boolean(false)}; })[0];
}

void check_iteration(Frame& frame, const syntax::Block& body) {
  frame.loop->skip = frame.make_flag();
  frame.loop->stop = frame.make_flag();
  check_block(frame, body);
}

// Stacks the items of a comprehension. If their shape is not constant, the first one decides it.
class Collector {
 public:
  Collector(Frame& frame, ValueId count) : frame_(frame), outside_(frame.builder.current_region()), count_(count) {}

  void add(ValueId position, const Operand& item) {
    if (!item.value.is_numeric()) fail_expected(frame_, item, "a tensor's element", "a number or a tensor");
    const auto* number = item.value.as<Number>();
    Tensor row = number ? filled(frame_, strong(frame_, *number), {}) : *item.value.as<Tensor>();
    Values sizes{count_};
    sizes.append(row.sizes);
    if (llvm::all_of(row.sizes, [&](ValueId size) { return frame_.constant(size); })) {
      frame_.builder.build_ahead(outside_, [&] { result_ = allocate(frame_, row.element, row.unit, sizes); });
      write_elements(frame_, row_of(frame_, result_, position).view, row);
      return;
    }
    frame_.builder.build_ahead(outside_, [&] { prepare_cells(row, sizes); });
    frame_.builder.when(frame_.builder.equal(position, frame_.integer(0)),
                        [&] { store_cells(frame_, cells_, allocate(frame_, row.element, row.unit, sizes), form_); });
    Tensor whole = result();
    for (auto [size, first] : llvm::zip_equal(row.sizes, llvm::drop_begin(whole.sizes)))
      require_same_size(frame_, size, first, [] { return "the items of a comprehension differ in shape"; });
    write_elements(frame_, row_of(frame_, whole, position).view, row);
  }

  Tensor result() {
    if (cells_.empty()) return result_;
    Tensor whole = std::get<Tensor>(load_cells(frame_, cells_, form_));
    whole.sizes[0] = count_;
    return whole;
  }

 private:
  void prepare_cells(const Tensor& row, Values sizes) {
    form_ = form_of(frame_, Tensor{row.element, row.unit, sizes});
    cells_ = make_cells(frame_, form_);
    for (ValueId& size : sizes)
      if (!frame_.constant(size)) size = frame_.integer(0);
    store_cells(frame_, cells_, allocate(frame_, row.element, row.unit, sizes), form_);
  }

  Frame& frame_;
  ir::RegionId outside_;
  ValueId count_;
  Tensor result_;
  Form form_;
  Values cells_;
};

}  // namespace

Flow check_for(Frame& frame, const syntax::For& loop) {
  Span span = frame.span;
  Sequence sequence = checked_sequence(frame, *loop.source);
  ir::Builder& builder = frame.builder;
  LoopExits exits{frame.loop, &loop};
  llvm::SaveAndRestore current(frame.loop, &exits);
  auto iterate = [&](ValueId index) {
    Nested scope(frame);
    declare_items(frame, loop.variables, sequence, index);
    check_iteration(frame, loop.body);
    return Values();
  };
  if (builder.range(sequence.low).low >= builder.range(sequence.high).high) {
    frame.check_dead([&] { iterate(frame.placeholder(Scalar::I64)); });
    return {.may_leave = exits.has_return};
  }
  frame.at(span);
  bool stops = may_stop(loop.body, true);
  if (loop.parallel && check_parallel_for(frame, loop, sequence.low, sequence.high, stops, iterate)) return {};
  if (stops) {
    builder.repeat(sequence.low, [&](ValueSpan index) {
      ValueId again = iterate_if(frame, builder.less(index[0], sequence.high), [&] { iterate(index[0]); });
      return Values{again, builder.add(index[0], 1)};
    });
  } else {
    builder.loop(
        sequence.low, sequence.high, {}, [&](ValueId index, ValueSpan) { return iterate(index); }, 1, sequence.flags);
  }
  return {.may_leave = exits.has_return};
}

Flow check_while(Frame& frame, const syntax::While& loop) {
  LoopExits exits{frame.loop, &loop};
  llvm::SaveAndRestore current(frame.loop, &exits);
  bool is_endless = false;
  frame.builder.repeat({}, [&](ValueSpan) {
    ValueId condition = checked_condition(frame, *loop.condition);
    is_endless = frame.constant(condition) == 1;
    return Values{iterate_if(frame, condition, [&] { check_iteration(frame, loop.body); })};
  });
  return {.continues = !is_endless || exits.has_break || !frame.syntax, .may_leave = exits.has_return};
}

Value evaluate_comprehension(Frame& frame, const syntax::Comprehension& comprehension) {
  Span whole = frame.span;
  Sequence sequence = evaluate_sequence(frame, *comprehension.source);
  ir::Builder& builder = frame.builder;
  ValueId count = builder.max(checked(frame, Op::Subtract, sequence.high, sequence.low), frame.integer(0));
  Collector collector(frame, count);
  std::shared_ptr<const ir::Pattern> pattern;  // of a batch
  auto iterate = [&](ValueId index, ValueSpan) {
    Nested scope(frame);
    declare_items(frame, comprehension.variables, sequence, index);
    Operand item = operand(frame, *comprehension.item);
    frame.at(whole);
    if (const auto* matrix = item.value.as<Sparse>()) {
      pattern = matrix->pattern;
      item.value = Tensor(matrix->values);
    }
    collector.add(builder.subtract(index, sequence.low), item);
    return Values();
  };
  // With one item the builder would make no loop, and so nothing for the collector to build ahead of.
  ir::RegionId region = builder.new_region();
  builder.build_in(region, [&] {
    if (builder.range(sequence.low).low < builder.range(sequence.high).high)
      builder.loop(sequence.low, sequence.high, {}, iterate);
    else
      frame.discard([&] { iterate(frame.placeholder(Scalar::I64), {}); });
  });
  builder.splice(region);
  return pattern ? Value(Sparse{pattern, collector.result()}) : collector.result();
}

}  // namespace scalyc::check
