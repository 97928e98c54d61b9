#include "stages.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "scalyc/ir/affine.h"
#include "scalyc/transform/rewriter.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// What a stage has stored and loaded so far.
class StageAccesses {
 public:
  StageAccesses(const Function& function, const analysis::Aliases& aliases) : function_(function), aliases_(aliases) {}

  void add(const Instruction& store) {
    Affine index = affine_form(function_, store.operands[1]);
    rows_[{store.operands[0], index.terms}][index.constant] = store.operands[2];
  }

  // What the load reads: a stored value, or none if no store can matter. Nothing if that depends on the iteration.
  std::optional<ValueId> find(const Instruction& load) const {
    Affine index = affine_form(function_, load.operands[1]);
    ValueId found;
    for (const auto& [key, row] : rows_) {
      if (!aliases_.may_alias(key.first, load.operands[0])) continue;
      if (key.first != load.operands[0] || key.second != index.terms) return std::nullopt;
      if (auto stored = row.find(index.constant); stored != row.end()) found = stored->second;
    }
    return found;
  }

  // Of the same element, if this is not the first. Two inputs for one element would multiply the kernel's entries.
  ValueId earlier_load(const Instruction& load) {
    Affine index = affine_form(function_, load.operands[1]);
    auto [first, is_new] = loads_[{load.operands[0], index.terms}].try_emplace(index.constant, load.result());
    return is_new ? ValueId() : first->second;
  }

  void clear() {
    rows_.clear();
    loads_.clear();
  }

 private:
  using Rows = std::map<std::pair<ValueId, llvm::SmallVector<Affine::Term, 2>>, std::map<int64_t, ValueId>>;

  const Function& function_;
  const analysis::Aliases& aliases_;
  Rows rows_;
  Rows loads_;
};

class KernelBuilder : public transform::Rewriter {
 public:
  KernelBuilder(const Function& from, Builder& into, Rewriter& shared) : Rewriter(from, into, &shared) {}

  void build(Stage& stage, llvm::ArrayRef<const Instruction*> arithmetic,
             const llvm::DenseSet<ValueId>& is_used_elsewhere) {
    llvm::DenseMap<ValueId, ValueId> forwarded(stage.forwarded.begin(), stage.forwarded.end());
    llvm::DenseSet<ValueId> available;
    Values results;
    for (const Instruction* instruction : arithmetic) {
      Values operands;
      for (ValueId operand : instruction->operands) {
        while (forwarded.contains(operand)) operand = forwarded[operand];
        if (source[operand].kind < Value::Kind::Constant && available.insert(operand).second) {
          stage.inputs.push_back(operand);
          bind(operand, builder.parameter(source.type(operand)));
        }
        operands.push_back(map(operand));
      }
      enter(*instruction);
      bind(instruction->results, copy(*instruction, operands));
      available.insert_range(instruction->results);
      for (ValueId result : instruction->results)
        if (is_used_elsewhere.contains(result)) {
          stage.outputs.push_back(result);
          results.push_back(map(result));
        }
    }
    builder.finish(results);
  }
};

class Cutter {
 public:
  Cutter(Module& module, const Function& function, Dataflow& dataflow)
      : module_(module),
        function_(function),
        dataflow_(dataflow),
        summaries_(module),
        aliases_(function, summaries_),
        times_(function, aliases_),
        stages_(function.regions.size()) {}

  Stages run() {
    cut(function_.body);
    Function unused;
    Builder unused_builder(module_, unused);
    transform::Rewriter shared(function_, unused_builder);
    for (const auto& [place, arithmetic] : arithmetic_) {
      Stage& stage = stages_[place.first][place.second];
      stage.kernel = dataflow_.kernels.add({});
      Builder builder(module_, dataflow_.kernels[stage.kernel].function);
      KernelBuilder(function_, builder, shared).build(stage, arithmetic, used_elsewhere_);
    }
    return std::move(stages_);
  }

 private:
  using Place = std::pair<RegionId, size_t>;

  bool is_arithmetic(const Instruction& instruction) const {
    if (instruction.op == Op::Load) return times_.is_dynamic(instruction.operands[1]);
    return instruction.op == Op::Call ||
           (instruction.op != Op::Store && instruction.regions.empty() && times_.any_dynamic(instruction.operands));
  }

  void cut(RegionId region) {
    std::vector<Stage>& stages = stages_[region];
    StageAccesses pending(function_, aliases_);
    auto start_stage = [&] {
      stages.emplace_back();
      pending.clear();
    };
    start_stage();
    for (InstructionId id : function_[region].body) {
      const Instruction& instruction = function_[id];
      Place place{region, stages.size() - 1};
      if (is_arithmetic(instruction)) {
        arithmetic_[place].push_back(&instruction);
        for (ValueId operand : instruction.operands)
          if (auto home = homes_.find(operand); home != homes_.end() && home->second != place)
            used_elsewhere_.insert(operand);
        for (ValueId result : instruction.results) homes_[result] = place;
        continue;
      }
      used_elsewhere_.insert_range(instruction.operands);
      if (!instruction.regions.empty()) {
        stages.back().control = &instruction;
        for (RegionId inner : instruction.regions) cut(inner);
        start_stage();
      } else if (instruction.op == Op::Store && times_.holds_dynamic(instruction.operands[0])) {
        stages.back().stores.push_back(&instruction);
        pending.add(instruction);
      } else {
        std::optional<ValueId> stored = instruction.op == Op::Load ? pending.find(instruction) : ValueId();
        if (!stored) start_stage();
        ValueId same = stored.value_or(ValueId());
        if (!same && instruction.op == Op::Load && times_.holds_dynamic(instruction.operands[0]))
          same = pending.earlier_load(instruction);
        if (same)
          stages.back().forwarded.emplace_back(instruction.result(), same);
        else
          stages.back().steps.push_back(&instruction);
      }
    }
    used_elsewhere_.insert_range(function_[region].results);
  }

  Module& module_;
  const Function& function_;
  Dataflow& dataflow_;
  analysis::Summaries summaries_;
  analysis::Aliases aliases_;
  BindingTimes times_;
  Stages stages_;
  std::map<Place, std::vector<const Instruction*>> arithmetic_;
  llvm::DenseMap<ValueId, Place> homes_;
  llvm::DenseSet<ValueId> used_elsewhere_;
};

}  // namespace

Stages cut_into_stages(Module& module, const Function& function, Dataflow& dataflow) {
  return Cutter(module, function, dataflow).run();
}

}  // namespace scalyc::derive
