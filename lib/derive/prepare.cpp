#include "prepare.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "binding_times.h"
#include "dense_blocks.h"
#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// Enough for the state vector of a large model. It is fixed, since it decides how derivatives round.
constexpr int64_t most_traced_trips = 64;
constexpr int64_t most_trips_in_blocks = 15;

// Runs both sides of a dynamic branch. What has an effect, or could trap, is made harmless on the side not taken.
class BranchFlattener : public transform::Rewriter {
 public:
  BranchFlattener(const Function& from, Builder& into, analysis::Summaries& summaries)
      : Rewriter(from, into),
        summaries_(summaries),
        aliases_(from, summaries),
        times_(from, aliases_),
        taken_(into.boolean(true)) {}

 private:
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
      if (source.type(result).is_buffer) throw Untraceable();
      bind(result, builder.select(condition, a, b));
    }
  }

  bool can_trace(const Instruction& instruction) const {
    ValueSpan in = instruction.operands;
    switch (instruction.op) {
      case Op::For: return !times_.any_dynamic(in.take_front(2));
      case Op::Repeat: return !times_.is_dynamic(source[instruction.regions[0]].results[0]) && !is_speculative();
      case Op::Alloc: return !times_.is_dynamic(in[0]);
      case Op::Load: return source[in[0]].kind == Value::Kind::Table || !times_.is_dynamic(in[1]);
      case Op::Store:
      case Op::View: return !times_.is_dynamic(in[1]);
      case Op::Select: return !source.type(in[1]).is_buffer || !times_.is_dynamic(in[0]);
      case Op::Call: return can_trace_call(instruction);
      default: return true;
    }
  }

  bool can_trace_call(const Instruction& call) const {
    if (is_dense_block(builder.module()[call.callee()])) return true;
    auto is_buffer = [&](ValueId value) { return source.type(value).is_buffer; };
    const analysis::Summary& effects = summaries_[call.callee()];
    return builder.module()[call.callee()].derivative && !effects.calls_external &&
           !(effects.may_fail && is_speculative()) && llvm::none_of(call.operands, is_buffer) &&
           llvm::none_of(call.results, is_buffer);
  }

  bool is_speculative() const { return builder.function().integer(taken_) != 1; }

  void rewrite(const Instruction& instruction) override {
    if (!can_trace(instruction)) throw Untraceable();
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
  ValueId taken_;
};

}  // namespace

void inline_and_simplify(Module& module, Function& function, int64_t max_trips) {
  transform::inline_calls(module, function, [&](FunctionId id) {
    return !module[id].derivative && !module[id].is_recursive && module[id].linkage == Linkage::Internal;
  });
  // A sweep keeps the order of a loop for a GPU, but not what lets a block of threads share it.
  for (Instruction& instruction : function.instructions) instruction.flags.gpu = false;
  transform::simplify(module, function, max_trips);
  transform::expand_copies(module, function);
}

void flatten_branches(Module& module, Function& function) {
  analysis::Summaries summaries(module);
  transform::rebuild<BranchFlattener>(module, function, summaries);
}

void prepare_to_trace(Module& module, Function& function, Blocks blocks) {
  inline_and_simplify(module, function, most_trips_in_blocks);
  if (blocks == Blocks::Outline) outline_dense_blocks(module, function);
  transform::simplify(module, function, most_traced_trips);
  flatten_branches(module, function);
}

void forbid_writes_to_arguments(const Module& module, FunctionId function, Span request) {
  analysis::Summaries summaries(module);
  for (std::optional<LocationId> write : summaries[function].parameter_writes)
    if (write)
      fail_derivative(module, {.location = *write}, request,
                      "a function that is differentiated cannot write to its arguments, or to what it captures",
                      "write to a copy(...) of it");
}

void fail_derivative(const Module& module, const Instruction& instruction, Span request, std::string_view message,
                     std::string_view hint) {
  Span span = module.span_of(instruction);
  throw ModelError(error(ErrorKind::Type, span.file ? span : request, std::string(message))
                       .hint(std::string(hint))
                       .note(request, "the derivative is taken here"));
}

}  // namespace scalyc::derive
