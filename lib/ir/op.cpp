#include "scalyc/ir/op.h"

#include <array>

namespace scalyc::ir {
namespace {

using enum Effect;

// In the order of Op: name, operands, effect, commutes, is lanewise.
constexpr auto ops = std::to_array<OpInfo>({
    {"add", 2, None, true, true},
    {"subtract", 2, None, false, true},
    {"multiply", 2, None, true, true},
    {"negate", 1, None, false, true},
    {"divide", 2, None, false, true},
    {"abs", 1, None, false, true},
    {"sqrt", 1, None, false, true},
    {"copy_sign", 2, None, false, true},
    {"gate", 2, None, false, true},
    {"gate_both", 2, None, true, true},
    {"and", 2, None, true, true},
    {"or", 2, None, true, true},
    {"xor", 2, None, true, true},
    {"not", 1, None, false, true},
    {"shift_left", 2, None, false, true},
    {"shift_right", 2, None, false, true},
    {"shift_right_logical", 2, None, false, true},
    {"equal", 2, None, true, true},
    {"not_equal", 2, None, true, true},
    {"less", 2, None, false, true},
    {"less_equal", 2, None, false, true},
    {"select", 3, None, false, true},
    {"convert", 1, None, false, true},
    {"bitcast", 1, None, false, true},
    {"detach", 1, None, false, true},
    {"quotient", 2, Guarded, false, false},
    {"remainder", 2, Guarded, false, false},
    {"add_overflows", 2, None, true, false},
    {"subtract_overflows", 2, None, false, false},
    {"multiply_overflows", 2, None, true, false},
    {"splat", 1, None, false, false},
    {"pack", -1, None, false, false},
    {"lane", 2, None, false, false},
    {"shuffle", -1, None, false, false},
    {"any", 1, None, false, false},
    {"alloc", 1, Reads, false, false},
    {"view", 3, Guarded, false, false},
    {"reinterpret", 1, None, false, false},
    {"load", 2, Reads, false, false},
    {"store", 3, Writes, false, false},
    {"copy", 3, Writes, false, false},
    {"load_where", 3, Reads, false, false},
    {"store_where", 4, Writes, false, false},
    {"is_null", 1, None, false, false},
    {"padding", 1, None, false, false},
    {"overlaps", 4, None, false, false},
    {"if", 1, Writes, false, false},
    {"for", -1, Writes, false, false},
    {"repeat", -1, Writes, false, false},
    {"call", -1, Writes, false, false},
    {"callback", 0, Writes, false, false},
    {"check", -1, Writes, false, false},
    {"exit", -1, Writes, false, false},
});
static_assert(ops.size() == static_cast<size_t>(Op::Exit) + 1);

}  // namespace

const OpInfo& info(Op op) { return ops[static_cast<size_t>(op)]; }

std::optional<Op> find_op(std::string_view name) {
  for (size_t i = 0; i < ops.size(); ++i)
    if (ops[i].name == name) return static_cast<Op>(i);
  return std::nullopt;
}

}  // namespace scalyc::ir
