#include "tensors.h"

#include <llvm/ADT/STLExtras.h>

#include "scalyc/ir/host.h"

namespace scalyc::check {
namespace {

// Past this a formula is stored, so that a long chain of operators is not a deep recursion.
constexpr int deepest_formula = 256;

Values row_major_strides(Frame& frame, ValueSpan sizes) {
  Values strides(sizes.size());
  ValueId stride = frame.integer(1);
  for (size_t axis = sizes.size(); axis-- > 0;) {
    strides[axis] = stride;
    if (axis > 0) stride = frame.builder.multiply(stride, sizes[axis]);
  }
  return strides;
}

Values unravel(Frame& frame, ValueId index, ValueSpan sizes) {
  Values indices(sizes.size());
  for (size_t axis = sizes.size() - 1; axis > 0; --axis) {
    indices[axis] = frame.builder.apply(Op::Remainder, index, sizes[axis]);
    index = frame.builder.apply(Op::Quotient, index, sizes[axis]);
  }
  indices[0] = index;
  return indices;
}

void for_each_index(Frame& frame, ValueSpan sizes, Values& indices, llvm::function_ref<void()> body) {
  if (indices.size() == sizes.size()) {
    body();
    return;
  }
  auto iteration = [&](ValueId index) {
    indices.push_back(index);
    for_each_index(frame, sizes, indices, body);
    indices.pop_back();
  };
  frame.builder.for_each(sizes[indices.size()], iteration, {.independent = true});
}

Scalar read_type(Scalar element) { return ir::is_integer(element) ? Scalar::I64 : element; }

void add_operand(Formula& formula, const Tensor& tensor) {
  formula.takes_flat_index &= takes_flat_index(tensor);
  if (!tensor.formula) {
    formula.reads.push_back({tensor, true});
    return;
  }
  llvm::append_range(formula.reads, tensor.formula->reads);
  formula.depth = std::max(formula.depth, tensor.formula->depth + 1);
}

}  // namespace

const Tensor& expect_tensor(Frame& frame, const Operand& operand, std::string_view role) {
  const auto* tensor = operand.value.as<Tensor>();
  if (!tensor) fail_expected(frame, operand, role, "a tensor");
  return *tensor;
}

ValueId element_count(Frame& frame, ValueSpan sizes) {
  ValueId count = frame.integer(1);
  for (ValueId size : sizes) count = frame.builder.multiply(count, size);
  return count;
}

ValueId checked_count(Frame& frame, ValueSpan sizes) {
  // Counts below this can be added, and multiplied by an element's bytes, without wrapping.
  constexpr int64_t largest_count = int64_t{1} << 58;
  ir::Builder& builder = frame.builder;
  ValueId count = frame.integer(1);
  ValueId fits = builder.boolean(true);
  for (ValueId size : sizes) {
    fits = builder.both(fits, builder.invert(builder.apply(Op::MultiplyOverflows, count, size)));
    count = builder.multiply(count, size);
  }
  fits = builder.both(fits, builder.less(count, frame.integer(largest_count)));
  if (frame.constant(fits) != 1) frame.require(fits, ErrorKind::Memory, ir::out_of_memory({}).message);
  return count;
}

Values strides_of(Frame& frame, const Tensor& tensor) {
  return tensor.strides.empty() ? row_major_strides(frame, tensor.sizes) : tensor.strides;
}

Tensor make_view(Frame& frame, const Tensor& base, ValueId offset, Values sizes, Values strides) {
  bool is_contiguous = true;
  for (auto [size, stride, packed] : llvm::zip_equal(sizes, strides, row_major_strides(frame, sizes)))
    is_contiguous &= stride == packed || frame.constant(size) == 1;
  if (is_contiguous) strides.clear();
  return {base.element, base.unit, std::move(sizes), frame.builder.view(base.buffer, offset), std::move(strides)};
}

ValueId bounded_buffer(Frame& frame, const Tensor& tensor) {
  int64_t count = tensor.strides.empty() ? frame.constant(element_count(frame, tensor.sizes)).value_or(-1) : -1;
  return frame.builder.view(tensor.buffer, frame.integer(0), count);
}

std::pair<ValueId, ValueId> reach_of(Frame& frame, const Tensor& view) {
  ir::Builder& builder = frame.builder;
  ValueId zero = frame.integer(0);
  if (view.strides.empty()) return {zero, element_count(frame, view.sizes)};
  ValueId lowest = zero;
  ValueId highest = zero;
  for (auto [size, stride] : llvm::zip_equal(view.sizes, view.strides)) {
    ValueId reach = builder.multiply(builder.max(builder.add(size, -1), zero), stride);
    lowest = builder.add(lowest, builder.min(reach, zero));
    highest = builder.add(highest, builder.max(reach, zero));
  }
  return {lowest, builder.add(builder.subtract(highest, lowest), 1)};
}

Tensor allocate(Frame& frame, Scalar element, Unit unit, Values sizes) {
  ValueId buffer = frame.builder.alloc(element, sizes.size() == 1 ? sizes[0] : checked_count(frame, sizes));
  return {element, std::move(unit), std::move(sizes), buffer};
}

Tensor make_formula(Scalar element, Unit unit, Values sizes, Formula formula) {
  return {.element = element,
          .unit = std::move(unit),
          .sizes = std::move(sizes),
          .formula = std::make_shared<const Formula>(std::move(formula))};
}

std::vector<Formula::Read> scattered_reads(const Tensor& tensor) {
  std::vector<Formula::Read> reads = tensor.formula ? tensor.formula->reads : std::vector{Formula::Read{tensor}};
  for (Formula::Read& read : reads) read.is_aligned = false;
  return reads;
}

bool takes_flat_index(const Tensor& tensor) {
  return tensor.rank() == 1 || (tensor.formula ? tensor.formula->takes_flat_index : tensor.strides.empty());
}

ValueId offset_of(Frame& frame, const Tensor& tensor, ValueSpan indices) {
  if (indices.size() != tensor.rank()) return indices[0];
  ValueId offset = frame.integer(0);
  for (auto [index, stride] : llvm::zip_equal(indices, strides_of(frame, tensor)))
    offset = frame.builder.add(offset, frame.builder.multiply(index, stride));
  return offset;
}

ValueId element_at(Frame& frame, const Tensor& tensor, ValueSpan indices) {
  if (indices.size() != tensor.rank() && !takes_flat_index(tensor))
    return element_at(frame, tensor, unravel(frame, indices[0], tensor.sizes));
  if (!tensor.formula) return frame.builder.load(tensor.buffer, offset_of(frame, tensor, indices));
  Span user = frame.span;
  ValueId element = tensor.formula->element(indices);
  frame.at(user);
  return element;
}

Number number_at(Frame& frame, const Tensor& tensor, ValueSpan indices) {
  Scalar type = read_type(tensor.element);
  return {frame.builder.convert(element_at(frame, tensor, indices), type), type, tensor.unit};
}

void write_elements(Frame& frame, const Tensor& target, const Tensor& source) {
  if (source.formula && source.formula->depth > 0)
    frame.remark([] { return "fused into one loop, with no temporary"; });
  Values sizes = target.sizes;
  if (takes_flat_index(target) && takes_flat_index(source)) sizes = {element_count(frame, sizes)};
  Values indices;
  for_each_index(frame, sizes, indices, [&] {
    ValueId element = element_at(frame, source, indices);
    frame.builder.store(target.buffer, offset_of(frame, target, indices), element);
  });
}

Tensor copy_of(Frame& frame, const Tensor& tensor) {
  Tensor copy = allocate(frame, tensor.element, tensor.unit, tensor.sizes);
  copy.display = tensor.display;
  write_elements(frame, copy, tensor);
  return copy;
}

Tensor stored(Frame& frame, Tensor tensor) {
  if (tensor.formula) return copy_of(frame, tensor);
  return tensor;
}

Value stored(Frame& frame, Value value) {
  if (auto* tensor = std::get_if<Tensor>(&value)) return stored(frame, std::move(*tensor));
  if (auto* group = std::get_if<Group>(&value))
    for (Value& item : group->items) item = stored(frame, std::move(item));
  return value;
}

Tensor convert_elements(Frame& frame, Tensor tensor, Scalar element) {
  if (tensor.element == element) return tensor;
  Formula formula{.takes_flat_index = true};
  add_operand(formula, tensor);
  formula.element = [&frame, tensor, element, span = frame.span](ValueSpan indices) {
    Number number = number_at(frame, tensor, indices);
    frame.at(span);
    return cast(frame, number, element);
  };
  return make_formula(element, tensor.unit, tensor.sizes, std::move(formula));
}

void require_same_size(Frame& frame, ValueId a, ValueId b, llvm::function_ref<std::string()> message) {
  if (a == b) return;
  if (frame.constant(a) && frame.constant(b)) frame.fail(ErrorKind::Shape, "{}", message());
  frame.require(frame.builder.equal(a, b), ErrorKind::Shape, message());
}

Values broadcast_sizes(Frame& frame, ValueSpan a, ValueSpan b) {
  auto message = [&] {
    return fmt::format("shapes {} and {} do not broadcast", describe_shape(frame, a), describe_shape(frame, b));
  };
  if (a == b) return Values(a);
  ir::Builder& builder = frame.builder;
  ValueId one = frame.integer(1);
  Values sizes(a.size() < b.size() ? b : a);
  for (auto [size, x, y] : llvm::zip(llvm::reverse(sizes), llvm::reverse(a), llvm::reverse(b))) {
    bool y_decides = x == one || (frame.constant(y) && y != one);
    size = y_decides ? y : frame.constant(x) || y == one ? x : builder.select(builder.equal(x, one), y, x);
    ValueId fits = builder.either(builder.equal(x, y), builder.either(builder.equal(x, one), builder.equal(y, one)));
    if (frame.constant(x) && frame.constant(y) && frame.constant(fits) == 0)
      frame.fail(ErrorKind::Shape, "{}", message());
    if (frame.constant(fits) != 1) frame.require(fits, ErrorKind::Shape, message());
  }
  return sizes;
}

Tensor broadcast(Frame& frame, const Tensor& tensor, ValueSpan sizes) {
  if (sizes.equals(tensor.sizes)) return tensor;
  Values steps;
  for (auto [own, size] : llvm::zip(tensor.sizes, sizes.take_back(tensor.rank())))
    steps.push_back(frame.constant(own) ? frame.integer(frame.constant(own) == 1 ? 0 : 1)
                                        : frame.builder.convert(frame.builder.equal(own, size), Scalar::I64));
  auto element = [&frame, tensor, steps](ValueSpan indices) {
    Values own;
    for (auto [index, step] : llvm::zip_equal(indices.take_back(steps.size()), steps))
      own.push_back(frame.builder.multiply(index, step));
    return element_at(frame, tensor, own);
  };
  int depth = tensor.formula ? tensor.formula->depth + 1 : 0;
  return make_formula(tensor.element, tensor.unit, Values(sizes), {element, false, scattered_reads(tensor), depth});
}

Tensor filled(Frame& frame, const Number& number, Values sizes) {
  Unit unit = fits_any_unit(frame, number) ? frame.units().fresh() : number.unit;
  return make_formula(number.type, std::move(unit), std::move(sizes),
                      {[id = number.id](ValueSpan) { return id; }, true});
}

Value elementwise(Frame& frame, llvm::ArrayRef<Value> operands, const ElementFunction& function) {
  Numbers samples;
  Values sizes;
  for (const Value& operand : operands) {
    const auto* tensor = operand.as<Tensor>();
    if (!tensor) {
      samples.push_back(*operand.as<Number>());
      continue;
    }
    sizes = sizes.empty() ? tensor->sizes : broadcast_sizes(frame, sizes, tensor->sizes);
    samples.push_back({frame.placeholder(read_type(tensor->element)), read_type(tensor->element), tensor->unit});
  }
  if (sizes.empty()) return function(samples);

  // One trial gives the result's type and unit, and any error.
  Number sample;
  frame.discard([&] { sample = strong(frame, function(samples)); });
  Formula formula{.takes_flat_index = true};
  std::vector<Value> inputs = operands.vec();
  for (Value& input : inputs)
    if (auto* tensor = std::get_if<Tensor>(&input)) {
      if (tensor->formula && tensor->formula->depth >= deepest_formula) *tensor = copy_of(frame, *tensor);
      *tensor = broadcast(frame, *tensor, sizes);
      add_operand(formula, *tensor);
    }
  formula.element = [&frame, inputs = std::move(inputs), function, span = frame.span](ValueSpan indices) {
    Numbers numbers;
    for (const Value& input : inputs)
      numbers.push_back(input.as<Tensor>() ? number_at(frame, *input.as<Tensor>(), indices) : *input.as<Number>());
    frame.at(span);
    return strong(frame, function(numbers)).id;
  };
  return make_formula(sample.type, sample.unit, std::move(sizes), std::move(formula));
}

}  // namespace scalyc::check
