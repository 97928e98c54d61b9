#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace scalyc::ir {

// Indices, counts and offsets are i64 scalars that count elements. Arithmetic never fails: only Check does, and Alloc
// until memory is planned.
enum class Op : uint8_t {
  // Lane by lane, on operands of one type. Integers wrap, and floats are IEEE 754.
  Add,
  Subtract,
  Multiply,
  Negate,
  Divide,    // floats
  Abs,       // floats
  Sqrt,      // floats
  CopySign,  // floats: (magnitude, sign)
  Gate,      // floats: a * b, but 0 wherever a is 0, even if b is not finite. Gone once maths is expanded.
  GateBoth,  // likewise, wherever either is 0
  And,       // Bools or integers
  Or,
  Xor,
  Not,        // Bools
  ShiftLeft,  // The count is taken modulo the width.
  ShiftRight,
  ShiftRightLogical,
  Equal,  // Numbers or Bools. Only NotEqual holds for a nan.
  NotEqual,
  Less,
  LessEqual,
  Select,   // (condition, if true, if false). The condition has as many lanes as the others, which may be buffers.
  Convert,  // By value, and to a narrower integer by wrapping; never to Bool. A float must fit once it is truncated.
  Bitcast,  // between a float and the signed integer of its width
  Detach,   // Its operand, with derivative zero. Gone once maths is expanded.

  // On i64 scalars only.
  Quotient,  // Rounds toward zero. The divisor is not 0, and the quotient fits.
  Remainder,
  AddOverflows,
  SubtractOverflows,
  MultiplyOverflows,

  // Across lanes.
  Splat,    // (scalar)
  Pack,     // (a scalar for each lane)
  Lane,     // (vector, constant)
  Shuffle,  // (a, b, a constant for each lane of the result), which counts through a and then b. Not on Bools.
  Any,      // (vector of Bools)

  // Memory. Only natural alignment of the element is known.
  Alloc,        // (count): fresh and uninitialised. Once memory is planned: a constant count, on the stack, and
                // alive until its region ends.
  View,         // (buffer, offset, count): the same memory from `offset` on. The count is a promise, or -1.
  Reinterpret,  // (buffer): the same memory with another element type
  Load,         // (buffer, index): a scalar, or a vector of consecutive elements that are not Bools
  Store,        // (buffer, index, value)
  Copy,         // (to, from, count), which do not overlap. Gone once copies are expanded.
  LoadWhere,    // (buffer, index, mask): a vector. Lanes that the mask leaves out touch no memory, and are 0.
  StoreWhere,   // (buffer, index, value, mask)
  IsNull,       // (buffer)
  Padding,      // (buffer): the bytes from it to the next start of a cache line
  Overlaps,     // (a, count, b, count): whether the two runs share a byte. Neither count is 0.

  // Control.
  If,        // (condition); two regions, which yield the results
  For,       // (low, high, initial values...); region (index, carried...) yields the next carried values.
             // The attribute is the positive step. Stepping never overflows.
  Repeat,    // (initial values...); region (carried...) yields (again?, next carried...), and runs at least once
  Call,      // (arguments...); the attribute is a FunctionId
  Callback,  // The address of the function that the attribute names, as a buffer of bytes to pass to the host runtime.
  Check,  // (condition, details...): fails unless it holds. The attribute is a FailureId, and the details are scalars
          // for its message, which a pass may drop. Gone once checks are lowered.
  Exit,   // (results...): leaves the function. Only lowered checks make it, last in a region of an If with no results.
};

constexpr int64_t cache_line_bytes = 64;

enum class Effect : uint8_t {
  None,     // may be merged, dropped, or run where it was not asked for
  Guarded,  // may be merged or dropped, but relies on the checks and branches before it
  Reads,    // may be dropped
  Writes,   // stays; for a call or a region, it depends on what is inside
};

struct OpInfo {
  std::string_view name;
  int operands;  // -1 if the number varies
  Effect effect;
  bool commutes;
  bool is_lanewise;
};

const OpInfo& info(Op op);
std::optional<Op> find_op(std::string_view name);

struct Flags {
  bool contract : 1 = false;  // float arithmetic: may fuse with a neighbour that has the flag too
  bool fast : 1 = false;      // float arithmetic: may be reassociated; infinities and nans still work
  // For: no iteration touches an element that another writes. Repeat: more iterations would change no result in use.
  bool independent : 1 = false;
  bool unlikely : 1 = false;  // If or For: the first region seldom runs
  bool parallel : 1 = false;  // For: threads are wanted, if its iterations prove independent
  bool chunk : 1 =
      false;  // For: of a parallel one, and of the loop within, which its iterations give different indices
  bool one_group : 1 = false;  // For: all of its iterations are to run as lanes
  bool gpu : 1 = false;        // For: a parallel one for a GPU. With `chunk`, a block of threads shares each chunk.

  friend bool operator==(Flags, Flags) = default;
};

}  // namespace scalyc::ir
