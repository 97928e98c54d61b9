#include "roll_repeats.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>
#include <set>

#include "float_table.h"
#include "memory_order.h"

namespace scalyc::emit_llvm {
namespace {

using llvm::cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

constexpr size_t loop_overhead = 6;      // in instructions
constexpr size_t most_interleaved = 16;  // series of one shape

// What stands at one place of the loop's body, in each iteration.
using Series = std::vector<Value*>;

struct Address {
  Value* base;
  int64_t offset = 0;  // in bytes
};

Address address_of(Value* access) {
  Address address{};
  address.base = llvm::GetPointerBaseWithConstantOffset(llvm::getLoadStorePointerOperand(access), address.offset,
                                                        cast<Instruction>(access)->getDataLayout());
  return address;
}

bool is_access(const Value* value) { return isa<llvm::LoadInst, llvm::StoreInst>(value); }
int64_t stride_of(const Series& accesses) { return address_of(accesses[1]).offset - address_of(accesses[0]).offset; }

// The operands that are not an address, which is the last.
unsigned input_count(const Value* value) {
  return cast<Instruction>(value)->getNumOperands() - (is_access(value) ? 1 : 0);
}

Series operands_at(const Series& series, unsigned position) {
  Series operands;
  for (Value* value : series) operands.push_back(cast<Instruction>(value)->getOperand(position));
  return operands;
}

bool is_table(const Series& series) { return llvm::all_of(series, llvm::IsaPred<llvm::ConstantFP>); }

// The instructions of a block that can run at its end instead.
std::set<const Value*> find_movable(llvm::BasicBlock& block, llvm::AAResults& aliases) {
  std::set<const Value*> movable;
  for (const Instruction& instruction : block) {
    bool is_pure_call =
        isa<llvm::CallInst>(instruction) && !instruction.mayHaveSideEffects() && !instruction.mayReadFromMemory();
    if (is_pure_call || is_access(&instruction) ||
        isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::CastInst, llvm::SelectInst,
            llvm::ExtractValueInst>(instruction))
      movable.insert(&instruction);
  }
  for (const auto& [later, earlier] : memory_order(block, aliases))
    for (const Instruction* instruction : earlier) movable.erase(instruction);
  return movable;
}

// Stores to one array, of expressions that differ at most in their constants and in where they load, by address.
std::vector<Series> group_by_shape(llvm::BasicBlock& block, const std::set<const Value*>& movable) {
  using Shape = std::tuple<unsigned, const Value*, std::vector<size_t>>;
  std::map<Shape, size_t> numbers;
  auto number = [&](Shape shape) { return numbers.try_emplace(std::move(shape), numbers.size()).first->second; };
  llvm::DenseMap<const Value*, size_t> shapes;
  llvm::MapVector<size_t, Series> groups;
  for (Instruction& instruction : block) {
    if (!movable.contains(&instruction)) continue;
    std::vector<size_t> parts;
    for (Value* operand : llvm::make_range(instruction.op_begin(), instruction.op_begin() + input_count(&instruction)))
      parts.push_back(shapes.contains(operand) ? shapes[operand]
                                               : number({0, isa<llvm::ConstantFP>(operand) ? nullptr : operand, {}}));
    if (auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) parts.push_back(extract->getIndices()[0]);
    Value* base = is_access(&instruction) ? address_of(&instruction).base : nullptr;
    size_t shape = shapes[&instruction] = number({instruction.getOpcode(), base, std::move(parts)});
    if (isa<llvm::StoreInst>(instruction)) groups[shape].push_back(&instruction);
  }
  std::vector<Series> sorted;
  for (auto& [shape, stores] : groups) {
    std::ranges::sort(stores, {}, [](Value* store) { return address_of(store).offset; });
    sorted.push_back(std::move(stores));
  }
  return sorted;
}

class Loop {
 public:
  // Adds the stores and what they need. If that does not repeat, it gives false and the loop is of no more use.
  bool add(const Series& stores, const std::set<const Value*>& movable) {
    for (std::vector<Series> pending = {stores}; !pending.empty();) {
      Series series = std::move(pending.back());
      pending.pop_back();
      if (llvm::all_equal(series) || is_table(series) || !known_.insert(series).second) continue;
      if (!repeats(series, movable)) return false;
      for (unsigned position = 0; position < input_count(series[0]); ++position)
        pending.push_back(operands_at(series, position));
      body_.push_back(std::move(series));
    }
    return true;
  }

  // An instruction that serves several iterations, or code outside, runs more often than before. That has a bound too.
  bool pays(llvm::BasicBlock& block) const {
    std::set<const Value*> gone;
    for (const Series& series : body_) gone.insert(series.begin(), series.end());
    for (const Instruction& instruction : llvm::reverse(block))
      if (!llvm::all_of(instruction.users(), [&](const Value* user) { return gone.contains(user); }))
        gone.erase(&instruction);
    size_t pointers = llvm::count_if(body_, [](const Series& series) { return is_access(series[0]); });
    return gone.size() > body_.size() + pointers / 2 + loop_overhead && trips() * body_.size() <= 3 * gone.size() / 2;
  }

