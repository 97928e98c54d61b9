/* The pieces of a print. */
SCALY_INTERNAL void scaly_print_text(const void* text) {
  (void)text; /* SCALY_PRINTF may stand for nothing */
  SCALY_PRINTF("%s", (const char*)text);
}

SCALY_INTERNAL void scaly_print_int(const void* format, int64_t value) {
  (void)format, (void)value;
  SCALY_PRINTF((const char*)format, (long long)value);
}

/* Of a conversion such as "%8.12g". */
static int scaly_significant_digits(const char* format) {
  int digits = 0;
  while (*format != '.') ++format;
  while (*++format != 'g') digits = digits < 1000 ? 10 * digits + (*format - '0') : digits;
  return digits > 0 ? digits : 1;
}

/* Of a number that is not negative. */
static double scaly_nearest_whole(double x) {
  const double always_whole = 4503599627370496.0;
  return x < always_whole ? (x + always_whole) - always_whole : x;
}

/* Whether %g shows a number that is not negative with neither a point nor an exponent. */
static bool scaly_shows_as_integer(double x, int digits) {
  double whole = scaly_nearest_whole(x);
  double power = 1, places = 1;
  for (; digits > 0 && power <= x; --digits) power *= 10;
  if (digits == 0) return whole < power;
  if (!(whole > 0)) return x <= 0;
  for (; digits > 0 && places < 1e30; --digits) places *= 10;
  return (x > whole ? x - whole : whole - x) < 0.5 / places;
}

SCALY_INTERNAL const char* scaly_float_conversion(const char* format, bool mark_float, double* value, char* scratch) {
  union {
    double number;
    uint64_t bits;
  } magnitude = {*value};
  const bool is_negative = magnitude.bits >> 63;
  magnitude.bits &= UINT64_MAX >> 1;
  const uint64_t infinity = UINT64_C(0x7FF) << 52;
  if (magnitude.bits > infinity) *value = magnitude.number;
  if (!mark_float || magnitude.bits >= infinity) return format;
  if (!scaly_shows_as_integer(magnitude.number, scaly_significant_digits(format))) return format;
  *value = is_negative ? -scaly_nearest_whole(magnitude.number) : scaly_nearest_whole(magnitude.number);
  char* end = scratch;
  while (*format != '.') *end++ = *format++;
  for (const char* rest = ".1f"; *rest; ++rest) *end++ = *rest;
  *end = 0;
  return scratch;
}

SCALY_INTERNAL void scaly_print_float(const void* format, bool mark_float, double value) {
  char scratch[sizeof "%0999.999g"];
  const char* conversion = scaly_float_conversion((const char*)format, mark_float, &value, scratch);
  (void)conversion;
  SCALY_PRINTF(conversion, value);
}
