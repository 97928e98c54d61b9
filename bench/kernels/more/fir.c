// A finite impulse response filter.
#include "../common.h"

static void filter(long count, long length, const double* restrict x, const double* restrict taps,
                   double* restrict out) {
  for (long i = 0; i < count; i++) {
    double total = 0.0;
    for (long k = 0; k < length; k++) total += taps[k] * x[i + length - 1 - k];
    out[i] = total;
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 500000);
  long length = arg(2, 101);
  double* x = uniform(n, seed, 0.0, 1.0);
  double* taps = uniform(length, seed + 1, 0.0, 1.0);
  double* out = zeros(n - length + 1, sizeof(double));

  double start = now();
  filter(n - length + 1, length, x, taps, out);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n - length + 1, out), elapsed);
}
