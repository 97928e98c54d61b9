#pragma once

#include <map>

#include "scalyc/ir/function.h"

namespace scalyc::analysis {

// In i64 values, over the unbounded integers. One that would grow too large becomes unknown, and so does all that is
// made from it.
class Polynomial {
 public:
  using Monomial = llvm::SmallVector<ir::ValueId, 2>;  // ascending; empty for the constant term

  Polynomial(int64_t constant = 0) { add({}, constant); }  // NOLINT(google-explicit-constructor): a number is one
  explicit Polynomial(ir::ValueId value) { add({value}, 1); }

  bool is_known() const { return is_known_; }
  const std::map<Monomial, int64_t>& terms() const { return terms_; }
  int64_t constant_term() const;
  std::optional<int64_t> constant() const;
  bool uses(llvm::function_ref<bool(ir::ValueId)> test) const;
  bool uses(ir::ValueId value) const;
  // The terms that have the value as a factor, each divided by it.
  Polynomial coefficient(ir::ValueId value) const;
  // From its values' own ranges. An end that does not fit is the limit of i64.
  ir::Range range(const ir::Function& function) const;

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

 private:
  void add(const Monomial& monomial, int64_t coefficient);

  std::map<Monomial, int64_t> terms_;
  bool is_known_ = true;
};

// What a value is wherever the model goes on to use it: its arithmetic has then been checked for overflow.
// `equal` may give another value to look at in place of one.
Polynomial polynomial_of(
    const ir::Function& function, ir::ValueId value,
    const llvm::DenseMap<ir::ValueId, ir::ValueId>& equal = llvm::DenseMap<ir::ValueId, ir::ValueId>());

}  // namespace scalyc::analysis
