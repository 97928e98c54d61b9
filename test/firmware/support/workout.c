/* Prints a hash of the workout's results at many points. REAL is its float, and BITS an integer as wide.
   It needs no C library but `puts`, and on a Cortex-M it also measures the stack. */
#include <stdint.h>

#include "model.h"

int puts(const char* text);

typedef union {
  REAL real;
  BITS bits;
} Number;

enum { WIDTH = 8 * sizeof(BITS), FRACTION = WIDTH == 32 ? 23 : 52, POINTS = 400, RESULTS = 15 + 36 + 6 };
#define SIGN ((BITS)1 << (WIDTH - 1))
#define INFINITE (~SIGN >> FRACTION << FRACTION)
#define ONE (INFINITE >> 1 & INFINITE)

static Number x[7], results[RESULTS];
static REAL work[workout_SZ_W + 1];

static BITS random_bits(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (BITS)((state ^ state >> 29) >> (64 - WIDTH));
}

/* The first input is an edge, or any number at all, or a subnormal. The others lie between 1 and 2 in magnitude. */
static void choose_point(int point) {
  static const BITS edges[] = {0, SIGN, 1, ONE, ONE - 1, INFINITE - 1, INFINITE, SIGN | INFINITE, INFINITE + 1};
  for (int i = 0; i < 7; i++) x[i].bits = (random_bits() & ~INFINITE) | ONE;
  if (point < (int)(sizeof edges / sizeof *edges))
    x[0].bits = edges[point];
  else if (point % 4 != 0)
    x[0].bits = point % 4 == 1 ? random_bits() >> (WIDTH - FRACTION + point % 16) : random_bits();
}

__attribute__((noinline)) static int call(void) {
  const REAL* inputs[] = {&x[0].real};
  REAL* outputs[] = {&results[0].real, &results[15].real, &results[51].real};
#ifdef LIBRARY_BYTES
  enum { PAINT = 0x5CA1AB1E };
  volatile uint32_t* limit;
  __asm__ volatile("mov %0, sp" : "=r"(limit));
  limit -= (workout_FRAME_BYTES + LIBRARY_BYTES) / 4;
  for (int i = 1; i <= 64; i++) limit[-i] = PAINT;
#endif
  int status = workout(inputs, outputs, 0, work, 0);
#ifdef LIBRARY_BYTES
  for (int i = 1; i <= 64; i++) status |= limit[-i] != PAINT;
#endif
  return status;
}

int main(void) {
  uint32_t hash = 0;
  for (int point = 0; point < POINTS; point++) {
    choose_point(point);
    if (call() != 0) return 1;
    for (int i = 0; i < RESULTS; i++) {
      BITS bits = (results[i].bits & ~SIGN) > INFINITE ? INFINITE + 1 : results[i].bits; /* nans are all alike */
      for (int shift = 0; shift < WIDTH; shift += 8) hash = (hash ^ (uint8_t)(bits >> shift)) * 16777619U;
    }
  }
  static char text[9];
  for (int i = 0; i < 8; i++) text[i] = "0123456789abcdef"[hash >> 4 * i & 15];
  puts(text);
  return 0;
}
