// How far an integer may go within a loop, in terms of values that are known before it.
#pragma once

#include "scalyc/analysis/order.h"
#include "scalyc/analysis/polynomial.h"

namespace scalyc::analysis {

using Polynomials = llvm::SmallVector<Polynomial, 2>;

// That none of some polynomials is negative. It keeps only those that their ranges do not settle.
class Premises {
 public:
  static Premises never() { return Premises(false); }
  explicit Premises(bool is_possible = true) : is_possible_(is_possible) {}

  void add(const ir::Function& function, const Polynomial& premise);
  void add(const ir::Function& function, const Premises& others);

  bool is_possible() const { return is_possible_; }
  bool is_certain() const { return is_possible_ && open_.empty(); }
  llvm::ArrayRef<Polynomial> open() const { return open_; }

 private:
  Polynomials open_;
  bool is_possible_;
};

class LoopBounds {
 public:
  LoopBounds(const ir::Function& function, const Order& order, const ir::Instruction& loop,
             const llvm::DenseMap<ir::ValueId, ir::ValueId>& equal = no_equals)
      : function_(function), order_(order), loop_(loop), equal_(equal) {}

  Polynomial expand(ir::ValueId value) const { return polynomial_of(function_, value, equal_); }
  bool varies(ir::ValueId value) const { return order_.contains(loop_, value); }
  bool varies(const Polynomial& polynomial) const;

  // The polynomial is never below the least of these, or above the greatest. They hold under the premises, to which
  // more may be added, and which become impossible if there is no bound.
  Polynomials lower(const Polynomial& polynomial, Premises& premises);
  Polynomials upper(const Polynomial& polynomial, Premises& premises);

  // Whether the last proof knew a value only roughly, so that its premises may ask for more than a model has.
  bool has_bounded_data() const { return has_bounded_data_; }
  // For a comparison of integers: what is not negative just if it holds.
  std::optional<Polynomial> slack_of(ir::ValueId condition) const;
  // What makes sure that the polynomial is not negative, whenever the instruction runs.

  Premises prove(const Polynomial& polynomial, const ir::Instruction& at);

 private:
  // A value lies within one of its cases. An end may be missing.
  struct Case {
    std::optional<Polynomial> low;
    std::optional<Polynomial> high;
  };
  using Cases = llvm::SmallVector<Case, 2>;

  void descend(const Polynomial& polynomial, Polynomials& bounds, Premises& premises);
  void require(const Polynomial& polynomial, Premises& premises);
  std::optional<Polynomial> substitute(const Polynomial& polynomial, ir::ValueId value, const Case& where,
                                       Premises& premises);
  Cases cases_of(ir::ValueId value, Premises& premises);
  Cases cases_of_sum(const ir::Instruction& loop, size_t position, Premises& premises);
  Cases cases_of_choice(ir::ValueId condition, ir::ValueId if_true, ir::ValueId if_false) const;
  void learn(ir::ValueId condition, bool holds);

  static inline const llvm::DenseMap<ir::ValueId, ir::ValueId> no_equals;

  const ir::Function& function_;
  const Order& order_;
  const ir::Instruction& loop_;
  const llvm::DenseMap<ir::ValueId, ir::ValueId>& equal_;
  Polynomials facts_;  // which the branches around have shown not to be negative
  int budget_ = 0;
  bool has_bounded_data_ = false;
};

}  // namespace scalyc::analysis
