/* threads.apsi in C with OpenMP, each loop under the schedule that suits it. */
#include <math.h>
#include <stdint.h>

int escapes(int64_t n, int64_t* steps) {
#pragma omp parallel for schedule(dynamic)
  for (int64_t row = 0; row < n; ++row) {
    for (int64_t column = 0; column < n; ++column) {
      double a = 3.0 * column / n - 2, b = 2.0 * row / n - 1, x = 0, y = 0;
      int64_t count = 0;
      for (; count < 500 && x * x + y * y < 4; ++count) {
        double next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
      }
      steps[row * n + column] = count;
    }
  }
  return 0;
}

int roots(int64_t n, const double* x, double* result) {
  double total = 0;
#pragma omp parallel for schedule(static) reduction(+ : total)
  for (int64_t i = 0; i < n; ++i) total += sqrt(x[i]) / (1 + x[i]);
  *result = total;
  return 0;
}

int touch(int64_t n, double* x) {
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < n; ++i) x[i] += 1;
  return 0;
}
