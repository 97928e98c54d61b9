#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "scalyc/ir/module.h"

namespace scalyc::ir {

// Appends instructions to a function. It folds constants, applies identities that keep every bit, tracks integer
// ranges and reuses equal instructions, so whatever is copied through it comes out simplified.
class Builder {
 public:
  Builder(Module& module, Function& function);

  Module& module() const { return module_; }
  Function& function() const { return function_; }
  Type type(ValueId value) const { return function_.type(value); }
  Range range(ValueId value) const { return function_[value].range; }

  // Given to the instructions that follow; the flags only to float arithmetic.
  LocationId location;
  Flags float_flags;

  ValueId parameter(Type type) { return function_.add_parameter(function_.body, type); }
  void finish(ValueSpan results);

  ValueId integer(int64_t value, Type type = Scalar::I64);
  ValueId real(double value, Type type);
  ValueId boolean(bool value) { return function_.constant(Scalar::Bool, value ? 1 : 0); }
  ValueId zero(Type type) { return function_.constant(type, 0); }
  ValueId table(TableId id) { return function_.table(id, module_.tables[id].element); }
  ValueId text(std::string_view text) { return table(module_.add_text(text)); }

  // Any instruction with one result and no region.
  ValueId emit(Op op, Type result, ValueSpan given);
  // Arithmetic whose result type follows from its operands.
  ValueId apply(Op op, ValueId a) { return emit(op, type(a), {a}); }
  ValueId apply(Op op, ValueId a, ValueId b);

  ValueId add(ValueId a, ValueId b) { return apply(Op::Add, a, b); }
  ValueId subtract(ValueId a, ValueId b) { return apply(Op::Subtract, a, b); }
  ValueId multiply(ValueId a, ValueId b) { return apply(Op::Multiply, a, b); }
  ValueId add(ValueId a, int64_t b) { return add(a, integer(b, type(a))); }
  ValueId multiply(ValueId a, int64_t b) { return multiply(a, integer(b, type(a))); }
  ValueId equal(ValueId a, ValueId b) { return apply(Op::Equal, a, b); }
  ValueId not_equal(ValueId a, ValueId b) { return apply(Op::NotEqual, a, b); }
  ValueId less(ValueId a, ValueId b) { return apply(Op::Less, a, b); }
  ValueId less_equal(ValueId a, ValueId b) { return apply(Op::LessEqual, a, b); }
  ValueId both(ValueId a, ValueId b) { return apply(Op::And, a, b); }
  ValueId either(ValueId a, ValueId b) { return apply(Op::Or, a, b); }
  ValueId invert(ValueId a) { return apply(Op::Not, a); }
  ValueId select(ValueId condition, ValueId a, ValueId b) { return emit(Op::Select, type(a), {condition, a, b}); }
  // These keep `a` unless `b` is strictly better.
  ValueId min(ValueId a, ValueId b) { return select(less(b, a), b, a); }
  ValueId max(ValueId a, ValueId b) { return select(less(a, b), b, a); }
  ValueId convert(ValueId value, Scalar to) { return emit(Op::Convert, Type(to, type(value).lanes), {value}); }

  ValueId splat(ValueId scalar, unsigned lanes) { return emit(Op::Splat, Type(type(scalar).scalar, lanes), {scalar}); }
  ValueId pack(ValueSpan scalars) { return emit(Op::Pack, Type(type(scalars[0]).scalar, scalars.size()), scalars); }
  ValueId lane(ValueId vector, unsigned index) { return emit(Op::Lane, type(vector).scalar, {vector, integer(index)}); }
  ValueId shuffle(ValueId a, ValueId b, llvm::ArrayRef<int> lanes);

