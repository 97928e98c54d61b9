/* Run-time errors, and the end of standard output. */
#include <stdio.h>
#include <string.h>

#include "host.h"

enum { SHOWN_CALLERS = 40 };

static int reported_callers;

bool scaly_finish_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return true;
  fputs("error: cannot write to standard output\n", stderr);
  return false;
}

void scaly_report_error(const char* text) {
  if (!scaly_is_first_to_fail()) return;
  fflush(stdout);
  fputs(text, stderr);
  reported_callers = 0;
}

void scaly_report_int(const char* format, int64_t value) {
  if (scaly_is_first_to_fail()) fprintf(stderr, format, (long long)value);
}

void scaly_format_float(char* text, const char* format, bool mark_float, double value) {
  char scratch[sizeof "%0999.999g"];
  const char* conversion = scaly_float_conversion(format, mark_float, &value, scratch);
  snprintf(text, SCALY_NUMBER_BYTES, conversion, value);
}

void scaly_report_float(const char* format, bool mark_float, double value) {
  char text[SCALY_NUMBER_BYTES];
  scaly_format_float(text, format, mark_float, value);
  if (scaly_is_first_to_fail()) fputs(text, stderr);
}

void scaly_report_callers(const char* text) {
  if (!scaly_is_first_to_fail()) return;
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
