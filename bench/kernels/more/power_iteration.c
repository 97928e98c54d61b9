// Repeated products of a dense matrix with a vector.
#include "../common.h"

static void apply(long n, const double a[restrict n][n], const double* restrict x, double* restrict y) {
  for (long i = 0; i < n; i++) {
    double total = 0.0;
    for (long j = 0; j < n; j++) total += a[i][j] * x[j];
    y[i] = total;
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 300);
  double (*a)[n] = uniform(n * n, seed, 0.0, 2.0 / n);
  double* out = uniform(n, seed + 1, 0.0, 1.0);
  double* spare = zeros(n, sizeof(double));

  double start = now();
  for (long round = 0; round < 200; round++) {
    apply(n, a, out, spare);
    apply(n, a, spare, out);
  }
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n, out), elapsed);
}
