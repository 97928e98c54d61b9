// Built-ins that measure, reduce or rearrange tensors.
#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "expressions.h"
#include "gpu.h"
#include "indexing.h"
#include "modules.h"
#include "operators.h"
#include "reductions.h"
#include "sparse_matrices.h"
#include "types.h"

namespace scalyc::check {
namespace {

using syntax::Operator;

Value shape_of(ValueSpan sizes) {
  std::vector<Value> items;
  for (ValueId size : sizes) items.emplace_back(int_number(size));
  return tuple(std::move(items));
}

// A number reduces as a tensor of one.
Tensor reduced(Frame& frame, const BuiltinCall& call) {
  if (const auto* number = call[0].value.as<Number>()) return filled(frame, strong(frame, *number), {frame.integer(1)});
  return expect_tensor(frame, call[0], call.role());
}

template <Reduction kind>
Value reduction(Frame& frame, const BuiltinCall& call) {
  Tensor tensor = reduced(frame, call);
  return reduce(frame, kind, tensor, read_axis(frame, call.named("axis"), tensor));
}

Value mean(Frame& frame, const BuiltinCall& call) {
  Tensor tensor = reduced(frame, call);
  std::optional<size_t> axis = read_axis(frame, call.named("axis"), tensor);
  if (!ir::is_float(tensor.element)) tensor = convert_elements(frame, tensor, frame.float_type());
  Number count = int_number(axis ? tensor.sizes[*axis] : element_count(frame, tensor.sizes));
  return binary(frame, Operator::Divide, {reduce(frame, Reduction::Sum, tensor, axis), frame.span},
                {count, frame.span});
}

Value sum_of_squares(Frame& frame, const BuiltinCall& call) {
  Tensor tensor = reduced(frame, call);
  Value squares = elementwise(frame, {tensor}, [&frame, is_norm = call.name == "norm"](Numbers x) {
    promote(frame, x, is_norm);
    return arithmetic(frame, Operator::Multiply, x[0], x[0]);
  });
  return reduce(frame, Reduction::Sum, *squares.as<Tensor>(), read_axis(frame, call.named("axis"), tensor));
}

Value norm(Frame& frame, const BuiltinCall& call) {
  return elementwise(frame, sum_of_squares(frame, call), [&frame](const Numbers& x) {
    Number length = call_maths(frame, "length", x)[0];
    length.unit = x[0].unit.pow(units::Rational(1, 2));
    return length;
  });
}

Value dot(Frame& frame, const BuiltinCall& call) {
  return binary(frame, call[0].value.as<Tensor>() && call[1].value.as<Tensor>() ? Operator::MatMul : Operator::Multiply,
                call[0], call[1]);
}

Value outer(Frame& frame, const BuiltinCall& call) {
  Tensor column = flattened(frame, expect_tensor(frame, call[0], call.role()));
  Tensor row = flattened(frame, expect_tensor(frame, call[1], call.role()));
  return binary(frame, Operator::Multiply, {reshape(frame, column, {column.sizes[0], frame.integer(1)}), call[0].span},
                {row, call[1].span});
}

Value length(Frame& frame, const BuiltinCall& call) {
  if (const Group* items = call[0].value.as_group(Group::Kind::Tuple))
    return int_number(frame.integer(std::ssize(items->items)));
  return int_number(expect_tensor(frame, {without_residence(call[0].value), call[0].span}, call.role()).sizes[0]);
}

Value reshape_call(Frame& frame, const BuiltinCall& call) {
  if (call.rest.size() < 2) frame.fail(ErrorKind::Type, "reshape takes a tensor and a shape");
  const Tensor& tensor = expect_tensor(frame, call.rest[0], call.role());
  std::vector<Operand> sizes(call.rest.begin() + 1, call.rest.end());
  if (const Group* items = sizes.size() == 1 ? call.rest[1].value.as_group(Group::Kind::Tuple) : nullptr) {
    sizes.clear();
    for (const Value& item : items->items) sizes.push_back({item, call.rest[1].span});
  }
  // One size may be -1, which stands for whatever is left.
  auto open = llvm::find_if(
      sizes, [&](const Operand& size) { return frame.constant(expect_int(frame, size, "a size")) == -1; });
  if (open != sizes.end()) {
    open->value = int_number(frame.integer(1));
    ValueId others = frame.builder.max(element_count(frame, read_shape(frame, sizes)), frame.integer(1));
    open->value = int_number(frame.builder.apply(Op::Quotient, element_count(frame, tensor.sizes), others));
  }
  return reshape(frame, tensor, read_shape(frame, sizes));
}

Value flatten(Frame& frame, const BuiltinCall& call) {
  if (const auto* tensor = call[0].value.as<Tensor>()) return flattened(frame, *tensor);
  return flatten_record(frame, call[0]);
}

Value join_parts(Frame& frame, const BuiltinCall& call) {
  int64_t axis = call.has("axis") ? expect_constant_int(frame, call[1], "an axis") : 0;
  if (const auto* batch = call[0].value.as<Sparse>();
      batch && call.name == "stack" && axis == 0 && batch->values.rank() > 1)
    return *batch;
  std::vector<Value> items;
  if (const auto* tensor = call[0].value.as<Tensor>()) {
    if (axis == 0 && (call.name == "stack" || tensor->rank() == 1)) return copy_of(frame, *tensor);
    if (axis == 0) {
      Values sizes(llvm::drop_begin(tensor->sizes));
      sizes[0] = frame.builder.multiply(sizes[0], tensor->sizes[0]);
      return reshape(frame, copy_of(frame, *tensor), sizes);
    }
    if (!frame.constant(tensor->sizes[0]))
      frame.fail(ErrorKind::Shape, "the number of parts must be known at compile time, or the axis 0");
    items = rows_of(frame, *tensor);
  } else if (const Group* given = call[0].value.as_group(Group::Kind::Tuple)) {
    items = given->items;
  } else {
    fail_expected(frame, call[0], call.role(), "a list in brackets");
  }
  std::vector<Operand> parts;
  parts.reserve(items.size());
  for (Value& item : items) parts.push_back({std::move(item), call[0].span});
  if (call.name == "stack" && axis == 0 && !parts.empty() && parts[0].value.as<Sparse>())
    return stack_sparse(frame, parts);
  return call.name == "stack" ? stack(frame, parts, axis) : concat(frame, parts, axis);
}

Value join_call(Frame& frame, const BuiltinCall& call) {
  Value whole = join_parts(frame, call);
  if (auto* batch = std::get_if<Sparse>(&whole))
    batch->values = stored(frame, as_type(frame, batch->values, call.named("dtype")));
  if (auto* tensor = std::get_if<Tensor>(&whole)) *tensor = as_type(frame, *tensor, call.named("dtype"));
  return whole;
}

Value as_property(Frame& frame, const BuiltinCall& call) {
  return property(frame, call[0], call.name == "transpose" ? "T" : call.name);
}

constexpr auto builtins = std::to_array<Builtin>({
    {"len", "a", length},
    {"shape", "a", as_property},
    {"ndim", "a", as_property},
    {"transpose", "a", as_property},
    {"sum", "a axis?", reduction<Reduction::Sum>},
    {"prod", "a axis?", reduction<Reduction::Product>},
    {"argmin", "a axis?", reduction<Reduction::ArgMin>},
    {"argmax", "a axis?", reduction<Reduction::ArgMax>},
    {"any", "a axis?", reduction<Reduction::Any>},
    {"all", "a axis?", reduction<Reduction::All>},
    {"mean", "a axis?", mean},
    {"sumsqr", "a axis?", sum_of_squares},
    {"norm", "a axis?", norm},
    {"dot", "a b", dot},
    {"outer", "a b", outer},
    {"cross", "a b",
     [](Frame& frame, const BuiltinCall& call) {
       return call_standard(frame, "core", "cross", {call[0].value, call[1].value});
     }},
    {"reshape", "*", reshape_call},
    {"flatten", "a", flatten},
    {"stack", "parts axis? dtype?", join_call, true},
    {"concat", "parts axis? dtype?", join_call, true},
});

}  // namespace

llvm::ArrayRef<Builtin> tensor_builtins() { return builtins; }

std::optional<size_t> read_axis(Frame& frame, const std::optional<Operand>& axis, const Tensor& tensor) {
  if (!axis) return std::nullopt;
  return checked_axis(frame, expect_constant_int(frame, *axis, "an axis"), tensor.rank());
}

Value property(Frame& frame, const Operand& base, std::string_view name) {
  if (base.value.as_group(Group::Kind::Resident) && (name == "shape" || name == "size" || name == "ndim"))
    return property(frame, {without_residence(base.value), base.span}, name);
  std::vector<std::string_view> names;
  if (base.value.is_numeric()) {
    const auto* tensor = base.value.as<Tensor>();
    Values sizes = tensor ? tensor->sizes : Values();
    if (name == "shape") return shape_of(sizes);
    if (name == "size") return int_number(element_count(frame, sizes));
    if (name == "ndim") return int_number(frame.integer(std::ssize(sizes)));
    if (name == "T") return tensor ? transpose(frame, *tensor) : base.value;
    if (name == "value") return magnitude(frame, base, nullptr);
    names = {"shape", "size", "ndim", "T", "value"};
  } else if (const auto* matrix = base.value.as<Sparse>()) {
    if (name == "shape") return shape_of(sparse_shape(frame, *matrix));
    if (name == "nnz") return int_number(matrix->values.sizes.back());
    if (name == "values") return matrix->values;
    if (name == "T") return transpose(frame, *matrix);
    names = {"shape", "nnz", "values", "T"};
  } else if (const auto* type = base.value.as<TypeName>(); type && name == "size") {
    return int_number(frame.integer(flat_size(frame, form_of(frame, resolve_type(frame, *type)))));
  }
  bool is_function = base.value.is_numeric() && llvm::is_contained(builtin_names(), name);
  throw ModelError(
      frame.error(ErrorKind::Name, "{} has no '{}'", describe(frame, base.value), name)
          .hint(is_function ? fmt::format("there are no methods: write {}(x)", name) : did_you_mean(name, names)));
}

}  // namespace scalyc::check
