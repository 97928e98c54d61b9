// Prices of European calls and puts.
#include "../common.h"

static double normal_share(double x) { return 0.5 * (1.0 + erf(x * 0.7071067811865476)); }

static void price(long n, const double* restrict spot, const double* restrict strike, const double* restrict years,
                  double* restrict out, double rate) {
  for (long i = 0; i < n; i++) {
    double spread = 0.3 * sqrt(years[i]);
    double upper = (log(spot[i] / strike[i]) + (rate + 0.045) * years[i]) / spread;
    double discounted = strike[i] * exp(-rate * years[i]);
    if (i % 2 == 0)
      out[i] += spot[i] * normal_share(upper) - discounted * normal_share(upper - spread);
    else
      out[i] += discounted * normal_share(spread - upper) - spot[i] * normal_share(-upper);
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 200000);
  double* spot = uniform(n, seed, 50.0, 150.0);
  double* strike = uniform(n, seed + 1, 50.0, 150.0);
  double* years = uniform(n, seed + 2, 0.1, 3.0);
  double* out = zeros(n, sizeof(double));

  double start = now();
  for (long round = 0; round < 5; round++) price(n, spot, strike, years, out, 0.01 * round);
  double elapsed = now() - start;

  printf("%.15e\n%.9f\n", checksum(n, out), elapsed);
}
