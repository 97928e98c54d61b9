#include "lane_rewriter.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

namespace {

// Maybe converted, and then moved by a constant.
bool is_table_entry(const Function& function, const Instruction* step) {
  if (step && step->op == Op::Add && function.integer(step->operands[1])) step = function.definition(step->operands[0]);
  if (step && step->op == Op::Convert) step = function.definition(step->operands[0]);
  return step && step->op == Op::Load && function[step->operands[0]].kind == Value::Kind::Table;
}

void call_lane_by_lane(Builder& builder, FunctionId callee, unsigned lanes) {
  const Function& function = builder.module()[callee];
  Values parameters;
  for (ValueId parameter : function.parameters())
    parameters.push_back(builder.parameter({function.type(parameter).scalar, lanes}));
  std::vector<Values> columns(function.result_types.size());
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Values arguments;
    for (ValueId parameter : parameters) arguments.push_back(builder.lane(parameter, lane));
    for (auto [column, result] : llvm::zip_equal(columns, builder.call(callee, arguments))) column.push_back(result);
  }
  Values results;
  for (const Values& column : columns) results.push_back(builder.pack(column));
  builder.finish(results);
}

}  // namespace

FunctionId WideForms::function(Module& module, FunctionId function, unsigned lanes) {
  if (auto known = functions_.find({function, lanes}); known != functions_.end()) return known->second;
  Function wide(static_cast<const Signature&>(module[function]));
  wide.name = fmt::format("{}_x{}", wide.name, lanes);
  wide.linkage = Linkage::Internal;
  Builder builder(module, wide);
  LaneShapes shapes(module, module[function], nullptr);
  if (module[function].linkage != Linkage::External && !shapes.obstacle())
    LaneRewriter(module[function], builder, shapes, nullptr, lanes, *this, nullptr).rewrite_function();
  else
    call_lane_by_lane(builder, function, lanes);
  transform::remove_dead_code(module, wide);
  return functions_[{function, lanes}] = module.functions.add(std::move(wide));
}

TableId WideForms::transposed(Module& module, TableId table, int64_t row_length) {
  TableId& made = tables_[{table, row_length}];
  if (made) return made;
  const Table& rows = module.tables[table];
  int64_t row_count = llvm::divideCeilSigned(rows.size(), row_length);
  Table columns{rows.element, std::string(row_count * row_length * size_in_bytes(rows.element), '\0'), rows.name};
  for (int64_t i = 0; i < rows.size(); ++i)
    write_element(rows.element, columns.bytes.data(), i % row_length * row_count + i / row_length, rows.at(i));
  return made = module.tables.add(std::move(columns));
}

LaneRewriter::LaneRewriter(const Function& from, Builder& into, const LaneShapes& shapes, const LaneAccesses* accesses,
                           unsigned lanes, WideForms& wide_forms, Rewriter* outside)
    : Rewriter(from, into, outside),
      shapes_(shapes),
      accesses_(accesses),
      lanes_(lanes),
      wide_forms_(wide_forms),
      active_(into.function().constant({Scalar::Bool, lanes}, 1)) {}

void LaneRewriter::rewrite_function() {
  Values parameters;
  for (ValueId parameter : source.parameters())
    parameters.push_back(builder.parameter({source.type(parameter).scalar, lanes_}));
  rewrite_region(source.body, parameters);
  builder.finish(vectors(source.results()));
}

Values LaneRewriter::rewrite_group(ValueId first, ValueId first_new, ValueSpan initial) {
  const Region& body = source[shapes_.body()];
  ValueSpan parameters = ValueSpan(body.parameters).drop_front();
  Values carried(initial);
  rewrite_region(shapes_.body(), run_ahead(first, carried));
  for (auto [value, parameter, next] : llvm::zip_equal(carried, parameters, body.results))
    if (shapes_.is_sum(parameter)) value = map(next);
  for (unsigned index = 0; index < lanes_ && shapes_.kind_of(parameters) == Kind::Serial; ++index) {
    ValueId is_new = builder.less_equal(first_new, builder.add(first, index));
    bind(parameters, carried);
    carry(shapes_.body(), index, is_new);
    for (auto [value, parameter, next] : llvm::zip_equal(carried, parameters, body.results))
      if (shapes_[parameter].kind == Kind::Serial) value = builder.select(is_new, lane(next, index), value);
  }
  return carried;
}

