#include "prepare.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "binding_times.h"
#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// Enough for the state vector of a large model. It is fixed, since it decides how derivatives round.
constexpr int64_t max_trips = 64;

// Runs both sides of a dynamic branch. What has an effect, or could trap, is made harmless on the side not taken.
class BranchFlattener : public transform::Rewriter {
 public:
  BranchFlattener(const Function& from, Builder& into, analysis::Summaries& summaries, Span request)
      : Rewriter(from, into),
        summaries_(summaries),
        aliases_(from, summaries),
        times_(from, aliases_),
        request_(request),
        taken_(into.boolean(true)) {}

 private:
  [[noreturn]] void fail(const Instruction& instruction, std::string_view what) const {
    fail_untraceable(builder.module(), instruction, request_, what);
  }

  void flatten(const Instruction& branch) {
    ValueId condition = map(branch.operands[0]);
    auto arm = [&](size_t which, ValueId holds) {
      llvm::SaveAndRestore taken(taken_, builder.both(taken_, holds));
      return rewrite_region(branch.regions[which], {});
    };
    Values if_true = arm(0, condition);
    Values if_false = arm(1, builder.invert(condition));
    enter(branch);
    for (auto [result, a, b] : llvm::zip_equal(branch.results, if_true, if_false)) {
      if (source.type(result).is_buffer) fail(branch, "a tensor that is chosen at run time and also written to");
      bind(result, builder.select(condition, a, b));
    }
  }

  void reject_untraceable(const Instruction& instruction) const {
    ValueSpan in = instruction.operands;
    if ((instruction.op == Op::For && times_.any_dynamic(in.take_front(2))) ||
        (instruction.op == Op::Repeat &&
         (times_.is_dynamic(source[instruction.regions[0]].results[0]) || is_speculative())))
      fail(instruction, "a loop whose length depends on the arguments");
    if (instruction.op == Op::Alloc && times_.is_dynamic(in[0]))
      fail(instruction, "a tensor whose size depends on the arguments");
    bool reads_table = instruction.op == Op::Load && source[in[0]].kind == Value::Kind::Table;
    if ((instruction.op == Op::Load || instruction.op == Op::Store || instruction.op == Op::View) && !reads_table &&
        times_.is_dynamic(in[1]))
      fail(instruction, "an index that depends on the arguments, unless it is into a constant");
    if (instruction.op != Op::Call) return;
    const Function& callee = builder.module()[instruction.callee()];
    const analysis::Summary& effects = summaries_[instruction.callee()];
    if (effects.calls_external) fail(instruction, "print, arg or clock");
    if (callee.is_recursive && !callee.derivative)
      fail(instruction, "recursion to a depth that is not known at compile time");
    if (effects.may_fail && is_speculative())
      fail(instruction, "a branch that guards a function with a @derivative, if that function can fail");
  }

  bool is_speculative() const { return builder.function().integer(taken_) != 1; }

  void rewrite(const Instruction& instruction) override {
    reject_untraceable(instruction);
    if (instruction.op == Op::If && times_.is_dynamic(instruction.operands[0])) {
      flatten(instruction);
      return;
    }
    if (!instruction.regions.empty() || !is_speculative()) {
      copy(instruction);
      return;
    }
    Values in = map(instruction.operands);
    auto guard = [&](size_t operand, ValueId otherwise) {
      if (times_.is_dynamic(instruction.operands[operand]))
        in[operand] = builder.select(taken_, in[operand], otherwise);
    };
    switch (instruction.op) {
      case Op::Store: in[2] = builder.select(taken_, in[2], builder.load(in[0], in[1])); break;
      case Op::Check: in[0] = builder.either(builder.invert(taken_), in[0]); break;
      case Op::Load: guard(1, builder.integer(0)); break;
      case Op::Quotient:
      case Op::Remainder:
        if (times_.any_dynamic(instruction.operands)) in[1] = builder.select(taken_, in[1], builder.integer(1));
        break;
      case Op::Convert:
        if (builder.type(in[0]).is_float() && !source.type(instruction.result()).is_float())
          guard(0, builder.zero(builder.type(in[0])));
        break;
      default: break;
    }
    bind(instruction.results, copy(instruction, in));
  }

  analysis::Summaries& summaries_;
  analysis::Aliases aliases_;
  BindingTimes times_;
  Span request_;
  ValueId taken_;
};

}  // namespace

void fail_untraceable(const Module& module, const Instruction& instruction, Span request, std::string_view what) {
  Span span = module.span_of(instruction);
  throw ModelError(error(ErrorKind::Type, span.file ? span : request,
                         fmt::format("this version cannot take a sparse derivative through {}", what))
                       .note(request, "the derivative is taken here"));
}

void prepare(Module& module, Function& function, Span request) {
  transform::inline_calls(module, function, [&](FunctionId id) {
    return !module[id].derivative && !module[id].is_recursive && module[id].linkage == Linkage::Internal;
  });
  transform::simplify(module, function, max_trips);
  transform::expand_copies(module, function);
  analysis::Summaries summaries(module);
  transform::rebuild<BranchFlattener>(module, function, summaries, request);
}

}  // namespace scalyc::derive
