#include "lane_rewriter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/SaveAndRestore.h>

#include "scalyc/transform/transform.h"
#include "transpose.h"

namespace scalyc::passes {

using namespace ir;
using Kind = Shape::Kind;

namespace {

// An arm of at most this many instructions costs less than a branch around it.
constexpr size_t cheap_arm = 48;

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
  Values carried(initial);
  Values arguments{first};
  arguments.append(carried);
  rewrite_region(shapes_.body(), arguments);
  for (unsigned index = 0; index < lanes_ && !carried.empty(); ++index) {
    ValueId is_new = builder.less_equal(first_new, builder.add(first, index));
    for (auto [value, next] : llvm::zip_equal(carried, carry(index, carried)))
      value = builder.select(is_new, next, value);
  }
  return carried;
}

Values LaneRewriter::carry(unsigned index, ValueSpan carried) {
  const Region& body = source[shapes_.body()];
  bind(ValueSpan(body.parameters).drop_front(), carried);
  for (InstructionId id : body.body) {
    const Instruction& instruction = source[id];
    if (shapes_.kind_of(instruction.results) != Kind::Serial) continue;
    enter(instruction);
    bind(instruction.results, copy(instruction, lanes(instruction.operands, index)));
  }
  return lanes(body.results, index);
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
  if (is_table_entry(source, step)) return copy(*step, lanes(step->operands, index))[0];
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
  Kind kind = shapes_.kind_of(instruction.results);
  if (kind == Kind::Serial) return;
  if ((instruction.op == Op::Load || instruction.op == Op::Store) && !shapes_[instruction.operands[0]].is_uniform()) {
    widen_private_access(instruction);
    return;
  }
  switch (instruction.op) {
    case Op::Alloc:
      bind(instruction.result(), builder.alloc(source.type(instruction.result()).scalar,
                                               builder.multiply(map(instruction.operands[0]), lanes_)));
      return;
    case Op::If: widen_branch(instruction); return;
    case Op::For: widen_inner_loop(instruction); return;
    case Op::Store: widen_store(instruction); return;
    case Op::Check: {
      ValueId failing = builder.both(active_, builder.splat(builder.invert(map(instruction.operands[0])), lanes_));
      builder.check(builder.invert(any(failing)), [&] { return instruction.failure(); });
      return;
    }
    default: break;
  }
  if (kind != Kind::Varying) {
    copy(instruction);
  } else if (instruction.op == Op::Load) {
    widen_load(instruction);
  } else if (instruction.op == Op::Call) {
    bind(instruction.results, builder.call(wide_forms_.function(builder.module(), instruction.callee(), lanes_),
                                           vectors(instruction.operands)));
  } else if (info(instruction.op).is_lanewise) {
    bind(instruction.result(), builder.emit(instruction.op, {source.type(instruction.result()).scalar, lanes_},
                                            vectors(instruction.operands)));
  } else {
    Values scalars;
    for (unsigned index = 0; index < lanes_; ++index)
      scalars.push_back(copy(instruction, lanes(instruction.operands, index))[0]);
    bind(instruction.result(), builder.pack(scalars));
  }
}

void LaneRewriter::widen_private_access(const Instruction& access) {
  ValueId buffer = map(access.operands[0]);
  ValueId index = access.operands[1];
  Scalar element = builder.type(buffer).scalar;
  auto place = [&](unsigned i) { return builder.add(builder.multiply(lane(index, i), lanes_), i); };
  if (shapes_[index].is_uniform() && element != Scalar::Bool) {
    if (access.op == Op::Load)
      bind(access.result(), builder.emit(Op::Load, {element, lanes_}, {buffer, place(0)}));
    else
      builder.store(buffer, place(0), vector(access.operands[2]));
    return;
  }
  Values loaded;
  for (unsigned i = 0; i < lanes_; ++i) {
    if (access.op == Op::Load)
      loaded.push_back(builder.load(buffer, place(i)));
    else
      builder.store(buffer, place(i), lane(access.operands[2], i));
  }
  if (access.op == Op::Load) bind(access.result(), builder.pack(loaded));
}

ValueId LaneRewriter::reversed(ValueId vector) {
  return builder.shuffle(vector, vector, llvm::to_vector(llvm::reverse(llvm::seq<int>(static_cast<int>(lanes_)))));
}

void LaneRewriter::widen_load(const Instruction& load) {
  ValueId buffer = map(load.operands[0]);
  ValueId index = load.operands[1];
  Scalar element = source.type(load.result()).scalar;
  if (int64_t stride = shapes_[index].stride; std::abs(stride) == 1 && element != Scalar::Bool) {
    ValueId run = builder.emit(Op::Load, {element, lanes_}, {buffer, lane(index, stride == 1 ? 0 : lanes_ - 1)});
    bind(load.result(), stride == 1 ? run : reversed(run));
    return;
  }
  if (std::optional<int64_t> length = accesses_ ? accesses_->column_stride(load) : std::nullopt) {
    TableId columns = wide_forms_.transposed(builder.module(), source[load.operands[0]].table(), *length);
    ValueId row = map(accesses_->index());
    ValueId column = builder.subtract(map(index), builder.multiply(row, *length));
    ValueId start = builder.add(builder.multiply(column, builder.module().tables[columns].size() / *length), row);
    bind(load.result(), builder.emit(Op::Load, {element, lanes_}, {builder.table(columns), start}));
    return;
  }
  auto [block, place] = accesses_ ? accesses_->block_of(load) : std::pair<const Block*, size_t>();
  if (!block || !columns_.contains(block)) {
    Type row(element, block ? block->members.size() : 1);
    Values rows;
    for (unsigned i = 0; i < lanes_; ++i)
      rows.push_back(builder.emit(Op::Load, row, {buffer, builder.add(lane(index, i), -static_cast<int64_t>(place))}));
    columns_[block] = rows_to_columns(builder, rows);
  }
  bind(load.result(), columns_[block][place]);
}

void LaneRewriter::widen_store(const Instruction& store) {
  ValueId buffer = map(store.operands[0]);
  ValueId index = store.operands[1];
  if (int64_t stride = shapes_[index].stride; std::abs(stride) == 1 && source.type(store.operands[2]) != Scalar::Bool) {
    ValueId run = vector(store.operands[2]);
    builder.store(buffer, lane(index, stride == 1 ? 0 : lanes_ - 1), stride == 1 ? run : reversed(run));
    return;
  }
  auto [block, place] = accesses_->block_of(store);
  if (block && block->last != &store) return;
  Values columns;
  for (const Instruction* member : block ? block->members : decltype(Block::members){&store})
    columns.push_back(vector(member->operands[2]));
  for (auto [i, row] : llvm::enumerate(columns_to_rows(builder, columns)))
    builder.store(buffer, builder.add(lane(index, i), -static_cast<int64_t>(place)), row);
}

void LaneRewriter::widen_branch(const Instruction& branch) {
  if (!shapes_[branch.operands[0]].is_uniform()) {
    widen_divergent_branch(branch);
    return;
  }
  auto arm = [&](size_t which) {
    rewrite_region(branch.regions[which], {});
    return for_merges(source[branch.regions[which]].results, branch.results);
  };
  bind(branch.results,
       builder.branch(map(branch.operands[0]), [&] { return arm(0); }, [&] { return arm(1); }, branch.flags));
}

// A cheap arm always runs. A costly one runs if a lane takes it, and then changes those lanes alone.
void LaneRewriter::widen_divergent_branch(const Instruction& branch) {
  struct Arm {
    RegionId region;
    ValueId mask;
    size_t size = 0;
    bool is_cold = false;
  };
  ValueId condition = vector(branch.operands[0]);
  std::array<Arm, 2> arms{{{branch.regions[0], condition}, {branch.regions[1], builder.invert(condition)}}};
  for (Arm& arm : arms)
    source.walk(arm.region, [&](const Instruction& instruction) {
      arm.size += instruction.op == Op::Call || instruction.is_loop() ? cheap_arm + 1 : 1;
      arm.is_cold |= instruction.op == Op::Call && builder.module()[instruction.callee()].is_cold;
    });
  if (arms[1].size < arms[0].size) std::swap(arms[0], arms[1]);
  Values results;
  for (ValueId result : branch.results) results.push_back(builder.zero({source.type(result).scalar, lanes_}));
  for (const Arm& arm : arms) {
    llvm::SaveAndRestore active(active_, builder.both(active_, arm.mask));
    auto run = [&] {
      rewrite_region(arm.region, {});
      Values own = vectors(source[arm.region].results);
      if (&arm == &arms[1])
        for (auto [value, other] : llvm::zip_equal(own, results)) value = builder.select(arm.mask, value, other);
      return own;
    };
    results = arm.size <= cheap_arm
                  ? run()
                  : builder.branch(any(active_), run, [&] { return results; }, {.unlikely = arm.is_cold});
  }
  bind(branch.results, results);
}

void LaneRewriter::widen_inner_loop(const Instruction& loop) {
  auto iterate = [&](ValueId index, ValueSpan carried) {
    Values arguments{index};
    llvm::append_range(arguments, carried);
    rewrite_region(loop.regions[0], arguments);
    return for_merges(source.yielded(loop), loop.results);
  };
  bind(loop.results, builder.loop(map(loop.operands[0]), map(loop.operands[1]),
                                  for_merges(loop.initial(), loop.results), iterate, loop.attribute, loop.flags));
}

}  // namespace scalyc::passes