// Takes the recurrences to the end of the group, and gives the body's arguments.
Values LaneRewriter::run_ahead(ValueId first, Values& carried) {
  const Region& body = source[shapes_.body()];
  const Recurrences& ahead = shapes_.recurrences();
  ValueSpan parameters = ValueSpan(body.parameters).drop_front();
  Values arguments = carried;
  llvm::MapVector<ValueId, Values> by_lane;
  for (unsigned index = 0; index < lanes_ && !ahead.carried.empty(); ++index) {
    bind(body.parameters[0], builder.add(first, index));
    for (auto [parameter, value] : llvm::zip_equal(parameters, carried))
      if (ahead.carried.contains(parameter)) bind(parameter, by_lane[parameter].emplace_back(value));
    for (InstructionId id : body.body) {
      if (!ahead.steps.contains(&source[id])) continue;
      enter(source[id]);
      copy(source[id]);
      by_lane[source[id].result()].push_back(map(source[id].result()));
    }
    for (auto [parameter, value, next] : llvm::zip_equal(parameters, carried, body.results))
      if (ahead.carried.contains(parameter)) value = map(next);
  }
  for (const auto& [value, scalars] : by_lane)
    bind(value, shapes_[value].is_affine() ? scalars[0] : builder.pack(scalars));
  for (auto [parameter, argument] : llvm::zip_equal(parameters, arguments))
    if (ahead.carried.contains(parameter)) argument = map(parameter);
  arguments.insert(arguments.begin(), first);
  return arguments;
}

void LaneRewriter::carry(RegionId region, unsigned index, ValueId is_taken) {
  for (InstructionId id : source[region].body) {
    const Instruction& instruction = source[id];
    if (std::max(shapes_.kind_of(instruction.results), shapes_.kind_of(instruction.operands)) != Kind::Serial) continue;
    enter(instruction);
    Values operands = lanes(instruction.operands, index);
    if (instruction.op == Op::Check) operands[0] = builder.either(operands[0], builder.invert(is_taken));
    if (instruction.op != Op::If) {
      bind(instruction.results, copy(instruction, operands));
      continue;
    }
    carry(instruction.regions[0], index, builder.both(is_taken, operands[0]));
    carry(instruction.regions[1], index, builder.both(is_taken, builder.invert(operands[0])));
    for (auto [result, a, b] : llvm::zip_equal(instruction.results, source[instruction.regions[0]].results,
                                               source[instruction.regions[1]].results))
      if (shapes_[result].kind == Kind::Serial)
        bind(result, builder.select(operands[0], lane(a, index), lane(b, index)));
  }
}

ValueId LaneRewriter::vector(ValueId value) {
  Shape shape = shapes_[value];
  if (!shape.is_affine()) return map(value);
  ValueId first = builder.splat(map(value), lanes_);
  if (shape.is_uniform()) return first;
  Values steps;
  for (unsigned index = 0; index < lanes_; ++index) steps.push_back(builder.integer(index * shape.stride));
  return builder.add(first, builder.pack(steps));
}

Values LaneRewriter::vectors(ValueSpan values) {
  Values result;
  for (ValueId value : values) result.push_back(vector(value));
  return result;
}

ValueId LaneRewriter::lane(ValueId value, unsigned index) {
  Shape shape = shapes_[value];
  if (shape.kind == Kind::Linear) return builder.add(map(value), index * shape.stride);
  if (shape.kind != Kind::Varying) return map(value);
  // An index from a table is quicker to load again than to take out of a vector.
  const Instruction* step = source.type(value).is_integer() ? source.definition(value) : nullptr;
  if (is_table_entry(source, step) && !shapes_.is_masked(*step)) return copy(*step, lanes(step->operands, index))[0];
  return builder.lane(map(value), index);
}

Values LaneRewriter::lanes(ValueSpan values, unsigned index) {
  Values result;
  for (ValueId value : values) result.push_back(lane(value, index));
  return result;
}

Values LaneRewriter::for_merges(ValueSpan values, ValueSpan merges) {
  Values result;
  for (auto [value, merge] : llvm::zip_equal(values, merges))
    result.push_back(shapes_[merge].is_uniform() ? map(value) : vector(value));
  return result;
}

void LaneRewriter::rewrite(const Instruction& instruction) {
  if (shapes_.recurrences().steps.contains(&instruction)) return;
  Kind kind = shapes_.kind_of(instruction.results);
  if (std::max(kind, shapes_.kind_of(instruction.operands)) == Kind::Serial && instruction.op != Op::If) return;
  switch (instruction.op) {
    case Op::Alloc:
      bind(instruction.result(), builder.alloc(source.type(instruction.result()).scalar,
                                               builder.multiply(map(instruction.operands[0]), lanes_)));
      return;
    case Op::If: widen_branch(instruction); return;
    case Op::For:
    case Op::Repeat: widen_inner_loop(instruction); return;
    case Op::Load:
    case Op::Store: widen_access(instruction); return;
    case Op::Check: {
      ValueId failing = builder.both(active_, builder.splat(builder.invert(map(instruction.operands[0])), lanes_));
      builder.check(builder.invert(any(failing)), [&] { return instruction.failure(); });
      return;
    }
    default: break;
  }
  if (kind != Kind::Varying) {
    copy(instruction);

  } else if (instruction.op == Op::Call) {
    bind(instruction.results, builder.call(wide_forms_.function(builder.module(), instruction.callee(), lanes_),
                                           vectors(instruction.operands)));
  } else {
    widen_arithmetic(instruction);
  }
}

}  // namespace scalyc::passes
