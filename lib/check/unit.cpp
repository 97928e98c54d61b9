#include "unit.h"

#include <fmt/format.h>

#include <algorithm>

#include "scalyc/support/diagnostics.h"

namespace scalyc::check {

using units::Rational;

Unit Unit::pow(Rational exponent) const {
  if (exponent == Rational() || is_plain()) return {};
  if (exponent == Rational(1)) return *this;
  Unit result{known.is_plain() ? known : known.pow(exponent), unknowns};
  for (Unknown& unknown : result.unknowns) unknown.exponent = unknown.exponent * exponent;
  return result;
}

Unit operator*(Unit a, const Unit& b) {
  if (b.is_plain()) return a;
  if (!b.known.is_plain()) a.known = a.known * b.known;
  for (const Unit::Unknown& factor : b.unknowns) {
    auto* place = std::ranges::lower_bound(a.unknowns, factor.variable, {}, &Unit::Unknown::variable);
    if (place == a.unknowns.end() || place->variable != factor.variable)
      place = a.unknowns.insert(place, {factor.variable, Rational()});
    place->exponent = place->exponent + factor.exponent;
    if (place->exponent == Rational()) a.unknowns.erase(place);
  }
  return a;
}

Unit UnitSolver::resolve(const Unit& unit) const {
  Unit result{unit.known};
  for (const Unit::Unknown& unknown : unit.unknowns) {
    const std::optional<Unit>& solution = solutions_[unknown.variable];
    result = result * (solution ? resolve(*solution).pow(unknown.exponent) : Unit{.unknowns = {unknown}});
  }
  return result;
}

bool UnitSolver::unify(const Unit& a, const Unit& b) {
  if (a.unknowns.empty() && b.unknowns.empty()) return a.known == b.known;
  Unit ratio = resolve(a / b);
  if (ratio.unknowns.empty()) return ratio.known.is_plain();
  // Solving for the newest keeps a function's own unknowns out of its callers' solutions.
  Unit::Unknown newest = ratio.unknowns.back();
  ratio.unknowns.pop_back();
  solutions_[newest.variable] = ratio.pow(newest.exponent.inverse() * Rational(-1));
  return true;
}

Display read_unit(const syntax::Unit& unit) {
  Display display{unit.written.text};
  for (const syntax::Unit::Factor& factor : unit.factors) {
    std::string_view name = factor.name.text;
    std::optional<units::Unit> found = units::find_unit(name);
    if (!found) {
      bool is_celsius = name == "degC" || name == "°C" || name == "celsius";
      throw ModelError(error(ErrorKind::Unit, factor.name.span, fmt::format("unknown unit '{}'", name))
                           .hint(is_celsius ? "temperatures are in kelvin: use from_celsius(20.0) and to_celsius(t)"
                                            : did_you_mean(name, units::unit_names())));
    }
    display.unit = display.unit * found->pow(Rational(factor.numerator, factor.denominator));
  }
  return display;
}

}  // namespace scalyc::check
