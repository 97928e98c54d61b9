#include "dense_blocks.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include "prepare.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/ir/affine.h"
#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// These decide how derivatives round, so they are fixed.
constexpr size_t widest_side = 32;
constexpr int64_t least_work_per_number = 128;
constexpr int64_t most_work = int64_t{1} << 40;

using Instructions = llvm::SetVector<const Instruction*>;

void for_each_within(const Function& function, const Instruction& top,
                     llvm::function_ref<void(const Instruction&)> visit) {
  visit(top);
  for (RegionId region : top.regions) function.walk(region, visit);
}

void for_each_use(const Function& function, const Instruction& instruction, llvm::function_ref<void(ValueId)> visit) {
  llvm::for_each(instruction.operands, visit);
  for (RegionId region : instruction.regions) llvm::for_each(function[region].results, visit);
}

bool is_pure(const Module& module, const Instruction& instruction) {
  if (instruction.op == Op::Call) return module[instruction.callee()].is_pure;
  return instruction.op != Op::Alloc && instruction.regions.empty() && info(instruction.op).effect <= Effect::Guarded;
}

// In instructions that run.
int64_t work_of(const Function& function, const Instruction& instruction) {
  int64_t once = 1;
  for (RegionId region : instruction.regions)
    for (InstructionId id : function[region].body) once = std::min(once + work_of(function, function[id]), most_work);
  if (instruction.op != Op::For) return once;
  auto trips =
      exact_range(Op::Subtract, function[instruction.operands[1]].range, function[instruction.operands[0]].range);
  return trips && trips->high < most_work / once ? once * std::max<int64_t>(trips->high, 0) : most_work;
}

// The instructions of one region that share its buffers, and what must move with them or stay behind them.
class Block {
 public:
  Block(const Module& module, const Function& function, const analysis::Aliases& aliases, RegionId region,
        Instructions own)
      : members(std::move(own)), module_(module), function_(function), aliases_(aliases) {
    for (InstructionId id : function[region].body)
      if (!span_.empty() || members.contains(&function[id])) span_.push_back(&function[id]);
    while (!members.contains(span_.back())) span_.pop_back();
  }

  bool is_worth_outlining() {
    int64_t work = 0;
    for (const Instruction* member : members) work += work_of(function_, *member);
    if (work < 2 * least_work_per_number || !sort_others() || !find_inputs()) return false;
    find_outputs();
    return inputs.size() <= widest_side && outputs.size() <= widest_side && !outputs.empty() &&
           work >= least_work_per_number * static_cast<int64_t>(inputs.size() + outputs.size()) &&
           llvm::all_of(outputs, [&](ValueId output) { return function_.type(output).is_float(); });
  }

  const Instruction* last() const { return span_.back(); }
  llvm::ArrayRef<const Instruction*> span() const { return span_; }

  Instructions members;
  Instructions later;    // they come after the call
  Instructions earlier;  // within members, but they need nothing of them
  llvm::SetVector<ValueId> inputs;
  llvm::SetVector<ValueId> outputs;

 private:
  bool uses_any(const Instruction& top, const llvm::DenseSet<ValueId>& values) const {
    bool found = false;
    for_each_within(function_, top, [&](const Instruction& part) {
      for_each_use(function_, part, [&](ValueId value) { found |= values.contains(value); });
    });
    return found;
  }

  // What lies between members joins them if it both needs and serves them.
  bool sort_others() {
    llvm::DenseSet<ValueId> derived;
    for (const Instruction* top : span_) {
      bool is_dependent = members.contains(top) || uses_any(*top, derived);
      if (!is_dependent && (is_pure(module_, *top) || !has_later_effect_)) continue;
      derived.insert_range(top->results);
      if (members.contains(top)) continue;
      later.insert(top);
      has_later_effect_ |= !is_pure(module_, *top);
    }
    llvm::DenseSet<ValueId> needed;
    for (const Instruction* top : llvm::reverse(span_)) {
      if (later.contains(top) && llvm::any_of(top->results, [&](ValueId result) { return needed.contains(result); })) {
        if (!is_pure(module_, *top)) return false;
        members.insert(top);
      }
      if (members.contains(top))
        for_each_within(function_, *top, [&](const Instruction& part) {
          for_each_use(function_, part, [&](ValueId value) { needed.insert(value); });
        });
    }
    later.remove_if([&](const Instruction* top) { return members.contains(top); });
    return true;
  }

  bool is_constant_buffer(ValueId buffer) const {
    ValueSpan parameters = function_.parameters();
    return function_[buffer].kind == Value::Kind::Table ||
           llvm::is_contained(parameters.drop_front().drop_back(), buffer);
  }

  bool can_run_earlier(const Instruction& part) const {
    if (llvm::any_of(part.operands, [&](ValueId operand) { return inside_.contains(operand); })) return false;
    if (part.op == Op::Load) return !has_later_effect_ || !aliases_.find_write(aliases_.roots(part.operands[0])[0]);
    return is_pure(module_, part) && (part.op == Op::Call || info(part.op).effect == Effect::None);
  }

  bool can_be_inside(const Instruction& part) const {
    if (part.op == Op::Store || part.op == Op::Copy) return inside_.contains(part.operands[0]);
    if (part.op == Op::Call) return module_[part.callee()].is_pure && !is_dense_block(module_[part.callee()]);
    return part.op != Op::Check && part.op != Op::Repeat;
  }

