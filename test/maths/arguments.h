// The arguments on which the maths functions are tried.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

namespace maths {

// Each sign of the values in C99's tables, of the ends of the ranges, and of numbers that have exact results.
template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  constexpr T first_gap = 2 / Limits::epsilon();  // the whole numbers below it all exist
  // Within 2^-29 or 2^-60 of a multiple of pi/2, so that reducing it cancels as many bits.
  constexpr T hardest_angle = sizeof(T) == 4 ? 16367173 * 0x1p72 : 6381956970095103 * 0x1p797;
  std::vector<T> values = {0,   Limits::infinity(), Limits::quiet_NaN(), 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 10, 27,
                           1000};
  for (T edge : {T(0.5), T(1), Limits::denorm_min(), Limits::min(), Limits::max(), first_gap / 2, first_gap})
    values.insert(values.end(), {std::nextafter(edge, T(0)), edge, std::nextafter(edge, Limits::max())});
  values.push_back(hardest_angle);
  for (T value : std::vector(values)) values.push_back(-value);
  return values;
}

// Draws the same arguments on every run. They come in runs of one kind, so that some groups of lanes all take the
// usual path and others are mixed.
template <class T>
class Sampler {
 public:
  std::pair<T, T> draw_pair() {
    if (below(8) == 0) kinds_ = {below(kind_count), below(2 * kind_count)};
    T x = draw(kinds_.first);
    return {x, kinds_.second < kind_count ? draw(kinds_.second) : partner_of(x, kinds_.second)};
  }

 private:
  using Limits = std::numeric_limits<T>;
  using Wide = long double;
  static constexpr int kind_count = 9;
  static constexpr int least_exponent = Limits::min_exponent - Limits::digits;

  int below(int count) { return static_cast<int>(random_() % count); }
  Wide uniform(Wide low, Wide high) { return low + (high - low) * (random_() * 0x1p-64L); }
  Wide log_uniform(int low, int high) { return std::exp2(uniform(low, high)); }
  Wide either_sign(Wide value) { return below(2) == 0 ? value : -value; }

  T beside(Wide value) {
    T nearest = value;
    return below(2) == 0 ? nearest : std::nextafter(nearest, static_cast<T>(either_sign(Limits::infinity())));
  }

  // Where a result, or a square on the way to it, overflows, underflows or changes its form.
  Wide threshold() {
    constexpr Wide largest = Limits::max();
    constexpr Wide least = Limits::min();
    static const auto thresholds =
        std::to_array<Wide>({0.5, 1, 2, std::numbers::sqrt2, 1 / Limits::epsilon(), largest, least, std::sqrt(largest),
                             std::sqrt(least), std::log(largest), std::log(2 * largest), std::log(least),
                             std::log(Wide(Limits::denorm_min())), std::log(Wide(Limits::epsilon()))});
    return thresholds[below(thresholds.size())];
  }

  T draw(int kind) {
    switch (kind) {
      case 0: return either_sign(log_uniform(least_exponent, Limits::max_exponent));
      case 1: return either_sign(log_uniform(-Limits::digits, Limits::digits));
      case 2: return either_sign(log_uniform(least_exponent, Limits::min_exponent + 2));
      case 3: return uniform(-1, 1);
      case 4: return uniform(-4, 4);
      case 5: return uniform(-1, 1) * log_uniform(2, 15);
      case 6:
        return beside(either_sign(std::round(log_uniform(0, below(2) == 0 ? 14 : 40)) * std::numbers::pi_v<Wide> / 2));
      case 7: return beside(either_sign(std::round(log_uniform(0, Limits::digits + 1)) / 2));
      default: return either_sign(threshold() * (1 + either_sign(log_uniform(-Limits::digits, -1))));
    }
  }

  // A second argument that is of interest with this first one.
  T partner_of(T x, int kind) {
    // It takes pow through all its range, with a whole exponent for a negative base.
    Wide exponent = uniform(least_exponent - 2, Limits::max_exponent + 2) / std::log2(std::abs(Wide(x)));
    switch (kind % 3) {
      case 0: return x < 0 ? std::round(exponent) : exponent;
      case 1: return x * either_sign(log_uniform(-3, 3));
      default: return beside(x / either_sign(std::round(log_uniform(0, Limits::digits))));
    }
  }

  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  std::pair<int, int> kinds_;
};

}  // namespace maths
