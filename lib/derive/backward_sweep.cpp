#include "backward_sweep.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "kernel_algebra.h"

namespace scalyc::derive {

using namespace ir;

namespace {

using Adjoint = KernelAlgebra::Coefficient;

class BackwardSweep : Transposition {
 public:
  explicit BackwardSweep(const Transposition& transposition)
      : Transposition(transposition), algebra_(builder), places_(function.regions.size()) {
    function.walk([&](const Instruction& instruction) { note_uses(instruction); });
    for (const auto& [alloc, last_use] : last_uses_) starting_[last_use].push_back(alloc);
  }

  Values run() {
    ValueSpan parameters = function.parameters();
    for (auto [position, parameter] : llvm::enumerate(parameters))
      if (linear[parameter] && function.type(parameter).is_buffer) start_shadow(parameter, parameters[position + 1]);
    ValueId result = function.results().back();
    sweep(function.body, [&] { add(result, {builder.real(1, function.type(result))}); });
    Values adjoints;
    for (ValueId parameter : parameters)
      if (linear[parameter])
        adjoints.push_back(function.type(parameter).is_buffer ? shadows_[parameter] : algebra_.lower(take(parameter)));
    return adjoints;
  }

 private:
  void note_uses(const Instruction& instruction) {
    for (ValueId operand : instruction.operands) ++use_counts_[operand];
    for (RegionId region : instruction.regions)
      for (ValueId result : function[region].results) ++use_counts_[result];
    if ((instruction.op != Op::Load && instruction.op != Op::Store) || !plan.is_swept(instruction)) return;
    const Instruction* alloc = function.definition(instruction.operands[0], Op::Alloc);
    if (!alloc) return;
    bool is_once_each = !last_uses_.contains(alloc);
    const Instruction* outer = &instruction;
    while (outer->parent != alloc->parent) {
      outer = plan.order.owner(outer->parent);
      is_once_each &= !outer->is_loop() || outer->flags.independent;
      if (instruction.op == Op::Store) overwriting_.insert(outer);
    }
    last_uses_[alloc] = outer;
    if (is_once_each) first_stores_.insert(&instruction);
  }

  void start_shadow(ValueId buffer, ValueId count) {
    shadows_[buffer] = zeroed_buffer(builder, function.type(buffer).scalar, primal(count));
  }

  ValueId primal(ValueId value) {
    RegionId region = plan.region_of(value);
    if (region == function.body) return tapes.kept(value);
    if (!primals_.contains(value)) builder.build_ahead(places_[region], [&] { recover(value); });
    return primals_[value];
  }

  void recover(ValueId value) {
    if (plan.tapes().contains(value)) {
      primals_[value] = tapes.read(value);
      return;
    }
    const Instruction& source = *function.definition(value);
    Values operands;
    for (ValueId operand : source.operands) operands.push_back(primal(operand));
    llvm::SaveAndRestore flags(builder.float_flags, source.flags);
    primals_[value] = source.op == Op::Call ? builder.call(source.callee(), operands)[function[value].position]
                                            : builder.emit(source.op, function.type(value), operands);
  }

  // What inner regions add to an adjoint gathers in a cell.
  void add(ValueId value, const Adjoint& more) {
    if (!linear[value] || algebra_.is_zero(more)) return;
    if (RegionId region = plan.region_of(value); region != current_) {
      if (!cells_.contains(value))
        builder.build_ahead(places_[region],
                            [&] { cells_[value] = Cell(builder, builder.zero(function.type(value))); });
      cells_[value].set(algebra_.lower(algebra_.sum({cells_[value].get()}, more)));
    } else if (auto [entry, is_new] = adjoints_.try_emplace(value, more); !is_new) {
      entry->second = algebra_.sum(entry->second, more);
    }
  }

  Adjoint take(ValueId value) {
    Adjoint total = adjoints_.lookup_or(value, Adjoint{builder.zero(function.type(value)), false, true});
    auto cell = cells_.find(value);
    return cell == cells_.end() ? total : algebra_.sum(total, {cell->second.get(), false, true});
  }

