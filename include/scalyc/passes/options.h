#pragma once

#include <cstdint>

#include "scalyc/support/source.h"

namespace scalyc::passes {

enum class Effort : uint8_t {
  None,  // only what the emitters need
  Size,
  Speed,
};

// None of these changes a bit of any result.
struct Options {
  const Sources* sources = nullptr;  // for the text of a program's run-time errors
  Effort effort = Effort::Speed;
  unsigned lanes = 1;
  bool lanes_count_doubles = false;  // then a loop with no f64 takes twice as many
  int64_t frame_budget = 65536;
};

}  // namespace scalyc::passes
