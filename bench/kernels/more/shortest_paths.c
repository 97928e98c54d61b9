// The Floyd-Warshall algorithm.
#include "../common.h"

static void relax(long n, double out[restrict n][n]) {
  for (long k = 0; k < n; k++)
    for (long i = 0; i < n; i++) {
      double first = out[i][k];
      for (long j = 0; j < n; j++)
        if (first + out[k][j] < out[i][j]) out[i][j] = first + out[k][j];
    }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 350);
  double (*out)[n] = uniform(n * n, seed, 0.01, 1.0);

  double start = now();
  relax(n, out);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n * n, out), elapsed);
}
