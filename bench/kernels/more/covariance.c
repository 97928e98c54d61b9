// The products of each pair of columns of a table.
#include "../common.h"

static void covariance(long n, long m, const double data[restrict n][m], double out[restrict m][m]) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < m; j++) {
      double total = 0.0;
      for (long k = 0; k < n; k++) total += data[k][i] * data[k][j];
      out[i][j] = total / n;
    }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 1500);
  long m = arg(2, 250);
  double (*data)[m] = uniform(n * m, seed, 0.0, 1.0);
  double (*out)[m] = zeros(m * m, sizeof(double));

  double start = now();
  covariance(n, m, data, out);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(m * m, out), elapsed);
}
