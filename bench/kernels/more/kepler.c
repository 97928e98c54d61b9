// Kepler's equation by Newton's method, for many orbits.
#include "../common.h"

static void anomalies(long n, const double* restrict mean_anomaly, const double* restrict eccentricity,
                      double* restrict out) {
  for (long i = 0; i < n; i++) {
    double angle = M_PI;
    double change = 1.0;
    while (fabs(change) > 1e-11) {
      change = (angle - eccentricity[i] * sin(angle) - mean_anomaly[i]) / (1.0 - eccentricity[i] * cos(angle));
      angle -= change;
    }
    out[i] = angle;
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 200000);
  double* mean_anomaly = uniform(n, seed, 0.0, 6.0);
  double* eccentricity = uniform(n, seed + 1, 0.0, 0.9);
  double* out = zeros(n, sizeof(double));

  double start = now();
  anomalies(n, mean_anomaly, eccentricity, out);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n, out), elapsed);
}
