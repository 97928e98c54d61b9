/* Fits the log on standard input: a header, and then lines of time, current and voltage in SI units. */
#include <stdio.h>

#include "battery.h"

enum { MOST_ROWS = 100000 };
static double time[MOST_ROWS], current[MOST_ROWS], voltage[MOST_ROWS];

int main(void) {
  char line[256];
  int rows = 0;
  while (rows < MOST_ROWS && fgets(line, sizeof line, stdin))
    rows += sscanf(line, "%lf,%lf,%lf", &time[rows], &current[rows], &voltage[rows]) == 3;

  double cell[4], spread[4], noise;
  int status = fit(rows, time, current, voltage, cell, spread, &noise);
  if (status != SCALY_SUCCESS) {
    fprintf(stderr, "%s\n", fit_error_message(status));
    return 1;
  }
  printf("%d rows: %.1f mohm in series, %.1f%% charged\n", rows, 1e3 * cell[fit_cell_series],
         100 * cell[fit_cell_first_charge]);
  return 0;
}
