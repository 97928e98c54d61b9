#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/IntEqClasses.h>

#include "scalyc/ir/module.h"

namespace scalyc::derive {

// The floats, and buffers of floats, that some seeds may flow into. Buffers that may share memory are one class, which
// is active as a whole.
class Activity {
 public:
  Activity(const ir::Module& module, const ir::Function& function, ir::ValueSpan seeds);

  bool operator[](ir::ValueId value) const { return active_[class_of(value)]; }
  bool any(ir::ValueSpan values) const;
  // Whether the instruction itself, its regions aside, makes or stores an active value.
  bool includes(const ir::Instruction& instruction) const;

  unsigned class_of(ir::ValueId value) const { return classes_[value.index]; }
  // Whether a branch, a select or a loop chooses among the buffers of its class.
  bool is_merged(ir::ValueId buffer) const { return merged_[class_of(buffer)]; }

 private:
  llvm::IntEqClasses classes_;
  llvm::BitVector active_;
  llvm::BitVector merged_;
};

}  // namespace scalyc::derive
