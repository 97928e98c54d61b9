#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

#include "scalyc/ir/function.h"

namespace scalyc::emit_c {

// A value as C text, which may be repeated freely. For a constant vector it is the text of one lane.
struct Operand {
  std::string text;
  ir::Type type;
  ir::Type held = type;  // what C keeps it in; this differs only for a vector of Bools
  std::optional<ir::Bits> constant;
  ir::Range range;
  bool is_punned = false;  // a buffer whose memory may have another type

  size_t lane_index() const { return constant.value_or(0); }
};

using Operands = llvm::ArrayRef<Operand>;

}  // namespace scalyc::emit_c
