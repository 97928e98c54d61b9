// Lloyd's algorithm on points in a plane, starting from the first few of them.
#include "common.h"

static void assign(long n, long k, const double* restrict x, const double* restrict y, const double* restrict cx,
                   const double* restrict cy, int32_t* restrict labels) {
  for (long i = 0; i < n; i++) {
    long nearest = 0;
    double least = 1e30;
    for (long c = 0; c < k; c++) {
      double dx = x[i] - cx[c];
      double dy = y[i] - cy[c];
      double square = dx * dx + dy * dy;
      if (square < least) {
        least = square;
        nearest = c;
      }
    }
    labels[i] = nearest;
  }
}

static void update(long n, long k, const double* restrict x, const double* restrict y, double* restrict cx,
                   double* restrict cy, const int32_t* restrict labels) {
  double* sum_x = zeros(k, sizeof(double));
  double* sum_y = zeros(k, sizeof(double));
  long* members = zeros(k, sizeof(long));
  for (long i = 0; i < n; i++) {
    long c = labels[i];
    sum_x[c] += x[i];
    sum_y[c] += y[i];
    members[c] += 1;
  }
  for (long c = 0; c < k; c++) {
    if (members[c] > 0) {
      cx[c] = sum_x[c] / members[c];
      cy[c] = sum_y[c] / members[c];
    }
  }
  free(sum_x);
  free(sum_y);
  free(members);
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 200000);
  long k = arg(2, 16);
  long rounds = arg(3, 20);
  double* x = uniform(n, seed, 0.0, 1.0);
  double* y = uniform(n, seed + 1, 0.0, 1.0);
  double* cx = copy(x, k, sizeof(double));
  double* cy = copy(y, k, sizeof(double));
  int32_t* labels = zeros(n, sizeof(int32_t));

  double start = now();
  for (long r = 0; r < rounds; r++) {
    assign(n, k, x, y, cx, cy, labels);
    update(n, k, x, y, cx, cy, labels);
  }
  double elapsed = now() - start;

  // The last centres are made from the last labels, so they stand for both.
  double total = checksum(k, cx) + 2.0 * checksum(k, cy);
  printf("%.15e\n%.9f\n", total, elapsed);
}
