#include "scalyc/ir/builder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "scalyc/ir/affine.h"

namespace scalyc::ir {
namespace {

constexpr uint32_t closed = UINT32_MAX;

bool gives_bool(Op op) {
  return (op >= Op::Equal && op <= Op::LessEqual) || (op >= Op::AddOverflows && op <= Op::MultiplyOverflows);
}

bool takes_float_flags(Op op) {
  return op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Divide || op == Op::Gate ||
         op == Op::GateBoth;
}

uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 29U;
}

// What a load gave a moment ago, if nothing has been written since. So the two bounds of z[k : k + 4] share their k.
ValueId recent_load(const Function& function, RegionId region, Type type, ValueSpan operands) {
  constexpr size_t reach = 64;
  for (InstructionId id : llvm::reverse(llvm::ArrayRef(function[region].body).take_back(reach))) {
    const Instruction& old = function[id];
    if (old.op == Op::Load && operands.equals(old.operands) && function.type(old.result()) == type) return old.result();
    if (info(old.op).effect == Effect::Writes && old.op != Op::Check) break;
  }
  return {};
}

}  // namespace

Builder::Builder(Module& module, Function& function)
    : module_(module), function_(function), current_(function.body), depths_(function.regions.size(), closed) {
  depths_[current_.index] = 0;
}

void Builder::finish(ValueSpan results) {
  function_.regions[function_.body].results.assign(results.begin(), results.end());
  function_.result_types.clear();
  for (ValueId result : results) function_.result_types.push_back(type(result));
}

ValueId Builder::integer(int64_t value, Type type) {
  return function_.constant(type, integer_bits(type.scalar, static_cast<uint64_t>(value)));
}

ValueId Builder::real(double value, Type type) { return function_.constant(type, float_bits(type.scalar, value)); }

const Instruction& Builder::append(Op op, llvm::ArrayRef<Type> results, ValueSpan operands, int64_t attribute,
                                   Flags flags, llvm::ArrayRef<RegionId> regions) {
  Instruction instruction{op, flags, location, current_, attribute, Values(operands)};
  instruction.regions.assign(regions.begin(), regions.end());
  return function_[function_.append(std::move(instruction), results)];
}

// Reuses an equal instruction if one is in scope. Checks are equal whatever their failures.
const Instruction& Builder::append_once(Op op, llvm::ArrayRef<Type> results, ValueSpan operands, int64_t attribute,
                                        Flags flags) {
  uint64_t hash = mix(static_cast<uint64_t>(op), op == Op::Call ? attribute : 0);
  for (Type type : results) hash = mix(hash, type.key());
  for (ValueId operand : operands) hash = mix(hash, operand.index);
  InstructionId& known = known_[hash >> 1U];  // the map keeps the highest keys for itself
  if (known) {
    const Instruction& old = function_[known];
    bool same_kind = op == Op::Call ? old.attribute == attribute : results.empty() || type(old.result()) == results[0];
    if (old.op == op && same_kind && old.flags == flags && operands.equals(old.operands) && is_open(old.parent))
      return old;
  }
  known = InstructionId(function_.instructions.size());
  return append(op, results, operands, attribute, flags);
}

void Builder::look_through_views(ValueId& buffer, ValueId& index) {
  if (const Instruction* view = function_.definition(buffer, Op::View)) {
    index = add(view->operands[1], index);
    buffer = view->operands[0];
  }
}

ValueId Builder::emit(Op op, Type result, ValueSpan given) {
  Values operands(given);
  auto rank = [&](ValueId value) { return std::pair(function_.bits(value).has_value(), value); };
  if (info(op).commutes && rank(operands[1]) < rank(operands[0])) std::swap(operands[0], operands[1]);
  if (op == Op::Load || op == Op::View) look_through_views(operands[0], operands[1]);
  if (ValueId folded = fold(op, result, operands)) return folded;
  if (op == Op::Load && result.is_integer())
    if (ValueId known = recent_load(function_, current_, result, operands)) return known;

  bool reads_table = op == Op::Load && function_[operands[0]].kind == Value::Kind::Table;
  Flags flags = result.is_float() && takes_float_flags(op) ? float_flags : Flags();
  ValueId value = info(op).effect == Effect::Reads && !reads_table
                      ? append(op, result, operands).result()
                      : append_once(op, result, operands, 0, flags).result();
  if (result.is_integer()) function_.values[value].range = result_range(op, result, operands);
  return value;
}

ValueId Builder::apply(Op op, ValueId a, ValueId b) {
  return emit(op, gives_bool(op) ? Type(Scalar::Bool, type(a).lanes) : type(a), {a, b});
}

ValueId Builder::shuffle(ValueId a, ValueId b, llvm::ArrayRef<int> lanes) {
  Values operands{a, b};
  for (int lane : lanes) operands.push_back(integer(lane));
  return emit(Op::Shuffle, Type(type(a).scalar, lanes.size()), operands);
}

ValueId Builder::view(ValueId buffer, ValueId offset, int64_t count) {
  return emit(Op::View, type(buffer), {buffer, offset, integer(count)});
}

void Builder::store(ValueId buffer, ValueId index, ValueId value) {
  look_through_views(buffer, index);
  append(Op::Store, {}, {buffer, index, value});
}

void Builder::copy(ValueId to, ValueId from, ValueId count) {
  if (function_.integer(count) != 0) append(Op::Copy, {}, {to, from, count});
}

