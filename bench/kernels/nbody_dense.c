// A cloud of bodies under softened gravity, with every pair visited from both sides.
#include "common.h"

#define DT 0.01
#define SOFTENING 0.01

static void advance(long n, double* restrict x, double* restrict y, double* restrict z, double* restrict vx,
                    double* restrict vy, double* restrict vz, const double* restrict mass) {
  for (long i = 0; i < n; i++) {
    double ax = 0.0;
    double ay = 0.0;
    double az = 0.0;
    for (long j = 0; j < n; j++) {
      double dx = x[j] - x[i];
      double dy = y[j] - y[i];
      double dz = z[j] - z[i];
      double square = dx * dx + dy * dy + dz * dz + SOFTENING;
      double pull = mass[j] / (square * sqrt(square));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    vx[i] += DT * ax;
    vy[i] += DT * ay;
    vz[i] += DT * az;
  }
  for (long i = 0; i < n; i++) {
    x[i] += DT * vx[i];
    y[i] += DT * vy[i];
    z[i] += DT * vz[i];
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 2000);
  long steps = arg(2, 10);
  double* x = uniform(n, seed, 0.0, 1.0);
  double* y = uniform(n, seed + 1, 0.0, 1.0);
  double* z = uniform(n, seed + 2, 0.0, 1.0);
  double* vx = zeros(n, sizeof(double));
  double* vy = zeros(n, sizeof(double));
  double* vz = zeros(n, sizeof(double));
  double* mass = uniform(n, seed + 3, 0.5 / n, 1.5 / n);

  double start = now();
  for (long s = 0; s < steps; s++) advance(n, x, y, z, vx, vy, vz, mass);
  double elapsed = now() - start;

  // The last positions are made from the last velocities, so they stand for both.
  double total = checksum(n, x) + 2.0 * checksum(n, y) + 3.0 * checksum(n, z);
  printf("%.15e\n%.9f\n", total, elapsed);
}
