#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scalyc::ir {

// Arithmetic exists for I32, I64, F32 and F64; the narrower integers are only loaded, stored and converted.
// A Bool in memory is one byte holding 0 or 1. An Address exists only in memory, and loads as a buffer.
enum class Scalar : uint8_t { Bool, I8, I16, I32, I64, U8, U16, U32, F32, F64, Address };

constexpr bool is_float(Scalar s) { return s == Scalar::F32 || s == Scalar::F64; }
constexpr bool is_integer(Scalar s) { return s >= Scalar::I8 && s <= Scalar::U32; }
constexpr bool is_signed(Scalar s) { return s >= Scalar::I8 && s <= Scalar::I64; }

int64_t size_in_bytes(Scalar scalar);
// As the language writes it: "f64", "uint8".
std::string_view name_of(Scalar scalar);
std::optional<Scalar> find_scalar(std::string_view name);

// A scalar, a vector of scalars, or a buffer: the address of a run of scalars, which may be null.
struct Type {
  Scalar scalar = Scalar::I64;
  uint8_t lanes = 1;
  bool is_buffer = false;

  constexpr Type() = default;
  constexpr Type(Scalar element) : scalar(element) {}  // NOLINT(google-explicit-constructor): a scalar is a type
  constexpr Type(Scalar element, unsigned width) : scalar(element), lanes(static_cast<uint8_t>(width)) {}
  static constexpr Type buffer(Scalar element) {
    Type type(element);
    type.is_buffer = true;
    return type;
  }

  constexpr bool is_vector() const { return lanes > 1; }
  constexpr bool is_float() const { return !is_buffer && ir::is_float(scalar); }
  constexpr bool is_integer() const { return !is_buffer && ir::is_integer(scalar); }
  constexpr uint32_t key() const { return static_cast<uint32_t>(scalar) | lanes << 8U | (is_buffer ? 1U << 16U : 0U); }
  friend constexpr bool operator==(Type, Type) = default;
};

// "f64", "f64x8", "*f64"
std::string to_string(Type type);

// A scalar's value. Integers are extended to 64 bits as their signedness says, and an f32 is its 32 bits.
using Bits = uint64_t;

Bits float_bits(Scalar scalar, double value);
double float_value(Scalar scalar, Bits bits);
// Wraps `value` to the integer type.
Bits integer_bits(Scalar scalar, uint64_t value);

Bits read_element(Scalar scalar, const void* elements, int64_t index);
void write_element(Scalar scalar, void* elements, int64_t index, Bits bits);

}  // namespace scalyc::ir
