#include "scalyc/transform/rewriter.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::transform {

using namespace ir;

namespace {

Values pick(ValueSpan values, llvm::ArrayRef<size_t> positions) {
  Values picked;
  for (size_t position : positions) picked.push_back(values[position]);
  return picked;
}

}  // namespace

Rewriter::Rewriter(const Function& from, Builder& into, Rewriter* outer)
    : source(from),
      builder(into),
      own_map_(outer ? 0 : from.values.size()),
      mapped_(outer ? outer->mapped_ : own_map_) {}

ValueId Rewriter::map(ValueId value) {
  const Value& original = source[value];
  if (original.kind == Value::Kind::Constant) return builder.function().constant(original.type, original.payload);
  if (original.kind == Value::Kind::Table) return builder.table(original.table());
  return mapped_[value];
}

Values Rewriter::map(ValueSpan values) {
  Values result;
  for (ValueId value : values) result.push_back(map(value));
  return result;
}

void Rewriter::bind(ValueId from, ValueId to) {
  mapped_[from] = to;
  if (to && builder.function()[to].name.empty()) builder.function().values[to].name = source[from].name;
}

void Rewriter::bind(ValueSpan from, ValueSpan to) {
  for (auto [old_value, new_value] : llvm::zip_first(from, to)) bind(old_value, new_value);
}

Values Rewriter::copy_parameters() {
  Values parameters;
  for (ValueId parameter : source.parameters()) {
    parameters.push_back(builder.parameter(source.type(parameter)));
    builder.function().values[parameters.back()].range = source[parameter].range;
  }
  return parameters;
}

void Rewriter::rewrite_function() { builder.finish(rewrite_region(source.body, copy_parameters())); }

void Rewriter::enter(const Instruction& instruction) {
  builder.location = locate(instruction);
  builder.float_flags = {.contract = instruction.flags.contract, .fast = instruction.flags.fast};
}

Values Rewriter::rewrite_region(RegionId region, ValueSpan arguments) {
  bind(source[region].parameters, arguments);
  start_region(region);
  for (InstructionId id : source[region].body) {
    enter(source[id]);
    rewrite(source[id]);
  }
  return finish_region(region);
}

Values Rewriter::finish_region(RegionId region) { return map(source[region].results); }

void Rewriter::copy(const Instruction& instruction) {
  if (instruction.op == Op::If) {
    copy_branch(instruction);
  } else if (instruction.is_loop()) {
    copy_loop(instruction);
  } else {
    bind(instruction.results, copy(instruction, map(instruction.operands)));
  }
}

Values Rewriter::copy(const Instruction& instruction, ValueSpan in) {
  switch (instruction.op) {
    case Op::Store: builder.store(in[0], in[1], in[2]); return {};
    case Op::StoreWhere: builder.store_where(in[0], in[1], in[2], in[3]); return {};
    case Op::Callback: return {builder.callback(instruction.callee())};
    case Op::Copy: builder.copy(in[0], in[1], in[2]); return {};
    case Op::Call: return builder.call(instruction.callee(), in);
    case Op::Check: builder.check(in[0], [&] { return instruction.failure(); }, in.drop_front()); return {};
    case Op::Exit: builder.exit(in); return {};
    default: return {builder.emit(instruction.op, source.type(instruction.result()), in)};
  }
}

void Rewriter::copy_branch(const Instruction& branch) {
  llvm::SmallVector<size_t> kept;
  for (auto [position, result] : llvm::enumerate(branch.results))
    if (keeps(result)) kept.push_back(position);
  Values before = state(branch);
  auto arm = [&](size_t which) {
    set_state(branch, before);
    Values results = pick(rewrite_region(branch.regions[which], {}), kept);
    results.append(state(branch));
    return results;
  };
  Values results =
      builder.branch(map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); }, branch.flags);
  bind(pick(branch.results, kept), results);
  set_state(branch, ValueSpan(results).drop_front(kept.size()));
}

void Rewriter::copy_loop(const Instruction& loop) {
  ValueSpan carried = source.carried(loop);
  Values outside = map(loop.initial());
  // Such as the sizes of two tensors that swap places.
  auto is_steady = [&](size_t position) {
    constexpr int longest_cycle = 4;
    size_t from = position;
    for (int step = 0; step < longest_cycle; ++step) {
      const Value& next = source[source.yielded(loop)[from]];
      size_t first = source[loop.regions[0]].parameters.size() - carried.size();
      if (next.kind != Value::Kind::Parameter || next.region() != loop.regions[0] || next.position < first)
        return false;
      from = next.position - first;
      if (from == position) return true;
      if (outside[from] != outside[position]) return false;
    }
    return false;
  };
  llvm::SmallVector<size_t> kept;
  for (auto [position, value] : llvm::enumerate(carried))
    if (keeps(value) && !is_steady(position)) kept.push_back(position);
  auto with_kept = [&](ValueSpan values) {
    Values all = outside;
    for (auto [position, value] : llvm::zip_first(kept, values)) all[position] = value;
    set_state(loop, values.drop_front(kept.size()));
    return all;
  };
  auto iterate = [&](ValueId index, ValueSpan values) {
    Values arguments = with_kept(values);
    if (index) arguments.insert(arguments.begin(), index);
    Values results = rewrite_region(loop.regions[0], arguments);
    Values next = pick(ValueSpan(results).take_back(carried.size()), kept);
    next.append(state(loop));
    if (!index) next.insert(next.begin(), results[0]);
    return next;
  };
  Values initial = pick(outside, kept);
  initial.append(state(loop));
  Values results =
      loop.op == Op::Repeat
          ? builder.repeat(
                initial, [&](ValueSpan values) { return iterate({}, values); }, loop.flags)
          : builder.loop(map(loop.operands[0]), map(loop.operands[1]), initial, iterate, loop.attribute, loop.flags);
  bind(loop.results, with_kept(results));
}

}  // namespace scalyc::transform
