// LU factorisation in place, with row pivoting.
#include "common.h"

static void factorise(long n, double a[restrict n][n], long* restrict pivots) {
  for (long k = 0; k < n; k++) {
    long pivot = k;
    double largest = fabs(a[k][k]);
    for (long i = k + 1; i < n; i++) {
      if (fabs(a[i][k]) > largest) {
        largest = fabs(a[i][k]);
        pivot = i;
      }
    }
    pivots[k] = pivot;
    if (pivot != k) {
      for (long j = 0; j < n; j++) {
        double old = a[k][j];
        a[k][j] = a[pivot][j];
        a[pivot][j] = old;
      }
    }
    for (long i = k + 1; i < n; i++) {
      double factor = a[i][k] / a[k][k];
      a[i][k] = factor;
      for (long j = k + 1; j < n; j++) a[i][j] -= factor * a[k][j];
    }
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 800);
  double (*a)[n] = uniform(n * n, seed, -1.0, 1.0);
  long* pivots = zeros(n, sizeof(long));

  double start = now();
  factorise(n, a, pivots);
  double elapsed = now() - start;

  double total = checksum(n * n, a);
  for (long k = 0; k < n; k++) total += pivots[k] * weight(k);
  printf("%.15e\n%.9f\n", total, elapsed);
}