  bool find_inputs() {
    bool is_possible = true;
    Instructions parts;
    for (const Instruction* top : span_)
      if (members.contains(top))
        for_each_within(function_, *top, [&](const Instruction& part) {
          if (&part != top && can_run_earlier(part)) {
            earlier.insert(&part);
            return;
          }
          parts.insert(&part);
          inside_.insert_range(part.results);
          for (RegionId region : part.regions) inside_.insert_range(function_[region].parameters);
          is_possible &= can_be_inside(part);
        });
    for (const Instruction* part : parts)
      for_each_use(function_, *part, [&](ValueId value) {
        if (inside_.contains(value) || function_[value].kind >= Value::Kind::Constant) return;
        inputs.insert(value);
        is_possible &= function_.type(value).is_float() || is_constant_buffer(value);
      });
    return is_possible;
  }

  void find_outputs() {
    llvm::DenseSet<const Instruction*> within;
    for (const Instruction* member : members)
      for_each_within(function_, *member, [&](const Instruction& part) { within.insert(&part); });
    auto note = [&](ValueId value) {
      if (inside_.contains(value)) outputs.insert(value);
    };
    function_.walk([&](const Instruction& user) {
      if (!within.contains(&user)) for_each_use(function_, user, note);
    });
  }

  const Module& module_;
  const Function& function_;
  const analysis::Aliases& aliases_;
  std::vector<const Instruction*> span_;  // from the first member to the last
  llvm::DenseSet<ValueId> inside_;
  bool has_later_effect_ = false;
};

class BlockCopier : public transform::Rewriter {
 public:
  BlockCopier(const Function& from, Builder& into, const Block& block) : Rewriter(from, into), block_(block) {}

  void rewrite_function() override {
    for (ValueId input : block_.inputs) bind(input, builder.parameter(source.type(input)));
    for (const Instruction* top : block_.span())
      if (block_.members.contains(top)) {
        enter(*top);
        copy(*top);
      }
    builder.finish(map(block_.outputs.getArrayRef()));
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (!block_.earlier.contains(&instruction)) copy(instruction);
  }

  const Block& block_;
};

class BlockCaller : public transform::Rewriter {
 public:
  BlockCaller(const Function& from, Builder& into, const Block& block, FunctionId callee)
      : Rewriter(from, into), block_(block), callee_(callee) {}

 private:
  void copy_here(const Instruction& instruction) {
    enter(instruction);
    copy(instruction);
  }

  void rewrite(const Instruction& instruction) override {
    if (!block_.members.contains(&instruction)) {
      if (!block_.later.contains(&instruction)) copy(instruction);
      return;
    }
    for_each_within(source, instruction, [&](const Instruction& part) {
      if (block_.earlier.contains(&part)) copy_here(part);
    });
    if (&instruction != block_.last()) return;
    bind(block_.outputs.getArrayRef(), builder.call(callee_, map(block_.inputs.getArrayRef())));
    for (const Instruction* later : block_.later) copy_here(*later);
  }

  const Block& block_;
  FunctionId callee_;
};

// Each group has a loop, and all that shares a buffer of the region with it.
std::vector<Instructions> find_groups(const Function& function, const analysis::Aliases& aliases, RegionId region) {
  llvm::EquivalenceClasses<const Instruction*> classes;
  for (InstructionId id : function[region].body) {
    const Instruction& top = function[id];
    classes.insert(&top);
    for_each_within(function, top, [&](const Instruction& part) {
      for_each_use(function, part, [&](ValueId value) {
        for (ValueId root : function.type(value).is_buffer ? aliases.roots(value) : ValueSpan())
          if (const Instruction* maker = function.definition(root); maker && maker->parent == region)
            classes.unionSets(maker, &top);
      });
    });
  }
  llvm::MapVector<const Instruction*, Instructions> groups;
  for (InstructionId id : function[region].body)
    if (function[id].op == Op::For) groups.try_emplace(classes.getLeaderValue(&function[id]));
  for (InstructionId id : function[region].body)
    if (auto* group = groups.find(classes.getLeaderValue(&function[id])); group != groups.end())
      group->second.insert(&function[id]);
  return {groups.values().begin(), groups.values().end()};
}

bool outline(Module& module, Function& function, const Block& block) {
  Function body = transform::rebuilt<BlockCopier>(module, function, block);
  try {
    flatten_branches(module, body);
  } catch (const Untraceable&) {
    return false;
  }
  static_cast<Signature&>(body) = {
      .name = std::string(dense_block_name), .result_types = body.result_types, .is_pure = true};

  transform::rebuild<BlockCaller>(module, function, block, module.functions.add(std::move(body)));
  return true;
}

// Inner blocks go first, which leaves the loops around them to be widened.
bool outline_one(Module& module, Function& function) {
  analysis::Summaries summaries(module);
  analysis::Aliases aliases(function, summaries);
  std::vector<RegionId> regions{function.body};
  function.walk([&](const Instruction& control) { llvm::append_range(regions, control.regions); });
  for (RegionId region : llvm::reverse(regions))
    for (Instructions& group : find_groups(function, aliases, region))
      if (Block block(module, function, aliases, region, std::move(group));
          block.is_worth_outlining() && outline(module, function, block))
        return true;
  return false;
}

}  // namespace

void outline_dense_blocks(Module& module, Function& function) {
  constexpr int most_blocks = 64;
  for (int count = 0; count < most_blocks && outline_one(module, function); ++count) continue;
}

}  // namespace scalyc::derive
