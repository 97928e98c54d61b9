#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

#include "scalars.h"
#include "vectors.h"

namespace scalyc::emit_c {
namespace {

using ir::Op;
using ir::Type;

Operand lane_of(Operand vector, std::string_view lane) {
  if (!vector.constant) vector.text += fmt::format(".lane[{}]", lane);
  vector.held = vector.type = vector.type.scalar;
  return vector;
}

std::string lane_text(const Operand& vector, size_t lane) { return lane_of(vector, fmt::to_string(lane)).text; }

std::string for_each_lane(Type type, std::string_view statement) {
  return fmt::format("for (int k = 0; k < {}; ++k) {}", type.lanes, statement);
}

class LaneLoops final : public Vectors {
 public:
  explicit LaneLoops(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  Type held_type(Type type) const override { return type; }

  std::string as(const Operand& vector, Type held) override {
    if (!vector.constant) return vector.text;
    std::string splat = fmt::format("static inline $T $name($E x) {{\n  $T v;\n  {}\n  return v;\n}}\n",
                                    for_each_lane(held, "v.lane[k] = x;"));
    return fmt::format("{}({})", vocabulary_.helper(held, "splat", splat), vector.text);
  }

  std::string lane(const Operand& vector, std::string_view index) const override { return lane_of(vector, index).text; }

  Definition define(const std::string& name, Op op, Operands operands, Type result) override {
    std::string type = vocabulary_.type(result);
    if (op == Op::Pack || op == Op::Shuffle || !result.is_vector())
      return {fmt::format("const {} {} = {};", type, name, across_lanes(op, operands)), result};
    std::string assignment = fmt::format("{}.lane[k] = {};", name, one_lane(op, operands, result));
    return {fmt::format("{} {}; {}", type, name, for_each_lane(result, assignment)), result};
  }

  std::string store(const Operand& buffer, const Operand& index, const Operand& vector) override {
    return for_each_lane(vector.type,
                         scalar_store(vocabulary_, buffer, index.text + " + k", lane_of(vector, "k").text));
  }

 private:
  std::string one_lane(Op op, Operands operands, Type result) {
    if (op == Op::Splat) return operands[0].text;
    if (op == Op::Load) return scalar_load(vocabulary_, operands[0], operands[1].text + " + k");
    llvm::SmallVector<Operand, 3> lanes;
    for (const Operand& operand : operands) lanes.push_back(lane_of(operand, "k"));
    return scalar_arithmetic(vocabulary_, op, lanes, result.scalar);
  }

  static std::string across_lanes(Op op, Operands operands) {
    size_t width = operands[0].type.lanes;
    if (op == Op::Lane) return lane_text(operands[0], operands[1].lane_index());
    std::vector<std::string> lanes;
    if (op == Op::Any) {
      for (size_t lane = 0; lane < width; ++lane) lanes.push_back(lane_text(operands[0], lane));
      return fmt::to_string(fmt::join(lanes, " || "));
    }
    if (op == Op::Pack) {
      for (const Operand& operand : operands) lanes.push_back(operand.text);
    } else {
      for (const Operand& pick : operands.drop_front(2))
        lanes.push_back(lane_text(operands[pick.lane_index() / width], pick.lane_index() % width));
    }
    return fmt::format("{{{{{}}}}}", fmt::join(lanes, ", "));
  }

  Vocabulary& vocabulary_;
};

}  // namespace

std::unique_ptr<Vectors> lane_loops(Vocabulary& vocabulary) { return std::make_unique<LaneLoops>(vocabulary); }

}  // namespace scalyc::emit_c
