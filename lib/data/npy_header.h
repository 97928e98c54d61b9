#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace scalyc::data {

struct NpyHeader {
  std::string_view type;  // NumPy's code, such as "<f8"
  bool fortran_order = false;
  std::vector<int64_t> shape;
  std::string_view data;  // the rest of the file
};

// Throws FormatError.
NpyHeader parse_npy_header(std::string_view contents);

}  // namespace scalyc::data
