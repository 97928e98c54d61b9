#include "scalyc/ir/verify.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace scalyc::ir {
namespace {

using Types = llvm::SmallVector<Type, 4>;

class Verifier {
 public:
  Verifier(const Module& module, const Function& function)
      : module_(module), function_(function), in_scope_(function.values.size()) {}

  void run() {
    if (function_.linkage == Linkage::External) return;
    verify_region(function_.body);
    require(llvm::equal(types_of(function_, function_.results()), function_.result_types), "its results' types");
  }

 private:
  static Types types_of(const Function& function, ValueSpan values) {
    Types types;
    for (ValueId value : values) types.push_back(function.type(value));
    return types;
  }
  Types types_of(ValueSpan values) const { return types_of(function_, values); }

  void require(bool holds, std::string_view what) const {
    if (!holds) throw CompilerBug(fmt::format("invalid IR in {}: {}", function_.name, what));
  }

  void require_in_scope(ValueSpan values, std::string_view user) const {
    for (ValueId value : values) {
      require(value.index < function_.values.size(), "a missing value");
      if (function_[value].kind < Value::Kind::Constant && in_scope_[value] == 0)
        require(false, fmt::format("{} uses a value that is not in scope", user));
    }
  }

  void set_in_scope(ValueSpan values, bool visible) {
    for (ValueId value : values) in_scope_[value] = visible ? 1 : 0;
  }

  void verify_region(RegionId id) {
    const Region& region = function_[id];
    set_in_scope(region.parameters, true);
    for (InstructionId member : region.body) {
      const Instruction& instruction = function_[member];
      const OpInfo& op = info(instruction.op);
      require(instruction.parent == id, "an instruction's parent");
      require_in_scope(instruction.operands, op.name);
      for (RegionId inner : instruction.regions) verify_region(inner);
      size_t regions = instruction.op == Op::If ? 2 : static_cast<size_t>(instruction.is_loop());
      bool well_formed = (op.operands < 0 || std::cmp_equal(op.operands, instruction.operands.size())) &&
                         instruction.regions.size() == regions && has_right_types(instruction);
      if (!well_formed) require(false, fmt::format("the operands or results of {}", op.name));
      set_in_scope(instruction.results, true);
    }
    require_in_scope(region.results, "yield");
    for (InstructionId member : region.body) set_in_scope(function_[member].results, false);
    set_in_scope(region.parameters, false);
  }

  bool has_right_types(const Instruction& instruction) const {
    Types in = types_of(instruction.operands);
    Types out = types_of(instruction.results);
    if (info(instruction.op).effect == Effect::Writes) return is_right_statement(instruction, in, out);
    if (out.size() != 1 || in.empty()) return false;
    if (instruction.op >= Op::Alloc) return is_right_memory_op(instruction.op, in, out[0]);
    if (instruction.op >= Op::Splat) return is_right_lane_op(instruction, in, out[0]);
    return is_right_arithmetic(instruction.op, in, out[0]);
  }

  static bool is_right_arithmetic(Op op, const Types& in, Type out) {
    Type a = in[0];
    Type truth(Scalar::Bool, out.lanes);
    if (op == Op::Select) return a == truth && in[1] == out && in[2] == out;
    if (!llvm::all_equal(in) || a.is_buffer || out.is_buffer || a.lanes != out.lanes) return false;
    bool is_word = a.scalar == Scalar::I32 || a.scalar == Scalar::I64;
    if (op <= Op::Negate) return a == out && (is_word || a.is_float());
    if (op <= Op::GateBoth || op == Op::Detach) return a == out && a.is_float();
    if (op <= Op::Xor) return a == out && (is_word || a == truth);
    if (op == Op::Not) return a == out && a == truth;
    if (op <= Op::ShiftRightLogical) return a == out && is_word;
    if (op <= Op::LessEqual) return out == truth && (is_word || a.is_float() || (a == truth && op <= Op::NotEqual));
    if (op == Op::Convert) return out != truth;
    if (op == Op::Bitcast)
      return a.is_float() != out.is_float() && size_in_bytes(a.scalar) == size_in_bytes(out.scalar);
    return a == Scalar::I64 && out == (op <= Op::Remainder ? a : truth);
  }

