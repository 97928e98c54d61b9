#include "operators.h"

#include <llvm/ADT/STLExtras.h>

#include "reductions.h"
#include "sparse_matrices.h"

namespace scalyc::check {
namespace {

using syntax::Operator;

const Group* as_record(const Value& value) { return value.as_group(Group::Kind::Record); }

void require_float_field(Frame& frame, const Form& field, std::string_view name) {
  bool is_numeric = field.kind == Form::Kind::Number || field.kind == Form::Kind::Tensor;
  if (is_numeric ? ir::is_float(field.element) : field.kind == Form::Kind::Group && field.group == Group::Kind::Record)
    return;
  frame.fail(ErrorKind::Type, "only a record of Floats is a vector, and its field '{}' is {}", name,
             describe(frame, field));
}

// Applies an operation to each field, which it gets by position.
Value map_fields(Frame& frame, const Group& record, llvm::function_ref<Value(size_t)> operation) {
  // Its fields may have other units and widths than the struct's.
  Group result{.kind = record.kind, .labels = record.labels->type.scope ? make_labels(*record.labels) : record.labels};
  for (auto [position, name, field] : llvm::enumerate(*record.labels, record.items)) {
    require_float_field(frame, form_of(frame, field), name);
    try {
      result.items.push_back(without_display(operation(position)));
    } catch (ModelError& mistake) {
      mistake.diagnostic.message += fmt::format(" in field '{}'", name);
      throw;
    }
  }
  return result;
}

Value apply(Frame& frame, Operator op, const Value& a, const Value& b);

// Two tuples, or two records with the same fields.
bool are_comparable(const Group* a, const Group* b) {
  if (!a || !b || a->kind != b->kind) return false;
  return a->kind == Group::Kind::Tuple || (a->kind == Group::Kind::Record && *a->labels == *b->labels);
}

// Whether a comparison holds for every number of two groups.
ValueId all_items(Frame& frame, Operator op, const Value& a, const Value& b) {
  const std::vector<Value>& left = a.as<Group>()->items;
  const std::vector<Value>& right = b.as<Group>()->items;
  ValueId holds = frame.builder.boolean(left.size() == right.size());
  for (auto [x, y] : llvm::zip(left, right)) {
    Value each = apply(frame, op, x, y);
    if (const auto* tensor = each.as<Tensor>()) each = reduce(frame, Reduction::All, *tensor);
    holds = frame.builder.both(holds, each.as<Number>()->id);
  }
  return holds;
}

Value apply(Frame& frame, Operator op, const Value& a, const Value& b) {
  if (a.as<Number>() && b.as<Number>() && op != Operator::MatMul)
    return arithmetic(frame, op, *a.as<Number>(), *b.as<Number>());
  const Group* left = as_record(a);
  const Group* right = as_record(b);
  if (a.is_numeric() && b.is_numeric() && op != Operator::MatMul) {
    Value result =
        elementwise(frame, {a, b}, [&frame, op](const Numbers& x) { return arithmetic(frame, op, x[0], x[1]); });
    const auto* tensor = result.as<Tensor>();
    return op == Operator::Approx && tensor ? reduce(frame, Reduction::All, *tensor) : result;
  }
  if (a.as<Tensor>() && b.as<Tensor>()) return matrix_product(frame, *a.as<Tensor>(), *b.as<Tensor>());
  if (left && right && (op == Operator::Add || op == Operator::Subtract) && *left->labels == *right->labels)
    return map_fields(frame, *left, [&](size_t i) {
      require_float_field(frame, form_of(frame, right->items[i]), (*right->labels)[i]);
      return apply(frame, op, left->items[i], right->items[i]);
    });
  if (left && b.as<Number>() && (op == Operator::Multiply || op == Operator::Divide))
    return map_fields(frame, *left, [&](size_t i) { return apply(frame, op, left->items[i], b); });
  if (right && a.as<Number>() && op == Operator::Multiply)
    return map_fields(frame, *right, [&](size_t i) { return apply(frame, op, a, right->items[i]); });

  if (are_comparable(a.as<Group>(), b.as<Group>())) {
    if (op == Operator::Equal || op == Operator::Approx) return bool_number(all_items(frame, op, a, b));
    if (op == Operator::NotEqual) return bool_number(frame.builder.invert(all_items(frame, Operator::Equal, a, b)));
  }
  if (a.as<std::string>() && b.as<std::string>() && (op == Operator::Equal || op == Operator::NotEqual))
    return bool_number(
        frame.builder.boolean((*a.as<std::string>() == *b.as<std::string>()) == (op == Operator::Equal)));
  if (a.as<Sparse>() || b.as<Sparse>())
    if (std::optional<Value> result = sparse_arithmetic(frame, op, a, b)) return *result;
  frame.fail(ErrorKind::Type, "'{}' does not apply to {} and {}", spelling(op), describe(frame, a), describe(frame, b));
}

void collect_fields(Frame& frame, const Operand& part, std::vector<Operand>& fields) {
  if (const Group* record = as_record(part.value)) {
    for (auto [name, field] : llvm::zip_equal(*record->labels, record->items)) {
      require_float_field(frame, form_of(frame, field), name);
      collect_fields(frame, {field, part.span}, fields);
    }
  } else if (const auto* tensor = part.value.as<Tensor>()) {
    Tensor flat = tensor->rank() == 1 ? *tensor : flattened(frame, *tensor);
    flat.unit = {};
    fields.push_back({flat, part.span});
  } else {
    Number number = expect_number(frame, part, "what is flattened");
    number.unit = {};
    fields.push_back({number, part.span});
  }
}

Value take_fields(Frame& frame, const Form& form, const Tensor& numbers, int64_t& offset) {
  if (form.kind == Form::Kind::Group) {
    Group record{.kind = form.group, .labels = form.labels};
    for (const Form& field : form.items) record.items.push_back(take_fields(frame, field, numbers, offset));
    return record;
  }
  ValueId start = frame.integer(offset);
  int64_t count = flat_size(frame, form);
  offset += count;
  Scalar type = form.is_weak ? frame.float_type() : form.element;
  if (form.kind == Form::Kind::Number)
    return Number{cast(frame, number_at(frame, numbers, start), type), type, form.unit};
  Values sizes;
  for (auto size : form.sizes) sizes.push_back(frame.integer(*size));
  Tensor part =
      make_view(frame, numbers, offset_of(frame, numbers, start), {frame.integer(count)}, strides_of(frame, numbers));
  part.unit = form.unit;
  return reshape(frame, convert_elements(frame, part, type), sizes);
}

}  // namespace

Value binary(Frame& frame, Operator op, const Operand& a, const Operand& b) {
  try {
    return apply(frame, op, a.value, b.value);
  } catch (ModelError& mistake) {
    if (mistake.diagnostic.labels.empty() && mistake.diagnostic.span.file == a.span.file)
      for (const Operand* side : {&a, &b}) mistake.diagnostic.labels.push_back({side->span});
    throw;
  }
}

bool is_mask(const Value& value) { return value.as<Tensor>() && value.as<Tensor>()->element == Scalar::Bool; }

Value combine_masks(Frame& frame, Operator op, const Value& mask, const Operand& other) {
  if (!is_mask(other.value)) expect_bool(frame, other, fmt::format("an operand of '{}'", spelling(op)));
  return elementwise(frame, {mask, other.value}, [&frame, op](const Numbers& x) {
    return bool_number(frame.builder.apply(op == Operator::And ? Op::And : Op::Or, x[0].id, x[1].id));
  });
}

Value unary(Frame& frame, Operator op, const Operand& a) {
  if (op == Operator::Not) {
    if (!is_mask(a.value)) expect_bool(frame, a, "the operand of 'not'");
    return elementwise(frame, a.value,
                       [&frame](const Numbers& x) { return bool_number(frame.builder.invert(x[0].id)); });
  }
  if (const Group* record = as_record(a.value))
    return map_fields(frame, *record, [&](size_t i) { return unary(frame, op, {record->items[i], a.span}); });
  if (const auto* matrix = a.value.as<Sparse>())
    return Sparse{matrix->pattern, stored(frame, std::get<Tensor>(unary(frame, op, {matrix->values, a.span})))};
  if (!a.value.is_numeric())
    fail_expected(frame, a, fmt::format("the operand of '{}'", spelling(op)), "a number, a tensor or a record");
  Value result = elementwise(frame, a.value, [&frame, op](Numbers x) {
    if (op == Operator::Negate) return negate(frame, x[0]);
    promote(frame, x);
    return x[0];
  });
  if (auto* tensor = std::get_if<Tensor>(&result); tensor && op == Operator::Negate)
    tensor->display = a.value.as<Tensor>()->display;
  return result;
}

Tensor flatten_record(Frame& frame, const Operand& record) {
  std::vector<Operand> fields;
  collect_fields(frame, record, fields);
  Tensor numbers = fields.empty() ? stack(frame, {}, 0) : concat(frame, fields, 0);
  numbers.unit = {};
  return numbers;
}

Value unflatten_record(Frame& frame, const Form& form, const Tensor& numbers) {
  int64_t offset = 0;
  return take_fields(frame, form, numbers, offset);
}

int64_t flat_size(Frame& frame, const Form& form) {
  if (form.kind == Form::Kind::Group && !form.labels)
    frame.fail(ErrorKind::Type, "only a record of Floats is a vector, not {}", describe(frame, form));
  int64_t count = form.kind == Form::Kind::Group ? 0 : 1;
  for (auto [position, field] : llvm::enumerate(form.items)) {
    require_float_field(frame, field, (*form.labels)[position]);
    count += flat_size(frame, field);
  }
  for (auto size : form.sizes) {
    if (!size)
      frame.fail(ErrorKind::Shape, "the shape {} must be known at compile time here", describe_shape(form.sizes));
    if (__builtin_mul_overflow(count, *size, &count) || count > INT32_MAX)
      frame.fail(ErrorKind::Limit, "the shape {} has more than {} elements", describe_shape(form.sizes), INT32_MAX);
  }
  return count;
}

}  // namespace scalyc::check
