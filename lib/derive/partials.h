// The partial derivatives of single instructions. Only forward rules exist: a second partial is the forward
// derivative of a first.
#pragma once

#include <map>

#include "scalyc/ir/builder.h"

namespace scalyc::derive {

class Partials {
 public:
  Partials(ir::Module& module, ir::Flags float_flags, Span request)
      : module_(module), float_flags_(float_flags), request_(request) {}

  // Emits the derivative of each of the instruction's results with respect to the operands at `positions`, in turn.
  // One that is structurally zero is none.
  ir::Values emit(ir::Builder& builder, const ir::Function& function, const ir::Instruction& instruction,
                  ir::ValueSpan operands, llvm::ArrayRef<size_t> positions);

 private:
  // Takes the instruction's operands, and maybe more that it ignores.
  const ir::Function& formula(const ir::Function& function, const ir::Instruction& instruction,
                              llvm::ArrayRef<size_t> positions);
  ir::Function first_of_call(const ir::Function& callee, size_t position);

  ir::Module& module_;
  ir::Flags float_flags_;
  Span request_;
  std::map<std::vector<int64_t>, ir::Function> formulas_;
};

}  // namespace scalyc::derive
