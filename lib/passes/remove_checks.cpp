// A check goes if the bounds of its loop show that it holds. Where that depends on values that are known before the
// loop, one test chooses between the loop without such checks and the loop as it was.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "functions.h"
#include "loop_tests.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;
using namespace analysis;

namespace {

constexpr size_t most_copied_instructions = 1500;
// Deeper nests would be analysed too many times over.
constexpr int most_levels = 8;
constexpr int64_t largest_proven_value = int64_t{1} << 62;

struct Proofs {
  llvm::DenseSet<std::pair<const Instruction*, ValueId>> conditions;  // parts of a check's condition that hold
  llvm::DenseMap<ValueId, ValueId> indices;                           // that are not counted from the end

  size_t count() const { return conditions.size() + indices.size(); }
};

// The index, if the instruction adds a size to it when it is negative.
ValueId wrapped_index(const Function& function, const Instruction& select) {
  const Instruction* test = select.op == Op::Select ? function.definition(select.operands[0], Op::Less) : nullptr;
  bool wraps = test && test->operands[0] == select.operands[2] && function.integer(test->operands[1]) == 0 &&
               function.type(select.result()) == Scalar::I64 && !function.integer(select.operands[1]);
  return wraps ? select.operands[2] : ValueId();
}

class Prover {
 public:
  Prover(const Function& function, const Order& order, const Instruction& loop, const Proofs& known, bool may_assume)
      : function_(function),
        known_(known),
        equal_(known.indices),
        bounds_(function, order, loop, equal_),
        may_assume_(may_assume) {
    function.walk(loop.regions[0], [&](const Instruction& instruction) {
      if (instruction.op == Op::Check) prove_parts(instruction, instruction.operands[0]);
      ValueId index = wrapped_index(function, instruction);
      if (index && !equal_.contains(instruction.result()) && accept(prove_closely(bounds_.expand(index), instruction)))
        equal_[instruction.result()] = proofs.indices[instruction.result()] = index;
    });
  }

  Proofs proofs;
  Premises premises;

 private:
  bool accept(const Premises& needed) {
    if (!(may_assume_ ? needed.is_possible() : needed.is_certain())) return false;
    premises.add(function_, needed);
    return true;
  }

  // A test that often failed would cost the loop all else that it gains.
  Premises prove_closely(const Polynomial& slack, const Instruction& at) {
    Premises needed = bounds_.prove(slack, at);
    return bounds_.has_bounded_data() && !needed.is_certain() ? Premises::never() : needed;
  }

  Premises prove_fits(const Instruction& test, const Instruction& check) {
    Polynomial a = bounds_.expand(test.operands[0]);
    Polynomial b = bounds_.expand(test.operands[1]) * (test.op == Op::SubtractOverflows ? -1 : 1);
    bool is_product = test.op == Op::MultiplyOverflows;
    Polynomial result = is_product ? a * b : a + b;
    Premises needed;
    if (is_product || b.range(function_).high > 0)
      needed.add(function_, bounds_.prove(largest_proven_value - result, check));
    if (is_product || b.range(function_).low < 0)
      needed.add(function_, bounds_.prove(largest_proven_value + result, check));
    return needed;
  }

  Premises prove(const Instruction& test, const Instruction& check) {
    if (test.op == Op::Not) {
      const Instruction* overflow = function_.definition(test.operands[0]);
      bool is_overflow = overflow && overflow->op >= Op::AddOverflows && overflow->op <= Op::MultiplyOverflows;
      return is_overflow ? prove_fits(*overflow, check) : Premises::never();
    }
    if (test.op == Op::Equal && function_.type(test.operands[0]) == Scalar::I64)
      return Premises(bounds_.expand(test.operands[0]) == bounds_.expand(test.operands[1]));
    std::optional<Polynomial> slack = bounds_.slack_of(test.result());
    return slack ? prove_closely(*slack, check) : Premises::never();
  }

