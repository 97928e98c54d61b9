#include "trace.h"

#include <llvm/ADT/STLExtras.h>

#include "prepare.h"
#include "scalyc/ir/evaluate.h"

#include "stages.h"

namespace scalyc::derive {

using namespace ir;

namespace {

constexpr uint64_t most_elements = uint64_t{1} << 26U;

// A static value is a constant ref. A buffer is the ref of its first element, where a Result stands for a block.
class Tracer {
 public:
  Tracer(Module& module, const Function& function, const Request& request, uint64_t most_steps, Dataflow& dataflow)
      : module_(module),
        function_(function),
        dataflow_(dataflow),
        stages_(cut_into_stages(module, function, dataflow)),
        request_(request.span),
        extents_(request.extents),
        most_steps_(most_steps) {
    for (const Value& value : function.values) {
      if (value.kind == Value::Kind::Table)
        registers_.add({Ref::Kind::Table, value.table().index});
      else if (value.kind == Value::Kind::Parameter)
        registers_.add({Ref::Kind::Parameter, value.position});
      else
        registers_.add(Ref::constant(value.payload));
    }
  }

  std::vector<Ref> run(int64_t output_size) {
    registers_[function_.parameters().back()] = allocate(output_size);
    run(function_.body);
    return std::move(blocks_.front());
  }

 private:
  using Refs = llvm::SmallVector<Ref, 8>;

  Ref allocate(uint64_t count) {
    if (count > most_elements - elements_) throw TooLarge();
    elements_ += count;
    blocks_.emplace_back(count);
    return Ref::result(blocks_.size() - 1, 0);
  }

  Bits bits(ValueId value) const { return registers_[value].index; }

  Refs get(ValueSpan values) const {
    Refs refs;
    for (ValueId value : values) refs.push_back(registers_[value]);
    return refs;
  }

  void set(ValueSpan values, llvm::ArrayRef<Ref> refs) {
    for (auto [value, ref] : llvm::zip_equal(values, refs)) registers_[value] = ref;
  }

  Ref element(const Instruction& access) const {
    Ref ref = registers_[access.operands[0]];
    ref.index += bits(access.operands[1]);
    return ref;
  }

  // An access on the untaken side of a branch may be out of bounds. It reads zero, and writes nothing.
  Ref load(const Instruction& access) const {
    Ref ref = element(access);
    if (ref.is_result()) return ref.index < blocks_[ref.source].size() ? blocks_[ref.source][ref.index] : Ref();
    auto offset = static_cast<int64_t>(ref.index);
    if (ref.kind != Ref::Kind::Table)
      return ref.kind == Ref::Kind::Parameter && extents_[ref.source].contains({offset, offset}) ? ref : Ref();
    const Table& table = module_.tables[TableId(ref.source)];
    if (std::cmp_greater_equal(ref.index, table.size())) return {};
    return is_float(table.element) ? ref : Ref::constant(*known_bits(module_, ref));
  }

  void store(const Instruction& access) {
    Ref ref = element(access);
    if (!ref.is_result()) fail_derivative(module_, access, request_, "this writes to a constant");
    if (ref.index < blocks_[ref.source].size()) blocks_[ref.source][ref.index] = registers_[access.operands[2]];
  }

  void step(const Instruction& instruction) {
    ValueSpan in = instruction.operands;
    switch (instruction.op) {
      case Op::Store: store(instruction); return;
      case Op::Check:
        if (bits(in[0]) == 0) {
          const Failure& failure = module_.failures[instruction.failure()];
          throw ModelError(
              error(failure.kind, failure.span, failure.message).note(request_, "the derivative is taken here"));
        }
        return;
      case Op::Load: set(instruction.results, load(instruction)); return;
      case Op::View: set(instruction.results, element(instruction)); return;
      case Op::Alloc: set(instruction.results, allocate(bits(in[0]))); return;
      case Op::Overlaps: set(instruction.results, Ref::constant(1)); return;  // which is always safe to assume
      case Op::Select: set(instruction.results, registers_[in[bits(in[0]) != 0 ? 1 : 2]]); return;
      default:
        set(instruction.results,
            Ref::constant(evaluate(instruction.op, function_.type(in[0]).scalar,
                                   function_.type(instruction.result()).scalar, bits(in.front()), bits(in.back()))));
    }
  }

  void run(RegionId region) {
    for (const Stage& stage : stages_[region]) {
      steps_ += stage.steps.size() + 1;
      if (steps_ > most_steps_) throw TooLarge();
      for (const Instruction* instruction : stage.steps) step(*instruction);
      if (stage.kernel) {
        size_t instance = dataflow_.add(stage.kernel, get(stage.inputs));
        for (auto [slot, output] : llvm::enumerate(stage.outputs)) registers_[output] = Ref::result(instance, slot);
      }
      for (auto [load, stored] : stage.forwarded) registers_[load] = registers_[stored];
      for (const Instruction* instruction : stage.stores) store(*instruction);
      if (stage.control) run_control(*stage.control);
    }
  }

  void run_control(const Instruction& control) {
    if (control.op == Op::If) {
      RegionId taken = control.regions[bits(control.operands[0]) != 0 ? 0 : 1];
      run(taken);
      set(control.results, get(function_[taken].results));
      return;
    }
    const Region& body = function_[control.regions[0]];
    set(function_.carried(control), get(control.initial()));
    auto iterate = [&] {
      run(control.regions[0]);
      bool again = control.op == Op::Repeat && bits(body.results[0]) != 0;
      set(function_.carried(control), get(function_.yielded(control)));
      return again;
    };
    if (control.op == Op::Repeat) {
      while (iterate()) continue;
    } else {
      auto end = static_cast<int64_t>(bits(control.operands[1]));
      for (auto i = static_cast<int64_t>(bits(control.operands[0])); i < end; i += control.attribute) {
        registers_[body.parameters[0]] = Ref::constant(i);
        iterate();
      }
    }
    set(control.results, get(function_.carried(control)));
  }

  const Module& module_;
  const Function& function_;
  Dataflow& dataflow_;
  Stages stages_;
  Span request_;
  llvm::ArrayRef<Range> extents_;
  uint64_t most_steps_;
  IdVector<ValueId, Ref> registers_;
  std::vector<std::vector<Ref>> blocks_;
  uint64_t elements_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace

std::vector<Ref> trace(Module& module, const Function& function, const Request& request, uint64_t most_steps,
                       Dataflow& dataflow) {
  return Tracer(module, function, request, most_steps, dataflow).run(request.output_size);
}

}  // namespace scalyc::derive
