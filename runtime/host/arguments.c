/* The program's command line. */
#define _GNU_SOURCE /* NOLINT: asks for strtod_l */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

static int argument_count;
static const char* const* argument_texts;

void scaly_set_arguments(int count, const char* const* arguments) {
  argument_count = count;
  argument_texts = arguments;
}

static const char* argument(int64_t index) {
  return index >= 0 && index < argument_count ? argument_texts[index] : NULL;
}

/* The C library also takes spaces, hexadecimal and other spellings of infinity, which this rules out. */
static bool is_made_of(const char* text, const char* characters) { return *text && !text[strspn(text, characters)]; }

bool scaly_int_argument(int64_t index, int64_t* value) {
  const char* text = argument(index);
  if (!text) return true;
  if (!is_made_of(text, "+-0123456789")) return false;
  char* end = NULL;
  errno = 0;
  long long number = strtoll(text, &end, 10);
  if (*end || errno) return false;
  *value = number;
  return true;
}

bool scaly_float_argument(int64_t index, double* value) {
  const char* text = argument(index);
  if (!text) return true;
  const char* magnitude = text + (*text == '+' || *text == '-');
  bool is_word = !strcmp(magnitude, "inf") || !strcmp(magnitude, "nan");
  if (!is_word && !is_made_of(text, "+-0123456789.eE")) return false;
  char* end = NULL;
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  double number = strtod_l(text, &end, plain);
  freelocale(plain);
  if (*end || (isinf(number) && !is_word)) return false;
  *value = number;
  return true;
}

bool scaly_bool_argument(int64_t index, bool* value) {
  const char* text = argument(index);
  if (!text) return true;
  bool is_true = strcmp(text, "true") == 0;
  if (!is_true && strcmp(text, "false") != 0) return false;
  *value = is_true;
  return true;
}