  static Adjoint negated(Adjoint a) { return {a.value, !a.is_negated, a.is_gated}; }

  void transpose_arithmetic(const Instruction& instruction, const Adjoint& adjoint) {
    ValueSpan in = instruction.operands;
    switch (instruction.op) {
      case Op::Add:
      case Op::Subtract:
        add(in[0], adjoint);
        add(in[1], instruction.op == Op::Add ? adjoint : negated(adjoint));
        return;
      case Op::Negate: add(in[0], negated(adjoint)); return;
      case Op::Convert:
        add(in[0], {builder.convert(adjoint.value, function.type(in[0]).scalar), adjoint.is_negated, adjoint.is_gated});
        return;
      case Op::Select: {
        ValueId zero = builder.zero(function.type(in[1]));
        ValueId signed_adjoint = algebra_.lower(adjoint);
        if (linear[in[1]]) add(in[1], {builder.select(primal(in[0]), signed_adjoint, zero), false, true});
        if (linear[in[2]]) add(in[2], {builder.select(primal(in[0]), zero, signed_adjoint), false, true});
        return;
      }
      case Op::Multiply:
      case Op::Gate:
      case Op::GateBoth: {
        size_t factor = linear[in[0]] ? 1 : 0;
        bool is_gate = instruction.op == Op::GateBoth || (instruction.op == Op::Gate && factor == 0);
        add(in[1 - factor], algebra_.product(adjoint, {primal(in[factor]), false, is_gate}));
        return;
      }
      case Op::Load: {
        ValueId shadow = shadows_[in[0]];
        ValueId index = primal(in[1]);
        builder.store(shadow, index, algebra_.lower(algebra_.sum({builder.load(shadow, index)}, adjoint)));
        return;
      }
      default: throw CompilerBug("a tangent is used in a way that is not linear");
    }
  }

  void transpose_store(const Instruction& store) {
    ValueId shadow = shadows_[store.operands[0]];
    ValueId index = primal(store.operands[1]);
    Adjoint adjoint{builder.load(shadow, index), false, true};
    if (!first_stores_.contains(&store)) builder.store(shadow, index, builder.zero(builder.type(adjoint.value)));
    add(store.operands[2], adjoint);
  }

  void transpose_branch(const Instruction& branch) {
    std::vector<Adjoint> results;
    for (ValueId result : branch.results) results.push_back(linear[result] ? take(result) : Adjoint());
    auto arm = [&](RegionId region) {
      sweep(region, [&] {
        for (auto [result, yield, adjoint] : llvm::zip_equal(branch.results, function[region].results, results))
          if (linear[result]) add(yield, adjoint);
      });
      return Values();
    };
    builder.branch(
        primal(branch.operands[0]), [&] { return arm(branch.regions[0]); }, [&] { return arm(branch.regions[1]); },
        branch.flags);
  }

  bool is_running_sum(ValueId carried, ValueId next) const {
    const Instruction* sum = function.definition(next, Op::Add);
    return sum && llvm::is_contained(sum->operands, carried) && use_counts_.lookup(carried) == 1 &&
           use_counts_.lookup(next) == 1;
  }

  // Then the sweep goes through it in the same order, which suits vectors.
  bool has_any_order(const Instruction& loop) const {
    return loop.op == Op::For && (loop.flags.independent || !overwriting_.contains(&loop)) &&
           llvm::none_of(
               plan.counted_loops(),
               [&](const Instruction* inner) { return inner == &loop || plan.order.contains(loop, *inner); }) &&
           llvm::all_of(llvm::zip_equal(function.carried(loop), function.yielded(loop)), [&](auto pair) {
             return !linear[std::get<0>(pair)] || is_running_sum(std::get<0>(pair), std::get<1>(pair));
           });
  }

