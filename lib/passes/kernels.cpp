#include "kernels.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "functions.h"
#include "gpu/protocol.h"
#include "scalyc/analysis/memory.h"
#include "scalyc/ir/gpu_threads.h"
#include "scalyc/support/limits.h"
#include "scalyc/transform/transform.h"

namespace scalyc::passes {

using namespace ir;

namespace {

// What any GPU gives a block unasked, and half of what it can give a thread.
constexpr int64_t most_shared_bytes = 48 << 10;
constexpr int64_t most_local_bytes = 256 << 10;

// One iteration of a light loop asks for too few bytes at a time to keep the memory busy, so a thread takes several.
constexpr int64_t batch_size = 4;
bool is_light(const Function& task) {
  constexpr size_t most_instructions = 24;
  return size_of(task) <= most_instructions && !holds_loop(task, loop_of(task)->regions[0]) &&
         !any_instruction(task, [](const Instruction& call) { return call.op == Op::Call; });
}

class KernelBuilder : public transform::Rewriter {
 public:
  KernelBuilder(const Function& task, Builder& into, analysis::Summaries& summaries)
      : Rewriter(task, into), loop_(*loop_of(task)), chunk_(chunk_of(task)), aliases_(task, summaries) {}

  void rewrite_function() override {
    for (auto [position, parameter] : llvm::enumerate(source.parameters())) {
      bool is_dropped = position == task_header_size - 1;
      bind(parameter, is_dropped ? builder.boolean(false) : builder.parameter(source.type(parameter)));
      if (!is_dropped) builder.function().values[map(parameter)].range = source[parameter].range;
    }
    thread_ = read_thread_index(builder, ThreadIndex::Thread);
    for (InstructionId id : source[source.body].body) {
      enter(source[id]);
      rewrite(source[id]);
    }
    builder.finish({});
  }

  int64_t shared_bytes = 0;
  int64_t iterations = 0;  // of a block, unless that may have any size

 private:
  // Ranges are not carried through a loop that is counted in another way, so the index is given its own.
  void run_iteration(const Instruction& loop, ValueId position) {
    ValueId index = builder.add(map(loop.operands[0]), position);
    if (index != position) builder.function().values[index].range = source[source[loop.regions[0]].parameters[0]].range;
    rewrite_region(loop.regions[0], index);
  }

  ValueId trips(const Instruction& loop) { return builder.subtract(map(loop.operands[1]), map(loop.operands[0])); }

  void share_iterations(const Instruction& loop, ValueId first, ValueId end) {
    auto iterate = [&](ValueId position, ValueSpan) {
      run_iteration(loop, position);
      return Values();
    };
    builder.loop(builder.add(first, thread_), end, {}, iterate, limits::gpu_lanes);
  }

  // With no test between them, the loads of a whole batch are in flight together.
  void run_batch(ValueId first) {
    auto whole = [&] {
      for (int64_t turn = 0; turn < batch_size; ++turn)
        run_iteration(loop_, builder.add(builder.add(first, thread_), turn * limits::gpu_lanes));
      return Values();
    };
    auto rest = [&] {
      share_iterations(loop_, first, trips(loop_));
      return Values();
    };
    builder.branch(builder.less_equal(builder.add(first, iterations), trips(loop_)), whole, rest);
  }

  void run_own_iterations() {
    ValueId block = read_thread_index(builder, ThreadIndex::Block);
    if (chunk_) {
      iterations = 1;
      run_iteration(loop_, block);
    } else if (is_light(source)) {
      iterations = batch_size * limits::gpu_lanes;
      run_batch(builder.multiply(block, iterations));
    } else {
      ValueId size = read_thread_index(builder, ThreadIndex::BlockSize);
      ValueId position = builder.add(builder.multiply(block, size), thread_);
      builder.when(builder.less(position, trips(loop_)), [&] { run_iteration(loop_, position); });
    }
  }

  bool writes(const Instruction& outer) const {
    bool found = false;
    auto note = [&](const Instruction& instruction) {
      aliases_.for_each_write(instruction, [&](ValueId, LocationId) { found = true; });
    };
    note(outer);
    for (RegionId region : outer.regions) source.walk(region, note);
    return found;
  }

