/* Standard output, which the C library buffers, and run-time errors. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "host.h"

enum { SHOWN_CALLERS = 40 };

static int reported_callers;

void scaly_print_text(const char* text) { fputs(text, stdout); }

void scaly_print_int(const char* format, int64_t value) { printf(format, (long long)value); }

void scaly_print_float(const char* format, bool mark_float, double value) {
  if (isnan(value)) value = fabs(value);
  if (!mark_float || !isfinite(value)) {
    printf(format, value);
    return;
  }
  /* Only a format with a huge width or precision overflows this, and its number needs no mark. */
  char digits[512];
  int length = snprintf(digits, sizeof digits, format, value);
  if (length >= (int)sizeof digits) {
    printf(format, value);
    return;
  }
  fputs(digits, stdout);
  if (!strpbrk(digits, ".e")) fputs(".0", stdout);
}

bool scaly_finish_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return true;
  fputs("error: cannot write to standard output\n", stderr);
  return false;
}

void scaly_report_error(const char* text) {
  fflush(stdout);
  fputs(text, stderr);
  reported_callers = 0;
}

void scaly_report_callers(const char* text) {
  while (*text && reported_callers <= SHOWN_CALLERS) {
    size_t length = strcspn(text, "\n");
    if (text[length]) ++length;
    if (reported_callers++ == SHOWN_CALLERS) {
      fputs("  ...\n", stderr);
    } else {
      fwrite(text, 1, length, stderr);
    }
    text += length;
  }
}
