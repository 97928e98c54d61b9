#include "scalyc/analysis/dependence.h"

#include <llvm/ADT/STLExtras.h>

namespace scalyc::analysis {

using namespace ir;

namespace {

constexpr size_t most_accesses = 48;
// More would cost too much code, and too much time before a short loop.
constexpr size_t most_tests = 32;

bool is_access(const Instruction& instruction) { return instruction.op == Op::Load || instruction.op == Op::Store; }

void merge(std::vector<Access>& accesses, Access added) {
  for (Access& old : accesses) {
    if (old.buffer != added.buffer || old.is_write != added.is_write || !old.index || !added.index) continue;
    std::optional<int64_t> offset = (*added.index - *old.index).constant();
    if (!offset || !Range{INT32_MIN, INT32_MAX}.contains({*offset, *offset})) continue;
    old.spread = std::max(old.spread, *offset + added.spread) - std::min<int64_t>(*offset, 0);
    if (*offset < 0) old.index = added.index;
    return;
  }
  accesses.push_back(std::move(added));
}

}  // namespace

bool Dependences::is_private(ValueId buffer) const {
  return llvm::all_of(aliases_.roots(buffer), [&](ValueId root) {
    return order_.contains(loop_, root) && !function_.definition(root, Op::Load);
  });
}

std::vector<Access> Dependences::accesses(llvm::ArrayRef<InstructionId> instructions) {
  std::vector<Access> found;
  auto note = [&](const Instruction& instruction) {
    independence.is_possible &= found.size() <= most_accesses;
    if (!independence.is_possible) return;
    if (is_access(instruction)) {
      bool is_write = instruction.op == Op::Store;
      unsigned lanes = function_.type(is_write ? instruction.operands[2] : instruction.result()).lanes;
      if (!is_private(instruction.operands[0]))
        merge(found, {instruction.operands[0], bounds_.expand(instruction.operands[1]), lanes - 1, is_write});
      return;
    }
    if (instruction.op != Op::Call && instruction.op != Op::Copy) return;
    if (instruction.op == Op::Call)
      independence.is_possible &= llvm::none_of(module_.reachable(instruction.callee()), [&](FunctionId id) {
        return module_[id].linkage == Linkage::External && !module_[id].is_pure;
      });
    for (ValueId operand : instruction.operands)
      if (!is_private(operand)) found.push_back({operand});
    aliases_.for_each_write(instruction,
                            [&](ValueId buffer, LocationId) { independence.is_possible &= is_private(buffer); });
  };
  for (InstructionId id : instructions) {
    note(function_[id]);
    for (RegionId region : function_[id].regions) function_.walk(region, note);
  }
  return found;
}

void Dependences::separate_by(ValueId index, std::vector<Access> accesses) {
  for (Access& access : accesses) access.counter = index;
  separate_beyond(index == function_[loop_.regions[0]].parameters[0] ? loop_.attribute - 1 : 0, accesses);
}

void Dependences::separate_beyond(int64_t reach, llvm::ArrayRef<Access> accesses) {
  for (auto [position, a] : llvm::enumerate(accesses))
    for (const Access& b : accesses.drop_front(position)) separate_pair(a, b, reach);
}

void Dependences::separate(llvm::ArrayRef<Access> first, llvm::ArrayRef<Access> second) {
  for (const Access& a : first)
    for (const Access& b : second) separate_pair(a, b, 0);
}

void Dependences::separate_pair(const Access& a, const Access& b, int64_t reach) {
  if (!independence.is_possible || (!a.is_write && !b.is_write) || !aliases_.may_alias(a.buffer, b.buffer)) return;
  independence.is_possible = a.index && b.index && !bounds_.varies(a.buffer) && !bounds_.varies(b.buffer);
  if (!independence.is_possible) return;
  Separation separation;
  if (a.counter && b.counter && a.buffer == b.buffer) {
    separation.by_index.push_back(apart_by_stride(a, b, reach));
    if (lanes_ > 0 && a.is_write != b.is_write) add_distances(a.is_write ? a : b, a.is_write ? b : a, separation);
  }
  if (llvm::any_of(separation.by_index, std::mem_fn(&Premises::is_certain))) return;
  llvm::erase_if(separation.by_index, std::not_fn(&Premises::is_possible));
  // Accesses that differ by a constant share elements in all but the shortest loops.
  if (a.buffer != b.buffer || !(*a.index - *b.index).constant()) find_footprints(a, b, separation);
  independence.is_possible =
      (!separation.by_index.empty() || separation.by_footprint.is_possible()) && independence.parts.size() < most_tests;
  independence.parts.push_back(std::move(separation));
}

// Both move by one stride, and stay within `reach + 1` strides of each other.
Premises Dependences::apart_by_stride(const Access& a, const Access& b, int64_t reach) {
  Polynomial stride = a.index->coefficient(a.counter);
  if (bounds_.varies(stride) || stride != b.index->coefficient(b.counter)) return Premises::never();
  Polynomial step = stride * (stride.range(function_).high <= 0 ? -1 : 1) * (reach + 1);
  auto rest = [&](const Access* access) { return *access->index - stride * Polynomial(access->counter); };
  Premises premises;
  for (auto [first, second] : {std::pair(&a, &b), std::pair(&b, &a)})
    for (const Polynomial& high : bounds_.upper(rest(first) + first->spread, premises))
      for (const Polynomial& low : bounds_.lower(rest(second), premises))
        premises.add(function_, step - 1 - (high - low));
  // A fixed stride would hold a run-time length only in the shortest loops.
  return step.constant() && !premises.is_certain() ? Premises::never() : premises;
}

// A load may read what the same or a later iteration stores, or what an earlier group has stored.
void Dependences::add_distances(const Access& store, const Access& load, Separation& separation) const {
  std::optional<int64_t> stride = store.index->coefficient(store.counter).constant();
  Polynomial offset = *load.index - *store.index;
  if ((stride != 1 && stride != -1) || store.spread != 0 || bounds_.varies(offset) ||
      bounds_.varies(*store.index - Polynomial(store.counter) * *stride))
    return;
  Polynomial least_ahead = stride == 1 ? offset : 0 - offset - load.spread;
  separation.by_index.emplace_back().add(function_, 0 - least_ahead - load.spread - lanes_);
  if (loads_come_first_(store.buffer)) separation.by_index.emplace_back().add(function_, least_ahead);
}

// Two buffers are compared over as much of the nest as can be, so that the test need not be repeated within it.
void Dependences::find_footprints(const Access& a, const Access& b, Separation& separation) const {
  constexpr int most_levels = 3;
  const Instruction* scope = &loop_;
  for (int level = 0; scope && level < (a.buffer == b.buffer ? 1 : most_levels);
       ++level, scope = order_.owner(scope->parent)) {
    LoopBounds bounds(function_, order_, *scope);
    if (scope->op != Op::For || bounds.varies(a.buffer) || bounds.varies(b.buffer)) return;
    Premises premises;
    auto footprint = [&](const Access& access) {
      return Footprint{access.buffer, bounds.lower(*access.index, premises),
                       bounds.upper(*access.index + access.spread, premises)};
    };
    std::array footprints{footprint(a), footprint(b)};
    if (!premises.is_possible()) return;
    separation.by_footprint = premises;
    separation.footprints = footprints;
  }
}

bool surely_conflicts(const Function& function, const Instruction& loop, ValueSpan ignored_buffers) {
  const Region& body = function[loop.regions[0]];
  ValueId index = body.parameters[0];
  // All that the body defines comes after its index.
  auto is_local = [&](ValueId value) { return index < value; };
  std::vector<Access> accesses;
  for (InstructionId id : body.body)
    if (const Instruction& access = function[id];
        is_access(access) && !is_local(access.operands[0]) && !llvm::is_contained(ignored_buffers, access.operands[0]))
      if (Polynomial place = polynomial_of(function, access.operands[1]);
          !place.uses(is_local) && accesses.size() < most_accesses)
        accesses.push_back({access.operands[0], place, 0, access.op == Op::Store});
  int64_t trips = function.trip_count(loop).value_or(INT64_MAX);
  auto meet = [&](const Access& store, const Access& other) {
    std::optional<int64_t> stride = store.index->coefficient(index).constant();
    std::optional<int64_t> offset = (*store.index - *other.index).constant();
    if (!store.is_write || store.buffer != other.buffer || !stride || !offset) return false;
    return *stride == 0 ? trips > 1 : *offset != 0 && *offset % *stride == 0 && std::abs(*offset / *stride) < trips;
  };
  return llvm::any_of(accesses, [&](const Access& store) {
    return llvm::any_of(accesses, [&](const Access& other) { return meet(store, other); });
  });
}

}  // namespace scalyc::analysis
