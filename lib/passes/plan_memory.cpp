#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

#include "functions.h"
#include "lifetimes.h"
#include "scalyc/ir/host.h"

namespace scalyc::passes {

using namespace ir;

namespace {

using Allocations = llvm::DenseSet<const Instruction*>;

// So that the deepest recursion fits on a program's stack, and on the usual 8 MB of an export's caller.
constexpr int64_t recursive_frame_budget = 256;
constexpr int64_t workspace_alignment = 8;
// A vector that straddles cache lines takes twice as long to load, so a buffer of this size starts on one.
constexpr int64_t least_aligned_bytes = 1024;

struct Sized {
  const Instruction* alloc;
  int64_t bytes;
  size_t position;
};

// Moves the largest out of the frame until the rest fit, and gives their size.
int64_t evict(std::vector<Sized> candidates, int64_t budget, Allocations& moved) {
  std::erase_if(candidates, [&](const Sized& candidate) { return moved.contains(candidate.alloc); });
  std::ranges::sort(candidates, {},
                    [](const Sized& candidate) { return std::pair(candidate.bytes, candidate.position); });
  int64_t total = 0;
  for (const auto& [alloc, bytes, position] : candidates) {
    if (bytes <= budget - total)
      total += bytes;
    else
      moved.insert(alloc);
  }
  return total;
}

// Buffers share the workspace, first fit, where their lifetimes allow.
class WorkspacePlanner : public ContextRewriter {
 public:
  WorkspacePlanner(const Function& from, Builder& into, const FunctionSet& takers, const Allocations& moved,
                   analysis::Summaries& summaries, llvm::DenseMap<FunctionId, int64_t>& needs, int64_t& need)
      : ContextRewriter(from, into, takers), moved_(moved), lifetimes_(from, summaries), needs_(needs), need_(need) {
    from.walk([&](const Instruction& store) {
      if (store.op == Op::Store && from.type(store.operands[2]).is_vector()) holds_vectors_.insert(store.operands[0]);
    });
  }

 private:
  ValueId make_context() override { return builder.parameter(Type::buffer(Scalar::U8)); }
  ValueId context_for(const Instruction& call) override {
    return builder.view(context, builder.integer(find_room(needs_.lookup(call.callee()))));
  }

  int64_t find_room(int64_t bytes) {
    int64_t start = 0;
    for (const auto& [begin, end] : taken_) {
      if (begin - start >= bytes) break;
      start = static_cast<int64_t>(llvm::alignTo(end, workspace_alignment));
    }
    need_ = std::max(need_, start + bytes);
    return start;
  }

  void rewrite(const Instruction& instruction) override {
    if (moved_.contains(&instruction)) {
      int64_t bytes = *constant_bytes(source, instruction);
      bool is_aligned = holds_vectors_.contains(instruction.result()) && bytes >= least_aligned_bytes;
      if (is_aligned) bytes += cache_line_bytes;
      int64_t start = starts_[instruction.result()] = find_room(bytes);
      taken_[start] = start + bytes;
      ValueId place = builder.view(context, builder.integer(start));
      if (is_aligned) place = builder.view(place, builder.emit(Op::Padding, Scalar::I64, {place}));
      bind(instruction.result(), builder.emit(Op::Reinterpret, source.type(instruction.result()), {place}));
    } else {
      ContextRewriter::rewrite(instruction);
    }
    for (ValueId ended : lifetimes_.ending_at(instruction))
      if (starts_.contains(ended)) taken_.erase(starts_[ended]);
  }

  const Allocations& moved_;
  Lifetimes lifetimes_;
  const llvm::DenseMap<FunctionId, int64_t>& needs_;
  int64_t& need_;
  std::map<int64_t, int64_t> taken_;
  llvm::DenseMap<ValueId, int64_t> starts_;
  llvm::DenseSet<ValueId> holds_vectors_;
};

// A buffer that stays in its region is freed after its last use. Any other is swept up at the end of an iteration or
// a function, unless that yields it.
class HeapPlanner : public ContextRewriter {
 public:
  HeapPlanner(const Function& from, Builder& into, const FunctionSet& takers, const Allocations& moved,
              const Lifetimes& lifetimes, std::map<Span, FailureId>& failures)
      : ContextRewriter(from, into, takers), moved_(moved), lifetimes_(lifetimes), failures_(failures) {}

 private:
  ValueId make_context() override {
    builder.function().heap_position = source.parameters().size();
    ValueId heap = builder.parameter(Type::buffer(Scalar::I64));
    if (leaves_garbage(source.body)) marks_[source.body] = call_host(builder, Host::HeapMark, heap);
    return heap;
  }

  bool leaves_garbage(RegionId region) const {
    bool found = false;
    source.walk(region, [&](const Instruction& instruction) {
      if (instruction.op == Op::Alloc) found |= lifetimes_.escapes(instruction);
      if (instruction.op == Op::Call)
        found |= llvm::any_of(instruction.results, [&](ValueId result) { return source.type(result).is_buffer; });
    });
    return found;
  }

  ValueId as_bytes(ValueId buffer) { return builder.emit(Op::Reinterpret, Type::buffer(Scalar::U8), {buffer}); }

