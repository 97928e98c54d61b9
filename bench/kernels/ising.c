// Metropolis sweeps of the Ising model on a torus, in chequerboard order, with one random number for each visit.
// The kernel uses integers alone, so its result is exact in every mode.
#include "common.h"

#define BETA 0.44

static void metropolis(long n, int8_t spins[restrict n][n], const long* restrict threshold, long sweeps, long seed) {
  long state = seed;
  for (long s = 0; s < sweeps; s++) {
    for (long colour = 0; colour < 2; colour++) {
      for (long i = 0; i < n; i++) {
        long up = i > 0 ? i - 1 : n - 1;
        long down = i < n - 1 ? i + 1 : 0;
        for (long j = (i + colour) % 2; j < n; j += 2) {
          long left = j > 0 ? j - 1 : n - 1;
          long right = j < n - 1 ? j + 1 : 0;
          long cost = spins[i][j] * (spins[up][j] + spins[down][j] + spins[i][left] + spins[i][right]);
          state = next_random(state);
          if (cost <= 0 || state < threshold[cost]) spins[i][j] = -spins[i][j];
        }
      }
    }
  }
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 512);
  long sweeps = arg(2, 50);
  double* noise = uniform(n * n, seed, 0.0, 1.0);
  int8_t (*spins)[n] = zeros(n * n, sizeof(int8_t));
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) spins[i][j] = noise[i * n + j] < 0.5 ? 1 : -1;
  long threshold[5] = {0};
  for (long cost = 1; cost < 5; cost++) threshold[cost] = (long)(exp(-2.0 * BETA * cost) * MODULUS);

  double start = now();
  metropolis(n, spins, threshold, sweeps, seed + 1);
  double elapsed = now() - start;

  long total = 0;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) total += spins[i][j] * weight(i * n + j);
  printf("%ld\n%.9f\n", total, elapsed);
}
