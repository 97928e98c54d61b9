#include "reductions.h"

#include <llvm/ADT/STLExtras.h>

#include "blas_products.h"
#include "scalyc/support/limits.h"

namespace scalyc::check {
namespace {

using Element = llvm::function_ref<Number(ValueId)>;

constexpr int64_t accumulators = 16;

bool picks_one(Reduction kind) { return kind >= Reduction::Min && kind <= Reduction::ArgMax; }

Scalar result_type(Reduction kind, Scalar element) {
  if (kind >= Reduction::Any) return Scalar::Bool;
  if (kind >= Reduction::ArgMin) return Scalar::I64;
  return ir::is_float(element) || (picks_one(kind) && element == Scalar::Bool) ? element : Scalar::I64;
}

Unit result_unit(Frame& frame, Reduction kind, const Unit& unit, ValueId count) {
  if (kind != Reduction::Product) return kind >= Reduction::ArgMin ? Unit() : unit;
  if (auto known = frame.constant(count)) return unit.pow(units::Rational(*known));
  require_plain(frame, unit, "a product of run-time length");
  return {};
}

Values in_chunks(Frame& frame, ValueId count, ValueId parts, ValueSpan initial, ChunkBody body,
                 ir::Flags flags = {.parallel = true}) {
  ir::Builder& builder = frame.builder;
  ValueId divisor = builder.max(parts, frame.integer(1));
  ValueId shorter = builder.apply(Op::Quotient, count, divisor);
  ValueId longer_chunks = builder.apply(Op::Remainder, count, divisor);
  auto run_chunk = [&](ValueId chunk, ValueSpan carried) {
    ValueId start = builder.add(builder.multiply(chunk, shorter), builder.min(chunk, longer_chunks));
    return body(start, builder.add(shorter, builder.convert(builder.less(chunk, longer_chunks), Scalar::I64)), carried);
  };
  return builder.loop(frame.integer(0), parts, initial, run_chunk, 1, flags);
}

class Fold {
 public:
  Fold(Frame& frame, Reduction kind, Scalar type) : frame_(frame), builder_(frame.builder), kind_(kind), type_(type) {}

  ValueId ascending(ValueId count, Element element) {
    if (picks_one(kind_)) return pick(count, element);
    auto step = [&](ValueId i, ValueSpan total) { return Values{combine(total[0], term(element, i))}; };
    return builder_.loop(frame_.integer(0), count, identity(), step)[0];
  }

  // The order of a reduction over all elements.
  ValueId whole(ValueId count, Element element) {
    if (!ir::is_float(type_) || picks_one(kind_) || builder_.range(count).high <= accumulators)
      return ascending(count, element);
    ValueId zero = frame_.integer(0);
    ValueId parts = builder_.select(builder_.less(count, frame_.integer(limits::threaded_elements)), frame_.integer(1),
                                    frame_.integer(limits::chunks));
    if (frame_.constant(parts) == 1) return interleaved(zero, count, element);
    return in_chunks(frame_, count, parts, identity(), [&](ValueId start, ValueId length, ValueSpan total) {
      return Values{combine(total[0], interleaved(start, length, element))};
    })[0];
  }

 private:
  ValueId identity() {
    bool is_one = kind_ == Reduction::Product || kind_ == Reduction::All;
    return cast(frame_, bool_number(builder_.boolean(is_one)), type_);
  }

  ValueId term(Element element, ValueId index) { return cast(frame_, element(index), type_); }

  ValueId combine(ValueId a, ValueId b) {
    if (type_ == Scalar::Bool) return kind_ == Reduction::Any ? builder_.either(a, b) : builder_.both(a, b);
    Op op = kind_ == Reduction::Sum ? Op::Add : Op::Multiply;
    return ir::is_float(type_) ? builder_.apply(op, a, b) : checked(frame_, op, a, b);
  }

  // The first extreme or the first nan, or its index.
  ValueId pick(ValueId count, Element element) {
    ValueId zero = frame_.integer(0);
    frame_.require(builder_.less(zero, count), ErrorKind::Value, "an empty tensor has no minimum or maximum");
    auto comparable = [&](ValueId index) {
      Number number = element(index);
      promote(frame_, number);
      return number.id;
    };
    Values found = builder_.loop(frame_.integer(1), count, {comparable(zero), zero}, [&](ValueId i, ValueSpan best) {
      ValueId x = comparable(i);
      bool seeks_low = kind_ == Reduction::Min || kind_ == Reduction::ArgMin;
      ValueId is_no_better = seeks_low ? builder_.less_equal(best[0], x) : builder_.less_equal(x, best[0]);
      ValueId stays = builder_.either(is_no_better, builder_.not_equal(best[0], best[0]));
      return Values{builder_.select(stays, best[0], x), builder_.select(stays, best[1], i)};
    });
    return kind_ >= Reduction::ArgMin ? found[1] : cast(frame_, {found[0], builder_.type(found[0]).scalar}, type_);
  }

