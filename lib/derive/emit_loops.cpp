#include "emit_loops.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "dense_blocks.h"
#include "placement.h"
#include "scalyc/derive/patterns.h"
#include "scalyc/transform/transform.h"

namespace scalyc::derive {

using namespace ir;

namespace {

// Rounds with fewer instances than this, on average, are not worth widening.
constexpr int64_t least_independent = 4;

// The buffer that a ref is in. All results of one type share one.
using Source = std::pair<Ref::Kind, uint32_t>;

Source source_of(const Ref& ref) { return {ref.kind, ref.is_result() ? 0 : ref.source}; }

// A loop reads each parameter of its kernel from one source. Where its instances differ, as at the start of a
// recurrence, what is not a result is copied to become one.
Dataflow with_single_sources(Module& module, const Dataflow& dataflow, std::vector<Ref>& outputs) {
  Liveness live(module, dataflow, outputs, Liveness::Checks::Count);
  std::map<std::pair<KernelId, unsigned>, Source> sources;
  std::set<std::pair<KernelId, unsigned>> mixed;
  for (size_t instance : live.instances.set_bits()) {
    KernelId kernel = dataflow.instances[instance].kernel;
    for (unsigned slot : live.parameters[kernel].set_bits()) {
      Source source = source_of(dataflow.inputs(instance)[slot]);
      if (sources.try_emplace({kernel, slot}, source).first->second != source) mixed.emplace(kernel, slot);
    }
  }

  Dataflow result;
  result.kernels = dataflow.kernels;
  std::map<std::pair<Source, Scalar>, KernelId> copiers;
  auto copy = [&](const Ref& ref, Scalar type) {
    KernelId& copier = copiers[{source_of(ref), type}];
    if (!copier) {
      Builder builder(module, result.kernels[copier = result.kernels.add({})].function);
      builder.finish(builder.parameter(type));
    }
    return Ref::result(result.add(copier, ref), 0);
  };
  std::vector<uint32_t> renumbered(dataflow.instances.size());
  for (size_t instance : live.instances.set_bits()) {
    KernelId kernel = dataflow.instances[instance].kernel;
    const Function& function = dataflow.function_of(instance);
    std::vector<Ref> inputs(function.parameters().size());
    for (unsigned slot : live.parameters[kernel].set_bits()) {
      Ref& ref = inputs[slot] = dataflow.inputs(instance)[slot];
      if (ref.is_result())
        ref.source = renumbered[ref.source];
      else if (mixed.contains({kernel, slot}))
        ref = copy(ref, function.type(function.parameters()[slot]).scalar);
    }
    renumbered[instance] = result.add(kernel, inputs);
  }
  for (Ref& ref : outputs)
    if (ref.is_result()) ref.source = renumbered[ref.source];
  return result;
}

class Emitter {
 public:
  Emitter(Builder& builder, const Dataflow& dataflow, llvm::ArrayRef<Ref> outputs, Scalar type)
      : builder_(builder),
        dataflow_(dataflow),
        outputs_(outputs),
        type_(type),
        live_(builder.module(), dataflow, outputs, Liveness::Checks::Count),
        phases_(schedule(dataflow, live_)),
        placement_(dataflow, live_, phases_, outputs) {}

  ValueId run() {
    matrix_ = builder_.alloc(type_, std::ssize(outputs_));
    for (auto [type, size] : placement_.scratch_sizes()) scratch_[type] = builder_.alloc(type, size);
    for (const Phase& phase : phases_)
      builder_.for_each(builder_.integer(std::ssize(phase[0].round_starts) - 1), [&](ValueId round) {
        for (const KernelLoop& loop : phase) emit_loop(loop, round);
      });
    copy_remaining();
    return matrix_;
  }

 private:
  // The refs have one source.
  ValueId read(llvm::ArrayRef<Ref> refs, Scalar type, ValueId index) {
    std::vector<int64_t> numbers;
    for (const Ref& ref : refs)
      numbers.push_back(ref.is_result() ? placement_.scratch_place(ref) : static_cast<int64_t>(ref.index));
    const Ref& first = refs.front();
    if (first.kind == Ref::Kind::Constant) {
      if (llvm::all_equal(numbers)) return builder_.function().constant(type, first.index);
      return type == Scalar::I64 ? sequences_.at(std::move(numbers), index)
                                 : sequences_.from_table(type, numbers, index);
    }
    ValueId buffer = first.is_result()                ? scratch_[type]
                     : first.kind == Ref::Kind::Table ? builder_.table(TableId(first.source))
                                                      : builder_.function().parameters()[first.source];
    return builder_.type(buffer).is_buffer ? builder_.load(buffer, sequences_.at(std::move(numbers), index)) : buffer;
  }

