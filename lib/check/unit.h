// Units as the checker knows them: a dimension, times powers of dimensions that are still to be found.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scalyc/support/id.h"
#include "scalyc/syntax/tree.h"
#include "scalyc/units/unit.h"

namespace scalyc::check {

using UnitVariable = Id<struct UnitVariableTag>;

struct Unit {
  struct Unknown {
    UnitVariable variable;
    units::Rational exponent;
  };
  units::Dimension known;
  llvm::SmallVector<Unknown, 1> unknowns;

  bool is_plain() const { return unknowns.empty() && known.is_plain(); }
  Unit pow(units::Rational exponent) const;
  friend Unit operator*(Unit a, const Unit& b);
  friend Unit operator/(const Unit& a, const Unit& b) { return b.is_plain() ? a : a * b.pow(units::Rational(-1)); }
};

class UnitSolver {
 public:
  Unit fresh() { return {.unknowns = {{solutions_.add(std::nullopt), units::Rational(1)}}}; }
  UnitVariable next_variable() const { return UnitVariable(solutions_.size()); }

  // Without the unknowns that have been solved.
  Unit resolve(const Unit& unit) const;
  // What is still unknown counts as plain.
  units::Dimension dimension(const Unit& unit) const { return resolve(unit).known; }
  // Makes the two equal if they can be.
  bool unify(const Unit& a, const Unit& b);

 private:
  IdVector<UnitVariable, std::optional<Unit>> solutions_;
};

// A unit as it was written, which a quantity prints in.
struct Display {
  std::string_view text;
  units::Unit unit;
};

// Throws ModelError for an unknown name.
Display read_unit(const syntax::Unit& unit);

}  // namespace scalyc::check
