// The dimensions that the tables of names and units are written in.
#pragma once

#include <algorithm>
#include <array>

#include "scalyc/units/dimension.h"

namespace scalyc::units {

// Whole exponents of kg, m, s, A, K, mol and cd.
using Quantity = std::array<int, 7>;

inline Dimension dimension_of(const Quantity& quantity) {
  Dimension dimension;
  std::ranges::transform(quantity, dimension.exponents.begin(), [](int exponent) { return Rational(exponent); });
  return dimension;
}

namespace quantity {

constexpr Quantity plain{};
constexpr Quantity mass{1};
constexpr Quantity length{0, 1};
constexpr Quantity time{0, 0, 1};
constexpr Quantity current{0, 0, 0, 1};
constexpr Quantity temperature{0, 0, 0, 0, 1};
constexpr Quantity amount{0, 0, 0, 0, 0, 1};
constexpr Quantity luminous_intensity{0, 0, 0, 0, 0, 0, 1};
constexpr Quantity area{0, 2};
constexpr Quantity volume{0, 3};
constexpr Quantity frequency{0, 0, -1};
constexpr Quantity velocity{0, 1, -1};
constexpr Quantity acceleration{0, 1, -2};
constexpr Quantity jerk{0, 1, -3};
constexpr Quantity force{1, 1, -2};
constexpr Quantity energy{1, 2, -2};
constexpr Quantity power{1, 2, -3};
constexpr Quantity pressure{1, -1, -2};
constexpr Quantity momentum{1, 1, -1};
constexpr Quantity angular_momentum{1, 2, -1};
constexpr Quantity density{1, -3};
constexpr Quantity charge{0, 0, 1, 1};
constexpr Quantity voltage{1, 2, -3, -1};
constexpr Quantity resistance{1, 2, -3, -2};
constexpr Quantity conductance{-1, -2, 3, 2};
constexpr Quantity capacitance{-1, -2, 4, 2};
constexpr Quantity inductance{1, 2, -2, -2};
constexpr Quantity magnetic_field{1, 0, -2, -1};
constexpr Quantity magnetic_flux{1, 2, -2, -1};

}  // namespace quantity
}  // namespace scalyc::units