  void emit_instance(const KernelLoop& loop, ValueId index) {
    const Function& kernel = dataflow_.kernels[loop.kernel].function;
    Values arguments;
    for (auto [slot, parameter] : llvm::enumerate(kernel.parameters())) {
      std::vector<Ref> refs;
      refs.reserve(loop.instances.size());
      for (size_t instance : loop.instances) refs.push_back(dataflow_.inputs(instance)[slot]);
      Type type = kernel.type(parameter);
      arguments.push_back(!live_.parameters[loop.kernel][slot] ? builder_.zero(type)
                          : type.is_buffer                     ? builder_.function().parameters()[refs[0].source]
                                                               : read(refs, type.scalar, index));
    }
    Values results = transform::inline_call(builder_, kernel, arguments);
    std::vector<const Column*> columns;
    for (const Column& column : placement_.columns(loop.kernel)) columns.push_back(&column);
    std::ranges::sort(columns, {}, [](const Column* column) {
      return std::pair(column->is_final, column->places[column->places.size() / 2]);
    });
    for (const Column* column : columns) {
      ValueId value = column->slot ? results[*column->slot] : builder_.function().constant(type_, column->constant);
      builder_.store(column->is_final ? matrix_ : scratch_[builder_.type(value).scalar],
                     sequences_.at(column->places, index), value);
    }
  }

  void emit_loop(const KernelLoop& loop, ValueId round) {
    int64_t rounds = std::ssize(loop.round_starts) - 1;
    bool is_worth_widening = rounds == 1 || std::ssize(loop.instances) >= least_independent * rounds;
    auto body = [&](ValueId index, ValueSpan) {
      emit_instance(loop, index);
      return Values();
    };
    // The loop is reported at the last line that it computes.
    dataflow_.kernels[loop.kernel].function.walk([&](const Instruction& instruction) {
      if (instruction.location) builder_.location = instruction.location;
    });
    builder_.loop(sequences_.at(loop.round_starts, round), sequences_.at(loop.round_starts, builder_.add(round, 1)), {},
                  body, 1, {.independent = loop.is_independent && is_worth_widening});
  }

  void copy_remaining() {
    std::map<Source, std::vector<int64_t>> positions;
    for (int64_t position : placement_.remaining()) positions[source_of(outputs_[position])].push_back(position);
    for (const auto& [source, places] : positions) {
      std::vector<Ref> refs;
      for (int64_t position : places) refs.push_back(outputs_[position]);
      builder_.for_each(builder_.integer(std::ssize(places)), [&](ValueId index) {
        ValueId value = read(refs, type_, index);
        builder_.store(matrix_, sequences_.at(places, index), value);
      });
    }
  }

  Builder& builder_;
  const Dataflow& dataflow_;
  llvm::ArrayRef<Ref> outputs_;
  Scalar type_;
  Liveness live_;
  std::vector<Phase> phases_;
  Placement placement_;
  ValueId matrix_;
  std::map<Scalar, ValueId> scratch_;
  Sequences sequences_{builder_};
};

}  // namespace

Function emit_loops(Module& module, const Function& original, Dataflow dataflow, std::vector<Ref> outputs,
                    Scalar type) {
  dataflow = with_single_sources(module, dataflow, outputs);
  Function function({.name = "sparse_derivative"});
  Builder builder(module, function);
  for (ValueId parameter : original.parameters()) builder.parameter(original.type(parameter));
  builder.finish(Emitter(builder, dataflow, outputs, type).run());
  transform::remove_dead_code(module, function);
  // A block is pure only while nothing writes the buffers that it reads.
  transform::inline_calls(module, function, [&](FunctionId callee) { return is_dense_block(module[callee]); });
  return function;
}

}  // namespace scalyc::derive
