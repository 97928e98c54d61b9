// The total escape time of a grid over the Mandelbrot set. The seed shifts the grid by part of a pixel.
#include "common.h"

static long escape_time(double cr, double ci, long limit) {
  double zr = 0.0;
  double zi = 0.0;
  long count = 0;
  while (count < limit && zr * zr + zi * zi <= 4.0) {
    double real = zr * zr - zi * zi + cr;
    zi = 2.0 * zr * zi + ci;
    zr = real;
    count += 1;
  }
  return count;
}

static long mandelbrot(long n, long limit, double shift) {
  long total = 0;
  for (long row = 0; row < n; row++) {
    double ci = 2.0 * (row + shift) / n - 1.0;
    for (long column = 0; column < n; column++) {
      double cr = 2.0 * (column + shift) / n - 1.5;
      total += escape_time(cr, ci, limit);
    }
  }
  return total;
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 1000);
  long limit = arg(2, 50);
  double shift = (double)next_random(seed) / MODULUS;

  double start = now();
  volatile long result = mandelbrot(n, limit, shift);
  double elapsed = now() - start;

  printf("%ld\n%.9f\n", result, elapsed);
}
