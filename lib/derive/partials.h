// The partial derivatives of single instructions. Only forward rules exist: a second partial is the forward
// derivative of a first.
#pragma once

#include <map>

#include "linearise.h"

namespace scalyc::derive {

class Partials {
 public:
  Partials(ir::Module& module, ir::Flags float_flags, Span request);

  // Emits the derivative of each of the instruction's results with respect to the operands at `positions`, in turn.
  // One that is structurally zero is none.
  ir::Values emit(ir::Builder& builder, const ir::Function& function, const ir::Instruction& instruction,
                  ir::ValueSpan operands, llvm::ArrayRef<size_t> positions);

 private:
  // Takes the instruction's operands.
  const ir::Function& formula(const ir::Function& function, const ir::Instruction& instruction,
                              llvm::ArrayRef<size_t> positions);
  ir::Function derivative(const ir::Function& function, size_t position);

  ir::Module& module_;
  Linearisations linearisations_;
  std::map<std::vector<int64_t>, ir::Function> formulas_;
};

}  // namespace scalyc::derive
