// usage: maths_accuracy FOLDER SAMPLES [FUNCTION...]
// Compares the libraries that `run` left in FOLDER with MPFR, and prints each function's worst error as Markdown.
#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <tuple>

#include "arguments.h"
#include "references.h"

namespace maths {
namespace {

constexpr size_t batch_size = 256;
constexpr double allowed_ulps = 2;

template <class T>
using Batch = std::array<T, batch_size>;

template <class T>
constexpr std::string_view width_name = sizeof(T) == 4 ? "f32" : "f64";

template <class T>
class Compiled {
 public:
  Compiled(std::string_view folder, std::string_view build, std::string_view function) {
    void* library = dlopen(fmt::format("{}/{}-{}.so", folder, width_name<T>, build).c_str(), RTLD_NOW);
    if (library) entry_ = reinterpret_cast<Entry>(dlsym(library, fmt::format("map_{}", function).c_str()));
    if (!entry_) throw std::runtime_error(dlerror());
  }

  Batch<T> operator()(const Batch<T>& x, const Batch<T>& y) const {
    Batch<T> result;
    std::array inputs{x.data(), y.data()};
    T* output = result.data();
    if (int status = entry_(inputs.data(), &output, nullptr, nullptr, 0))
      throw std::runtime_error(fmt::format("an export gave the status {}", status));
    return result;
  }

 private:
  using Entry = int (*)(const T**, T**, int*, T*, int);
  Entry entry_ = nullptr;
};

template <class T>
bool is_same(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

// In units of the last place of the true value. Infinity counts as the number after the largest.
template <class T>
double ulps_between(T found, Real& truth) {
  using Limits = std::numeric_limits<T>;
  Real difference(found);
  if (std::isinf(found)) {
    if (mpfr_get_exp(truth) > Limits::max_exponent) return 0;
    mpfr_set_si_2exp(difference, found < 0 ? -1 : 1, Limits::max_exponent, MPFR_RNDN);
  }
  mpfr_sub(difference, difference, truth, MPFR_RNDN);
  long exponent = std::clamp<long>(mpfr_get_exp(truth), Limits::min_exponent, Limits::max_exponent);
  mpfr_mul_2si(difference, difference, Limits::digits - exponent, MPFR_RNDN);
  return std::abs(mpfr_get_d(difference, MPFR_RNDN));
}

// Tries one function in one width.
template <class T>
class Trial {
 public:
  Trial(const Function& function, std::string_view folder, size_t samples)
      : function_(function),
        scalar_(folder, "scalar", function.name),
        wide_(folder, "wide", function.name),
        contracted_(folder, "contracted", function.name) {
    std::vector<T> specials = special_values<T>();
    std::vector<std::pair<T, T>> pairs;
    for (T x : specials)
      for (T y : function.binary ? specials : std::vector<T>{1}) pairs.emplace_back(x, y);
    try_on(pairs.size(), /*are_special=*/true,
           [&, next = size_t{0}]() mutable { return pairs[next++ % pairs.size()]; });
    Sampler<T> sampler;
    try_on(samples, /*are_special=*/false, [&] { return sampler.draw_pair(); });
  }

  double worst = 0;
  double worst_contracted = 0;
  size_t failures = 0;

 private:
  void try_on(size_t count, bool are_special, auto next_arguments) {
    for (size_t done = 0; done < count; done += batch_size) {
      Batch<T> x;
      Batch<T> y;
      for (size_t i = 0; i < batch_size; ++i) std::tie(x[i], y[i]) = next_arguments();
      std::array results{scalar_(x, y), wide_(x, y), contracted_(x, y)};
      for (size_t i = 0; i < batch_size; ++i)
        judge(x[i], y[i], are_special, results[0][i], results[1][i], results[2][i]);
    }
  }

  void judge(T x, T y, bool are_special, T scalar, T wide, T contracted) {
    Real truth;
    int is_inexact = function_.binary ? function_.binary(truth, Real(x), Real(y), MPFR_RNDN)
                                      : function_.unary(truth, Real(x), MPFR_RNDN);
    T nearest = sizeof(T) == 4 ? mpfr_get_flt(truth, MPFR_RNDN) : mpfr_get_d(truth, MPFR_RNDN);
    auto is_limit = [](T value) { return value == 0 || !std::isfinite(value); };
    bool must_be_nearest = function_.is_correctly_rounded || !mpfr_regular_p(truth) || is_limit(x) ||
                           (function_.binary && is_limit(y)) ||
                           (are_special && is_inexact == 0 && mpfr_cmp_d(truth, nearest) == 0);

    auto fail = [&](std::string_view build, T found, std::string_view problem) {
      constexpr size_t most_shown = 5;
      if (++failures > most_shown) return;
      fmt::print(stderr, "{} {} {}({}{}) is {}, for {}: {}\n", build, width_name<T>, function_.name, x,
                 function_.binary ? fmt::format(", {}", y) : "", found, nearest, problem);
    };
    auto measure = [&](std::string_view build, T found, double& largest) {
      if (must_be_nearest) {
        if (!is_same(found, nearest)) fail(build, found, "it must be exact");
      } else if (std::isnan(found) || std::signbit(found) != std::signbit(nearest)) {
        fail(build, found, "it must be a number of that sign");
      } else {
        double error = ulps_between(found, truth);
        if (error > allowed_ulps) fail(build, found, fmt::format("an error of {:.3f} ULP", error));
        largest = std::max(largest, error);
      }
    };
    if (!is_same(scalar, wide)) fail("wide", wide, fmt::format("one lane gives {}", scalar));
    measure("scalar", scalar, worst);
    measure("contracted", contracted, worst_contracted);
  }

  const Function& function_;
  Compiled<T> scalar_;
  Compiled<T> wide_;
  Compiled<T> contracted_;
};

// Gives the number of failures.
size_t print_row(const Function& function, std::string_view folder, size_t samples) {
  Trial<double> f64(function, folder, samples);
  Trial<float> f32(function, folder, samples);
  size_t failures = f64.failures + f32.failures;
  fmt::print("| `{}` |", function.name);
  for (double ulps : {f64.worst, f32.worst, f64.worst_contracted, f32.worst_contracted})
    fmt::print(" {} |", function.is_correctly_rounded ? "exact" : fmt::format("{:.2f}", std::ceil(100 * ulps) / 100));
  fmt::print("{}\n", failures == 0 ? "" : fmt::format(" {} FAILED", failures));
  std::fflush(stdout);
  return failures;
}

bool run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::runtime_error("usage: maths_accuracy FOLDER SAMPLES [FUNCTION...]");
  std::vector<std::string_view> names(words.begin() + 2, words.end());
  if (names.empty()) std::ranges::transform(functions, std::back_inserter(names), &Function::name);

  fmt::print("| Function | f64 | f32 | f64, `--fma` | f32, `--fma` |\n|---|---|---|---|---|\n");
  size_t failures = 0;
  for (std::string_view name : names) {
    const auto* function = std::ranges::find(functions, name, &Function::name);
    if (function == functions.end()) throw std::runtime_error(fmt::format("there is no function {}", name));
    failures += print_row(*function, words[0], std::stoul(words[1]));
  }
  return failures == 0;
}

}  // namespace
}  // namespace maths

int main(int count, char** words) try {
  return maths::run({words + 1, words + count}) ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 2;
}
