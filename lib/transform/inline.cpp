#include "scalyc/transform/rewriter.h"
#include "scalyc/transform/transform.h"

namespace scalyc::transform {
namespace {

using namespace ir;
using Chooser = llvm::function_ref<bool(FunctionId)>;

class Inliner : public Rewriter {
 public:
  Inliner(const Function& from, Builder& into, Chooser chosen, LocationId call = {}, Blame blame = Blame::Callee)
      : Rewriter(from, into), chosen_(chosen), call_(call), blame_(blame) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::Check && blame_ == Blame::Caller && call_) {
      Module& module = builder.module();
      builder.check(map(instruction.operands[0]), [&] {
        Failure failure = module.failures[instruction.failure()];
        failure.span = module.locations[call_].span;
        return module.failures.add(std::move(failure));
      });
      return;
    }
    if (instruction.op != Op::Call || !chosen_ || !chosen_(instruction.callee())) {
      copy(instruction);
      return;
    }
    const Function& callee = builder.module()[instruction.callee()];
    Inliner inner(callee, builder, chosen_, builder.location, callee.is_pure ? Blame::Caller : Blame::Callee);
    bind(instruction.results, inner.rewrite_region(callee.body, map(instruction.operands)));
  }

  LocationId locate(const Instruction& instruction) override {
    if (blame_ == Blame::Caller) return call_;
    bool needs_chain = instruction.op == Op::Check || instruction.op == Op::Call || instruction.op == Op::Alloc ||
                       instruction.is_loop();
    return needs_chain && call_ ? under_call(instruction.location) : instruction.location;
  }

  LocationId under_call(LocationId location) {
    if (!location) return call_;
    if (LocationId known = moved_.lookup(location)) return known;
    Location moved = builder.module().locations[location];
    moved.caller = under_call(moved.caller);
    return moved_[location] = builder.module().locations.add(moved);
  }

  Chooser chosen_;
  LocationId call_;
  Blame blame_;
  llvm::DenseMap<LocationId, LocationId> moved_;
};

}  // namespace

Values inline_call(Builder& builder, const Function& callee, ValueSpan arguments, Blame blame) {
  LocationId call = builder.location;
  Flags flags = builder.float_flags;
  Values results = Inliner(callee, builder, nullptr, call, blame).rewrite_region(callee.body, arguments);
  builder.location = call;
  builder.float_flags = flags;
  return results;
}

void inline_calls(Module& module, Function& function, Chooser chosen) { rebuild<Inliner>(module, function, chosen); }

}  // namespace scalyc::transform
