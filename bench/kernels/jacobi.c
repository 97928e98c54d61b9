// Jacobi sweeps of a five-point stencil, between two grids that swap roles.
#include "common.h"

static void sweep(long n, const double source[restrict n][n], double target[restrict n][n]) {
  for (long i = 1; i < n - 1; i++)
    for (long j = 1; j < n - 1; j++)
      target[i][j] = 0.25 * (source[i - 1][j] + source[i + 1][j] + source[i][j - 1] + source[i][j + 1]);
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 1024);
  long sweeps = arg(2, 200);
  double (*grid)[n] = uniform(n * n, seed, 0.0, 1.0);
  double (*spare)[n] = copy(grid, n * n, sizeof(double));

  double start = now();
  for (long s = 0; s < sweeps; s++) {
    sweep(n, grid, spare);
    double (*old)[n] = grid;
    grid = spare;
    spare = old;
  }
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n * n, grid), elapsed);
}
