#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>

#include "scalars.h"
#include "vector_macros.h"
#include "vectors.h"

namespace scalyc::emit_c {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Type;

bool is_mask(Type type) { return type.is_vector() && type.scalar == Scalar::Bool; }

// Whether the lanes that a shuffle picks follow one another, from a multiple of their count.
bool is_aligned_run(Operands picks) {
  size_t first = picks.front().lane_index();
  return first % picks.size() == 0 && llvm::all_of(llvm::enumerate(picks), [&](const auto& pick) {
           return pick.value().lane_index() == first + pick.index();
         });
}

class GnuVectors final : public Vectors {
 public:
  GnuVectors(Vocabulary& vocabulary, const ir::Module& module) : vocabulary_(vocabulary), macros_(vocabulary) {
    for (ir::FunctionId id : module.reachable())
      for (const ir::Value& value : module[id].values)
        if (value.type.is_vector() && ir::size_in_bytes(value.type.scalar) == 8)
          wide_lane_counts_.insert(value.type.lanes);
  }

  Type held_type(Type type) const override {
    if (!is_mask(type)) return type;
    return {wide_lane_counts_.contains(type.lanes) ? Scalar::I64 : Scalar::I32, type.lanes};
  }

  std::string as(const Operand& vector, Type held) override {
    if (vector.constant) {
      std::string lane = is_mask(vector.type) ? (*vector.constant != 0 ? "-1" : "0") : vector.text;
      return fmt::format("{}({})", macros_.splat(held), lane);
    }
    return vector.held == held ? vector.text : fmt::format("{}({})", macros_.convert(vector.held, held), vector.text);
  }

  std::string lane(const Operand& vector, std::string_view index) const override {
    return vector.constant ? vector.text : fmt::format("{}[{}]", vector.text, index);
  }

  Definition define(const std::string& name, Op op, Operands operands, Type result) override {
    Type held = is_mask(result) ? mask_type(op, operands, result) : result;
    std::string value = ir::info(op).is_lanewise ? lanewise(op, operands, held) : across_lanes(op, operands, held);
    return {fmt::format("const {} {} = {};", vocabulary_.type(held), name, value), held};
  }

  std::string store(const Operand& buffer, const Operand& index, const Operand& vector) override {
    return fmt::format("{}({}, {});", macros_.store(vector.type), element_address(buffer, index.text), whole(vector));
  }

 private:
  // A mask keeps the width of what it is made from, so that most are never converted.
  Type mask_type(Op op, Operands operands, Type result) const {
    if (!ir::info(op).is_lanewise) return held_type(result);
    if (!is_mask(operands[0].type)) return integers_like(operands[0].type);
    const auto* variable = llvm::find_if(operands, [](const Operand& operand) { return !operand.constant; });
    return variable != operands.end() ? variable->held : held_type(result);
  }

  std::string whole(const Operand& vector) { return as(vector, vector.held); }

  // An operator spreads a scalar over its other operand's lanes, which reads better than a splat.
  std::string infix(Op op, const Operand& a, const Operand& b) {
    auto side = [&](const Operand& operand, const Operand& other) {
      return operand.constant && !other.constant ? operand.text : whole(operand);
    };
    return fmt::format("{} {} {}", side(a, b), infix_operator(op), side(b, a));
  }

  std::string as_unsigned(const Operand& vector) {
    return fmt::format("({}){}", vocabulary_.unsigned_type(vector.type), whole(vector));
  }

  std::string on_masks(Op op, Operands operands, Type held) {
    std::string a = as(operands.front(), held);
    if (op == Op::Not) return '~' + a;
    std::string b = as(operands.back(), held);
    if (op == Op::Equal) return fmt::format("~({} ^ {})", a, b);
    return fmt::format("{} {} {}", a, infix_operator(op == Op::NotEqual ? Op::Xor : op), b);
  }

  std::string shift(Op op, const Operand& value, const Operand& count) {
    uint64_t mask = (8 * ir::size_in_bytes(value.type.scalar)) - 1;
    auto spell = [&](const Operand& operand) { return op == Op::ShiftRight ? whole(operand) : as_unsigned(operand); };
    std::string places =
        count.constant ? fmt::to_string(*count.constant & mask) : fmt::format("({} & {})", spell(count), mask);
    return fmt::format("({})({} {} {})", vocabulary_.type(value.type), spell(value), infix_operator(op), places);
  }

