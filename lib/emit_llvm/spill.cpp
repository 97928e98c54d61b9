#include "spill.h"

#include <llvm/IR/IRBuilder.h>

#include <deque>
#include <map>

namespace scalyc::emit_llvm {
namespace {

constexpr size_t never = SIZE_MAX;

struct Lifetime {
  llvm::Instruction* definition;
  llvm::SmallVector<size_t, 4> uses;  // positions, the last first
  size_t eviction = never;            // the first
  llvm::Value* copy = nullptr;        // that is in a register
  llvm::SmallVector<llvm::LoadInst*, 2> reloads;
  size_t last_reload = 0;

  size_t next_use() const { return uses.empty() ? never : uses.back(); }
};

// Spills and reloads are volatile, so that LLVM neither merges nor moves them.
class Spiller {
 public:
  Spiller(llvm::BasicBlock& block, unsigned registers, const SteadyLoads& steady)
      : block_(block), capacity_(registers), steady_(steady) {
    for (llvm::Instruction& instruction : block) order_.push_back(&instruction);
    auto is_local = [&](const llvm::User* user) {
      return llvm::cast<llvm::Instruction>(user)->getParent() == &block && !llvm::isa<llvm::PHINode>(user);
    };
    for (llvm::Instruction* instruction : order_)
      if (takes_register(*instruction) && llvm::all_of(instruction->users(), is_local))
        by_value_[instruction] = &lifetimes_.emplace_back(Lifetime{instruction});
    for (size_t position = order_.size(); position-- > 0;)
      for (llvm::Value* operand : order_[position]->operands())
        if (Lifetime* used = by_value_.lookup(operand); used && used->next_use() != position)
          used->uses.push_back(position);
  }

  void run() {
    for (auto [position, instruction] : llvm::enumerate(order_)) {
      llvm::SmallVector<Lifetime*, 3> used;
      for (llvm::Use& operand : instruction->operands())
        if (Lifetime* value = by_value_.lookup(operand)) {
          if (!value->copy) reload(*value, position);
          operand = value->copy;
          used.push_back(value);
        }
      for (Lifetime* value : used)
        if (value->next_use() == position) value->uses.pop_back();
      if (Lifetime* made = by_value_.lookup(instruction); made && !steady_.contains(instruction))
        resident_.emplace_back(made)->copy = instruction;
      std::erase_if(resident_, [](const Lifetime* value) { return value->uses.empty(); });
      while (resident_.size() > capacity_) {
        auto furthest = std::ranges::max_element(resident_, {}, &Lifetime::next_use);
        evict(**furthest, position);
        resident_.erase(furthest);
      }
    }
    assign_slots();
  }

 private:
  static bool takes_register(const llvm::Instruction& instruction) {
    return instruction.getType()->isFPOrFPVectorTy() && !llvm::isa<llvm::PHINode>(instruction);
  }

  void evict(Lifetime& value, size_t position) {
    value.copy = nullptr;
    if (value.eviction != never || steady_.contains(value.definition)) return;
    value.eviction = position;
    spilt_.push_back(&value);
  }

  void reload(Lifetime& value, size_t position) {
    llvm::IRBuilder<> builder(order_[position]);
    resident_.push_back(&value);
    if (steady_.contains(value.definition)) {
      value.copy = builder.Insert(value.definition->clone());
      llvm::cast<llvm::LoadInst>(value.copy)->setVolatile(true);
      return;
    }
    value.copy = value.reloads.emplace_back(
        builder.CreateLoad(value.definition->getType(), llvm::PoisonValue::get(builder.getPtrTy()), true));
    value.last_reload = position;
  }

  void assign_slots() {
    using Slot = std::pair<size_t, llvm::AllocaInst*>;  // and from when it is free
    auto frees_later = [](const Slot& a, const Slot& b) { return a.first > b.first; };
    struct Slots {
      std::vector<Slot> taken;
      std::vector<llvm::AllocaInst*> free;
    };
    std::map<llvm::Type*, Slots> by_type;
    llvm::BasicBlock& entry = block_.getParent()->getEntryBlock();
    for (const Lifetime& value : llvm::make_pointee_range(spilt_)) {
      auto& [taken, free] = by_type[value.definition->getType()];
      for (; !taken.empty() && taken.front().first <= value.eviction; taken.pop_back()) {
        std::ranges::pop_heap(taken, frees_later);
        free.push_back(taken.back().second);
      }
      if (free.empty())
        free.push_back(llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(value.definition->getType()));
      llvm::AllocaInst* slot = taken.emplace_back(value.last_reload, free.back()).second;
      free.pop_back();
      std::ranges::push_heap(taken, frees_later);
      llvm::IRBuilder<>(order_[value.eviction]->getNextNode()).CreateStore(value.definition, slot, true);
      for (llvm::LoadInst* load : value.reloads) load->setOperand(0, slot);
    }
  }

  llvm::BasicBlock& block_;
  size_t capacity_;
  const SteadyLoads& steady_;
  std::vector<llvm::Instruction*> order_;
  std::deque<Lifetime> lifetimes_;
  llvm::DenseMap<const llvm::Value*, Lifetime*> by_value_;
  std::vector<Lifetime*> resident_;
  std::vector<Lifetime*> spilt_;  // in order
};

}  // namespace

void spill_floats(llvm::BasicBlock& block, unsigned registers, const SteadyLoads& steady) {
  Spiller(block, registers, steady).run();
}

}  // namespace scalyc::emit_llvm