Values Builder::call(FunctionId callee, ValueSpan arguments) {
  const Function& target = module_[callee];
  const Instruction& made = target.is_pure ? append_once(Op::Call, target.result_types, arguments, callee.index, {})
                                           : append(Op::Call, target.result_types, arguments, callee.index);
  return Values(ValueSpan(made.results));
}

void Builder::check(ValueId condition, llvm::function_ref<FailureId()> failure, ValueSpan details) {
  if (function_.integer(condition) == 1) return;
  InstructionId next(function_.instructions.size());
  Values operands{condition};
  operands.append(details.begin(), details.end());
  append_once(Op::Check, {}, operands, 0, {});
  if (function_.instructions.size() > next.index) function_.instructions[next].attribute = failure().index;
}

void Builder::build_in(RegionId region, llvm::function_ref<void()> build) {
  depths_.resize(function_.regions.size(), closed);
  RegionId outer = std::exchange(current_, region);
  depths_[region.index] = ++depth_;
  llvm::scope_exit close([&, saved = location] {
    depths_[region.index] = closed;
    --depth_;
    current_ = outer;
    location = saved;
  });
  build();
}

void Builder::build_ahead(RegionId enclosing, llvm::function_ref<void()> build) {
  llvm::SaveAndRestore region(current_, enclosing);
  llvm::SaveAndRestore depth(depth_, depths_[enclosing.index]);
  build();
}

void Builder::splice(RegionId region) {
  for (InstructionId id : std::exchange(function_.regions[region].body, {})) {
    function_.instructions[id].parent = current_;
    function_.regions[current_].body.push_back(id);
  }
}

Values Builder::branch(ValueId condition, RegionId if_true, RegionId if_false, Flags flags) {
  if (auto known = function_.integer(condition)) {
    RegionId taken = *known != 0 ? if_true : if_false;
    splice(taken);
    return function_[taken].results;
  }
  Region& first = function_.regions[if_true];
  Region& second = function_.regions[if_false];
  Values results = std::exchange(first.results, {});
  Values others = std::exchange(second.results, {});
  bool is_empty = first.body.empty() && second.body.empty();
  llvm::SmallVector<Type> types;
  llvm::SmallVector<ValueId*> differing;
  for (auto [result, other] : llvm::zip_equal(results, others)) {
    if (result == other) continue;
    if (is_empty && !type(result).is_buffer) {
      result = select(splat(condition, type(result).lanes), result, other);
      continue;
    }
    first.results.push_back(result);
    second.results.push_back(other);
    types.push_back(type(result));
    differing.push_back(&result);
  }
  if (is_empty && types.empty()) return results;
  const Instruction& made = append(Op::If, types, {condition}, 0, flags, {if_true, if_false});
  for (auto [slot, result, a, b] : llvm::zip_equal(differing, made.results, first.results, second.results)) {
    function_.values[result].range = {std::min(range(a).low, range(b).low), std::max(range(a).high, range(b).high)};
    *slot = result;
  }
  return results;
}

Values Builder::branch(ValueId condition, Arm if_true, Arm if_false, Flags flags) {
  if (auto known = function_.integer(condition)) return *known != 0 ? if_true() : if_false();
  auto fill = [&](Arm arm) {
    RegionId region = new_region();
    build_in(region, [&] { function_.regions[region].results = arm(); });
    return region;
  };
  RegionId first = fill(if_true);
  return branch(condition, first, fill(if_false), flags);
}

void Builder::when(ValueId condition, llvm::function_ref<void()> body, Flags flags) {
  auto run = [&] {
    body();
    return Values();
  };
  branch(condition, run, [] { return Values(); }, flags);
}

Values Builder::loop(ValueId low, ValueId high, ValueSpan initial, llvm::function_ref<Values(ValueId, ValueSpan)> body,
                     int64_t step, Flags flags) {
  if (range(low).low >= range(high).high) return Values(initial);
  if (function_.integer(low) && function_.integer(high) == range(low).low + 1) return body(low, initial);
  RegionId region = new_region();
  ValueId index = function_.add_parameter(region, Scalar::I64);
  function_.values[index].range = {range(low).low, range(high).high - 1};
  loop_ends_[index] = high;
  Values operands{low, high};
  Values carried;
  llvm::SmallVector<Type> types;
  for (ValueId value : initial) {
    operands.push_back(value);
    carried.push_back(function_.add_parameter(region, types.emplace_back(type(value))));
  }
  build_in(region, [&] { function_.regions[region].results = body(index, carried); });
  return Values(ValueSpan(append(Op::For, types, operands, step, flags, region).results));
}

void Builder::for_each(ValueId count, llvm::function_ref<void(ValueId)> body, Flags flags) {
  auto iteration = [&](ValueId index, ValueSpan) {
    body(index);
    return Values();
  };
  loop(integer(0), count, {}, iteration, 1, flags);
}

Values Builder::repeat(ValueSpan initial, llvm::function_ref<Values(ValueSpan)> body, Flags flags) {
  RegionId region = new_region();
  Values carried;
  llvm::SmallVector<Type> types;
  for (ValueId value : initial) carried.push_back(function_.add_parameter(region, types.emplace_back(type(value))));
  build_in(region, [&] { function_.regions[region].results = body(carried); });
  return Values(ValueSpan(append(Op::Repeat, types, initial, 0, flags, region).results));
}

}  // namespace scalyc::ir
