#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "scalyc/units/dimension.h"

namespace scalyc::units {
namespace {

// The range is symmetric, so that negation is safe and a sum of two products fits in 64 bits.
constexpr int64_t largest = std::numeric_limits<int32_t>::max();

}  // namespace

Rational::Rational(int64_t numerator, int64_t denominator) {
  if (denominator == 0) throw std::overflow_error("a unit's exponent is infinite");
  constexpr int64_t has_no_negation = std::numeric_limits<int64_t>::min();
  if (denominator != 1 && numerator != has_no_negation && denominator != has_no_negation) {
    int64_t common = std::gcd(numerator, denominator) * (denominator < 0 ? -1 : 1);
    numerator /= common;
    denominator /= common;
  }
  if (numerator < -largest || numerator > largest || denominator < 0 || denominator > largest)
    throw std::overflow_error("a unit's exponent is too large");
  numerator_ = static_cast<int32_t>(numerator);
  denominator_ = static_cast<int32_t>(denominator);
}

std::optional<Rational> Rational::from(double value) {
  constexpr int largest_denominator = 100;
  for (int denominator = 1; denominator <= largest_denominator; ++denominator) {
    double numerator = std::round(value * denominator);
    if (std::abs(numerator) <= largest && numerator / denominator == value)
      return Rational(static_cast<int64_t>(numerator), denominator);
  }
  return std::nullopt;
}

Rational operator+(Rational a, Rational b) {
  return Rational(int64_t{a.numerator_} * b.denominator_ + int64_t{b.numerator_} * a.denominator_,
                  int64_t{a.denominator_} * b.denominator_);
}

Rational operator*(Rational a, Rational b) {
  return Rational(int64_t{a.numerator_} * b.numerator_, int64_t{a.denominator_} * b.denominator_);
}

}  // namespace scalyc::units