  ValueId alloc(Scalar element, ValueId count) { return emit(Op::Alloc, Type::buffer(element), {count}); }
  ValueId alloc(Scalar element, int64_t count) { return alloc(element, integer(count)); }
  ValueId view(ValueId buffer, ValueId offset, int64_t count = -1);
  ValueId load(ValueId buffer, ValueId index) { return emit(Op::Load, type(buffer).scalar, {buffer, index}); }
  void store(ValueId buffer, ValueId index, ValueId value);
  void store_where(ValueId buffer, ValueId index, ValueId value, ValueId mask) {
    append(Op::StoreWhere, {}, {buffer, index, value, mask});
  }
  void copy(ValueId to, ValueId from, ValueId count);

  Values call(FunctionId callee, ValueSpan arguments);
  ValueId callback(FunctionId callee) {
    return append(Op::Callback, Type::buffer(Scalar::U8), {}, callee.index).result();
  }
  // The failure is asked for only if the condition may be false.
  void check(ValueId condition, llvm::function_ref<FailureId()> failure, ValueSpan details = {});
  void exit(ValueSpan results) { append(Op::Exit, {}, results); }

  // Each of these calls back to fill its regions, unless constants show that one never runs.
  using Arm = llvm::function_ref<Values()>;
  Values branch(ValueId condition, Arm if_true, Arm if_false, Flags flags = {});
  void when(ValueId condition, llvm::function_ref<void()> body, Flags flags = {});
  Values loop(ValueId low, ValueId high, ValueSpan initial, llvm::function_ref<Values(ValueId, ValueSpan)> body,
              int64_t step = 1, Flags flags = {});
  void for_each(ValueId count, llvm::function_ref<void(ValueId)> body, Flags flags = {});
  // The body gives whether to go again, and then the next values.
  Values repeat(ValueSpan initial, llvm::function_ref<Values(ValueSpan)> body, Flags flags = {});

  // For code that is built out of order: a region stays apart until it is spliced in or becomes part of a branch.
  RegionId new_region() { return function_.regions.add({}); }
  void build_in(RegionId region, llvm::function_ref<void()> build);
  // Builds in an enclosing region, ahead of the branch or loop that is under way there. It may open no region.
  void build_ahead(RegionId enclosing, llvm::function_ref<void()> build);
  void splice(RegionId region);
  Values branch(ValueId condition, RegionId if_true, RegionId if_false, Flags flags = {});
  RegionId current_region() const { return current_; }
  // Whether the region encloses the insertion point.
  bool is_open(RegionId region) const { return region.index < depths_.size() && depths_[region.index] <= depth_; }

 private:
  const Instruction& append(Op op, llvm::ArrayRef<Type> results, ValueSpan operands, int64_t attribute = 0,
                            Flags flags = {}, llvm::ArrayRef<RegionId> regions = {});
  const Instruction& append_once(Op op, llvm::ArrayRef<Type> results, ValueSpan operands, int64_t attribute,
                                 Flags flags);
  void look_through_views(ValueId& buffer, ValueId& index);

  // In fold.cpp. Each gives an existing or simpler value for the instruction, or none.
  ValueId fold(Op op, Type result, ValueSpan operands);
  ValueId fold_float(Op op, ValueSpan operands);
  ValueId fold_integer(Op op, Type result, ValueSpan operands);
  ValueId fold_logic(Op op, ValueSpan operands);
  ValueId fold_comparison(Op op, Type result, ValueId a, ValueId b);
  ValueId fold_select(ValueId condition, ValueId a, ValueId b);
  ValueId fold_lanes(Op op, Type result, ValueSpan operands);
  ValueId fold_memory(Op op, Type result, ValueSpan operands);
  bool is_at_least(ValueId a, ValueId b, int64_t margin) const;
  Range result_range(Op op, Type result, ValueSpan operands) const;

  Module& module_;
  Function& function_;
  RegionId current_;
  uint32_t depth_ = 0;
  std::vector<uint32_t> depths_;                   // of each region that is being built
  llvm::DenseMap<uint64_t, InstructionId> known_;  // by hash
  llvm::DenseMap<ValueId, ValueId> loop_ends_;     // of each loop index
};

}  // namespace scalyc::ir
