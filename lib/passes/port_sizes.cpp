#include "port_sizes.h"

namespace scalyc::passes {

using namespace ir;

ValueId compute(Builder& builder, const Extent& extent, ValueSpan named_sizes) {
  if (extent.kind == Extent::Kind::Name) return named_sizes[extent.value];
  if (extent.kind == Extent::Kind::Constant) return builder.function().constant(extent.type, extent.value);
  Values operands;
  for (const Extent& operand : extent.operands) operands.push_back(compute(builder, operand, named_sizes));
  // The model's own check of a divisor comes later, and gives the status.
  if (extent.op == Op::Quotient || extent.op == Op::Remainder)
    operands[1] = builder.select(builder.equal(operands[1], builder.integer(0)), builder.integer(1), operands[1]);
  return builder.emit(extent.op, extent.type, operands);
}

ValueId element_count(Builder& builder, const Port& port, ValueSpan named_sizes) {
  ValueId count = builder.integer(port.extents.empty() ? port.size : 1);
  for (const Extent& extent : port.extents) count = builder.multiply(count, compute(builder, extent, named_sizes));
  return count;
}

ValueId has_elements(Builder& builder, Run run) { return builder.less(builder.integer(0), run.count); }

ValueId overlap(Builder& builder, Run a, Run b) {
  ValueId neither_is_empty = builder.both(has_elements(builder, a), has_elements(builder, b));
  if (builder.function().integer(neither_is_empty) == 0) return neither_is_empty;
  return builder.both(neither_is_empty,
                      builder.emit(Op::Overlaps, Scalar::Bool, {a.buffer, a.count, b.buffer, b.count}));
}

}  // namespace scalyc::passes