  void prove_parts(const Instruction& check, ValueId condition) {
    const Instruction* test = function_.definition(condition);
    if (!test || known_.conditions.contains({&check, condition})) return;
    if (test->op == Op::And)
      for (ValueId part : test->operands) prove_parts(check, part);
    else if (accept(prove(*test, check)))
      proofs.conditions.insert({&check, condition});
  }

  const Function& function_;
  const Proofs& known_;
  llvm::DenseMap<ValueId, ValueId> equal_;
  LoopBounds bounds_;
  bool may_assume_;
};

class CheckRemover : public transform::Rewriter {
 public:
  CheckRemover(const Function& from, Builder& into, const Options& options)
      : Rewriter(from, into), options_(options), order_(from) {}

 private:
  ValueId unproven(const Instruction& check, ValueId condition) {
    if (known_.conditions.contains({&check, condition})) return builder.boolean(true);
    const Instruction* both = source.definition(condition, Op::And);
    if (!both) return map(condition);
    ValueId first = unproven(check, both->operands[0]);
    return builder.both(first, unproven(check, both->operands[1]));
  }

  // A copy of the loop is not worth making for a few checks, if those within it will need their own.
  bool is_worth_copying(const Instruction& loop, const Proofs& proofs) const {
    size_t within = 0;
    for (InstructionId id : source[loop.regions[0]].body)
      if (source[id].is_loop()) within += Prover(source, order_, source[id], known_, true).proofs.count();
    return 2 * proofs.count() >= within;
  }

  Values copy_with(const Instruction& loop, const Proofs& proofs, int levels) {
    Proofs all = known_;
    all.conditions.insert_range(proofs.conditions);
    all.indices.insert_range(proofs.indices);
    llvm::SaveAndRestore known(known_, std::move(all));
    llvm::SaveAndRestore left(levels_left_, levels);
    enter(loop);
    copy(loop);
    return map(loop.results);
  }

  void rewrite_loop(const Instruction& loop) {
    size_t size = size_of(source, loop.regions[0]);
    // Threads find a chunk only directly within its loop.
    bool may_copy = options_.effort == Effort::Speed && (!loop.flags.chunk || loop.flags.parallel) &&
                    size <= most_copied_instructions;
    std::optional<Prover> prover(std::in_place, source, order_, loop, known_, may_copy);
    if (!prover->premises.is_certain() && !is_worth_copying(loop, prover->proofs))
      prover.emplace(source, order_, loop, known_, false);
    if (!prover->premises.is_certain())
      remark(builder.module(), options_, loop, "checks hoisted: one test before the loop chooses a copy without them");
    ValueId holds = LoopTests(builder, [&](ValueId value) { return map(value); }).holds(prover->premises);
    bind(loop.results, builder.branch(
                           builder.invert(holds), [&] { return copy_with(loop, Proofs(), 0); },
                           [&] { return copy_with(loop, prover->proofs, levels_left_ - 1); }, {.unlikely = true}));
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.is_loop() && levels_left_ > 0) {
      rewrite_loop(instruction);
    } else if (instruction.op == Op::Check) {
      Values operands = map(instruction.operands);
      operands[0] = unproven(instruction, instruction.operands[0]);
      copy(instruction, operands);
    } else if (instruction.op == Op::Select && known_.indices.contains(instruction.result())) {
      bind(instruction.result(), map(instruction.operands[2]));
    } else {
      copy(instruction);
    }
  }

  const Options& options_;
  Order order_;
  Proofs known_;
  int levels_left_ = most_levels;
};

}  // namespace

void remove_checks(Module& module, const Options& options) {
  if (options.effort == Effort::None) return;
  for (FunctionId id : bodies(module)) {
    Function& function = module[id];
    if (function.is_pure || !any_instruction(function, [&](const Instruction& instruction) {
          return instruction.op == Op::Check || wrapped_index(function, instruction);
        }))
      continue;
    transform::rebuild<CheckRemover>(module, function, options);
    transform::remove_dead_code(module, function);
  }
}

}  // namespace scalyc::passes