  void allocate(const Instruction& alloc) {
    Type type = source.type(alloc.result());
    ValueId block = call_host(builder, Host::Allocate,
                              {context, map(alloc.operands[0]), builder.integer(size_in_bytes(type.scalar))});
    Module& module = builder.module();
    builder.check(builder.invert(builder.emit(Op::IsNull, Scalar::Bool, {block})), [&] {
      FailureId& failure = failures_[module.span_of(alloc)];
      return failure ? failure : failure = module.failures.add(out_of_memory(module.span_of(alloc)));
    });
    bind(alloc.result(), builder.emit(Op::Reinterpret, type, {block}));
  }

  void rewrite(const Instruction& instruction) override {
    if (instruction.is_loop() && leaves_garbage(instruction.regions[0]))
      marks_[instruction.regions[0]] = call_host(builder, Host::HeapMark, context);
    if (moved_.contains(&instruction))
      allocate(instruction);
    else
      ContextRewriter::rewrite(instruction);
    for (ValueId ended : lifetimes_.ending_at(instruction))
      if (moved_.contains(source.definition(ended))) call_host(builder, Host::Free, {context, as_bytes(map(ended))});
  }

  Values finish_region(RegionId region) override {
    Values results = map(source[region].results);
    if (ValueId mark = marks_.lookup(region)) {
      for (ValueId result : results)
        if (builder.type(result).is_buffer) call_host(builder, Host::HeapKeep, {context, mark, as_bytes(result)});
      call_host(builder, Host::HeapSweep, {context, mark});
    }
    return results;
  }

  const Allocations& moved_;
  const Lifetimes& lifetimes_;
  std::map<Span, FailureId>& failures_;
  llvm::DenseMap<RegionId, ValueId> marks_;
};

void plan_workspaces(Module& module, const Options& options) {
  Allocations moved;
  for (Export& exported : module.exports) {
    std::vector<Sized> candidates;
    for (FunctionId id : module.reachable(exported.function))
      module[id].walk([&](const Instruction& instruction) {
        if (instruction.op == Op::Alloc && !module[id].is_pure)
          candidates.push_back({&instruction, *constant_bytes(module[id], instruction), candidates.size()});
      });
    // A direct entry has no workspace.
    exported.frame_array_bytes =
        evict(std::move(candidates), exported.is_direct() ? INT64_MAX : options.frame_budget, moved);
  }
  FunctionSet takers =
      with_callers(module, [&](FunctionId, const Instruction& instruction) { return moved.contains(&instruction); });
  llvm::DenseMap<FunctionId, int64_t> needs;
  std::vector<std::pair<FunctionId, Function>> planned;
  analysis::Summaries summaries(module);
  for (FunctionId id : bodies(module)) {
    if (!takers.contains(id)) continue;
    int64_t need = 0;
    planned.emplace_back(
        id, transform::rebuilt<WorkspacePlanner>(module, module[id], takers, moved, summaries, needs, need));
    if (std::exchange(planned.back().second.is_spread, false))
      remark(module, options, module[id][module[id][module[id].body].body.back()],
             "on one thread after all: its tensors exceed the frame budget, and there is one workspace");
    needs[id] = need;
  }
  for (auto& [id, function] : planned) module[id] = std::move(function);
  for (Export& exported : module.exports) exported.workspace_bytes = needs.lookup(exported.function);
}

void plan_heaps(Module& module, const Options& options) {
  FunctionSet without_heap = used_without_heap(module, options);
  analysis::Summaries summaries(module);
  std::map<FunctionId, Lifetimes> lifetimes;
  Allocations moved;
  for (FunctionId id : bodies(module)) {
    const Function& function = module[id];
    if (without_heap.contains(id) || function.is_pure) continue;
    const Lifetimes& own = lifetimes.try_emplace(id, function, summaries).first->second;
    std::vector<Sized> candidates;
    function.walk([&](const Instruction& instruction) {
      if (instruction.op != Op::Alloc) return;
      std::optional<int64_t> bytes = constant_bytes(function, instruction);
      if (bytes && !own.escapes(instruction))
        candidates.push_back({&instruction, *bytes, candidates.size()});
      else
        moved.insert(&instruction);
    });
    evict(std::move(candidates),
          function.is_recursive ? std::min(recursive_frame_budget, options.frame_budget) : options.frame_budget, moved);
  }
  FunctionSet takers = with_callers(module, [&](FunctionId id, const Instruction& instruction) {
    return moved.contains(&instruction) ||
           (!without_heap.contains(id) && instruction.op == Op::Call &&
            llvm::any_of(instruction.results, [&](ValueId result) { return module[id].type(result).is_buffer; }));
  });
  std::vector<std::pair<FunctionId, Function>> planned;
  // The variants of C source share these, so that their statuses agree.
  std::map<Span, FailureId> failures;
  for (auto [index, failure] : llvm::enumerate(module.failures))
    if (failure.message == out_of_memory({}).message) failures[failure.span] = FailureId(index);
  for (const auto& [id, own] : lifetimes)
    if (takers.contains(id))
      planned.emplace_back(id, transform::rebuilt<HeapPlanner>(module, module[id], takers, moved, own, failures));
  for (auto& [id, function] : planned) module[id] = std::move(function);
}

}  // namespace

void plan_memory(Module& module, const Options& options) {
  plan_heaps(module, options);
  plan_workspaces(module, options);
}

}  // namespace scalyc::passes
