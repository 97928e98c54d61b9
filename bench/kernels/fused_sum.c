// The loop that the tensor expression sum(sqrt(a * a + b * b)) stands for.
#include "common.h"

static double total_length(long n, const double* a, const double* b) {
  double total = 0.0;
  for (long i = 0; i < n; i++) total += sqrt(a[i] * a[i] + b[i] * b[i]);
  return total;
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 4000000);
  double* a = uniform(n, seed, 0.0, 1.0);
  double* b = uniform(n, seed + 1, 0.0, 1.0);

  double start = now();
  volatile double result = total_length(n, a, b);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", result, elapsed);
}
