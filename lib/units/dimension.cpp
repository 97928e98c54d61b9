#include "scalyc/units/dimension.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <functional>

#include "quantities.h"

namespace scalyc::units {
namespace {

struct NamedDimension {
  std::string_view name;
  Quantity quantity;
  std::string_view symbol;  // the unit it prints in, if that is not spelled from the base units
};

// Where two names share a dimension, messages use the first.
constexpr auto named_dimensions = std::to_array<NamedDimension>({
    {"Dimensionless", quantity::plain},
    {"Angle", quantity::plain},
    {"Length", quantity::length},
    {"Mass", quantity::mass},
    {"Time", quantity::time},
    {"Current", quantity::current},
    {"Temperature", quantity::temperature},
    {"Amount", quantity::amount},
    {"LuminousIntensity", quantity::luminous_intensity},
    {"Area", quantity::area},
    {"Volume", quantity::volume},
    {"Velocity", quantity::velocity},
    {"Acceleration", quantity::acceleration},
    {"Jerk", quantity::jerk},
    {"Force", quantity::force, "N"},
    {"Energy", quantity::energy, "J"},
    {"Torque", quantity::energy},
    {"Power", quantity::power, "W"},
    {"Pressure", quantity::pressure, "Pa"},
    {"Momentum", quantity::momentum},
    {"AngularMomentum", quantity::angular_momentum},
    {"Frequency", quantity::frequency},
    {"AngularVelocity", quantity::frequency},
    {"Density", quantity::density},
    {"Charge", quantity::charge, "C"},
    {"Voltage", quantity::voltage, "V"},
    {"Resistance", quantity::resistance, "ohm"},
    {"Capacitance", quantity::capacitance, "F"},
    {"Inductance", quantity::inductance, "H"},
    {"MagneticField", quantity::magnetic_field, "T"},
    {"MagneticFlux", quantity::magnetic_flux, "Wb"},
});

const NamedDimension* find_named(const Dimension& dimension) {
  for (const NamedDimension& named : named_dimensions)
    if (dimension_of(named.quantity) == dimension) return &named;
  return nullptr;
}

// Leaves out the exponent's sign.
std::string spell_power(std::string_view base, Rational exponent) {
  int numerator = std::abs(exponent.numerator());
  if (exponent.denominator() != 1) return fmt::format("{}^({}/{})", base, numerator, exponent.denominator());
  return numerator == 1 ? std::string(base) : fmt::format("{}^{}", base, numerator);
}

std::string spell_in_base_units(const Dimension& dimension) {
  constexpr auto base_units = std::to_array<std::string_view>({"kg", "m", "s", "A", "K", "mol", "cd"});
  std::vector<std::string> above;
  std::vector<std::string> below;
  for (size_t i = 0; i < base_units.size(); ++i) {
    Rational exponent = dimension.exponents[i];
    if (exponent != Rational())
      (exponent.numerator() > 0 ? above : below).push_back(spell_power(base_units[i], exponent));
  }
  if (below.empty()) return fmt::format("{}", fmt::join(above, " "));
  if (above.empty()) above.emplace_back("1");
  if (below.size() == 1) return fmt::format("{}/{}", fmt::join(above, " "), below.front());
  return fmt::format("{}/({})", fmt::join(above, " "), fmt::join(below, " "));
}

}  // namespace

Dimension Dimension::pow(Rational exponent) const {
  Dimension result = *this;
  for (Rational& base_exponent : result.exponents) base_exponent = base_exponent * exponent;
  return result;
}

Dimension operator*(const Dimension& a, const Dimension& b) {
  Dimension product;
  std::ranges::transform(a.exponents, b.exponents, product.exponents.begin(), std::plus());
  return product;
}

Dimension operator/(const Dimension& a, const Dimension& b) { return a * b.pow(Rational(-1)); }

std::optional<Dimension> find_dimension(std::string_view name) {
  for (const NamedDimension& named : named_dimensions)
    if (named.name == name) return dimension_of(named.quantity);
  return std::nullopt;
}

std::vector<std::string_view> dimension_names() {
  std::vector<std::string_view> names(named_dimensions.size());
  std::ranges::transform(named_dimensions, names.begin(), &NamedDimension::name);
  return names;
}

std::string describe(const Dimension& dimension) {
  if (dimension.is_plain()) return "a plain number";
  const NamedDimension* named = find_named(dimension);
  return named != nullptr ? std::string(named->name) : fmt::format("[{}]", spell_in_base_units(dimension));
}

std::string si_unit(const Dimension& dimension) {
  const NamedDimension* named = find_named(dimension);
  return named != nullptr && !named->symbol.empty() ? std::string(named->symbol) : spell_in_base_units(dimension);
}

}  // namespace scalyc::units
