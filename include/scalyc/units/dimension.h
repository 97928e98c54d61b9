#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scalyc::units {

// In lowest terms, with a positive denominator. Arithmetic that leaves 32 bits throws std::overflow_error.
class Rational {
 public:
  Rational() = default;
  explicit Rational(int64_t numerator, int64_t denominator = 1);
  // The fraction with a denominator of at most 100 that rounds to `value`.
  static std::optional<Rational> from(double value);

  int32_t numerator() const { return numerator_; }
  int32_t denominator() const { return denominator_; }
  Rational inverse() const { return Rational(denominator_, numerator_); }
  friend Rational operator+(Rational a, Rational b);
  friend Rational operator*(Rational a, Rational b);
  friend bool operator==(Rational, Rational) = default;

 private:
  int32_t numerator_ = 0;
  int32_t denominator_ = 1;
};

struct Dimension {
  std::array<Rational, 7> exponents;  // of kg, m, s, A, K, mol, cd

  bool is_plain() const { return *this == Dimension(); }
  Dimension pow(Rational exponent) const;
  friend Dimension operator*(const Dimension& a, const Dimension& b);
  friend Dimension operator/(const Dimension& a, const Dimension& b);
  friend bool operator==(const Dimension&, const Dimension&) = default;
};

// The dimension that a type name such as `Velocity` stands for.
std::optional<Dimension> find_dimension(std::string_view name);
std::vector<std::string_view> dimension_names();

// For messages: "Velocity", "a plain number", or the SI unit in brackets if the dimension has no name.
std::string describe(const Dimension& dimension);

// The unit that a quantity prints in, such as "m/s" or "m^3/(kg s^2)". Empty for a plain number.
std::string si_unit(const Dimension& dimension);

}  // namespace scalyc::units
