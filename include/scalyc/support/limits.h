#pragma once

#include <cstdint>

namespace scalyc::limits {

constexpr uint64_t source_bytes = uint64_t{64} << 20;
constexpr uint64_t constant_bytes = uint64_t{1} << 30;
constexpr unsigned nesting = 1000;  // of brackets, blocks or imports
constexpr unsigned specialisations = 1000;
constexpr uint64_t constant_steps = 1'000'000'000;
constexpr int64_t recursion = 10'000;             // calls of recursive functions in progress at run time
constexpr int64_t named_size = int64_t{1} << 56;  // of an export: no memory holds more, and sums need no check

// Not a limit on users: a product with fewer multiplications is not worth a call of BLAS.
constexpr double least_work_for_blas = 32 * 32 * 32;
// Nor are these, which the language fixes: the chunks of a parallel loop, and the size from which a tensor's work is
// one.
constexpr int64_t chunks = 256;
constexpr int64_t threaded_elements = 131072;
// And the chunks of a reduction on a GPU, and the accumulators of each.
constexpr int64_t gpu_chunks = 4096;
constexpr int64_t gpu_lanes = 256;

}  // namespace scalyc::limits
