#include "placement.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace scalyc::derive {

Placement::Placement(const Dataflow& dataflow, const Liveness& live, const std::vector<Phase>& phases,
                     llvm::ArrayRef<Ref> outputs)
    : dataflow_(dataflow),
      outputs_(outputs),
      is_taken_(outputs.size()),
      is_done_(outputs.size()),
      columns_(dataflow.kernels.size()),
      scratch_starts_(dataflow.kernels.size()),
      ranks_(dataflow.instances.size()) {
  IdVector<KernelId, llvm::BitVector> is_read;
  for (const Kernel& kernel : dataflow.kernels) is_read.add(llvm::BitVector(kernel.function.results().size()));
  auto note_read = [&](const Ref& ref) {
    if (ref.is_result()) is_read[dataflow.instances[ref.source].kernel].set(ref.index);
  };
  for (auto [position, ref] : llvm::enumerate(outputs))
    if (ref.is_result() && !first_uses_.try_emplace({ref.source, ref.index}, position).second) note_read(ref);
  for (size_t instance : live.instances.set_bits())
    for (unsigned slot : live.parameters[dataflow.instances[instance].kernel].set_bits())
      note_read(dataflow.inputs(instance)[slot]);

  for (const Phase& phase : phases)
    for (const KernelLoop& loop : phase) place(loop, live, is_read[loop.kernel]);
  for (const Phase& phase : phases)
    for (const KernelLoop& loop : phase) fill_gaps(loop);
}

void Placement::place(const KernelLoop& loop, const Liveness& live, const llvm::BitVector& is_read) {
  for (auto [rank, instance] : llvm::enumerate(loop.instances)) ranks_[instance] = static_cast<int64_t>(rank);
  const ir::Function& function = dataflow_.kernels[loop.kernel].function;
  scratch_starts_[loop.kernel].resize(function.results().size());
  for (unsigned slot : live.results[loop.kernel].set_bits()) {
    Column& column = columns_[loop.kernel].emplace_back(Column{slot});
    for (size_t instance : loop.instances)
      if (auto use = first_uses_.find({instance, slot}); use != first_uses_.end()) column.places.push_back(use->second);
    column.is_final = !is_read[slot] && column.places.size() == loop.instances.size();
    if (column.is_final) {
      for (int64_t position : column.places) is_taken_[position] = is_done_[position] = true;
      continue;
    }
    int64_t& size = scratch_sizes_[function.result_types[slot].scalar];
    scratch_starts_[loop.kernel][slot] = size;
    column.places.clear();
    while (column.places.size() < loop.instances.size()) column.places.push_back(size++);
  }
}

// Lets the loop also store the constants between its results, so that it writes whole runs of memory. Where the first
// or last iterations have other neighbours, the copies that come after the loops put those right.
void Placement::fill_gaps(const KernelLoop& loop) {
  std::vector<Column>& columns = columns_[loop.kernel];
  size_t middle = loop.instances.size() / 2;
  for (size_t next = 0; next < columns.size() && middle > 0; ++next) {
    if (!columns[next].is_final) continue;
    Column gap{.is_final = true, .places = columns[next].places};
    for (int64_t& position : gap.places) ++position;
    if (!llvm::all_of(gap.places,
                      [&](int64_t position) { return position < std::ssize(outputs_) && !is_taken_[position]; }))
      continue;
    Ref usual = outputs_[gap.places[middle]];
    auto matches = [&](int64_t position) { return outputs_[position] == usual; };
    if (usual.kind != Ref::Kind::Constant || std::cmp_less_equal(llvm::count_if(gap.places, matches), middle)) continue;
    gap.constant = usual.index;
    for (int64_t position : gap.places) {
      is_taken_.set(position);
      is_done_[position] = matches(position);
    }
    columns.push_back(std::move(gap));
  }
}

int64_t Placement::scratch_place(const Ref& result) const {
  return scratch_starts_[dataflow_.instances[result.source].kernel][result.index] + ranks_[result.source];
}

std::vector<int64_t> Placement::remaining() const {
  std::vector<int64_t> positions;
  for (int64_t position = 0; position < std::ssize(outputs_); ++position)
    if (!is_done_[position]) positions.push_back(position);
  return positions;
}

}  // namespace scalyc::derive
