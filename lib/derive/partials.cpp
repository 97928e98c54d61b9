#include "partials.h"

#include <llvm/ADT/STLExtras.h>

#include "prepare.h"
#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// Straight-line code to its derivative with respect to one parameter. A missing tangent is a structural zero.
class Forward : public transform::Rewriter {
 public:
  Forward(const Function& from, Builder& into, size_t parameter, Partials& partials, Flags float_flags)
      : Rewriter(from, into),
        parameter_(parameter),
        partials_(partials),
        float_flags_(float_flags),
        tangents_(from.values.size()) {}

  void rewrite_function() override {
    ValueId seed = source.parameters()[parameter_];
    tangents_[seed] = builder.real(1, source.type(seed));
    rewrite_region(source.body, copy_parameters());
    Values results;
    for (ValueId result : source.results()) results.push_back(or_zero(tangents_[result], source.type(result)));
    builder.finish(results);
  }

 private:
  ValueId or_zero(ValueId tangent, Type type) { return tangent ? tangent : builder.zero(type); }
  ValueId negated(ValueId a) { return a ? builder.apply(Op::Negate, a) : a; }
  ValueId sum(ValueId a, ValueId b) { return a && b ? builder.add(a, b) : a ? a : b; }
  ValueId scaled(ValueId tangent, ValueId factor) {
    return tangent && factor && builder.function().real(factor) != 0.0 ? builder.multiply(factor, tangent) : ValueId();
  }

  ValueId tangent_of(const Instruction& instruction) {
    Type type = source.type(instruction.result());
    ValueId a = map(instruction.operands.front());
    ValueId b = map(instruction.operands.back());
    ValueId da = tangents_[instruction.operands.front()];
    ValueId db = tangents_[instruction.operands.back()];
    auto real = [&](double value) { return builder.real(value, type); };
    auto reciprocal = [&](ValueId x) { return builder.apply(Op::Divide, real(1), x); };
    switch (instruction.op) {
      case Op::Add: return sum(da, db);
      case Op::Subtract: return sum(da, negated(db));
      case Op::Multiply: return sum(scaled(da, b), scaled(db, a));
      case Op::Negate: return negated(da);
      case Op::Divide: return scaled(sum(da, negated(scaled(db, map(instruction.result())))), reciprocal(b));
      case Op::Sqrt: return scaled(da, builder.multiply(reciprocal(map(instruction.result())), real(0.5)));
      case Op::Abs:
        return scaled(da, builder.select(builder.less(real(0), a), real(1),
                                         builder.select(builder.less(a, real(0)), real(-1), real(0))));
      case Op::Select: return builder.select(a, or_zero(tangents_[instruction.operands[1]], type), or_zero(db, type));
      case Op::Convert: return builder.convert(da, type.scalar);
      case Op::Detach: return {};
      default: throw CompilerBug("a float op has no derivative rule");
    }
  }

  void differentiate_call(const Instruction& call) {
    for (auto [position, operand] : llvm::enumerate(call.operands)) {
      if (!tangents_[operand]) continue;
      for (auto [result, slope] :
           llvm::zip_equal(call.results, partials_.emit(builder, source, call, map(call.operands), position)))
        if (slope)
          tangents_[result] =
              sum(tangents_[result], scaled(builder.convert(tangents_[operand], builder.type(slope).scalar), slope));
    }
  }

  void rewrite(const Instruction& instruction) override {
    copy(instruction);
    builder.float_flags = float_flags_;
    if (llvm::none_of(instruction.operands, [&](ValueId operand) { return tangents_[operand]; })) return;
    if (instruction.op == Op::Call)
      differentiate_call(instruction);
    else if (!instruction.results.empty() && source.type(instruction.result()).is_float())
      tangents_[instruction.result()] = tangent_of(instruction);
  }

  size_t parameter_;
  Partials& partials_;
  Flags float_flags_;
  IdVector<ValueId, ValueId> tangents_;
};

Function alone(const Function& function, const Instruction& instruction) {
  Function single;
  Instruction copy{.op = instruction.op, .flags = instruction.flags, .parent = single.body};
  for (ValueId operand : instruction.operands)
    copy.operands.push_back(single.add_parameter(single.body, function.type(operand)));
  single.result_types = {function.type(instruction.result())};
  single.regions[single.body].results = {single[single.append(std::move(copy), single.result_types)].result()};
  return single;
}

}  // namespace

// A rule is linear in its tangents, so its derivative with respect to one of them is that operand's partial.
Function Partials::first_of_call(const Function& callee, size_t position) {
  Function rule = module_[callee.derivative];
  prepare(module_, rule, request_);
  rule.walk([&](const Instruction& instruction) {
    if (!instruction.regions.empty() || instruction.op == Op::Alloc)
      fail_untraceable(module_, instruction, request_, "a long loop or a large tensor in a @derivative");
  });
  size_t earlier_floats = llvm::count_if(callee.parameters().take_front(position),
                                         [&](ValueId parameter) { return callee.type(parameter).is_float(); });
  return transform::rebuilt<Forward>(module_, rule, callee.parameters().size() + earlier_floats, *this, float_flags_);
}

const Function& Partials::formula(const Function& function, const Instruction& instruction,
                                  llvm::ArrayRef<size_t> positions) {
  std::vector<int64_t> key{static_cast<int64_t>(instruction.op),
                           instruction.attribute,
                           instruction.flags.contract,
                           instruction.flags.fast,
                           function.type(instruction.operands[0]).key(),
                           function.type(instruction.result()).key()};
  llvm::append_range(key, positions);
  if (auto known = formulas_.find(key); known != formulas_.end()) return known->second;
  Function made =
      positions.size() > 1 ? transform::rebuilt<Forward>(module_, formula(function, instruction, positions.drop_back()),
                                                         positions.back(), *this, float_flags_)
      : instruction.op == Op::Call
          ? first_of_call(module_[instruction.callee()], positions[0])
          : transform::rebuilt<Forward>(module_, alone(function, instruction), positions[0], *this, float_flags_);
  transform::remove_dead_code(module_, made);
  return formulas_[key] = std::move(made);
}

Values Partials::emit(Builder& builder, const Function& function, const Instruction& instruction, ValueSpan operands,
                      llvm::ArrayRef<size_t> positions) {
  const Function& partial = formula(function, instruction, positions);
  Values arguments(operands);
  for (ValueId ignored : partial.parameters().drop_front(operands.size()))
    arguments.push_back(builder.zero(partial.type(ignored)));
  Values results = transform::inline_call(builder, partial, arguments, transform::Blame::Caller);
  for (ValueId& result : results)
    if (!builder.type(result).is_float() || builder.function().real(result) == 0.0) result = {};
  return results;
}

}  // namespace scalyc::derive
