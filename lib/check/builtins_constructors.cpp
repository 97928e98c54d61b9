// Built-ins that make tensors and records.
#include <llvm/ADT/STLExtras.h>

#include "builtins.h"
#include "checker.h"
#include "modules.h"
#include "operators.h"
#include "scalyc/data/array.h"
#include "scalyc/support/files.h"
#include "tensors.h"
#include "types.h"

namespace scalyc::check {
namespace {

using syntax::Operator;

Scalar read_element_type(Frame& frame, const Operand& operand) {
  const auto* builtin = operand.value.as<const Builtin*>();
  std::string_view name = builtin ? (*builtin)->name : "";
  if (name == "float" || name == "Float") return frame.float_type();
  if (name == "int" || name == "Int") return Scalar::I64;
  if (name == "Bool") return Scalar::Bool;
  if (!ir::find_scalar(name))
    fail_expected(frame, operand, "an element type", "one of f64 f32 i64 i32 i16 i8 uint32 uint16 uint8 bool");
  return *ir::find_scalar(name);
}

// A fresh tensor, though it may still be a formula.
Tensor fresh(Frame& frame, const Tensor& tensor) { return tensor.formula ? tensor : copy_of(frame, tensor); }

// With no element type given, a constant is a Float.
Tensor constant_fill(Frame& frame, const Number& value, Values sizes, const std::optional<Operand>& type) {
  return as_type(frame, filled(frame, type ? value : strong(frame, value), std::move(sizes)), type);
}

Value zero_of(Frame& frame, const Form& form) {
  Tensor tensor = filled(frame, {frame.builder.zero(form.element), form.element}, {});
  if (form.kind == Form::Kind::Number) return Number{frame.builder.zero(form.element), form.element, form.unit};
  if (form.kind == Form::Kind::Group) {
    Group record{.kind = form.group, .labels = form.labels};
    for (const Form& field : form.items) record.items.push_back(zero_of(frame, field));
    return record;
  }
  for (auto size : form.sizes) {
    if (!size)
      frame.fail(ErrorKind::Shape, "the shape {} must be known at compile time here", describe_shape(form.sizes));
    tensor.sizes.push_back(frame.integer(*size));
  }
  tensor.unit = form.unit;
  return stored(frame, tensor);
}

Value zeros_or_ones(Frame& frame, const BuiltinCall& call) {
  if (const auto* type = call.rest.size() == 1 ? call.rest[0].value.as<TypeName>() : nullptr;
      type && call.name == "zeros" && !call.has("dtype"))
    return zero_of(frame, form_of(frame, resolve_type(frame, *type)));
  std::vector<Operand> sizes(call.rest.begin(), call.rest.end());
  return constant_fill(frame, weak_number(frame, call.name == "ones" ? 1 : 0), read_shape(frame, sizes),
                       call.named("dtype"));
}

Value filled_like(Frame& frame, const BuiltinCall& call, const Value& model) {
  if (const Group* fields = model.as_group(Group::Kind::Record); fields && call.name == "zeros_like") {
    Group record{fields->kind, fields->items, make_labels(*fields->labels)};
    for (Value& field : record.items) field = stored(frame, filled_like(frame, call, field));
    return record;
  }
  if (!model.is_numeric()) fail_expected(frame, {model, call[0].span}, call.role(), "a number or a tensor");
  const auto* tensor = model.as<Tensor>();
  Scalar element = call.has("dtype") ? read_element_type(frame, call[1])
                   : tensor          ? tensor->element
                                     : strong(frame, *model.as<Number>()).type;
  Tensor result =
      filled(frame, int_number(frame.integer(call.name == "ones_like" ? 1 : 0)), tensor ? tensor->sizes : Values());
  result = convert_elements(frame, result, element);
  return tensor ? Value(result) : number_at(frame, result, {});
}

Value like(Frame& frame, const BuiltinCall& call) { return filled_like(frame, call, call[0].value); }

Value full(Frame& frame, const BuiltinCall& call) {
  return constant_fill(frame, expect_number(frame, call[1], "the value to fill with"), read_shape(frame, call[0]),
                       call.named("dtype"));
}

Value eye(Frame& frame, const BuiltinCall& call) {
  Values sizes = read_shape(frame, {call[0], call.named("m").value_or(call[0])});
  Tensor diagonal =
      make_formula(Scalar::Bool, {}, sizes, {[&frame](ValueSpan at) { return frame.builder.equal(at[0], at[1]); }});
  return call.has("dtype") ? as_type(frame, diagonal, call.named("dtype"))
                           : convert_elements(frame, diagonal, frame.float_type());
}

Tensor counting(Frame& frame, ValueId count) {
  return make_formula(Scalar::I64, {}, {frame.builder.max(count, frame.integer(0))},
                      {[](ValueSpan at) { return at[0]; }, true});
}

// Under --float f32, what is to be f64 must not be computed as a Float.
void widen_for(Frame& frame, const BuiltinCall& call, Numbers& numbers) {
  if (!call.has("dtype") || read_element_type(frame, *call.named("dtype")) != Scalar::F64) return;
  for (Number& number : numbers) number = convert(frame, number, Scalar::F64);
}

Value arange(Frame& frame, const BuiltinCall& call) {
  Numbers x;
  for (size_t i = 0; i < 3; ++i)
    if (call.slots[i]) x.push_back(expect_number(frame, call[i], call.role()));
  widen_for(frame, call, x);
  if (!call.has("stop")) x.insert(x.begin(), int_number(frame.integer(0)));
  if (!call.has("step")) x.push_back(int_number(frame.integer(1)));
  Number span = arithmetic(frame, Operator::Subtract, x[1], x[0]);
  common_unit(frame, span, x[2], "step through {} by {}");
  ValueId count;
  if (span.is_float() || x[2].is_float()) {
    frame.require(compare(frame, Operator::NotEqual, x[2], int_number(frame.integer(0))).id, ErrorKind::Value,
                  "the step cannot be 0");
    count = cast(frame, call_maths(frame, "ceil", {arithmetic(frame, Operator::Divide, span, x[2])})[0], Scalar::I64);
  } else {
    promote(frame, x);
    count = steps_between(frame, x[0].id, x[1].id, x[2].id);
  }
  Value values =
      elementwise(frame, {counting(frame, count), x[0], x[2]}, [&frame, is_float = span.is_float()](Numbers at) {
        if (is_float) promote(frame, at, true);
        return arithmetic(frame, Operator::Add, at[1], arithmetic(frame, Operator::Multiply, at[0], at[2]));
      });
  return as_type(frame, *values.as<Tensor>(), call.named("dtype"));
}

Value linspace(Frame& frame, const BuiltinCall& call) {
  Numbers ends{expect_number(frame, call[0], call.role()), expect_number(frame, call[1], call.role())};
  ends[0].unit = ends[1].unit = common_unit(frame, ends[0], ends[1], "go from {} to {}");
  widen_for(frame, call, ends);
  ValueId count = call.has("num") ? read_shape(frame, call[2])[0] : frame.integer(50);
  Number gaps = int_number(frame.builder.max(frame.builder.add(count, -1), frame.integer(1)));
  Number step = arithmetic(frame, Operator::Divide, arithmetic(frame, Operator::Subtract, ends[1], ends[0]), gaps);
  Value values = elementwise(frame, {counting(frame, count)}, [&frame, ends, gaps, step](const Numbers& at) {
    Number inside = arithmetic(frame, Operator::Add, ends[0], arithmetic(frame, Operator::Multiply, at[0], step));
    return select(frame, frame.builder.equal(at[0].id, gaps.id), ends[1], inside, "");
  });
  return as_type(frame, *values.as<Tensor>(), call.named("dtype"));
}

Value astype(Frame& frame, const BuiltinCall& call) {
  if (const auto* number = call[0].value.as<Number>())
    return number_at(frame, constant_fill(frame, *number, {}, call.named("dtype")), {});
  return fresh(frame, as_type(frame, expect_tensor(frame, call[0], call.role()), call.named("dtype")));
}

Value deep_copy(Frame& frame, Value value) {
  if (value.as_group(Group::Kind::Resident)) fail_expected(frame, {value, frame.span}, "what is copied", "on the host");
  if (const auto* tensor = value.as<Tensor>()) value = copy_of(frame, *tensor);
  if (auto* group = std::get_if<Group>(&value))
    for (Value& item : group->items) item = deep_copy(frame, std::move(item));
  return without_display(std::move(value));
}

Value record(Frame& frame, const BuiltinCall& call) {
  Group result{Group::Kind::Record};
  std::vector<std::string_view> names;
  for (const Argument& field : call.rest) {
    if (field.name.text.empty())
      throw ModelError(error(ErrorKind::Type, field.span, "each field of a record needs a name, as in record(x=1.0)"));
    if (llvm::is_contained(names, field.name.text))
      throw ModelError(
          error(ErrorKind::Name, field.name.span, fmt::format("the record has two fields '{}'", field.name.text)));
    if (field.value.as<Nothing>()) fail_expected(frame, field, "a field", "a value");
    names.push_back(field.name.text);
    result.items.push_back(without_display(stored(frame, field.value)));
  }
  result.labels = make_labels(std::move(names));
  return result;
}

Value unflatten(Frame& frame, const BuiltinCall& call) {
  const auto* name = call[0].value.as<TypeName>();
  if (!name) fail_expected(frame, call[0], "the first argument of unflatten", "a struct");
  Form form = form_of(frame, resolve_type(frame, *name));
  TypeSpec vector{.kind = TypeSpec::Kind::Tensor,
                  .dimension = units::Dimension(),
                  .sizes = {frame.integer(flat_size(frame, form))},
                  .written = "a plain vector"};
  return stored(
      frame, unflatten_record(frame, form,
                              copy_of(frame, std::get<Tensor>(coerce(frame, call[1], vector, "what is unflattened")))));
}

Value load(Frame& frame, const BuiltinCall& call) {
  Checker& checker = frame.checker;
  std::string path = beside(checker, frame.span, expect_string(frame, call[0], "a file's path"));
  auto [known, is_new] = checker.loaded.try_emplace(path);
  auto& [table, shape] = known->second;
  if (!table) {
    llvm::StringRef name(path);
    bool is_npy = name.ends_with_insensitive(".npy");
    if (!is_npy && !name.ends_with_insensitive(".csv") && !name.ends_with_insensitive(".tsv") &&
        !name.ends_with_insensitive(".txt"))
      frame.fail(ErrorKind::Value, "load reads .npy and .csv files, not {}", path);
    try {
      std::string_view bytes =
          record_input(checker, path, read_limited(path, limits::constant_bytes, "1 GiB", frame.span));
      data::Array array = is_npy ? data::parse_npy(bytes) : data::parse_csv(bytes);
      table = checker.module.tables.add({*ir::find_scalar(array.element), std::move(array.bytes)});
      shape = std::move(array.shape);
    } catch (const FileError& problem) {
      frame.fail(ErrorKind::Import, "{}", problem.what());
    } catch (const data::FormatError& problem) {
      frame.fail(ErrorKind::Value, "{}: {}", path, problem.what());
    }
  }
  Tensor contents{.element = checker.module.tables[table].element, .buffer = frame.builder.table(table)};
  for (int64_t size : shape) contents.sizes.push_back(frame.integer(size));
  if (shape.empty()) return number_at(frame, contents, {});
  if (!llvm::StringRef(path).ends_with_insensitive(".npy") && !call.has("dtype"))
    contents = convert_elements(frame, contents, frame.float_type());
  contents = as_type(frame, contents, call.named("dtype"));
  if (contents.formula) return contents;
  Tensor result = allocate(frame, contents.element, {}, contents.sizes);
  frame.builder.copy(result.buffer, contents.buffer, element_count(frame, result.sizes));
  return result;
}

Value type_name(Frame& frame, const BuiltinCall& call) {
  throw ModelError(frame.error(ErrorKind::Type, "{} is a type, not a function", call.name)
                       .hint("convert with int, float, bool, f32, f64 or astype"));
}

constexpr auto builtins = std::to_array<Builtin>({
    {"zeros", "* dtype?", zeros_or_ones},
    {"ones", "* dtype?", zeros_or_ones},
    {"zeros_like", "a dtype?", like},
    {"ones_like", "a dtype?", like},
    {"full", "shape value dtype?", full},
    {"eye", "n m? dtype?", eye},
    {"arange", "start stop? step? dtype?", arange},
    {"linspace", "start stop num? dtype?", linspace},
    {"tensor", "a dtype?", astype},
    {"astype", "a dtype", astype},
    {"copy", "a", [](Frame& frame, const BuiltinCall& call) { return deep_copy(frame, call[0].value); }},
    {"record", "**", record},
    {"unflatten", "type numbers", unflatten},
    {"load", "path dtype?", load},
    {"Float", "**", type_name},
    {"Int", "**", type_name},
    {"Bool", "**", type_name},
    {"i64", "**", type_name},
    {"i32", "**", type_name},
    {"i16", "**", type_name},
    {"i8", "**", type_name},
    {"uint32", "**", type_name},
    {"uint16", "**", type_name},
    {"uint8", "**", type_name},
});

}  // namespace

llvm::ArrayRef<Builtin> constructor_builtins() { return builtins; }

Tensor as_type(Frame& frame, Tensor tensor, const std::optional<Operand>& type) {
  if (!type) return tensor;
  Scalar element = read_element_type(frame, *type);
  if (!ir::is_float(element)) require_plain(frame, tensor.unit, fmt::format("a tensor of {}", name_of(element)));
  return convert_elements(frame, std::move(tensor), element);
}

ValueId steps_between(Frame& frame, ValueId start, ValueId end, ValueId step) {
  frame.require(frame.builder.not_equal(step, frame.integer(0)), ErrorKind::Value, "the step cannot be 0");
  // Rounding the negated quotient down rounds the quotient up.
  return checked(frame, Op::Subtract, frame.integer(0),
                 floor_divide(frame, checked(frame, Op::Subtract, start, end), step));
}

Values read_shape(Frame& frame, llvm::ArrayRef<Operand> given) {
  std::vector<Operand> parts = given.vec();
  if (const Group* items = given.size() == 1 ? given[0].value.as_group(Group::Kind::Tuple) : nullptr) {
    parts.clear();
    for (const Value& item : items->items) parts.push_back({item, given[0].span});
  }
  if (parts.empty()) frame.fail(ErrorKind::Type, "a shape needs at least one size");
  ir::Builder& builder = frame.builder;
  Values sizes;
  for (const Operand& part : parts) {
    ValueId size = sizes.emplace_back(expect_int(frame, part, "a size"));
    if (frame.constant(size).value_or(0) < 0) frame.fail(ErrorKind::Shape, "a size cannot be negative");
    frame.require(builder.less_equal(frame.integer(0), size), ErrorKind::Shape, "a size cannot be negative");
  }
  checked_count(frame, sizes);
  return sizes;
}

}  // namespace scalyc::check
