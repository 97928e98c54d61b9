#include <numbers>

#include "quantities.h"
#include "scalyc/units/unit.h"

namespace scalyc::units {
namespace {

struct NamedUnit {
  std::string_view name;
  Quantity quantity;
  // The fields of Unit. Exact definitions are ratios of whole numbers.
  double multiplier = 1;
  double divisor = 1;
  int decade = 0;
  Rotation rotation = Rotation::None;
};

constexpr double pi = std::numbers::pi;
constexpr double metres_in_au = 149'597'870'700;
constexpr double seconds_in_year = 365.25 * 86'400;

constexpr auto units_with_prefixes = std::to_array<NamedUnit>({
    {"m", quantity::length},
    {"g", quantity::mass, 1, 1, -3},
    {"s", quantity::time},
    {"A", quantity::current},
    {"K", quantity::temperature},
    {"mol", quantity::amount},
    {"cd", quantity::luminous_intensity},
    {.name = "Hz", .quantity = quantity::frequency, .rotation = Rotation::Cycles},
    {"N", quantity::force},
    {"Pa", quantity::pressure},
    {"J", quantity::energy},
    {"W", quantity::power},
    {"C", quantity::charge},
    {"V", quantity::voltage},
    {"F", quantity::capacitance},
    {"ohm", quantity::resistance},
    {"\u03A9", quantity::resistance},  // omega
    {"\u2126", quantity::resistance},  // the ohm sign, which looks the same
    {"S", quantity::conductance},
    {"Wb", quantity::magnetic_flux},
    {"T", quantity::magnetic_field},
    {"H", quantity::inductance},
    {.name = "rad", .quantity = quantity::plain, .rotation = Rotation::Angle},
    {"Wh", quantity::energy, 3600},
    {"Ah", quantity::charge, 3600},
    {"eV", quantity::energy, 1.602176634e-19},
    {"L", quantity::volume, 1, 1, -3},
    {"bar", quantity::pressure, 1, 1, 5},
});

constexpr auto units_without_prefixes = std::to_array<NamedUnit>({
    {"deg", quantity::plain, pi, 180, 0, Rotation::Angle},
    {"rpm", quantity::frequency, pi, 30, 0, Rotation::Angle},
    {"min", quantity::time, 60},
    {"h", quantity::time, 3600},
    {"day", quantity::time, 86'400},
    {"yr", quantity::time, seconds_in_year},
    {"au", quantity::length, metres_in_au},
    {"ly", quantity::length, 299'792'458 * seconds_in_year},
    {"pc", quantity::length, 648'000 * metres_in_au, pi},
    {"atm", quantity::pressure, 101'325},
    {"psi", quantity::pressure, 44'482'216'152'605, 6'451'600'000},  // a pound-force on a square inch
    {"cal", quantity::energy, 4184, 1000},
    {"kcal", quantity::energy, 4184},
    {"ft", quantity::length, 3048, 10'000},
    {"inch", quantity::length, 254, 10'000},
    {"mi", quantity::length, 1'609'344, 1000},
    {"lb", quantity::mass, 45'359'237, 100'000'000},
    {"mph", quantity::velocity, 44'704, 100'000},
    {"kn", quantity::velocity, 1852, 3600},
});

struct Prefix {
  std::string_view name;
  int decade;
};

// The empty prefix is first, so that a whole name wins. Micro is u, the micro sign or the Greek letter.
constexpr auto prefixes = std::to_array<Prefix>({
    {"", 0},        {"Q", 30}, {"R", 27},  {"Y", 24},  {"Z", 21},  {"E", 18},  {"P", 15},  {"T", 12},  {"G", 9},
    {"M", 6},       {"k", 3},  {"h", 2},   {"da", 1},  {"d", -1},  {"c", -2},  {"m", -3},  {"u", -6},  {"\u00B5", -6},
    {"\u03BC", -6}, {"n", -9}, {"p", -12}, {"f", -15}, {"a", -18}, {"z", -21}, {"y", -24}, {"r", -27}, {"q", -30},
});

Unit scaled(const NamedUnit& unit, int decade) {
  return {dimension_of(unit.quantity), unit.rotation, unit.multiplier, unit.divisor, unit.decade + decade};
}

}  // namespace

std::optional<Unit> find_unit(std::string_view name) {
  for (const NamedUnit& unit : units_without_prefixes)
    if (unit.name == name) return scaled(unit, 0);
  for (const Prefix& prefix : prefixes) {
    if (!name.starts_with(prefix.name)) continue;
    for (const NamedUnit& unit : units_with_prefixes)
      if (unit.name == name.substr(prefix.name.size())) return scaled(unit, prefix.decade);
  }
  return std::nullopt;
}

std::vector<std::string_view> unit_names() {
  // The prefixed units that are most often misspelled are worth suggesting too.
  std::vector<std::string_view> names = {"kg", "km", "cm", "mm", "ms", "kN", "kW", "kWh", "kHz", "kPa"};
  for (const NamedUnit& unit : units_with_prefixes) names.push_back(unit.name);
  for (const NamedUnit& unit : units_without_prefixes) names.push_back(unit.name);
  return names;
}

}  // namespace scalyc::units