  std::string convert(const Operand& vector, Type to) {
    // True is -1 in a mask.
    std::string numbers = is_mask(vector.type) ? '-' + whole(vector) : whole(vector);
    return vector.held == to ? numbers : fmt::format("{}({})", macros_.convert(vector.held, to), numbers);
  }

  std::string lanewise(Op op, Operands operands, Type held) {
    const Operand& a = operands.front();
    const Operand& b = operands.back();
    std::string type = vocabulary_.type(held);
    if (op == Op::Select) {
      return fmt::format("{}({}, {}, {})", macros_.select(held), as(a, integers_like(held)), as(operands[1], held),
                         as(b, held));
    }
    if (op == Op::Convert) return convert(a, held);
    if (is_mask(a.type)) return on_masks(op, operands, held);
    switch (op) {
      case Op::Add:
      case Op::Subtract:
      case Op::Multiply:
        if (held.is_float()) return infix(op, a, b);
        return fmt::format("({})({} {} {})", type, as_unsigned(a), infix_operator(op), as_unsigned(b));
      case Op::Negate: return held.is_float() ? '-' + whole(a) : fmt::format("({})-{}", type, as_unsigned(a));
      case Op::Abs: return fmt::format("{}({})", macros_.abs(held), whole(a));
      case Op::Sqrt: return fmt::format("{}({})", macros_.sqrt(held), whole(a));
      case Op::CopySign: return fmt::format("{}({}, {})", macros_.copy_sign(held), whole(a), whole(b));
      case Op::ShiftLeft:
      case Op::ShiftRight:
      case Op::ShiftRightLogical: return shift(op, a, b);
      case Op::Equal:
      case Op::NotEqual:
      case Op::Less:
      case Op::LessEqual: return fmt::format("({})({})", type, infix(op, a, b));
      case Op::Bitcast: return fmt::format("({}){}", type, whole(a));
      default: return infix(op, a, b);
    }
  }

  std::string shuffle(Operands operands, Type result) {
    Type source = operands[0].type;
    Operands picks = operands.drop_front(2);
    size_t first = picks.front().lane_index();
    if (is_aligned_run(picks) && result.lanes < source.lanes) {
      return fmt::format("{}({}, {})", macros_.part(source, result), whole(operands[first / source.lanes]),
                         first % source.lanes / result.lanes);
    }
    std::string a = whole(operands[0]);
    std::string b = whole(operands[1]);
    auto joined = [&] { return fmt::format("{}({}, {})", macros_.join({source.scalar, 2U * source.lanes}), a, b); };
    if (is_aligned_run(picks) && result.lanes > source.lanes) return joined();
    // GCC goes through the stack to widen a vector more than twofold.
    if (result.lanes > 2 * source.lanes) a = b = joined();
    auto lanes = llvm::map_range(picks, [](const Operand& pick) { return pick.lane_index(); });
    return fmt::format("{}({}, {}, {})", macros_.shuffle(result), a, b, fmt::join(lanes, ", "));
  }

  std::string across_lanes(Op op, Operands operands, Type held) {
    const Operand& a = operands.front();
    auto as_lane = [](const Operand& scalar) {
      return scalar.type == Scalar::Bool ? fmt::format("{} ? -1 : 0", scalar.text) : scalar.text;
    };
    switch (op) {
      case Op::Splat: return fmt::format("{}({})", macros_.splat(held), as_lane(a));
      case Op::Pack: return fmt::format("{{{}}}", fmt::join(llvm::map_range(operands, as_lane), ", "));
      case Op::Lane: return lane(a, operands[1].text) + (is_mask(a.type) && !a.constant ? " != 0" : "");
      case Op::Shuffle: return shuffle(operands, held);
      case Op::Any: return fmt::format("{}({})", macros_.any(a.held), whole(a));
      default: return fmt::format("{}({})", macros_.load(held), element_address(a, operands[1].text));
    }
  }

  Vocabulary& vocabulary_;
  VectorMacros macros_;
  llvm::SmallSet<unsigned, 4> wide_lane_counts_;  // those for which the module has vectors of 64-bit numbers
};

}  // namespace

std::unique_ptr<Vectors> gnu_vectors(Vocabulary& vocabulary, const ir::Module& module) {
  return std::make_unique<GnuVectors>(vocabulary, module);
}

}  // namespace scalyc::emit_c
