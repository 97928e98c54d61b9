#pragma once

#include "scalyc/ir/function.h"

namespace scalyc::ir {

// An i64 as constant + sum of coefficient * value, with the terms in order of their ids.
struct Affine {
  struct Term {
    ValueId value;
    int64_t coefficient;
    friend auto operator<=>(const Term&, const Term&) = default;
  };
  llvm::SmallVector<Term, 2> terms;
  int64_t constant = 0;

  int64_t coefficient(ValueId value) const;
  // Adds factor * other, wrapping.
  void add(const Affine& other, int64_t factor);
};

// Equal to the value modulo 2^64.
Affine affine_form(const Function& function, ValueId value);
// Equal to the value exactly: it looks only through arithmetic that cannot wrap.
Affine exact_affine_form(const Function& function, ValueId value);

// What an integer op gives for operands in these ranges, or nothing if it may wrap.
std::optional<Range> exact_range(Op op, Range a, Range b);
Range range_of(Scalar scalar);

}  // namespace scalyc::ir