  void build_before(Instruction& end) {
    std::ranges::sort(body_, [](const Series& a, const Series& b) {
      auto [in_a, in_b] = std::ranges::mismatch(a, b);
      return in_a != a.end() && cast<Instruction>(*in_a)->comesBefore(cast<Instruction>(*in_b));
    });
    llvm::Type* counter = end.getDataLayout().getIntPtrType(end.getContext());
    auto [inside, index] =
        llvm::SplitBlockAndInsertSimpleForLoop(llvm::ConstantInt::get(counter, trips()), end.getIterator());
    llvm::IRBuilder<> builder(inside);
    for (const Series& series : body_) built_[series] = build(builder, series, index);
  }

  // Gives the values that they stored, which may now be dead.
  void erase_stores(llvm::SmallVectorImpl<llvm::WeakTrackingVH>& orphans) const {
    for (const Series& series : body_)
      if (isa<llvm::StoreInst>(series[0]))
        for (Value* store : series) {
          llvm::append_range(orphans, cast<Instruction>(store)->operand_values());
          cast<Instruction>(store)->eraseFromParent();
        }
  }

 private:
  size_t trips() const { return body_.front().size(); }

  static bool repeats(const Series& series, const std::set<const Value*>& movable) {
    if (!llvm::all_of(series, [&](const Value* value) { return movable.contains(value); })) return false;
    auto* first = cast<Instruction>(series[0]);
    for (auto [trip, value] : llvm::enumerate(series)) {
      auto* instruction = cast<Instruction>(value);
      if (!first->isSameOperationAs(instruction) || !first->hasSameSubclassOptionalData(instruction)) return false;
    }
    if (!is_access(first)) return true;
    Address expected = address_of(first);
    return llvm::all_of(series, [&](Value* access) {
      Address found = address_of(access);
      return found.base == expected.base &&
             found.offset == std::exchange(expected.offset, expected.offset + stride_of(series));
    });
  }

  static Value* load_constant(llvm::IRBuilder<>& builder, const Series& constants, Value* index) {
    llvm::Type* type = constants[0]->getType();
    Value* table = float_table(*builder.GetInsertBlock()->getModule(), constants);
    return builder.CreateLoad(type, builder.CreateGEP(type, table, index));
  }

  Value* build(llvm::IRBuilder<>& builder, const Series& series, Value* index) {
    Instruction* copy = cast<Instruction>(series[0])->clone();
    copy->dropUnknownNonDebugMetadata();
    for (unsigned position = 0; position < input_count(copy); ++position) {
      Series operands = operands_at(series, position);
      if (llvm::all_equal(operands)) continue;
      Value*& operand = built_[operands];
      if (operand == nullptr) operand = load_constant(builder, operands, index);
      copy->setOperand(position, operand);
    }
    if (is_access(copy)) {
      auto bytes = [&](int64_t count) { return llvm::ConstantInt::getSigned(index->getType(), count); };
      auto [base, offset] = address_of(series[0]);
      Value* row = builder.CreatePtrAdd(base, builder.CreateMul(index, bytes(stride_of(series))));
      copy->setOperand(input_count(copy), builder.CreatePtrAdd(row, bytes(offset)));
    }
    return builder.Insert(copy);
  }

  std::vector<Series> body_;
  std::set<Series> known_;
  std::map<Series, Value*> built_;
};

// Deals the stores out into as few series as repeat, or none.
std::vector<Series> deal(const Series& stores, const std::set<const Value*>& movable) {
  for (size_t count = 1; count <= std::min(most_interleaved, stores.size() / 2); ++count) {
    if (stores.size() % count != 0) continue;
    std::vector<Series> dealt(count);
    for (auto [position, store] : llvm::enumerate(stores)) dealt[position % count].push_back(store);
    if (llvm::all_of(dealt, [&](const Series& series) { return Loop().add(series, movable); })) return dealt;
  }
  return {};
}

std::vector<Loop> plan_loops(llvm::BasicBlock& block, llvm::AAResults& aliases) {
  std::set<const Value*> movable = find_movable(block, aliases);
  std::map<size_t, Loop> by_trips;
  for (const Series& stores : group_by_shape(block, movable))
    for (const Series& series : deal(stores, movable)) by_trips[series.size()].add(series, movable);
  std::vector<Loop> loops;
  llvm::copy_if(llvm::make_second_range(by_trips), std::back_inserter(loops),
                [&](const Loop& loop) { return loop.pays(block); });
  return loops;
}

}  // namespace

void roll_repeats(llvm::Function& function, llvm::AAResults& aliases) {
  // `aliases` knows only the blocks that there are now, so all is planned first.
  std::vector<std::pair<Loop, Instruction*>> loops;
  for (llvm::BasicBlock& block : function)
    if (block.size() > 2 * loop_overhead)
      for (Loop& loop : plan_loops(block, aliases)) loops.emplace_back(std::move(loop), block.getTerminator());
  llvm::SmallVector<llvm::WeakTrackingVH> orphans;
  for (auto& [loop, end] : loops) {
    loop.build_before(*end);
    loop.erase_stores(orphans);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(orphans);
}

}  // namespace scalyc::emit_llvm
