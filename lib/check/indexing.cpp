#include "indexing.h"

#include <llvm/ADT/STLExtras.h>

#include "expressions.h"

namespace scalyc::check {
namespace {

// A temporary of this size becomes scalars, which is cheaper than any test for overlap.
constexpr int64_t small_count = 64;

ValueId from_end_if_negative(Frame& frame, ValueId index, ValueId size) {
  if (frame.mode.is_trusted) return index;
  ir::Builder& builder = frame.builder;
  return builder.select(builder.less(index, frame.integer(0)), builder.add(index, size), index);
}

void require_inside(Frame& frame, ValueId condition, std::string_view what, ValueId size) {
  if (!frame.mode.is_checked() || frame.constant(condition) == 1) return;
  std::optional<int64_t> known = frame.constant(size);
  frame.require(condition, ErrorKind::Index,
                known ? fmt::format("{} is outside an axis of size {}", what, *known)
                      : fmt::format("{} is outside its axis", what));
}

ValueId checked_index(Frame& frame, ValueId given, ValueId size) {
  if (frame.mode.is_trusted) return given;

  ir::Builder& builder = frame.builder;
  ValueId index = from_end_if_negative(frame, given, size);
  require_inside(frame, builder.both(builder.less_equal(frame.integer(0), index), builder.less(index, size)),
                 "the index", size);
  return index;
}

struct Slice {
  ValueId start;
  ValueId length;
  int64_t step;
};

Slice evaluate_slice(Frame& frame, const syntax::Subscript& subscript, ValueId size) {
  ir::Builder& builder = frame.builder;
  auto bound = [&](const syntax::Expr* text) {
    return text ? expect_int(frame, operand(frame, *text), "a slice's bound") : ValueId();
  };
  ValueId given_start = bound(subscript.low);
  ValueId given_end = bound(subscript.high);
  int64_t step = subscript.step ? expect_constant_int(frame, operand(frame, *subscript.step), "a slice's step") : 1;
  frame.at(subscript.span);
  if (step == 0 || step == INT64_MIN) frame.fail(ErrorKind::Value, "a slice's step cannot be {}", step);

  ValueId zero = frame.integer(0);
  ValueId valid = builder.boolean(true);
  auto resolve = [&](ValueId given, ValueId otherwise) {
    if (!given) return otherwise;
    ValueId index = from_end_if_negative(frame, given, size);
    valid = builder.both(valid, builder.both(builder.less_equal(zero, index), builder.less_equal(index, size)));
    return index;
  };
  ValueId start = resolve(given_start, step > 0 ? zero : builder.add(size, -1));
  ValueId end = resolve(given_end, step > 0 ? size : frame.integer(-1));
  auto distance = [&](ValueId from, ValueId to) {
    return step > 0 ? builder.subtract(to, from) : builder.subtract(from, to);
  };
  ValueId reach = distance(start, end);
  if (given_start && given_end && !frame.constant(given_start)) {
    // A moving window keeps its constant length, so it may not straddle the end of the axis.
    if (ValueId written = distance(given_start, given_end); frame.constant(written)) {
      valid = builder.both(valid, builder.equal(reach, written));
      reach = written;
    }
  }
  if (step < 0) valid = builder.both(valid, builder.either(builder.less(start, size), builder.less_equal(reach, zero)));
  require_inside(frame, valid, "the slice", size);
  ValueId length = builder.max(reach, zero);
  if (std::abs(step) > 1) {
    ValueId whole_steps = builder.apply(Op::Quotient, builder.add(length, -1), frame.integer(std::abs(step)));
    length = builder.select(builder.less(zero, length), builder.add(whole_steps, 1), zero);
  }
  return {start, length, step};
}

Tensor gather(Frame& frame, const Tensor& view, const Tensor& rows) {
  Values sizes = rows.sizes;
  sizes.append(view.sizes.begin() + 1, view.sizes.end());
  std::vector<Formula::Read> reads = scattered_reads(view);
  llvm::append_range(reads, scattered_reads(rows));
  auto element = [&frame, view, rows, span = frame.span](ValueSpan indices) {
    Values own{number_at(frame, rows, indices.take_front(rows.rank())).id};
    frame.at(span);
    own[0] = checked_index(frame, own[0], view.sizes[0]);
    llvm::append_range(own, indices.drop_front(rows.rank()));
    return element_at(frame, view, own);
  };
  return make_formula(view.element, view.unit, std::move(sizes), {element, false, std::move(reads)});
}

ValueId base_of(const Frame& frame, ValueId buffer) {
  const ir::Instruction* view = frame.function.definition(buffer, Op::View);
  return view ? view->operands[0] : buffer;
}

bool is_parameter(const Frame& frame, ValueId buffer) {
  return frame.function[buffer].kind == ir::Value::Kind::Parameter;
}

bool are_apart(const Frame& frame, const Tensor& a, const Tensor& b) {
  ValueId x = base_of(frame, a.buffer);
  ValueId y = base_of(frame, b.buffer);
  auto is_fresh = [&](ValueId buffer) { return frame.function.definition(buffer, Op::Alloc) != nullptr; };
  if (a.element != b.element || frame.function[y].kind == ir::Value::Kind::Table) return true;
  return x != y &&
         ((is_fresh(x) && (is_fresh(y) || is_parameter(frame, y))) || (is_fresh(y) && is_parameter(frame, x)));
}

// The run of memory that holds a view: its lowest address, and its length.
std::pair<ValueId, ValueId> footprint(Frame& frame, const Tensor& view) {
  auto [lowest, count] = reach_of(frame, view);
  return {frame.builder.view(view.buffer, lowest), count};
}

ValueId may_overlap(Frame& frame, const Tensor& target, const Tensor& source) {
  ir::Builder& builder = frame.builder;
  ValueId overlaps = builder.boolean(false);
  if (frame.mode.is_trusted) return overlaps;
  for (const auto& [read, is_aligned] :
       source.formula ? source.formula->reads : std::vector{Formula::Read{source, true}}) {
    bool is_target = is_aligned && read.buffer == target.buffer && read.strides == target.strides;
    if (is_target || are_apart(frame, target, read)) continue;
    if (frame.constant(element_count(frame, target.sizes)).value_or(INT64_MAX) <= small_count)
      return builder.boolean(true);
    auto [a, a_count] = footprint(frame, target);
    auto [b, b_count] = footprint(frame, read);
    overlaps = builder.either(overlaps, builder.emit(Op::Overlaps, Scalar::Bool, {a, a_count, b, b_count}));
  }
  return overlaps;
}

// The value with the target's element type and sizes.
Tensor fit(Frame& frame, const Operand& value, const Tensor& target) {
  const auto* number = value.value.as<Number>();
  if (!value.value.is_numeric()) fail_expected(frame, value, "what a tensor holds", "a number or a tensor");
  Tensor source = number ? filled(frame, *number, {}) : *value.value.as<Tensor>();
  if ((ir::is_float(source.element) && !ir::is_float(target.element)) ||
      (target.element == Scalar::Bool && source.element != Scalar::Bool))
    throw ModelError(frame
                         .error(ErrorKind::Type, "cannot store {} in a tensor of {}", describe(frame, value.value),
                                name_of(target.element))
                         .label(value.span)
                         .hint("convert it with int, bool or astype, or make the tensor hold Floats"));
  if (!frame.units().unify(target.unit, source.unit))
    throw ModelError(frame
                         .error(ErrorKind::Unit, "cannot store {} where each element is {}",
                                units::describe(frame.units().dimension(source.unit)),
                                units::describe(frame.units().dimension(target.unit)))
                         .label(value.span));
  if (number) return filled(frame, {cast(frame, *number, target.element), target.element}, target.sizes);

  auto message = [&] {
    return fmt::format("cannot store shape {} in shape {}", describe_shape(frame, source.sizes),
                       describe_shape(frame, target.sizes));
  };
  if (source.rank() > target.rank()) frame.fail(ErrorKind::Shape, "{}", message());
  ir::Builder& builder = frame.builder;
  for (auto [own, size] : llvm::zip(source.sizes, ValueSpan(target.sizes).take_back(source.rank())))
    require_same_size(frame,
                      builder.select(builder.equal(own, frame.integer(1)),
                                     frame.constant(own) && frame.constant(own) != 1 ? own : size, own),
                      size, message);
  return broadcast(frame, convert_elements(frame, source, target.element), target.sizes);
}

void scatter(Frame& frame, const Place& place, const Operand& value) {
  Tensor source = copy_of(frame, fit(frame, value, gather(frame, place.view, *place.rows)));
  Tensor rows = flattened(frame, copy_of(frame, *place.rows));
  Values sizes = place.view.sizes;
  sizes[0] = rows.sizes[0];
  source = reshape(frame, source, sizes);
  frame.builder.for_each(rows.sizes[0], [&](ValueId k) {
    ValueId row = checked_index(frame, number_at(frame, rows, k).id, place.view.sizes[0]);
    write_elements(frame, row_of(frame, place.view, row).view, row_of(frame, source, k).view);
  });
}

}  // namespace

Place locate(Frame& frame, const Tensor& base, const std::vector<syntax::Subscript>& subscripts) {
  if (subscripts.size() > base.rank())
    frame.fail(ErrorKind::Shape, "{} indices are too many for a tensor of shape {}", subscripts.size(),
               describe_shape(frame, base.sizes));
  ir::Builder& builder = frame.builder;
  Place place;
  ValueId offset = frame.integer(0);
  Values sizes;
  Values strides;
  for (auto [axis, size, stride] : llvm::enumerate(base.sizes, strides_of(frame, base))) {
    Slice slice{frame.integer(0), size, 1};
    if (axis < subscripts.size() && subscripts[axis].is_slice) {
      slice = evaluate_slice(frame, subscripts[axis], size);
    } else if (axis < subscripts.size()) {
      Operand index = operand(frame, *subscripts[axis].low);
      const auto* rows = index.value.as<Tensor>();
      frame.at(index.span);
      if (!rows) {
        offset = builder.add(
            offset, builder.multiply(checked_index(frame, expect_int(frame, index, "an index"), size), stride));
        continue;
      }
      if (rows->element == Scalar::Bool)
        throw ModelError(frame.error(ErrorKind::Type, "a tensor of Bools is not an index")
                             .hint("where(mask, a, b) chooses element by element"));
      if (!ir::is_integer(rows->element)) fail_expected(frame, index, "an index", "an Int or a tensor of Ints");
      if (!sizes.empty())
        throw ModelError(frame.error(ErrorKind::Type, "a tensor of indices can pick only along the first axis")
                             .hint("pick columns with m.T[indices].T"));
      place.rows = stored(frame, *rows);
    }
    offset = builder.add(offset, builder.multiply(slice.start, stride));
    sizes.push_back(slice.length);
    strides.push_back(builder.multiply(stride, slice.step));
  }
  place.view = make_view(frame, base, offset, std::move(sizes), std::move(strides));
  return place;
}

Place row_of(Frame& frame, const Tensor& base, ValueId index) {
  Values strides = strides_of(frame, base);
  return {make_view(frame, base, frame.builder.multiply(index, strides[0]), Values(llvm::drop_begin(base.sizes)),
                    Values(llvm::drop_begin(strides)))};
}

std::vector<Value> rows_of(Frame& frame, const Tensor& tensor) {
  Tensor base = stored(frame, tensor);
  std::vector<Value> rows;
  for (int64_t i = 0; i < *frame.constant(base.sizes[0]); ++i)
    rows.push_back(read_place(frame, row_of(frame, base, frame.integer(i))));
  return rows;
}

Value read_place(Frame& frame, const Place& place) {
  if (place.rows) return gather(frame, place.view, *place.rows);
  if (place.view.rank() == 0) return number_at(frame, place.view, {});
  return place.view;
}

void write_place(Frame& frame, const Place& place, const Operand& value) {
  const Tensor& target = place.view;
  ++frame.writes;
  if (!frame.function.definition(base_of(frame, target.buffer), Op::Alloc)) ++frame.outside_writes;
  if (place.rows) {
    scatter(frame, place, value);
    return;
  }
  Tensor source = fit(frame, value, target);
  auto write = [&](const Tensor& elements) {
    write_elements(frame, target, elements);
    return Values();
  };
  frame.builder.branch(
      may_overlap(frame, target, source),
      [&] {
        frame.remark([] { return "not fused if the two sides may overlap: the right one is then stored first"; });
        return write(copy_of(frame, source));
      },
      [&] { return write(source); });
}

}  // namespace scalyc::check
