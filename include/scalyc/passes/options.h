#pragma once

#include <cstdint>

#include "scalyc/support/limits.h"
#include "scalyc/support/remark.h"

namespace scalyc::passes {

enum class Effort : uint8_t {
  None,  // only what the emitters need
  Size,
  Speed,
};

// Whose maths functions a model calls.
enum class Libm : uint8_t {
  Builtin,
  Scalar,  // the target's
  Glibc,   // the target's, and libmvec for vectors
};

struct Options {
  const Sources* sources = nullptr;  // for the text of a program's run-time errors
  Effort effort = Effort::Speed;
  unsigned lanes = 1;
  bool lanes_count_doubles = false;  // then a loop with no f64 takes twice as many
  int64_t frame_budget = 65536;
  int64_t largest_size = limits::named_size;  // that an export accepts at run time
  bool has_heap = true;                       // for exports with run-time sizes
  bool keeps_prints = true;
  bool has_threads = false;
  Remarks* remarks = nullptr;  // if they are wanted

  // Only these change the bits of a result.
  bool takes_reciprocals = false;
  Libm libm = Libm::Builtin;
  unsigned libmvec_bytes = 0;  // of the widest vector that libmvec may be given
};

}  // namespace scalyc::passes
