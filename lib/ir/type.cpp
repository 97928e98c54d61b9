#include "scalyc/ir/type.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>

namespace scalyc::ir {
namespace {

struct ScalarInfo {
  std::string_view name;
  int64_t bytes;
};

constexpr std::array<ScalarInfo, 11> scalars = {{{"bool", 1},
                                                 {"i8", 1},
                                                 {"i16", 2},
                                                 {"i32", 4},
                                                 {"i64", 8},
                                                 {"uint8", 1},
                                                 {"uint16", 2},
                                                 {"uint32", 4},
                                                 {"f32", 4},
                                                 {"f64", 8},
                                                 {"address", 8}}};

static_assert(std::endian::native == std::endian::little, "tables and Bits share their low bytes");

}  // namespace

int64_t size_in_bytes(Scalar scalar) { return scalars[static_cast<size_t>(scalar)].bytes; }

std::string_view name_of(Scalar scalar) { return scalars[static_cast<size_t>(scalar)].name; }

std::optional<Scalar> find_scalar(std::string_view name) {
  for (size_t i = 0; i < scalars.size(); ++i)
    if (scalars[i].name == name) return static_cast<Scalar>(i);
  return std::nullopt;
}

std::string to_string(Type type) {
  if (type.is_vector()) return fmt::format("{}x{}", name_of(type.scalar), type.lanes);
  return fmt::format("{}{}", type.is_buffer ? "*" : "", name_of(type.scalar));
}

Bits float_bits(Scalar scalar, double value) {
  return scalar == Scalar::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : std::bit_cast<uint64_t>(value);
}

double float_value(Scalar scalar, Bits bits) {
  return scalar == Scalar::F32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

Bits integer_bits(Scalar scalar, uint64_t value) {
  int64_t spare = 64 - 8 * size_in_bytes(scalar);
  return is_signed(scalar) ? static_cast<Bits>(static_cast<int64_t>(value << spare) >> spare) : value << spare >> spare;
}

Bits read_element(Scalar scalar, const void* elements, int64_t index) {
  int64_t size = size_in_bytes(scalar);
  Bits bits = 0;
  std::memcpy(&bits, static_cast<const char*>(elements) + index * size, static_cast<size_t>(size));
  return integer_bits(scalar, bits);
}

void write_element(Scalar scalar, void* elements, int64_t index, Bits bits) {
  int64_t size = size_in_bytes(scalar);
  std::memcpy(static_cast<char*>(elements) + index * size, &bits, static_cast<size_t>(size));
}

}  // namespace scalyc::ir
