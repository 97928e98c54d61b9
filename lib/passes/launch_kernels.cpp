// Data stays where it was last written. So a @gpu function copies nothing between two kernels, and tells the runtime
// before its own code touches a tensor that a kernel may have.
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

#include "functions.h"
#include "gpu/protocol.h"
#include "kernels.h"
#include "mirrored.h"
#include "scalyc/ir/host.h"
#include "task_rows.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// Of a task: its place among the module's kernels, or why it has none.
using Plans = std::map<FunctionId, std::variant<size_t, std::string>>;

// The loop of a task that a GPU could run: a `parallel for`, or one that computes a tensor.
const Instruction* loop_for_gpu(const Module& module, const Instruction& call) {
  if (call.op != Op::Call || !module[call.callee()].is_spread) return nullptr;
  const Instruction* loop = loop_of(module[call.callee()]);
  return loop && (loop->flags.gpu || loop->flags.independent) ? loop : nullptr;
}

Plans plan_kernels(Module& module, const Function& function, const analysis::Aliases& aliases, Values& operands) {
  Plans plans;
  std::vector<std::pair<FunctionId, Kernel>> made;
  function.walk([&](const Instruction& call) {
    if (!loop_for_gpu(module, call) || plans.contains(call.callee())) return;
    auto kernel = make_kernel(module, module[call.callee()]);
    plans[call.callee()] = std::holds_alternative<Kernel>(kernel) ? "" : std::get<std::string>(kernel);
    if (!std::holds_alternative<Kernel>(kernel)) return;
    made.emplace_back(call.callee(), std::get<Kernel>(kernel));
    operands.append(call.operands);
  });
  if (!Mirrored(function, aliases, operands).is_known()) {
    for (auto& [task, plan] : plans) plan = "a recursive function gives it a tensor";
    operands.clear();
    return plans;
  }
  std::string stem = llvm::StringRef(function.name).rsplit("_on_gpu").first.str();
  std::ranges::replace_if(stem, std::not_fn(llvm::isAlnum), '_');
  for (auto& [task, kernel] : made) {
    plans[task] = module.kernels.size();
    kernel.name = fmt::format("{}_kernel_{}", stem, module.kernels.size());
    module.kernels.push_back(std::move(kernel));
  }
  return plans;
}

class Launcher : public transform::Rewriter {
 public:
  Launcher(const Function& from, Builder& into, const Options& options, const FunctionSet& holders)
      : Rewriter(from, into),
        module_(into.module()),
        options_(options),
        holders_(holders),
        summaries_(module_),
        aliases_(from, summaries_),
        plans_(plan_kernels(module_, from, aliases_, operands_)),
        mirrored_(from, aliases_, operands_) {
    for (size_t index = 0; index < from.instructions.size(); ++index)
      ids_[&from[InstructionId(index)]] = InstructionId(index);
    from.walk([&](const Instruction& call) {
      if (kernel_of(call) && loop_for_gpu(module_, call)->flags.gpu)
        for (ValueId operand : call.operands) used_by_loops_.insert_range(aliases_.roots(operand));
    });
  }

 private:
  const Kernel* kernel_of(const Instruction& call) const {
    auto plan = call.op == Op::Call ? plans_.find(call.callee()) : plans_.end();
    const auto* index = plan == plans_.end() ? nullptr : std::get_if<size_t>(&plan->second);
    return index ? &module_.kernels[*index] : nullptr;
  }

  bool is_tracked_allocation(const Instruction& alloc) const {
    return alloc.op == Op::Alloc && !operands_.empty() && mirrored_.contains(alloc.result());
  }

  // Whether the runtime must hear of something within it.
  bool holds_event(const Instruction& control) const {
    bool found = false;
    for (RegionId region : control.regions)
      source.walk(region, [&](const Instruction& inner) { found |= kernel_of(inner) || is_tracked_allocation(inner); });
    return found;
  }

  Span span_of(const Instruction& instruction) const {
    const Instruction* loop = loop_for_gpu(module_, instruction);
    if (Span span = module_.span_of(loop ? *loop : instruction); span.file) last_span_ = span;
    return last_span_;
  }

  void touch(ValueId buffer, int64_t access, Span span) {
    call_gpu(builder, Host::GpuTouch, {map(buffer), builder.integer(access)}, span);
  }

  void note(const Instruction& instruction, const std::string& reason) {
    call_host(builder, Host::GpuNote,
              {builder.text(options_.sources->describe(span_of(instruction))), builder.text(reason)});
  }

  // Why a loop that is meant for the GPU stays on the host, if the instruction is or holds one.
  std::string obstacle(const Instruction& instruction) const {
    if (instruction.flags.gpu) return "one iteration may touch an element that another writes";
    if (instruction.op != Op::Call || !holders_.contains(instruction.callee()) || kernel_of(instruction)) return {};
    if (plans_.contains(instruction.callee())) return std::get<std::string>(plans_.at(instruction.callee()));
    return "its `parallel for` is within a recursion, or within one for the CPU";
  }

  void prepare_host(const Instruction& instruction) {
    for (auto [buffer, access] : mirrored_.uses(ids_.at(&instruction))) touch(buffer, access, span_of(instruction));
  }