  void transpose_loop(const Instruction& loop) {
    const Region& body = function[loop.regions[0]];
    llvm::SmallVector<size_t> positions;
    Values initial;
    for (auto [position, carried, result] : llvm::enumerate(function.carried(loop), loop.results)) {
      if (!linear[carried]) continue;
      Adjoint adjoint = take(result);
      if (adjoint.is_gated) starts_gated_.insert(carried);
      positions.push_back(position);
      initial.push_back(algebra_.lower(adjoint));
    }
    auto as_adjoint = [&](size_t position, ValueId value) {
      ValueId carried = function.carried(loop)[position];
      return Adjoint{value, false, starts_gated_.contains(carried) || gated.contains(carried)};
    };
    ValueId low = loop.op == Op::For ? primal(loop.operands[0]) : builder.integer(0);
    ValueId high = primal(loop.op == Op::For ? loop.operands[1] : loop.results.back());
    bool ascends = has_any_order(loop);
    auto iterate = [&](ValueId step, ValueSpan adjoints) {
      ValueId index = ascends ? step : builder.subtract(builder.add(builder.add(high, -1), low), step);
      primals_[loop.op == Op::For ? body.parameters.front() : body.parameters.back()] = index;
      tapes.step_back(loop, builder.subtract(index, low));
      sweep(loop.regions[0], [&] {
        for (auto [position, value] : llvm::zip_equal(positions, adjoints))
          add(function.yielded(loop)[position], as_adjoint(position, value));
      });
      Values earlier;
      for (size_t position : positions) {
        Adjoint adjoint = take(function.carried(loop)[position]);
        if (adjoint.is_gated && !as_adjoint(position, {}).is_gated) gated.insert(function.carried(loop)[position]);
        earlier.push_back(algebra_.lower(adjoint));
      }
      return earlier;
    };
    for (auto [position, value] : llvm::zip_equal(positions, builder.loop(low, high, initial, iterate)))
      add(loop.initial()[position], as_adjoint(position, value));
  }

  void transpose(const Instruction& instruction) {
    builder.location = instruction.location;
    for (const Instruction* alloc : starting_.lookup(&instruction)) start_shadow(alloc->result(), alloc->operands[0]);
    builder.float_flags = float_flags;
    if (instruction.op == Op::If) {
      transpose_branch(instruction);
    } else if (instruction.is_loop()) {
      transpose_loop(instruction);
    } else if (instruction.op == Op::Store) {
      transpose_store(instruction);
    } else if (instruction.op != Op::Alloc) {
      if (Adjoint adjoint = take(instruction.result()); !algebra_.is_zero(adjoint))
        transpose_arithmetic(instruction, adjoint);
    }
  }

  void sweep(RegionId region, llvm::function_ref<void()> seed) {
    llvm::SaveAndRestore current(current_, region);
    places_[region] = builder.current_region();
    builder.float_flags = float_flags;
    seed();
    for (InstructionId id : llvm::reverse(function[region].body))
      if (plan.is_swept(function[id])) transpose(function[id]);
  }

  KernelAlgebra algebra_;
  RegionId current_;
  IdVector<RegionId, RegionId> places_;  // where each region's sweep is being built
  llvm::DenseMap<ValueId, ValueId> primals_;
  llvm::DenseMap<ValueId, ValueId> shadows_;
  llvm::DenseMap<ValueId, Adjoint> adjoints_;
  llvm::DenseMap<ValueId, Cell> cells_;
  llvm::DenseSet<ValueId> starts_gated_;
  llvm::DenseMap<ValueId, unsigned> use_counts_;
  llvm::MapVector<const Instruction*, const Instruction*> last_uses_;  // of each linear Alloc, in its own region
  llvm::DenseMap<const Instruction*, llvm::SmallVector<const Instruction*, 1>> starting_;  // the reverse of that
  llvm::DenseSet<const Instruction*> first_stores_;                                        // which overwrite nothing
  llvm::DenseSet<const Instruction*> overwriting_;  // control that stores to a linear buffer from outside it
};

}  // namespace

Values sweep_backward(const Transposition& transposition) { return BackwardSweep(transposition).run(); }

}  // namespace scalyc::derive
