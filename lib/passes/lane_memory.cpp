// Loads and stores within a widened body.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include "lane_rewriter.h"
#include "transpose.h"

namespace scalyc::passes {

using namespace ir;

void LaneRewriter::widen_access(const Instruction& access) {
  ValueId index = access.operands[1];
  int64_t stride = shapes_[index].stride;
  if (!shapes_[access.operands[0]].is_uniform()) {
    auto place = [&](unsigned i) { return builder.add(builder.multiply(lane(index, i), lanes_), i); };
    if (shapes_[index].is_uniform())
      access_run(access, place(0), false);
    else
      access_each_lane(access, place);
  } else if (access.op == Op::Load && shapes_[index].is_uniform()) {
    copy(access);
  } else if (std::abs(stride) == 1) {
    access_run(access, lane(index, stride == 1 ? 0 : lanes_ - 1), stride < 0);
  } else if (shapes_.is_masked(access)) {
    access_each_lane(access, [&](unsigned i) { return lane(index, i); });
  } else if (access.op == Op::Load) {
    load_rows(access);
  } else {
    store_rows(access);
  }
}

void LaneRewriter::access_each_lane(const Instruction& access, llvm::function_ref<ValueId(unsigned)> index_of) {
  ValueId buffer = map(access.operands[0]);
  Values loaded;
  for (unsigned i = 0; i < lanes_; ++i) {
    ValueId is_wanted = shapes_.is_masked(access) ? builder.lane(active_, i) : builder.boolean(true);
    if (access.op == Op::Store)
      builder.when(is_wanted, [&] { builder.store(buffer, index_of(i), lane(access.operands[2], i)); });
    else
      loaded.append(builder.branch(
          is_wanted, [&] { return Values{builder.load(buffer, index_of(i))}; },
          [&] { return Values{builder.zero(builder.type(buffer).scalar)}; }));
  }
  if (access.op == Op::Load) bind(access.result(), builder.pack(loaded));
}

void LaneRewriter::access_run(const Instruction& access, ValueId first, bool is_reversed) {
  ValueId buffer = map(access.operands[0]);
  // Bools move as bytes, and change their order as numbers.
  bool holds_bools = builder.type(buffer).scalar == Scalar::Bool;
  if (holds_bools) buffer = builder.emit(Op::Reinterpret, Type::buffer(Scalar::U8), {buffer});
  Type type(builder.type(buffer).scalar, lanes_);
  auto in_order = [&](ValueId run) { return is_reversed ? reversed(run) : run; };
  auto to_bools = [&](ValueId run) {
    return builder.not_equal(builder.convert(run, Scalar::I32), builder.zero({Scalar::I32, lanes_}));
  };
  ValueId mask;
  if (shapes_.is_masked(access))
    mask = is_reversed ? to_bools(reversed(builder.convert(active_, Scalar::I32))) : active_;
  if (access.op == Op::Load) {
    ValueId run = in_order(mask ? builder.emit(Op::LoadWhere, type, {buffer, first, mask})
                                : builder.emit(Op::Load, type, {buffer, first}));
    bind(access.result(), holds_bools ? to_bools(run) : run);
    return;
  }
  ValueId run = in_order(builder.convert(vector(access.operands[2]), type.scalar));
  if (mask)
    builder.store_where(buffer, first, run, mask);
  else
    builder.store(buffer, first, run);
}

ValueId LaneRewriter::reversed(ValueId vector) {
  return builder.shuffle(vector, vector, llvm::to_vector(llvm::reverse(llvm::seq<int>(static_cast<int>(lanes_)))));
}

void LaneRewriter::load_rows(const Instruction& load) {
  ValueId buffer = map(load.operands[0]);
  ValueId index = load.operands[1];
  Scalar element = source.type(load.result()).scalar;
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

void LaneRewriter::store_rows(const Instruction& store) {
  ValueId buffer = map(store.operands[0]);
  ValueId index = store.operands[1];
  auto [block, place] = accesses_->block_of(store);
  if (block && block->last != &store) return;
  Values columns;
  for (const Instruction* member : block ? block->members : decltype(Block::members){&store})
    columns.push_back(vector(member->operands[2]));
  for (auto [i, row] : llvm::enumerate(columns_to_rows(builder, columns)))
    builder.store(buffer, builder.add(lane(index, i), -static_cast<int64_t>(place)), row);
}

}  // namespace scalyc::passes
