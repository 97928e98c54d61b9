// A call that threads may share packs its arguments into words, and hands the host runtime a function that unpacks
// them.
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "own_heap.h"
#include "scalyc/ir/host.h"
#include "scalyc/support/limits.h"

namespace scalyc::passes {

using namespace ir;

namespace {

ValueId word_for(Builder& builder, ValueId words, size_t position, Type type) {
  return builder.emit(Op::Reinterpret, Type::buffer(type.is_buffer ? Scalar::Address : type.scalar),
                      {builder.view(words, builder.integer(static_cast<int64_t>(position)))});
}

ValueId share_count(Builder& builder, const Function& task, ValueId low, ValueId high) {
  ValueId count = builder.subtract(builder.max(high, low), low);
  return builder.min(builder.apply(Op::Quotient, count, builder.integer(task.least_share)),
                     builder.integer(limits::chunks));
}

FunctionId add_share_runner(Module& module, FunctionId id) {
  const Function& task = module[id];
  Function runner({.name = task.name + "_share", .is_callback = true});
  Builder builder(module, runner);
  ValueId share = builder.parameter(Scalar::I64);
  ValueId words =
      builder.emit(Op::Reinterpret, Type::buffer(Scalar::I64), {builder.parameter(Type::buffer(Scalar::U8))});
  Values arguments;
  for (auto [position, parameter] : llvm::enumerate(task.parameters())) {
    Type type = task.type(parameter);
    arguments.push_back(builder.emit(Op::Load, type, {word_for(builder, words, position, type), builder.integer(0)}));
  }
  ValueId low = arguments[0];
  ValueId count = builder.subtract(arguments[1], low);
  ValueId shares = share_count(builder, task, low, arguments[1]);
  ValueId shorter = builder.apply(Op::Quotient, count, shares);
  ValueId longer_shares = builder.apply(Op::Remainder, count, shares);
  for (int64_t end : {0, 1}) {
    ValueId before = builder.add(share, end);
    arguments[end] =
        builder.add(low, builder.add(builder.multiply(before, shorter), builder.min(before, longer_shares)));
  }
  builder.finish(call_with_own_heap(builder, id, arguments));
  return module.functions.add(std::move(runner));
}

class ThreadStarter : public transform::Rewriter {
 public:
  ThreadStarter(const Function& from, Builder& into, llvm::DenseMap<FunctionId, FunctionId>& runners)
      : Rewriter(from, into), runners_(runners) {}

 private:
  ValueId start(FunctionId task, ValueId shares, ValueSpan arguments) {
    FunctionId& runner = runners_[task];
    if (!runner) runner = add_share_runner(builder.module(), task);
    ValueId words = builder.alloc(Scalar::I64, std::ssize(arguments));
    for (auto [position, argument] : llvm::enumerate(arguments))
      builder.store(word_for(builder, words, position, builder.type(argument)), builder.integer(0), argument);
    return call_host(
        builder, Host::Spread,
        {shares, builder.callback(runner), builder.emit(Op::Reinterpret, Type::buffer(Scalar::U8), {words})});
  }

  void rewrite(const Instruction& call) override {
    if (call.op != Op::Call || !builder.module()[call.callee()].is_spread) {
      copy(call);
      return;
    }
    Values in = map(call.operands);
    ValueId shares = share_count(builder, builder.module()[call.callee()], in[0], in[1]);
    ValueId has_several = builder.less(builder.integer(1), shares);
    auto on_threads = [&] { return Values(call.results.size(), start(call.callee(), shares, in)); };
    bind(call.results, builder.branch(builder.both(in[2], has_several), on_threads, [&] { return copy(call, in); }));
  }

  llvm::DenseMap<FunctionId, FunctionId>& runners_;
};

}  // namespace

void start_threads(Module& module, const Options& /*options*/) {
  llvm::DenseMap<FunctionId, FunctionId> runners;
  for (FunctionId id : bodies(module))
    if (any_instruction(module[id], [&](const Instruction& call) {
          return call.op == Op::Call && module[call.callee()].is_spread;
        }))
      transform::rebuild<ThreadStarter>(module, module[id], runners);
}

}  // namespace scalyc::passes
