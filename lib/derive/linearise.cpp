#include "linearise.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include "kernel_algebra.h"
#include "merge_rewriter.h"
#include "prepare.h"
#include "scalyc/ir/host.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// What the tangents of a rule may pass through.
bool is_linear(const Instruction& instruction, const Activity& activity) {
  ValueSpan in = instruction.operands;
  switch (instruction.op) {
    case Op::Multiply:
    case Op::Gate:
    case Op::GateBoth: return !activity[in[0]] || !activity[in[1]];
    case Op::Divide: return !activity[in[1]];
    case Op::Convert: return activity[instruction.result()];
    case Op::Add:
    case Op::Subtract:
    case Op::Negate:
    case Op::Select: return true;
    default: return instruction.op >= Op::Alloc && instruction.op != Op::Call;
  }
}

class Lineariser : public MergeRewriter {
 public:
  // A rule is linearised at the call that it serves.
  Lineariser(const Function& from, Builder& into, Linearisations& context, const Activity& activity,
             std::optional<LocationId> served_call = {})
      : MergeRewriter(from, into),
        context_(context),
        activity_(activity),
        served_call_(served_call),
        algebra_(into),
        tangents_(from.values.size()) {}

  Duals run(const Duals& arguments) {
    for (auto [parameter, tangent] : llvm::zip_equal(source.parameters(), arguments.tangents))
      tangents_[parameter] = tangent;
    for (size_t index = 0; index < source.values.size(); ++index)
      if (ValueId value(index); source[value].kind == Value::Kind::Table && activity_[value])
        tangents_[value] = zeroed_buffer(builder, source.type(value).scalar,
                                         builder.integer(builder.module().tables[source[value].table()].size()));
    Duals results{rewrite_region(source.body, arguments.values)};
    for (ValueId result : source.results()) results.tangents.push_back(tangents_[result]);
    return results;
  }

 private:
  ValueId tangent_or_zero(ValueId value) {
    return tangents_[value] ? tangents_[value] : builder.zero(source.type(value));
  }
  ValueId negated(ValueId a) { return a ? builder.apply(Op::Negate, a) : a; }
  ValueId sum(ValueId a, ValueId b) { return a && b ? builder.add(a, b) : a ? a : b; }

  ValueId scaled(ValueId tangent, ValueId factor, bool is_gate = false) {
    if (!tangent || builder.function().real(factor) == 0.0) return {};
    return algebra_.lower(
        algebra_.product({factor, false, is_gate}, {tangent, false, context_.options.gates_tangents}));
  }

  ValueId tangent_of(const Instruction& instruction) {
    ValueSpan in = instruction.operands;
    Type type = source.type(instruction.result());
    ValueId a = map(in.front());
    ValueId b = map(in.back());
    ValueId da = tangents_[in.front()];
    ValueId db = tangents_[in.back()];
    auto real = [&](double value) { return builder.real(value, type); };
    auto reciprocal = [&](ValueId x) { return builder.apply(Op::Divide, real(1), x); };
    switch (instruction.op) {
      case Op::Add: return sum(da, db);
      case Op::Subtract: return sum(da, negated(db));
      case Op::Multiply: return sum(scaled(da, b), scaled(db, a));
      case Op::Gate: return sum(scaled(da, b), scaled(db, a, true));
      case Op::GateBoth: return sum(scaled(da, b, true), scaled(db, a, true));
      case Op::Negate: return negated(da);
      case Op::Divide: return scaled(sum(da, negated(scaled(db, map(instruction.result())))), reciprocal(b));
      case Op::Sqrt: return scaled(da, builder.multiply(reciprocal(map(instruction.result())), real(0.5)));
      case Op::Abs:
        return builder.select(builder.less(real(0), a), da,
                              builder.select(builder.less(a, real(0)), negated(da), real(0)));
      case Op::Select: return builder.select(a, tangent_or_zero(in[1]), tangent_or_zero(in[2]));
      case Op::Convert: return builder.convert(da, type.scalar);
      case Op::View:
      case Op::Load: {
        Values operands = map(in);
        operands[0] = da;
        return builder.emit(instruction.op, type, operands);
      }
      default: throw CompilerBug("a float op has no derivative rule");
    }
  }

  [[noreturn]] void fail(const Instruction& instruction, std::string_view message) const {
    fail_derivative(builder.module(), instruction, context_.options.request, message);
  }

  // The rule is linear in its tangents, so its derivative with respect to them is the rule itself, less the terms of
  // the inactive ones. Their values then do not matter.
  void apply_rule(const Instruction& call) {
    const Function& rule = context_.prepared(builder.module()[call.callee()].derivative);
    Duals arguments{map(call.operands), Values(call.operands.size())};
    Values seeds;
    for (ValueId operand : floats_among(source, call.operands)) {
      if (arguments.values.size() == rule.parameters().size()) {
        if (tangents_[operand])
          fail(call,
               "this function has a @derivative, so what is differentiated must reach it as an argument, and not as "
               "something that it captures");
        continue;
      }
      if (tangents_[operand]) seeds.push_back(rule.parameters()[arguments.values.size()]);
      arguments.values.push_back(map(operand));
      arguments.tangents.push_back(tangents_[operand]);
    }
    for (ValueId result : rule.results())
      if (rule.type(result).is_buffer) seeds.push_back(result);
    Activity activity(builder.module(), rule, seeds);
    if (activity.any(rule.parameters().take_front(call.operands.size())))
      fail(call, "the @derivative of this function must be linear in its tangents");
    Duals results = Lineariser(rule, builder, context_, activity, builder.location).run(arguments);
    for (auto [result, tangent] : llvm::zip_equal(floats_among(source, call.results), results.tangents))
      tangents_[result] = tangent;
  }

