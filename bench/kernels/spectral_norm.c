// The largest singular value of a matrix given by a formula, by power iteration from a random vector.
#include "common.h"

static double entry(long i, long j) { return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1); }

static void times(long n, const double* restrict x, double* restrict y) {
  for (long i = 0; i < n; i++) {
    double total = 0.0;
    for (long j = 0; j < n; j++) total += entry(i, j) * x[j];
    y[i] = total;
  }
}

static void transpose_times(long n, const double* restrict x, double* restrict y) {
  for (long i = 0; i < n; i++) {
    double total = 0.0;
    for (long j = 0; j < n; j++) total += entry(j, i) * x[j];
    y[i] = total;
  }
}

static double spectral_norm(long n, double* restrict x, double* restrict y, double* restrict spare, long rounds) {
  for (long r = 0; r < rounds; r++) {
    times(n, x, spare);
    transpose_times(n, spare, y);
    times(n, y, spare);
    transpose_times(n, spare, x);
  }
  double xy = 0.0;
  double yy = 0.0;
  for (long i = 0; i < n; i++) {
    xy += x[i] * y[i];
    yy += y[i] * y[i];
  }
  return sqrt(xy / yy);
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 1000);
  long rounds = arg(2, 10);
  double* x = uniform(n, seed, 0.5, 1.5);
  double* y = zeros(n, sizeof(double));
  double* spare = zeros(n, sizeof(double));

  double start = now();
  volatile double result = spectral_norm(n, x, y, spare, rounds);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", result * checksum(n, x), elapsed);
}
