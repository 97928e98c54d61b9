/* Prints a line for each function of models/threads.apsi: its least time in seconds, and a checksum. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>

int escapes(int64_t n, int64_t* steps);
int roots(int64_t n, const double* x, double* total);
int touch(int64_t n, double* x);

enum { SIDE = 200, LENGTH = 1 << 19, BATCHES = 40 };
static int64_t steps[SIDE * SIDE];
static double x[LENGTH], touched[256], total;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#define TIME(calls, call, checksum)                    \
  do {                                                 \
    double least = 1e9;                                \
    for (int batch = 0; batch < BATCHES; ++batch) {    \
      double start = now();                            \
      for (int repeat = 0; repeat < (calls); ++repeat) \
        if ((call) != 0) return 1;                     \
      double each = (now() - start) / (calls);         \
      if (each < least) least = each;                  \
    }                                                  \
    printf("%g %.9g\n", least, (double)(checksum));    \
  } while (0)

static int64_t all_steps(void) {
  int64_t sum = 0;
  for (int i = 0; i < SIDE * SIDE; ++i) sum += steps[i];
  return sum;
}

int main(void) {
  for (int i = 0; i < LENGTH; ++i) x[i] = i;
  TIME(1, escapes(SIDE, steps), all_steps());
  TIME(1, roots(LENGTH, x, &total), total);
  TIME(500, touch(2, touched), touched[1]);
  TIME(500, touch(256, touched), touched[255]);
}