  void differentiate_call(const Instruction& call) {
    const Function& callee = builder.module()[call.callee()];
    if (callee.derivative) {
      copy(call);
      apply_rule(call);
      return;
    }
    if (callee.linkage == Linkage::External) fail(call, "a C function needs a @derivative to be differentiated");
    Values arguments = map(call.operands);
    for (ValueId operand : floats_among(source, call.operands)) arguments.push_back(tangent_or_zero(operand));
    Values results = builder.call(context_.of_recursion(call.callee()), arguments);
    bind(call.results, results);
    for (auto [result, tangent] :
         llvm::zip_equal(floats_among(source, call.results), llvm::drop_begin(results, call.results.size())))
      tangents_[result] = tangent;
  }

  // A print or a C function that only gets numbers cannot pass them on to anything that is differentiated.
  bool needs_derivative(const Instruction& call) const {
    return activity_.any(call.results) || llvm::any_of(call.operands, [&](ValueId operand) {
             return activity_[operand] && source.type(operand).is_buffer;
           });
  }

  void rewrite(const Instruction& instruction) override {
    ValueSpan in = instruction.operands;
    if (context_.options.is_silent && is_print(builder.module(), instruction)) return;
    if (served_call_ && activity_.any(in) && !is_linear(instruction, activity_))
      fail(instruction, "a @derivative must be linear in its tangents");
    if (!instruction.regions.empty()) {
      copy_control(instruction);
      return;
    }
    if (instruction.op == Op::Call && needs_derivative(instruction)) {
      differentiate_call(instruction);
      return;
    }
    copy(instruction);
    if (!activity_.includes(instruction)) return;
    builder.float_flags = context_.options.float_flags;
    if (instruction.op == Op::Store)
      builder.store(tangents_[in[0]], map(in[1]), tangent_or_zero(in[2]));
    else if (instruction.op == Op::Alloc)
      tangents_[instruction.result()] = builder.alloc(source.type(instruction.result()).scalar, map(in[0]));
    else if (llvm::any_of(in, [&](ValueId operand) { return tangents_[operand]; }))
      tangents_[instruction.result()] = tangent_of(instruction);
  }

  LocationId locate(const Instruction& instruction) override {
    return served_call_ && source.is_pure ? *served_call_ : instruction.location;
  }

  void pack(ValueId merge, ValueId incoming, Values& packed) override {
    packed.push_back(map(incoming));
    if (activity_[merge]) packed.push_back(tangent_or_zero(incoming));
  }

  void unpack(ValueId merge, ValueSpan& packed) override {
    bind(merge, packed.consume_front());
    if (activity_[merge]) tangents_[merge] = packed.consume_front();
  }

  Linearisations& context_;
  const Activity& activity_;
  std::optional<LocationId> served_call_;
  KernelAlgebra algebra_;
  IdVector<ValueId, ValueId> tangents_;
};

}  // namespace

Duals Linearisations::emit(Builder& builder, const Function& function, const Activity& activity,
                           const Duals& arguments) {
  return Lineariser(function, builder, *this, activity).run(arguments);
}

const Function& Linearisations::prepared(FunctionId function) {
  auto [entry, is_new] = prepared_.try_emplace(function, module_[function]);
  if (is_new) options.prepare(entry->second);
  return entry->second;
}

FunctionId Linearisations::of_recursion(FunctionId id) {
  if (auto known = recursions_.find(id); known != recursions_.end()) return known->second;
  const Function& function = prepared(id);
  Values seeds = floats_among(function, function.parameters());
  Values results = floats_among(function, function.results());
  Signature signature = function;
  for (ValueId result : results) {
    signature.result_types.push_back(function.type(result));
    if (function.type(result).is_buffer) seeds.push_back(result);
  }
  FunctionId made = recursions_[id] = module_.functions.add(Function(signature));

  Function dual(signature);
  Builder builder(module_, dual);
  Duals arguments;
  for (ValueId parameter : function.parameters())
    arguments.values.push_back(builder.parameter(function.type(parameter)));
  for (ValueId parameter : function.parameters())
    arguments.tangents.push_back(is_float(function.type(parameter).scalar) ? builder.parameter(function.type(parameter))
                                                                           : ValueId());
  auto [values, tangents] = emit(builder, function, Activity(module_, function, seeds), arguments);
  for (auto [result, tangent] : llvm::zip_equal(function.results(), tangents))
    if (Type type = function.type(result); is_float(type.scalar))
      values.push_back(tangent ? tangent : builder.zero(type));
  builder.finish(values);
  module_[made] = std::move(dual);
  return made;
}

Values floats_among(const Function& function, ValueSpan values) {
  return llvm::filter_to_vector<4>(values, [&](ValueId value) { return is_float(function.type(value).scalar); });
}

ValueId zeroed_buffer(Builder& builder, Scalar element, ValueId count) {
  ValueId buffer = builder.alloc(element, count);
  builder.for_each(count, [&](ValueId i) { builder.store(buffer, i, builder.zero(element)); }, {.independent = true});
  return buffer;
}

bool is_print(const Module& module, const Instruction& instruction) {
  std::optional<Host> host = instruction.op == Op::Call ? find_host(module[instruction.callee()]) : std::nullopt;
  return host && ir::is_print(*host);
}

}  // namespace scalyc::derive