  // The threads of a block share a chunk's loops and its tensors, and each computes its scalars for itself.
  void rewrite_for_block(const Instruction& instruction) {
    if (instruction.op == Op::Alloc && source.integer(instruction.operands[0])) {
      Type type = source.type(instruction.result());
      int64_t bytes = *source.integer(instruction.operands[0]) * size_in_bytes(type.scalar);
      shared_bytes += static_cast<int64_t>(llvm::alignTo(bytes, shared_alignment));
      bind(instruction.result(), allocate_shared(builder, type.scalar, bytes));
      return;
    }
    if (!writes(instruction)) {
      copy(instruction);
      return;
    }
    if (!instruction.results.empty()) throw CompilerBug("a chunk for a GPU carries a value through a write");
    await_block(builder);
    if (instruction.op == Op::For && instruction.attribute == 1 &&
        (instruction.flags.independent || &instruction == chunk_)) {
      share_iterations(instruction, builder.integer(0), trips(instruction));
    } else {
      builder.when(builder.equal(thread_, builder.integer(0)), [&] { copy(instruction); });
    }
    await_block(builder);
  }

  void rewrite(const Instruction& instruction) override {
    if (&instruction == &loop_)
      run_own_iterations();
    else if (chunk_ && instruction.parent == loop_.regions[0])
      rewrite_for_block(instruction);
    else
      copy(instruction);
  }

  const Instruction& loop_;
  const Instruction* chunk_;
  analysis::Aliases aliases_;
  ValueId thread_;
};

std::string find_obstacle(const Module& module, FunctionId kernel) {
  int64_t local_bytes = 0;
  for (FunctionId id : module.reachable(kernel)) {
    const Function& function = module[id];
    if (function.is_recursive) return fmt::format("it calls {}, which is recursive", function.name);
    if (function.linkage == Linkage::External && !is_gpu_primitive(function)) return "it calls C";
    function.walk([&](const Instruction& alloc) {
      if (alloc.op == Op::Alloc)
        local_bytes += std::clamp<int64_t>(function[alloc.operands[0]].range.high, 0, most_local_bytes + 1) *
                       size_in_bytes(function.type(alloc.result()).scalar);
    });
  }
  if (local_bytes > most_local_bytes) return "an iteration's own tensors have run-time sizes, or take over 256 KB";
  if (module[kernel].parameters().size() >= SCALY_MOST_KERNEL_WORDS) return "it uses too many values from outside";
  return {};
}

}  // namespace

const Instruction* loop_of(const Function& task) {
  const auto& body = task[task.body].body;
  return !body.empty() && task[body.back()].op == Op::For ? &task[body.back()] : nullptr;
}

const Instruction* chunk_of(const Function& task) {
  for (InstructionId id : task[loop_of(task)->regions[0]].body)
    if (task[id].flags.chunk && !task[id].flags.parallel) return &task[id];
  return nullptr;
}

std::variant<Kernel, std::string> make_kernel(Module& module, const Function& task) {
  Function function({.name = task.name, .distinct_buffers = task.distinct_buffers});
  Builder builder(module, function);
  analysis::Summaries summaries(module);
  KernelBuilder made(task, builder, summaries);
  made.rewrite_function();
  if (made.shared_bytes > most_shared_bytes) return "its reductions need over 48 KB of a block's memory";
  Kernel kernel{.span = module.span_of(*loop_of(task)), .function = module.functions.add(std::move(function))};
  if (std::string obstacle = find_obstacle(module, kernel.function); !obstacle.empty()) return obstacle;
  kernel.threads = made.iterations > 0 ? limits::gpu_lanes : 0;
  kernel.iterations = made.iterations;
  return kernel;
}

void add_kernel_entries(Module& module, const Options& /*options*/) {
  for (auto [kernel, exported] : llvm::zip_equal(module.kernels, module.exports)) {
    const Function& body = module[kernel.function];
    Function entry({.name = kernel.name, .linkage = Linkage::Entry, .distinct_buffers = body.distinct_buffers});
    Builder builder(module, entry);
    Values arguments;
    for (ValueId parameter : body.parameters()) arguments.push_back(builder.parameter(body.type(parameter)));
    ValueId failure = builder.parameter(Type::buffer(Scalar::I32));
    for (ValueId status : builder.call(kernel.function, arguments))
      builder.when(builder.not_equal(status, builder.zero(Scalar::I32)),
                   [&] { builder.store(failure, builder.integer(0), status); }, {.unlikely = true});
    builder.finish({});
    exported.function = kernel.function = module.functions.add(std::move(entry));
  }
}

}  // namespace scalyc::passes
