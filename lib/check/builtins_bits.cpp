// Ints as bits, and what only the standard library may call.
#include "builtins.h"
#include "tensors.h"

namespace scalyc::check {
namespace {

template <Op op>
Value bitwise(Frame& frame, const BuiltinCall& call) {
  return map_arguments(frame, call, [&frame, role = call.role()](Numbers x) -> Number {
    for (const Number& number : x)
      if (number.is_float()) fail_expected(frame, {number, frame.span}, role, "an Int");
    if (x.size() == 1) x.push_back(int_number(frame.integer(-1)));
    promote(frame, x);
    ir::Builder& builder = frame.builder;
    if (op >= Op::ShiftLeft && !frame.mode.is_trusted)
      frame.require(
          builder.both(builder.less_equal(frame.integer(0), x[1].id), builder.less(x[1].id, frame.integer(64))),
          ErrorKind::Value, "a shift's count must be from 0 to 63");
    return {builder.apply(op, x[0].id, x[1].id), x[0].type};
  });
}

const Number& number(const BuiltinCall& call, size_t position) { return *call[position].value.as<Number>(); }

Scalar word_of(Scalar width) { return width == Scalar::F32 ? Scalar::I32 : Scalar::I64; }

Value bits_of(Frame& frame, const BuiltinCall& call) {
  Scalar word = word_of(number(call, 0).type);
  return Number{frame.builder.emit(Op::Bitcast, word, {number(call, 0).id}), word};
}

Value from_bits(Frame& frame, const BuiltinCall& call) {
  Scalar width = number(call, 1).type;
  return Number{frame.builder.emit(Op::Bitcast, width, {frame.builder.convert(number(call, 0).id, word_of(width))}),
                width};
}

Value copy_sign(Frame& frame, const BuiltinCall& call) {
  Numbers x{number(call, 0), number(call, 1)};
  promote(frame, x, true);
  return Number{frame.builder.apply(Op::CopySign, x[0].id, x[1].id), x[0].type};
}

Value require(Frame& frame, const BuiltinCall& call) {
  frame.require(number(call, 0).id, ErrorKind::Value, *call[1].value.as<std::string>());
  return {};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"bit_and", "a b", bitwise<Op::And>},
    {"bit_or", "a b", bitwise<Op::Or>},
    {"bit_xor", "a b", bitwise<Op::Xor>},
    {"bit_not", "a", bitwise<Op::Xor>},
    {"shift_left", "a count", bitwise<Op::ShiftLeft>},
    {"shift_right", "a count", bitwise<Op::ShiftRight>},
    {"_shift_right_logical", "a count", bitwise<Op::ShiftRightLogical>},
    {"_bits", "x", bits_of},
    {"_from_bits", "bits like", from_bits},
    {"_copysign", "magnitude sign", copy_sign},
    {"_to_float", "n like",
     [](Frame& frame, const BuiltinCall& call) -> Value {
       return convert(frame, number(call, 0), number(call, 1).type);
     }},
    {"_is_f32", "x",
     [](Frame& frame, const BuiltinCall& call) -> Value {
       return bool_number(frame.builder.boolean(number(call, 0).type == Scalar::F32));
     }},
    {"_require", "condition text", require},
});

}  // namespace

llvm::ArrayRef<Builtin> bit_builtins() { return builtins; }

}  // namespace scalyc::check
