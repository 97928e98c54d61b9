#include "vocabulary.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "scalyc/interface/c_text.h"

namespace scalyc::emit_c {
namespace {

using ir::Scalar;
using ir::Type;

int64_t bits_in(Type type) { return 8 * ir::size_in_bytes(type.scalar); }

// "f64x8", "f64_ptr"
std::string label(Type type) {
  return type.is_buffer ? fmt::format("{}_ptr", ir::name_of(type.scalar)) : ir::to_string(type);
}

constexpr std::string_view from_bits = R"(static inline $T $name($U bits) {
  $T x;
  $memcpy(&x, &bits, sizeof x);
  return x;
}
)";

}  // namespace

Type integers_like(Type type) { return {bits_in(type) == 64 ? Scalar::I64 : Scalar::I32, type.lanes}; }

std::string Vocabulary::type(Type type, bool points_to_const) {
  std::string_view element = interface::c_type(type.scalar);
  if (type.is_vector()) return vector_type("scaly_" + label(type), element, type);
  if (!type.is_buffer) return std::string(element);
  if (!points_to_const) return fmt::format("{}*", element);
  return type.scalar == Scalar::Address ? "void* const*" : fmt::format("const {}*", element);
}

std::string Vocabulary::unsigned_type(Type type) {
  std::string element = fmt::format("uint{}_t", bits_in(type));
  return type.is_vector() ? vector_type(fmt::format("scaly_u{}x{}", bits_in(type), type.lanes), element, type)
                          : element;
}

std::string Vocabulary::vector_type(const std::string& name, std::string_view element, Type type) {
  if (!defined_.insert(name).second) return name;
  int64_t bytes = type.lanes * ir::size_in_bytes(type.scalar);
  unit_.add(Section::Types, dialect_ == Dialect::Gnu
                                ? fmt::format("typedef {} {} __attribute__((vector_size({})));\n", element, name, bytes)
                                : fmt::format("typedef struct {{ {} lane[{}]; }} {};\n", element, type.lanes, name));
  return name;
}

std::string Vocabulary::tuple_type(llvm::ArrayRef<Type> types) {
  std::string fields;
  for (auto [index, field] : llvm::enumerate(types)) fields += fmt::format(" {} r{};", type(field), index);
  return unit_.add_named(Section::Types, "scaly_results", [&](std::string_view name) {
    return fmt::format("typedef struct {{{} }} {};\n", fields, name);
  });
}

std::string Vocabulary::literal(Scalar scalar, ir::Bits bits) {
  if (interface::has_literal(scalar, bits)) return interface::c_literal(scalar, bits);
  return fmt::format("{}({:#x}u /* {} */)", helper(scalar, "from_bits", from_bits), bits,
                     ir::float_value(scalar, bits));
}

std::string Vocabulary::helper(Type type, std::string_view name, std::string_view definition) {
  std::string full_name = fmt::format("scaly_{}_{}", label(type), name);
  if (defined_.insert(full_name).second) unit_.add(Section::Helpers, expand(definition, full_name, type));
  return full_name;
}

std::string Vocabulary::helper(std::string_view name, std::string_view definition) {
  if (defined_.insert(name).second) unit_.add(Section::Helpers, std::string(definition));
  return std::string(name);
}

void Vocabulary::include(std::string_view header) {
  unit_.add(Section::Includes, fmt::format("#include <{}>\n", header));
}

std::string Vocabulary::expand(std::string_view definition, const std::string& name, Type type) {
  std::string text;
  llvm::StringRef rest = definition;
  while (!rest.empty()) {
    auto [before, after] = rest.split('$');
    llvm::StringRef placeholder = after.take_while(llvm::isAlpha);
    text += before;
    if (!placeholder.empty()) text += placeholder == "name" ? name : placeholder_value(placeholder, type);
    rest = after.drop_front(placeholder.size());
  }
  return text;
}

std::string Vocabulary::placeholder_value(std::string_view placeholder, Type type) {
  if (placeholder == "T") return this->type(type);
  if (placeholder == "E") return this->type(type.scalar);
  if (placeholder == "I") return this->type(integers_like(type));
  if (placeholder == "U") return unsigned_type(type);
  if (placeholder == "max") return fmt::format("INT{}_MAX", bits_in(type));
  if (placeholder == "min") return fmt::format("INT{}_MIN", bits_in(type));
  if (placeholder == "f") return type.scalar == Scalar::F32 ? "f" : "";
  if (placeholder != "memcpy") throw CompilerBug(fmt::format("no such placeholder: ${}", placeholder));
  if (dialect_ == Dialect::Gnu) return "__builtin_memcpy";
  include("string.h");
  return "memcpy";
}

}  // namespace scalyc::emit_c
