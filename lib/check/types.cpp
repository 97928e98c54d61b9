#include "types.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "checker.h"
#include "constants.h"
#include "expressions.h"
#include "sparse_matrices.h"

namespace scalyc::check {
namespace {

using Kind = TypeSpec::Kind;

std::string_view identifier(const syntax::Expr& expr) {
  const auto* name = std::get_if<syntax::Identifier>(&expr.node);
  return name ? name->name : "";
}

std::optional<Scalar> find_element(std::string_view name) {
  std::optional<Scalar> scalar = ir::find_scalar(name);
  return scalar == Scalar::Address ? std::nullopt : scalar;
}

TypeSpec quantity(Frame& frame, const units::Dimension& dimension, units::Rotation rotation = {}) {
  return {.kind = Kind::Number,
          .element = frame.float_type(),
          .dimension = dimension,
          .rotation = rotation,
          .states_element = false};
}

std::optional<TypeSpec> builtin_type(Frame& frame, std::string_view name) {
  if (name == "_") return TypeSpec();
  if (name == "Tensor" || name == "Sparse") return TypeSpec{Kind::Tensor};
  if (name == "Float") return TypeSpec{Kind::Number, frame.float_type(), units::Dimension()};
  if (name == "Int" || name == "Bool")
    return TypeSpec{Kind::Number, name == "Int" ? Scalar::I64 : Scalar::Bool, units::Dimension()};
  if (auto element = find_element(name))
    return TypeSpec{.kind = Kind::Number, .element = element, .dimension = units::Dimension(), .states_unit = false};
  std::optional<units::Dimension> dimension = units::find_dimension(name);
  if (!dimension) return std::nullopt;
  return quantity(frame, *dimension,
                  name == "Frequency"         ? units::Rotation::Cycles
                  : name == "AngularVelocity" ? units::Rotation::Angle
                                              : units::Rotation::None);
}

// The type that the expression names, or else its value.
std::variant<TypeSpec, Operand> read_type_or_value(Frame& frame, const syntax::Expr& expr) {
  frame.span = expr.span;
  if (std::string_view name = identifier(expr); !name.empty() && !find(frame, name))
    if (auto type = builtin_type(frame, name)) return *type;
  Operand value = operand(frame, expr);
  if (const auto* unit = value.value.as<Display>()) return quantity(frame, unit->unit.dimension, unit->unit.rotation);
  if (const auto* name = value.value.as<TypeName>()) return resolve_type(frame, *name);
  if (const auto* space = value.value.as<Namespace>(); space && space->is_enum) return *builtin_type(frame, "Int");
  return value;
}

void add_tensor_argument(Frame& frame, TypeSpec& tensor, const syntax::Expr& argument) {
  std::string_view name = identifier(argument);
  if (name == "column_major") {
    tensor.column_major = true;
    return;
  }
  auto meaning = read_type_or_value(frame, argument);
  const auto* type = std::get_if<TypeSpec>(&meaning);
  frame.span = argument.span;
  if (!type || type->kind == Kind::Any) {
    if (tensor.element || tensor.dimension)
      frame.fail(ErrorKind::Type, "a Tensor's sizes come before its unit and element type");
    tensor.sizes.push_back(type ? ValueId() : expect_int(frame, std::get<Operand>(meaning), "a size"));
    if (!type && frame.constant(tensor.sizes.back()).value_or(0) < 0)
      frame.fail(ErrorKind::Shape, "a size cannot be negative");
    return;
  }
  if (type->kind != Kind::Number) frame.fail(ErrorKind::Type, "a Tensor holds numbers");
  if (type->states_element ? tensor.element.has_value() : tensor.dimension.has_value())
    frame.fail(ErrorKind::Type, "a Tensor has one unit and one element type");
  if (type->states_element) tensor.element = type->element;
  if (!type->states_unit || tensor.dimension) return;
  tensor.dimension = type->dimension;
  tensor.rotation = type->rotation;
}

TypeSpec resolve_sparse(Frame& frame, llvm::ArrayRef<const syntax::Expr*> arguments) {
  if (arguments.empty())
    frame.fail(ErrorKind::Type, "Sparse needs a constant matrix that shows its pattern, as in Sparse[P]");
  TypeSpec type{Kind::Tensor};
  frame.discard([&] {
    type.pattern = sparse_constant(frame, {evaluate_constant(frame, *arguments[0]), arguments[0]->span}).pattern;
  });
  for (const syntax::Expr* argument : arguments.drop_front()) add_tensor_argument(frame, type, *argument);
  type.sizes.push_back(frame.integer(std::ssize(type.pattern->rows)));
  return type;
}

TypeSpec resolve_named(Frame& frame, const syntax::NamedType& named, Span span) {
  std::string_view name = identifier(*named.name);
  frame.span = named.name->span;
  if (!name.empty() && !find(frame, name) && !builtin_type(frame, name)) {
    std::vector<std::string_view> types = units::dimension_names();
    llvm::append_range(types, std::array{"Int", "Bool", "Float", "Tensor", "f32", "f64"});
    fail_unknown_name(frame, name, types);
  }
  if (name == "Sparse" && !find(frame, name)) return resolve_sparse(frame, named.arguments);
  auto meaning = read_type_or_value(frame, *named.name);
  if (const auto* value = std::get_if<Operand>(&meaning)) fail_expected(frame, *value, "an annotation", "a type");
  TypeSpec type = std::get<TypeSpec>(std::move(meaning));
  if (type.kind == Kind::Tensor && type.sizes.empty()) {
    for (const syntax::Expr* argument : named.arguments) add_tensor_argument(frame, type, *argument);
    frame.span = span;
    if (type.sizes.empty())
      frame.fail(ErrorKind::Type, "a Tensor needs a size for each axis, as in Tensor[3] or Tensor[_, _]");
    return type;
  }
  frame.span = span;
  if (type.kind == Kind::Number && ir::is_integer(*type.element) && type.element != Scalar::I64)
    frame.fail(ErrorKind::Type, "only a tensor's elements can be {}; a single number is an Int",
               name_of(*type.element));
  if (named.arguments.empty()) return type;
  std::optional<Scalar> width =
      named.arguments.size() == 1 ? find_element(identifier(*named.arguments[0])) : std::nullopt;
  if (type.kind != Kind::Number || !ir::is_float(*type.element) || !width || !ir::is_float(*width))
    frame.fail(ErrorKind::Type, "only a Tensor takes sizes, and only a quantity takes a width, as in Length[f32]");
  type.element = width;
  type.states_element = true;
  return type;
}

void state_everything(Frame& frame, TypeSpec& type) {
  if (type.kind == Kind::Tensor) {
    type.element = type.element.value_or(frame.float_type());
    type.dimension = type.dimension.value_or(units::Dimension());
  }
  for (TypeSpec& item : type.items) state_everything(frame, item);
}

bool converts(Scalar from, Scalar to, bool is_tensor) {
  if (from == Scalar::Bool) return to == Scalar::Bool || (!is_tensor && to == Scalar::I64);
  return ir::is_float(to) || (ir::is_integer(to) && ir::is_integer(from));
}

Value coerce_numbers(Frame& frame, const Value& value, const TypeSpec& type,
                     llvm::function_ref<std::string()> mismatch) {
  const auto* number = value.as<Number>();
  Scalar element = number ? number->type : value.as<Tensor>()->element;
  Scalar wanted_element =
      type.element.value_or(type.dimension && !ir::is_float(element) ? frame.float_type() : element);
  if (!converts(element, wanted_element, !number)) frame.fail(ErrorKind::Type, "{}", mismatch());
  if (type.dimension && !(number && fits_any_unit(frame, *number)) &&
      !frame.units().unify(*value.unit(), {*type.dimension}))
    frame.fail(ErrorKind::Unit, "{}", mismatch());
  require_rotation(frame, value, type.rotation, type.written);
  if (number) {
    Number result = convert(frame, *number, *type.element);
    result.display = number->display;
    if (!type.dimension) return result;
    result.unit = {*type.dimension};
    result.is_variable |= result.is_float();
    return result;
  }
  Tensor tensor = convert_elements(frame, *value.as<Tensor>(), wanted_element);
  if (tensor.rank() != type.sizes.size()) frame.fail(ErrorKind::Shape, "{}", mismatch());
  for (auto [size, wanted] : llvm::zip_equal(tensor.sizes, type.sizes))
    if (wanted) require_same_size(frame, size, wanted, mismatch);
  for (auto [size, wanted] : llvm::zip_equal(tensor.sizes, type.sizes))
    if (wanted && !frame.constant(size)) size = wanted;
  return tensor;
}

}  // namespace

TypeSpec resolve_type(Frame& frame, const syntax::Type& type, Unstated unstated) {
  llvm::SaveAndRestore depth(frame.type_depth, frame.type_depth + 1);
  frame.span = type.span;
  if (frame.type_depth > limits::nesting) frame.fail(ErrorKind::Type, "a type cannot contain itself");
  TypeSpec spec{Kind::Tuple};
  if (const auto* named = std::get_if<syntax::NamedType>(&type.node))
    spec = resolve_named(frame, *named, type.span);
  else
    for (const syntax::Type* item : std::get<syntax::TupleType>(type.node).items)
      spec.items.push_back(resolve_type(frame, *item));
  if (unstated == Unstated::PlainFloats) state_everything(frame, spec);
  spec.written = frame.checker.sources.text(type.span);
  return spec;
}

TypeSpec resolve_type(Frame& frame, const TypeName& name) {
  Span user = frame.span;
  Nested scope(frame, name.scope);
  TypeSpec type{Kind::Record};
  if (const auto* declared = std::get_if<syntax::Struct>(&name.declaration->node)) {
    std::vector<std::string_view> labels;
    for (const syntax::Parameter& field : declared->fields) {
      labels.push_back(field.name.text);
      type.items.push_back(field.type ? resolve_type(frame, *field.type, Unstated::PlainFloats) : TypeSpec());
    }
    type.labels = make_labels(std::move(labels), name);
    type.written = declared->name.text;
  } else {
    type = resolve_type(frame, *std::get<syntax::TypeAlias>(name.declaration->node).type);
  }
  frame.at(user);
  return type;
}

Value coerce(Frame& frame, const Operand& operand, const TypeSpec& type, std::string_view role) {
  frame.at(operand.span);
  const Value& value = operand.value;
  auto mismatch = [&] {
    std::string wanted(type.written);
    std::string shape = describe_shape(form_of(frame, type).sizes);
    if (llvm::any_of(shape, llvm::isDigit) && !type.pattern &&
        !llvm::StringRef(wanted).contains(llvm::StringRef(shape).trim("()")))
      wanted += ", of shape " + shape;
    return fmt::format("{} must be {}, not {}", role, wanted, describe(frame, value));
  };
  if (type.kind == Kind::Any) return value;
  if (type.pattern) {
    if (!value.as<Sparse>()) frame.fail(ErrorKind::Type, "{}", mismatch());
    std::optional<Sparse> fitted = with_pattern(frame, *value.as<Sparse>(), type.pattern);
    if (!fitted)
      frame.fail(ErrorKind::Type, "{} has another shape than {}, or entries outside its pattern", role, type.written);
    return Sparse{type.pattern, stored(frame, std::get<Tensor>(coerce_numbers(frame, fitted->values, type, mismatch)))};
  }
  if ((type.kind == Kind::Number && value.as<Number>()) || (type.kind == Kind::Tensor && value.as<Tensor>()))
    return coerce_numbers(frame, value, type, mismatch);
  const Group* given = value.as_group(type.kind == Kind::Record ? Group::Kind::Record : Group::Kind::Tuple);
  if (type.kind < Kind::Tuple || !given || given->items.size() != type.items.size() ||
      (type.labels && *type.labels != *given->labels))
    throw ModelError(frame.error(ErrorKind::Type, "{}", mismatch())
                         .hint(type.labels && given
                                   ? fmt::format("its fields are, in order: {}", fmt::join(*type.labels, ", "))
                                   : ""));
  Group result = *given;
  result.labels = type.labels;
  for (auto [position, item, item_type] : llvm::enumerate(result.items, type.items)) {
    std::string part = type.labels ? fmt::format("field '{}' of {}", (*type.labels)[position], role)
                                   : fmt::format("item {} of {}", position, role);
    item = stored(frame, coerce(frame, {item, operand.span}, item_type, part));
  }
  return result;
}

Form form_of(Frame& frame, const TypeSpec& type) {
  if (type.kind >= Kind::Tuple) {
    Form form{.kind = Form::Kind::Group,
              .group = type.labels ? Group::Kind::Record : Group::Kind::Tuple,
              .labels = type.labels};
    for (const TypeSpec& item : type.items) form.items.push_back(form_of(frame, item));
    return form;
  }
  Form form{type.kind == Kind::Tensor ? Form::Kind::Tensor : Form::Kind::Number,
            type.element.value_or(frame.float_type()), type.dimension ? Unit{*type.dimension} : frame.units().fresh()};
  for (ValueId size : type.sizes) form.sizes.push_back(size ? frame.constant(size) : std::nullopt);
  return type.pattern ? Form{.kind = Form::Kind::Sparse, .items = {form}, .pattern = type.pattern} : form;
}

bool is_complete(const TypeSpec& type) { return type.kind != Kind::Any && llvm::all_of(type.items, is_complete); }

}  // namespace scalyc::check
