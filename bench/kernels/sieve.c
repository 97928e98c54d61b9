// The sum of the primes below a limit, by the sieve of Eratosthenes. The seed moves the limit a little.
#include "common.h"

static long sum_of_primes(long n, bool* is_prime) {
  for (long p = 2; p * p < n; p++)
    if (is_prime[p])
      for (long multiple = p * p; multiple < n; multiple += p) is_prime[multiple] = false;
  long total = 0;
  for (long i = 2; i < n; i++)
    if (is_prime[i]) total += i;
  return total;
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 10000000) + seed % 10000;
  bool* is_prime = memset(zeros(n, sizeof(bool)), true, n);

  double start = now();
  volatile long result = sum_of_primes(n, is_prime);
  double elapsed = now() - start;

  printf("%ld\n%.9f\n", result, elapsed);
}
