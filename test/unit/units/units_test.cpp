#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "scalyc/units/unit.h"

namespace scalyc::units {
namespace {

Unit unit(std::string_view name, int numerator = 1, int denominator = 1) {
  return find_unit(name).value().pow(Rational(numerator, denominator));
}

TEST(Rational, StaysInLowestTerms) {
  EXPECT_EQ(Rational(2, -4).numerator(), -1);
  EXPECT_EQ(Rational(2, -4).denominator(), 2);
  EXPECT_EQ(Rational(1, 2) + Rational(1, 3), Rational(5, 6));
  EXPECT_EQ(Rational(2, 3) * Rational(3, 2), Rational(1));
  EXPECT_EQ(Rational(0, 7), Rational());
}

TEST(Rational, RefusesToOverflow) {
  EXPECT_THROW(Rational(100'000) * Rational(100'000), std::overflow_error);
  EXPECT_THROW(Rational(1, 100'003) + Rational(1, 100'019), std::overflow_error);
  EXPECT_THROW(Rational{INT64_MIN}, std::overflow_error);
  EXPECT_THROW(Rational().inverse(), std::overflow_error);
}

TEST(Rational, IsFoundFromAFloat) {
  EXPECT_EQ(Rational::from(1.0 / 3), Rational(1, 3));
  EXPECT_EQ(Rational::from(-0.07), Rational(-7, 100));
  for (double value : {0.333, std::numbers::pi, 1e300, HUGE_VAL, std::nan("")})
    EXPECT_EQ(Rational::from(value), std::nullopt);
}

TEST(Dimension, PrintsInANamedUnitThatFits) {
  for (std::string_view name :
       {"m", "kg", "s", "A", "K", "mol", "cd", "N", "J", "W", "Pa", "C", "V", "ohm", "F", "H", "T", "Wb"})
    EXPECT_EQ(si_unit(unit(name).dimension), name);
  EXPECT_EQ(si_unit((unit("V") * unit("A", -1)).dimension), "ohm");
  EXPECT_EQ(si_unit((unit("C") * unit("V", -1)).dimension), "F");
  EXPECT_EQ(si_unit((unit("Wb") * unit("A", -1)).dimension), "H");
  EXPECT_EQ(si_unit((unit("T") * unit("m", 2)).dimension), "Wb");
  EXPECT_EQ(si_unit((unit("V") * unit("C")).dimension), "J");
  EXPECT_EQ(si_unit(unit("S", -1).dimension), "ohm");
}

TEST(Dimension, OtherwisePrintsInBaseUnits) {
  EXPECT_EQ(si_unit({}), "");
  EXPECT_EQ(si_unit(unit("Hz").dimension), "1/s");
  EXPECT_EQ(si_unit(*find_dimension("Acceleration")), "m/s^2");
  EXPECT_EQ(si_unit(*find_dimension("Momentum")), "kg m/s");
  EXPECT_EQ(si_unit(*find_dimension("Density")), "kg/m^3");
  EXPECT_EQ(si_unit(unit("J").dimension / unit("K").dimension), "kg m^2/(s^2 K)");
  EXPECT_EQ(si_unit((unit("m", 1, 2) * unit("s", -3, 2)).dimension), "m^(1/2)/s^(3/2)");
}

TEST(Dimension, IsDescribedByItsName) {
  EXPECT_EQ(describe(unit("mph").dimension), "Velocity");
  EXPECT_EQ(describe(*find_dimension("Torque")), "Energy");
  EXPECT_EQ(describe(*find_dimension("Angle")), "a plain number");
  EXPECT_EQ(describe(unit("m", 4).dimension), "[m^4]");
  EXPECT_EQ(dimension_names().size(), 31U);
  EXPECT_EQ(find_dimension("Speed"), std::nullopt);
}

TEST(Unit, HasItsDefinedValue) {
  const std::vector<std::pair<std::string_view, double>> values = {{"min", 60},
                                                                   {"h", 3600},
                                                                   {"day", 86400},
                                                                   {"yr", 31557600},
                                                                   {"au", 149597870700},
                                                                   {"ly", 9460730472580800},
                                                                   {"atm", 101325},
                                                                   {"bar", 1e5},
                                                                   {"cal", 4.184},
                                                                   {"kcal", 4184},
                                                                   {"ft", 0.3048},
                                                                   {"inch", 0.0254},
                                                                   {"mi", 1609.344},
                                                                   {"lb", 0.45359237},
                                                                   {"mph", 0.44704},
                                                                   {"g", 1e-3},
                                                                   {"L", 1e-3},
                                                                   {"kWh", 3.6e6},
                                                                   {"eV", 1.602176634e-19}};
  for (auto [name, value] : values) EXPECT_EQ(unit(name).to_si(1), value) << name;
  EXPECT_DOUBLE_EQ(unit("pc").to_si(1), 3.0856775814913673e16);
  EXPECT_DOUBLE_EQ(unit("psi").to_si(1), 6894.757293168361);
  EXPECT_DOUBLE_EQ(unit("kn").to_si(3.6), 1.852);
  EXPECT_DOUBLE_EQ(unit("mAh").to_si(1), 3.6);
  EXPECT_DOUBLE_EQ(unit("rpm").to_si(30), std::numbers::pi);
  EXPECT_EQ(unit("deg").to_si(180), std::numbers::pi);
}

TEST(Unit, TakesAPrefixOnlyWhereTheLanguageAllows) {
  for (std::string_view name : {"um", "\u00B5m", "\u03BCm"}) EXPECT_EQ(unit(name).to_si(1), 1e-6);
  EXPECT_EQ(unit("dam").to_si(1), 10);
  EXPECT_EQ(unit("hPa").to_si(1), 100);
  EXPECT_EQ(describe(unit("k\u2126").dimension), "Resistance");
  for (std::string_view name : {"", "k", "kft", "kkm", "degC", "furlong"}) EXPECT_FALSE(find_unit(name)) << name;
  for (std::string_view name : unit_names()) EXPECT_TRUE(find_unit(name)) << name;
}

TEST(Unit, DecimalMultiplesRoundOnce) {
  EXPECT_EQ(unit("cm").to_si(250), 2.5);
  EXPECT_EQ(unit("mm").to_si(-1.1), -0.0011);
  EXPECT_EQ(unit("km").to_si(1.005), 1005);
  EXPECT_EQ(unit("g").to_si(5.972e27), 5.972e24);
  EXPECT_EQ(unit("mm", 2).to_si(2.5), 2.5e-6);
  EXPECT_EQ((unit("km") * unit("h", -1)).to_si(36), 10);
}

TEST(Unit, TakesRoots) {
  EXPECT_EQ(unit("cm", 1, 2).to_si(1), 0.1);
  EXPECT_DOUBLE_EQ(unit("km", 3, 2).to_si(1), std::sqrt(1e9));
  EXPECT_DOUBLE_EQ(unit("km", -1, 2).to_si(1), std::sqrt(1e-3));
  EXPECT_DOUBLE_EQ(unit("h", -1, 3).to_si(1), 1 / std::cbrt(3600));
}

TEST(Unit, KnowsWhatItCounts) {
  EXPECT_EQ(unit("kHz").rotation, Rotation::Cycles);
  EXPECT_EQ(unit("rpm").rotation, Rotation::Angle);
  EXPECT_EQ((unit("deg") * unit("s", -1)).rotation, Rotation::Angle);
  EXPECT_EQ((unit("m") * unit("Hz")).rotation, Rotation::Cycles);
  EXPECT_EQ(unit("s", -1).rotation, Rotation::None);
}

}  // namespace
}  // namespace scalyc::units
