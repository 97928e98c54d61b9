#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace scalyc::emit_llvm {

// In bytes, counted as binutils' `size` does. Names are as C has them, with no prefix of the platform's.
struct ObjectSize {
  int64_t flash = 0;  // code, constants and the first values of variables
  int64_t ram = 0;    // variables
  std::map<std::string, int64_t> symbols;
  std::set<std::string> undefined;
};

ObjectSize measure_object(std::string_view object);

}  // namespace scalyc::emit_llvm
