// What each maths function should give, from MPFR.
#pragma once

#include <mpfr.h>

#include <array>
#include <string_view>

namespace maths {

class Real {
 public:
  // Over twice the 53 bits of f64, so that rounding a root again gives the nearest number.
  Real() { mpfr_init2(value_, 120); }
  explicit Real(double value) : Real() { mpfr_set_d(value_, value, MPFR_RNDN); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }
  mpfr_ptr operator->() { return value_; }  // for those of MPFR's functions that are macros

 private:
  mpfr_t value_;
};

using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

inline int sinc(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_zero_p(x)) return mpfr_set_ui(result, 1, rounding);
  return mpfr_sin(result, x, rounding) | mpfr_div(result, result, x, rounding);
}

inline int sigmoid(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_neg(result, x, rounding);
  int is_inexact = mpfr_exp(result, result, rounding);
  is_inexact |= mpfr_add_ui(result, result, 1, rounding);
  return is_inexact | mpfr_ui_div(result, 1, result, rounding);
}

inline bool have_opposite_signs(mpfr_srcptr x, mpfr_srcptr y) {
  return mpfr_regular_p(x) && !mpfr_nan_p(y) && mpfr_sgn(x) * mpfr_sgn(y) < 0;
}

// Python's: the result has the divisor's sign.
inline int modulo(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  mpfr_fmod(result, x, y, rounding);
  if (have_opposite_signs(result, y)) {
    // With every bit of the sum, or it would be rounded twice.
    mpfr_prec_round(result, 2200, rounding);
    mpfr_add(result, result, y, rounding);
  }
  return mpfr_copysign(result, result, y, rounding);
}

// NumPy's, where an operand is infinite or the divisor is zero.
inline int floor_divide(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  if (mpfr_inf_p(y) && have_opposite_signs(x, y)) return mpfr_set_si(result, -1, rounding);
  if (mpfr_inf_p(x) && !mpfr_zero_p(y)) return mpfr_set_str(result, "nan", 10, rounding);
  int is_inexact = mpfr_div(result, x, y, MPFR_RNDD);
  mpfr_floor(result, result);
  return is_inexact;
}

struct Function {
  std::string_view name;
  Unary unary = nullptr;
  Binary binary = nullptr;
  bool is_correctly_rounded = false;  // else within 2 ULP
};

constexpr auto functions = std::to_array<Function>({
    {"sqrt", mpfr_sqrt, nullptr, true},
    {"cbrt", mpfr_cbrt},
    {"exp", mpfr_exp},
    {"expm1", mpfr_expm1},
    {"log", mpfr_log},
    {"log1p", mpfr_log1p},
    {"log2", mpfr_log2},
    {"log10", mpfr_log10},
    {"sin", mpfr_sin},
    {"cos", mpfr_cos},
    {"tan", mpfr_tan},
    {"sinc", sinc},
    {"asin", mpfr_asin},
    {"acos", mpfr_acos},
    {"atan", mpfr_atan},
    {"atan2", nullptr, mpfr_atan2},
    {"sinh", mpfr_sinh},
    {"cosh", mpfr_cosh},
    {"tanh", mpfr_tanh},
    {"erf", mpfr_erf},
    {"sigmoid", sigmoid},
    {"hypot", nullptr, mpfr_hypot},
    {"pow", nullptr, mpfr_pow},
    {"floor", mpfr_rint_floor, nullptr, true},
    {"ceil", mpfr_rint_ceil, nullptr, true},
    {"round", mpfr_rint_roundeven, nullptr, true},
    {"modulo", nullptr, modulo, true},
    {"floor_divide", nullptr, floor_divide},
});

}  // namespace maths
