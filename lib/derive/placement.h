// Where each live result is stored. One that is a stored value of the matrix goes straight to its final place.
#pragma once

#include <map>

#include "schedule.h"

namespace scalyc::derive {

// One result of a kernel, or a constant, over all the instances of a loop.
struct Column {
  std::optional<size_t> slot;
  ir::Bits constant = 0;
  bool is_final = false;  // else it is in the scratch buffer of its type
  std::vector<int64_t> places;
};

class Placement {
 public:
  Placement(const Dataflow& dataflow, const Liveness& live, const std::vector<Phase>& phases,
            llvm::ArrayRef<Ref> outputs);

  const std::vector<Column>& columns(KernelId kernel) const { return columns_[kernel]; }
  int64_t scratch_place(const Ref& result) const;
  const std::map<ir::Scalar, int64_t>& scratch_sizes() const { return scratch_sizes_; }
  // The outputs that are left to be copied, after all the loops.
  std::vector<int64_t> remaining() const;

 private:
  void place(const KernelLoop& loop, const Liveness& live, const llvm::BitVector& is_read);
  void fill_gaps(const KernelLoop& loop);

  const Dataflow& dataflow_;
  llvm::ArrayRef<Ref> outputs_;
  llvm::DenseMap<std::pair<uint32_t, uint64_t>, int64_t> first_uses_;  // of a result among the outputs
  llvm::BitVector is_taken_;                                           // by a loop's store
  llvm::BitVector is_done_;
  IdVector<KernelId, std::vector<Column>> columns_;
  IdVector<KernelId, std::vector<int64_t>> scratch_starts_;  // by slot
  std::vector<int64_t> ranks_;                               // of each instance in its loop
  std::map<ir::Scalar, int64_t> scratch_sizes_;
};

}  // namespace scalyc::derive
