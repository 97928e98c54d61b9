// Whether the iterations of a loop touch each other's elements. What the text does not settle becomes a test that can
// run before the loop.
#pragma once

#include "scalyc/analysis/loop_bounds.h"
#include "scalyc/analysis/memory.h"

namespace scalyc::analysis {

// Loads or stores whose indices differ by a constant, from 0 to `spread`.
struct Access {
  ir::ValueId buffer;
  std::optional<Polynomial> index;  // none for a call, which may touch any element
  int64_t spread = 0;
  bool is_write = false;
  ir::ValueId counter;  // the index by which it is to be kept apart from others
};

// The run of a buffer that an access stays within, over a whole loop.
struct Footprint {
  ir::ValueId buffer;
  Polynomials lowest;
  Polynomials highest;
};

// Holds if one of its ways does.
struct Separation {
  llvm::SmallVector<Premises, 1> by_index;
  Premises by_footprint = Premises::never();  // and the footprints do not overlap
  std::array<Footprint, 2> footprints;
};

// Holds if all of its parts do.
struct Independence {
  std::vector<Separation> parts;
  bool is_possible = true;

  bool is_certain() const { return is_possible && parts.empty(); }
};

class Dependences {
 public:
  Dependences(const ir::Module& module, const ir::Function& function, const Aliases& aliases, const Order& order,
              const ir::Instruction& loop)
      : module_(module),
        function_(function),
        aliases_(aliases),
        order_(order),
        loop_(loop),
        bounds_(function, order, loop) {}

  // What the instructions touch, and all within them, other than buffers that an iteration makes for itself.
  std::vector<Access> accesses(llvm::ArrayRef<ir::InstructionId> instructions);
  // Asks that no element be written for one value of `index` and touched for another.
  void separate_by(ir::ValueId index, std::vector<Access> accesses);
  // Likewise, for values of the accesses' own counters that are more than `reach` apart.
  void separate_beyond(int64_t reach, llvm::ArrayRef<Access> accesses);
  // Lets a loop with no loop in it have dependences that groups of this many lanes keep. Each group runs each
  // instruction in turn. `loads_come_first` says whether all loads of a buffer stand before its only store.
  void allow_within_lanes(int64_t lanes, std::function<bool(ir::ValueId)> loads_come_first) {
    lanes_ = lanes;
    loads_come_first_ = std::move(loads_come_first);
  }
  // Asks that neither group write what the other touches.
  void separate(llvm::ArrayRef<Access> first, llvm::ArrayRef<Access> second);

  Independence independence;

 private:
  bool is_private(ir::ValueId buffer) const;
  void separate_pair(const Access& a, const Access& b, int64_t reach);
  Premises apart_by_stride(const Access& a, const Access& b, int64_t reach);
  void add_distances(const Access& store, const Access& load, Separation& separation) const;
  void find_footprints(const Access& a, const Access& b, Separation& separation) const;

  const ir::Module& module_;
  const ir::Function& function_;
  const Aliases& aliases_;
  const Order& order_;
  const ir::Instruction& loop_;
  LoopBounds bounds_;
  int64_t lanes_ = 0;
  std::function<bool(ir::ValueId)> loads_come_first_;
};

// Whether every run of a For with enough iterations has one that writes an element which another touches.
bool surely_conflicts(const ir::Function& function, const ir::Instruction& loop, ir::ValueSpan ignored_buffers);

}  // namespace scalyc::analysis