  // Element i goes to accumulator i mod 16.
  ValueId interleaved(ValueId start, ValueId count, Element element) {
    ValueId width = frame_.integer(accumulators);
    ValueId partial = builder_.alloc(type_, width);
    builder_.for_each(width, [&](ValueId lane) { builder_.store(partial, lane, identity()); }, {.independent = true});
    auto add_block = [&](ValueId block, ValueId length) {
      ValueId first = builder_.add(start, builder_.multiply(block, width));
      auto add = [&](ValueId lane) {
        ValueId x = term(element, builder_.add(first, lane));
        builder_.store(partial, lane, combine(builder_.load(partial, lane), x));
      };
      builder_.for_each(length, add, {.independent = true});
    };
    ValueId blocks = builder_.apply(Op::Quotient, count, width);
    builder_.for_each(blocks, [&](ValueId block) { add_block(block, width); });
    add_block(blocks, builder_.apply(Op::Remainder, count, width));

    Values totals;
    for (int64_t lane = 0; lane < accumulators; ++lane) totals.push_back(builder_.load(partial, frame_.integer(lane)));
    auto in_order = [&] {
      ValueId total = totals[0];
      for (ValueId next : llvm::drop_begin(totals)) total = combine(total, next);
      return Values{total};
    };
    auto by_halves = [&] {
      for (size_t half = accumulators / 2; half > 0; half /= 2)
        for (size_t lane = 0; lane < half; ++lane) totals[lane] = combine(totals[lane], totals[lane + half]);
      return Values{totals[0]};
    };
    return builder_.branch(builder_.less_equal(count, width), in_order, by_halves)[0];
  }

  Frame& frame_;
  ir::Builder& builder_;
  Reduction kind_;
  Scalar type_;
};

// A formula with a loop in it is stored at once, so that no broadcast repeats the loop.
Value compute(Frame& frame, Scalar type, Unit unit, Values sizes, std::function<ValueId(ValueSpan)> element) {
  if (sizes.empty()) return Number{element({}), type, std::move(unit)};
  return copy_of(frame, make_formula(type, std::move(unit), std::move(sizes), {std::move(element)}));
}

}  // namespace

Values for_each_chunk(Frame& frame, ValueId count, ValueSpan initial, ChunkBody body) {
  return in_chunks(frame, count, frame.builder.min(count, frame.integer(limits::chunks)), initial, body,
                   {.parallel = true, .chunk = true});
}

Value reduce(Frame& frame, Reduction kind, const Tensor& tensor, std::optional<size_t> axis) {
  Scalar type = result_type(kind, tensor.element);
  ValueId count = axis ? tensor.sizes[*axis] : element_count(frame, tensor.sizes);
  Unit unit = result_unit(frame, kind, tensor.unit, count);
  if (tensor.formula) frame.remark([] { return "fused into the reduction, with no temporary"; });
  Fold fold(frame, kind, type);
  if (!axis) return Number{fold.whole(count, [&](ValueId i) { return number_at(frame, tensor, i); }), type, unit};
  Values sizes = tensor.sizes;
  sizes.erase(sizes.begin() + *axis);
  return compute(frame, type, unit, sizes, [&](ValueSpan others) {
    return fold.ascending(count, [&](ValueId i) {
      Values indices(others);
      indices.insert(indices.begin() + *axis, i);
      return number_at(frame, tensor, indices);
    });
  });
}

Value matrix_product(Frame& frame, const Tensor& a, const Tensor& b) {
  ValueId inner = a.sizes.back();
  require_same_size(frame, inner, b.sizes[b.rank() == 1 ? 0 : b.rank() - 2], [&] {
    return fmt::format("the inner sizes of {} @ {} differ", describe_shape(frame, a.sizes),
                       describe_shape(frame, b.sizes));
  });
  if (std::optional<Tensor> product = product_for_blas(frame, a, b)) return *product;
  auto stack_of = [](const Tensor& tensor) {
    return ValueSpan(tensor.sizes).drop_back(std::min<size_t>(tensor.rank(), 2));
  };
  Values batch = broadcast_sizes(frame, stack_of(a), stack_of(b));
  Values sizes = batch;
  auto prepare = [&](const Tensor& factor, size_t kept_from_end) {
    if (a.rank() + b.rank() == 2) return factor;
    if (factor.formula)
      frame.remark([] { return "not fused: a product reads each element of its factors many times"; });
    if (factor.rank() == 1) return stored(frame, factor);
    sizes.push_back(factor.sizes[factor.rank() - kept_from_end]);
    Values own = batch;
    llvm::append_range(own, ValueSpan(factor.sizes).take_back(2));
    return broadcast(frame, stored(frame, factor), own);
  };
  Tensor left = prepare(a, 2);
  Tensor right = prepare(b, 1);
  Scalar type = result_type(Reduction::Sum, wider(a.element, b.element));
  Fold fold(frame, Reduction::Sum, type);
  return compute(frame, type, a.unit * b.unit, sizes, [&](ValueSpan indices) {
    auto product = [&](ValueId k) {
      Values row(left.rank() == 1 ? ValueSpan() : indices.take_front(batch.size() + 1));
      Values column(right.rank() == 1 ? ValueSpan() : indices.take_front(batch.size()));
      row.push_back(k);
      column.push_back(k);
      if (right.rank() > 1) column.push_back(indices.back());
      Number x = number_at(frame, left, row);
      return arithmetic(frame, syntax::Operator::Multiply, x, number_at(frame, right, column));
    };
    return indices.empty() ? fold.whole(inner, product) : fold.ascending(inner, product);
  });
}

}  // namespace scalyc::check