  void pass_arguments(const Instruction& call, ValueSpan in) {
    const analysis::Summary& effects = summaries_[call.callee()];
    Values rows = row_sizes(builder, module_[call.callee()], in);
    for (auto [argument, write, row] :
         llvm::drop_begin(llvm::zip_equal(in, effects.parameter_writes, rows), task_header_size)) {
      Type type = builder.type(argument);
      if (type.is_buffer) {
        call_host(builder, Host::GpuPassBuffer,
                  {argument, builder.integer(SCALY_GPU_READS | (write ? SCALY_GPU_WRITES : 0)), row});
        continue;
      }
      ValueId bits = type.is_float()
                         ? builder.emit(Op::Bitcast, type == Scalar::F32 ? Scalar::I32 : Scalar::I64, {argument})
                         : argument;
      call_host(builder, Host::GpuPassWord, builder.convert(bits, Scalar::I64));
    }
  }

  // The checks of a kernel become the host's, so that each failure keeps its line and its call chain.
  void check_status(FunctionId kernel, ValueId status) {
    auto fail = [&] {
      for (FunctionId id : module_.reachable(kernel))
        module_[id].walk([&](const Instruction& check) {
          if (check.op != Op::Check) return;
          builder.location = check.location;
          builder.check(builder.not_equal(status, builder.integer(module_.status_of(check.failure()), Scalar::I32)),
                        [&] { return check.failure(); });
        });
    };
    builder.when(builder.not_equal(status, builder.zero(Scalar::I32)), fail, {.unlikely = true});
  }

  void launch(const Instruction& call, const Kernel& kernel, ValueSpan in) {
    pass_arguments(call, in);
    builder.location = loop_for_gpu(module_, call)->location;
    bool may_fail = !module_.failures_of(kernel.function).empty();
    check_status(kernel.function, call_gpu(builder, Host::GpuLaunch,
                                           {builder.text(kernel.name), in[0], in[1], builder.integer(kernel.threads),
                                            builder.integer(kernel.iterations), builder.boolean(may_fail)},
                                           kernel.span));
  }

  // A tensor is computed where its operands are. One that has none, such as zeros, goes where it will be used.
  ValueId prefers_gpu(const Instruction& call) {
    ValueId is_held = builder.boolean(false);
    bool is_fill = true;
    for (auto [operand, write] : llvm::zip_equal(call.operands, summaries_[call.callee()].parameter_writes)) {
      if (!source.type(operand).is_buffer) continue;
      is_held = builder.either(is_held, call_host(builder, Host::GpuHolds, map(operand)));
      is_fill &= write && used_by_loops_.contains(operand);
    }
    return builder.either(is_held, builder.boolean(is_fill));
  }

  void rewrite_task_call(const Instruction& call, const Kernel& kernel) {
    Values in = map(call.operands);
    const Instruction& loop = *loop_for_gpu(module_, call);
    remark(module_, options_, loop, loop.flags.gpu ? "on the GPU" : "on the GPU, if its tensors are there");
    auto on_gpu = [&] {
      launch(call, kernel, in);
      return Values();
    };
    auto on_host = [&] {
      if (loop.flags.gpu) note(call, "its tensors overlap, or one iteration may touch an element that another writes");
      prepare_host(call);
      return copy(call, in);
    };
    builder.when(builder.less(in[0], in[1]),
                 [&] { builder.branch(loop.flags.gpu ? in[2] : prefers_gpu(call), on_gpu, on_host); });
  }

  void declare(ValueId buffer, ValueId count, bool has_contents) {
    call_host(builder, Host::GpuTemporary,
              {map(buffer), builder.multiply(count, size_in_bytes(source.type(buffer).scalar)),
               builder.boolean(has_contents)});
  }

  void start_region(RegionId region) override {
    if (region != source.body || operands_.empty()) return;
    for (ValueId table : mirrored_.tables())
      declare(table, builder.integer(module_.tables[source[table].table()].size()), true);
  }

  Values finish_region(RegionId region) override {
    if (region == source.body)
      for (ValueId result : source.results())
        if (mirrored_.contains(result)) touch(result, SCALY_GPU_READS, last_span_);
    return map(source[region].results);
  }

  void rewrite(const Instruction& instruction) override {
    if (const Kernel* kernel = kernel_of(instruction)) {
      rewrite_task_call(instruction, *kernel);
      return;
    }
    if (std::string reason = obstacle(instruction); !reason.empty()) {
      const Instruction* loop = loop_for_gpu(module_, instruction);
      remark(module_, options_, loop ? *loop : instruction, "not on the GPU: " + reason);
      note(instruction, reason);
    }
    bool is_opaque = !is_prepared_ && !holds_event(instruction);
    if (is_opaque) prepare_host(instruction);
    llvm::SaveAndRestore prepared(is_prepared_, is_prepared_ || is_opaque);
    copy(instruction);
    if (is_tracked_allocation(instruction)) declare(instruction.result(), map(instruction.operands[0]), false);
  }

  Module& module_;
  const Options& options_;
  const FunctionSet& holders_;
  analysis::Summaries summaries_;
  analysis::Aliases aliases_;
  Values operands_;  // of all launches
  Plans plans_;
  Mirrored mirrored_;
  llvm::DenseMap<const Instruction*, InstructionId> ids_;
  llvm::DenseSet<ValueId> used_by_loops_;
  mutable Span last_span_;
  bool is_prepared_ = false;  // the host has all that the code at hand uses
};

}  // namespace

void launch_kernels(Module& module, const Options& options) {
  if (!module.ptx) return;
  FunctionSet holders =
      with_callers(module, [](FunctionId, const Instruction& instruction) { return instruction.flags.gpu; });
  for (FunctionId id : bodies(module))
    if (module[id].has_gpu) transform::rebuild<Launcher>(module, module[id], options, holders);
}

}  // namespace scalyc::passes