  bool is_right_lane_op(const Instruction& instruction, const Types& in, Type out) const {
    auto are_lanes = [&](size_t first, int64_t count) {
      return llvm::all_of(ValueSpan(instruction.operands).drop_front(first), [&](ValueId lane) {
        return function_.integer(lane) >= 0 && function_.integer(lane) < count;
      });
    };
    if (in[0].is_buffer || in[0].scalar != out.scalar) return false;
    switch (instruction.op) {
      case Op::Splat: return !in[0].is_vector();
      case Op::Pack: return !in[0].is_vector() && llvm::all_equal(in) && in.size() == out.lanes;
      case Op::Lane: return !out.is_vector() && are_lanes(1, in[0].lanes);
      case Op::Shuffle: return in.size() == out.lanes + 2U && in[0] == in[1] && are_lanes(2, int64_t{2} * in[0].lanes);
      default: return out == Scalar::Bool;
    }
  }

  static bool can_hold(Type buffer, Type value) {
    if (!buffer.is_buffer) return false;
    return buffer.scalar == Scalar::Address ? value.is_buffer : !value.is_buffer && value.scalar == buffer.scalar;
  }

  static bool is_right_memory_op(Op op, const Types& in, Type out) {
    switch (op) {
      case Op::Alloc: return in[0] == Scalar::I64 && out.is_buffer;
      case Op::View: return in == Types{out, Scalar::I64, Scalar::I64} && out.is_buffer;
      case Op::Reinterpret: return in[0].is_buffer && out.is_buffer;
      case Op::Load: return can_hold(in[0], out) && in[1] == Scalar::I64;
      case Op::LoadWhere: return can_hold(in[0], out) && in[1] == Scalar::I64 && in[2] == Type(Scalar::Bool, out.lanes);
      case Op::Padding: return in[0].is_buffer && out == Scalar::I64;
      case Op::IsNull: return in[0].is_buffer && out == Scalar::Bool;
      default: return in[0].is_buffer && in[2].is_buffer && out == Scalar::Bool;
    }
  }

  bool region_is(RegionId region, const Types& parameters, const Types& results) const {
    return types_of(function_[region].parameters) == parameters && types_of(function_[region].results) == results;
  }

  bool is_right_statement(const Instruction& instruction, const Types& in, const Types& out) const {
    auto before_results = [&](Types head) {
      head.append(out);
      return head;
    };
    const auto& regions = instruction.regions;
    switch (instruction.op) {
      case Op::Store: return can_hold(in[0], in[2]) && in[1] == Scalar::I64 && out.empty();
      case Op::Copy: return in[0].is_buffer && in[0] == in[1] && in[2] == Scalar::I64 && out.empty();
      case Op::If: return in[0] == Scalar::Bool && region_is(regions[0], {}, out) && region_is(regions[1], {}, out);
      case Op::For:
        return instruction.attribute > 0 && in == before_results({Scalar::I64, Scalar::I64}) &&
               region_is(regions[0], before_results({Scalar::I64}), out);
      case Op::Repeat: return in == out && region_is(regions[0], out, before_results({Scalar::Bool}));
      case Op::Call: {
        const Function& callee = module_[instruction.callee()];
        return in == types_of(callee, callee.parameters()) && llvm::equal(out, callee.result_types);
      }
      case Op::Callback: return out == Types{Type::buffer(Scalar::U8)} && module_[instruction.callee()].is_callback;
      case Op::StoreWhere:
        return can_hold(in[0], in[2]) && in[1] == Scalar::I64 && in[3] == Type(Scalar::Bool, in[2].lanes) &&
               out.empty();
      case Op::Check: return !in.empty() && in[0] == Scalar::Bool && out.empty();
      default: return llvm::equal(in, function_.result_types) && out.empty();
    }
  }

  const Module& module_;
  const Function& function_;
  IdVector<ValueId, uint8_t> in_scope_;
};

}  // namespace

void verify(const Module& module) {
  for (FunctionId id : module.reachable()) Verifier(module, module[id]).run();
}

}  // namespace scalyc::ir
