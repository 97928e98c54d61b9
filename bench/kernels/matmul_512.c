// Adds a matrix product to c, with the loops in i-k-j order.
#include "common.h"

static void matmul(long n, const double a[restrict n][n], const double b[restrict n][n], double c[restrict n][n]) {
  for (long i = 0; i < n; i++) {
    for (long k = 0; k < n; k++) {
      double factor = a[i][k];
      for (long j = 0; j < n; j++) c[i][j] += factor * b[k][j];
    }
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 512);
  double (*a)[n] = uniform(n * n, seed, 0.0, 1.0);
  double (*b)[n] = uniform(n * n, seed + 1, 0.0, 1.0);
  double (*c)[n] = uniform(n * n, seed + 2, 0.0, 1.0);

  double start = now();
  matmul(n, a, b, c);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n * n, c), elapsed);
}
