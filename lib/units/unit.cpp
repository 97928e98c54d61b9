#include "scalyc/units/unit.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <utility>

namespace scalyc::units {
namespace {

// Moves the decimal point of the shortest digits that give `value`, which are those that the user wrote.
// Multiplying by a power of ten would round twice, and make 1.1mm differ from 0.0011m.
double shift_decimal_point(double value, int decade) {
  if (decade == 0 || !std::isfinite(value)) return value;
  std::string digits = fmt::format("{}", value);
  int64_t exponent = decade;
  if (size_t mark = digits.find('e'); mark != std::string::npos) {
    exponent += std::stoi(digits.substr(mark + 1));
    digits.resize(mark);
  }
  return std::strtod(fmt::format("{}e{}", digits, exponent).c_str(), nullptr);
}

// Whole powers and square roots avoid std::pow, whose last bit depends on the host's library.
double power(double base, uint32_t numerator, int32_t denominator) {
  double result = 1;
  for (; numerator > 0; numerator /= 2, base *= base)
    if (numerator % 2 == 1) result *= base;
  if (denominator == 1) return result;
  return denominator == 2 ? std::sqrt(result) : std::pow(result, 1.0 / denominator);
}

}  // namespace

double Unit::to_si(double magnitude) const { return shift_decimal_point(magnitude, decade) * multiplier / divisor; }

Unit Unit::pow(Rational exponent) const {
  Unit result{.dimension = dimension.pow(exponent), .rotation = exponent == Rational() ? Rotation::None : rotation};
  uint32_t magnitude = std::abs(exponent.numerator());
  result.multiplier = power(multiplier, magnitude, exponent.denominator());
  result.divisor = power(divisor, magnitude, exponent.denominator());
  if (exponent.numerator() < 0) std::swap(result.multiplier, result.divisor);

  Rational decades = Rational(decade) * exponent;
  result.decade = decades.numerator() / decades.denominator();
  int remainder = decades.numerator() % decades.denominator();
  (remainder > 0 ? result.multiplier : result.divisor) *= power(10, std::abs(remainder), decades.denominator());
  return result;
}

Unit operator*(const Unit& a, const Unit& b) {
  // In `rad Hz` the angle says what is counted.
  bool has_angle = a.rotation == Rotation::Angle || b.rotation == Rotation::Angle;
  Rotation either = a.rotation == Rotation::None ? b.rotation : a.rotation;
  return {.dimension = a.dimension * b.dimension,
          .rotation = has_angle ? Rotation::Angle : either,
          .multiplier = a.multiplier * b.multiplier,
          .divisor = a.divisor * b.divisor,
          .decade = (Rational(a.decade) + Rational(b.decade)).numerator()};
}

}  // namespace scalyc::units
