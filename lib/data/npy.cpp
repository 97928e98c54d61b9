#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>

#include "npy_header.h"
#include "scalyc/data/array.h"
#include "scalyc/support/text.h"

namespace scalyc::data {
namespace {

struct Element {
  std::string_view code;
  std::string_view name;
  int64_t bytes;
};

constexpr auto elements = std::to_array<Element>({
    {"f8", "f64", 8},
    {"f4", "f32", 4},
    {"i8", "i64", 8},
    {"i4", "i32", 4},
    {"i2", "i16", 2},
    {"i1", "i8", 1},
    {"u4", "uint32", 4},
    {"u2", "uint16", 2},
    {"u1", "uint8", 1},
    {"b1", "bool", 1},
});

const Element& find_element(std::string_view type) {
  bool has_byte_order = type.find_first_of("<>|=") == 0;
  for (const Element& element : elements)
    if (element.code == type.substr(has_byte_order ? 1 : 0)) return element;
  throw FormatError(fmt::format(
      "its element type '{}' is not one of the language's; convert the array with astype, such as to float64 or int64",
      printable(type, 20)));
}

size_t count_bytes(const std::vector<int64_t>& shape, const Element& element) {
  int64_t bytes = element.bytes;
  // An empty axis does not excuse the others, whose product becomes a stride.
  for (int64_t size : shape)
    if (llvm::MulOverflow(bytes, std::max<int64_t>(size, 1), bytes) != 0)
      throw FormatError(fmt::format("its shape ({}) is too large", fmt::join(shape, ", ")));
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

std::string to_row_major(std::string_view column_major, const std::vector<int64_t>& shape, int64_t element_bytes) {
  struct Axis {
    int64_t size;
    int64_t stride;
    int64_t index = 0;
  };
  std::vector<Axis> axes;
  int64_t stride = element_bytes;
  for (int64_t size : shape) {
    axes.push_back({size, stride});
    stride *= size;
  }
  std::ranges::reverse(axes);

  std::string bytes;
  bytes.reserve(column_major.size());
  for (int64_t offset = 0; bytes.size() < column_major.size();) {
    bytes += column_major.substr(offset, element_bytes);
    for (Axis& axis : axes) {
      offset += axis.stride;
      if (++axis.index < axis.size) break;
      offset -= axis.stride * axis.size;
      axis.index = 0;
    }
  }
  return bytes;
}

}  // namespace

Array parse_npy(std::string_view contents) {
  NpyHeader header = parse_npy_header(contents);
  const Element& element = find_element(header.type);
  size_t needed = count_bytes(header.shape, element);
  if (header.data.size() < needed)
    throw FormatError(fmt::format("it is cut short: the shape ({}) needs {} bytes of data, but there are {}",
                                  fmt::join(header.shape, ", "), needed, header.data.size()));

  std::string_view data = header.data.substr(0, needed);
  std::string bytes = header.fortran_order ? to_row_major(data, header.shape, element.bytes) : std::string(data);
  if (header.type.starts_with('>'))
    for (auto first = bytes.begin(); first != bytes.end(); first += element.bytes)
      std::reverse(first, first + element.bytes);
  if (element.name == "bool") std::ranges::replace_if(bytes, [](char byte) { return byte != 0; }, '\1');
  return {std::string(element.name), std::move(header.shape), std::move(bytes)};
}

}  // namespace scalyc::data
