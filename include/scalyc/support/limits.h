#pragma once

#include <cstdint>

namespace scalyc::limits {

constexpr uint64_t source_bytes = uint64_t{64} << 20;
constexpr uint64_t constant_bytes = uint64_t{1} << 30;
constexpr unsigned nesting = 1000;  // of brackets, blocks or imports
constexpr unsigned specialisations = 1000;
constexpr uint64_t constant_steps = 1'000'000'000;
constexpr int64_t recursion = 10'000;  // calls of recursive functions in progress at run time

}  // namespace scalyc::limits
