#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace scalyc::data {

// The numbers of a data file.
struct Array {
  std::string element;  // the language's name for the type: "f64", "uint8", "bool"
  std::vector<int64_t> shape;
  std::string bytes;  // row-major and little-endian
};

// Says what is wrong and where in the file, without the file's name.
struct FormatError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Array parse_npy(std::string_view contents);
// Always an f64 matrix.
Array parse_csv(std::string_view contents);

}  // namespace scalyc::data
