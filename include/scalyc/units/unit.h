#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "scalyc/units/dimension.h"

namespace scalyc::units {

// What a unit counts, where confusing the two would cost a factor of 2 pi.
enum class Rotation : uint8_t { None, Cycles, Angle };

struct Unit {
  Dimension dimension;
  Rotation rotation = Rotation::None;
  // The SI value of one unit is multiplier / divisor * 10^decade. The parts stay apart so that
  // decimal multiples round once: 250cm is exactly 2.5 and 36[km/h] exactly 10.
  double multiplier = 1;
  double divisor = 1;
  int decade = 0;

  double to_si(double magnitude) const;
  Unit pow(Rational exponent) const;
  friend Unit operator*(const Unit& a, const Unit& b);
};

// A unit name, with or without a prefix.
std::optional<Unit> find_unit(std::string_view name);
std::vector<std::string_view> unit_names();

}  // namespace scalyc::units
