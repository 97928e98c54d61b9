// Doubly recursive Fibonacci. It has no data, so it does not read the seed.
#include "common.h"

static long fib(long n) {
  if (n < 2) return n;
  return fib(n - 1) + fib(n - 2);
}

int main(int argc, char** argv) {
  long n = arg(1, 32);

  double start = now();
  volatile long result = fib(n);
  double elapsed = now() - start;

  printf("%ld\n%.9f\n", result, elapsed);
}
