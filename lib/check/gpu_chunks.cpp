#include "gpu_chunks.h"

#include "numbers.h"
#include "scalyc/support/limits.h"

namespace scalyc::check {
namespace {

// The lanes fold in two steps of this many.
constexpr int64_t fold_width = 16;
static_assert(fold_width * fold_width == limits::gpu_lanes);

}  // namespace

void for_each_gpu_chunk(Frame& frame, ValueId low, ValueId high,
                        llvm::function_ref<void(ValueId first, ValueId end)> body) {
  ir::Builder& builder = frame.builder;
  ValueId zero = frame.integer(0);
  ValueId count = builder.max(checked(frame, Op::Subtract, high, low), zero);
  auto parts_of_size = [&](ValueId size) {
    return builder.add(builder.apply(Op::Quotient, builder.max(builder.add(count, -1), zero), size), 1);
  };
  ValueId rounds = parts_of_size(frame.integer(limits::gpu_chunks * limits::gpu_lanes));
  ValueId length = builder.multiply(rounds, limits::gpu_lanes);
  ValueId chunks = builder.min(builder.max(parts_of_size(length), zero), frame.integer(limits::gpu_chunks));
  // The builder would dissolve a loop of one chunk, which would then stay on the host. An empty one adds nothing.
  if (frame.constant(chunks) == 1 && builder.range(low).high < INT64_MAX - limits::gpu_lanes) chunks = frame.integer(2);
  auto run_chunk = [&](ValueId chunk) {
    ValueId start = builder.multiply(chunk, length);
    ValueId first = builder.add(low, start);
    // The last limit changes nothing, but shows the passes where the index stays.
    body(first, builder.min(builder.add(first, builder.min(length, builder.subtract(count, start))), high));
  };
  builder.for_each(builder.select(builder.equal(count, zero), zero, chunks), run_chunk,
                   {.parallel = true, .chunk = true, .gpu = true});
}

Lanes::Lanes(ir::Builder& builder, ValueId identity, int64_t size)
    : builder_(builder), size_(size), buffer_(builder.alloc(builder.type(identity).scalar, size * limits::gpu_lanes)) {
  builder.for_each(builder.integer(size * limits::gpu_lanes), [&](ValueId i) { builder.store(buffer_, i, identity); },
                   {.independent = true});
}

ValueId Lanes::own(ValueId position) const {
  return builder_.view(buffer_, builder_.apply(Op::And, position, builder_.integer(limits::gpu_lanes - 1)));
}

ValueId Lanes::fold(llvm::function_ref<ValueId(ValueId, ValueId)> combine) const {
  // Each of `count` results folds every `stride`th element of its own part of `from`.
  auto step = [&](ValueId from, int64_t count, int64_t stride) {
    ValueId to = builder_.alloc(builder_.type(from).scalar, count);
    auto fold_one = [&](ValueId i) {
      ValueId within = builder_.apply(Op::And, i, builder_.integer(stride - 1));
      ValueId first = builder_.add(builder_.multiply(builder_.subtract(i, within), fold_width), within);
      ValueId total = builder_.load(from, first);
      for (int64_t k = 1; k < fold_width; ++k)
        total = combine(total, builder_.load(from, builder_.add(first, k * stride)));
      builder_.store(to, i, total);
    };
    builder_.for_each(builder_.integer(count), fold_one, {.independent = true});
    return to;
  };
  return step(step(buffer_, size_ * fold_width, fold_width), size_, 1);
}

}  // namespace scalyc::check
