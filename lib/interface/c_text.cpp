#include "scalyc/interface/c_text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <array>
#include <cmath>

#include "scalyc/support/text.h"

namespace scalyc::interface {
namespace {

using ir::Scalar;

// The common scripts, within what C99, C11 and C++ all allow in an identifier.
constexpr auto portable_letters = std::to_array<std::pair<char32_t, char32_t>>({
    {U'0', U'9'},
    {U'A', U'Z'},
    {U'_', U'_'},
    {U'a', U'z'},
    {U'À', U'Ö'},
    {U'Ø', U'ö'},
    {U'ø', U'ǵ'},
    {U'Α', U'Ρ'},
    {U'Σ', U'ώ'},
    {U'А', U'я'},
    {U'ぁ', U'ん'},
    {U'ァ', U'ヶ'},
    {U'一', U'龥'},
    {U'가', U'힣'},
});

bool is_portable(Character character) {
  return character.is_valid && llvm::any_of(portable_letters, [&](auto range) {
           return range.first <= character.code && character.code <= range.second;
         });
}

std::string float_literal(Scalar scalar, double value) {
  bool is_single = scalar == Scalar::F32;
  std::string digits = is_single ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return is_single ? digits + 'f' : digits;
}

}  // namespace

std::string c_identifier(std::string_view name) {
  std::string identifier;
  while (!name.empty()) {
    Character character = first_character(name);
    if (is_portable(character))
      identifier += name.substr(0, character.bytes);
    else if (llvm::isASCII(name.front()))
      identifier += '_';
    else
      identifier += fmt::format("u{:04X}", static_cast<uint32_t>(character.code));
    name.remove_prefix(character.bytes);
  }
  return identifier;
}

std::string comment_text(std::string_view text) {
  std::string safe;
  char previous = ' ';
  for (char next : printable(text)) {
    bool is_delimiter = (previous == '*' && next == '/') || (previous == '/' && next == '*');
    bool starts_trigraph = previous == '?' && next == '?';
    if (is_delimiter || starts_trigraph) safe += ' ';
    safe += next;
    previous = next;
  }
  // A backslash at the end of a line would splice the next line onto it.
  if (llvm::StringRef(safe).rtrim().ends_with('\\')) safe += '.';
  return safe;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (char byte : text.substr(0, longest_literal)) {
    if (byte == '"' || byte == '\\' || byte == '?') literal += '\\';
    // An octal escape ends after three digits, whereas a hexadecimal one would take in what follows.
    literal += llvm::isPrint(byte) ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<uint8_t>(byte));
  }
  return literal + '"';
}

std::string_view c_type(Scalar scalar) {
  switch (scalar) {
    case Scalar::Bool: return "bool";
    case Scalar::I8: return "int8_t";
    case Scalar::I16: return "int16_t";
    case Scalar::I32: return "int32_t";
    case Scalar::I64: return "int64_t";
    case Scalar::U8: return "uint8_t";
    case Scalar::U16: return "uint16_t";
    case Scalar::U32: return "uint32_t";
    case Scalar::F32: return "float";
    case Scalar::F64: return "double";
    case Scalar::Address: break;
  }
  return "void*";
}

std::string_view c_pointee(Scalar common_element) {
  return ir::is_float(common_element) ? c_type(common_element) : "void";
}

std::string entry_signature(std::string_view name, Scalar common_element) {
  return fmt::format("int {0}(const {1}** arg, {1}** res, int* iw, {1}* w, int mem)", name, c_pointee(common_element));
}

bool has_literal(Scalar scalar, ir::Bits bits) {
  return !ir::is_float(scalar) || std::isfinite(ir::float_value(scalar, bits));
}

std::string c_literal(Scalar scalar, ir::Bits bits) {
  if (scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
  if (ir::is_float(scalar)) return float_literal(scalar, ir::float_value(scalar, bits));
  auto value = static_cast<int64_t>(bits);
  // C reads a negative number as a negated positive one, which for these two does not fit the type.
  if (value == INT64_MIN) return "INT64_MIN";
  if (value == INT32_MIN) return "INT32_MIN";
  return fmt::to_string(value);
}

std::string file_and_line(Span span, const Sources& sources) {
  return fmt::format("{}:{}", llvm::sys::path::filename(sources[span.file].path).str(), sources.position(span).line);
}

}  // namespace scalyc::interface
