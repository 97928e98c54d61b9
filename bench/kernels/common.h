// What the C programs share. common.apsi is the twin of the second half.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define arg(i, fallback) ((i) + 1 < argc ? atol(argv[(i) + 1]) : (fallback))

// A kernel's scalar result goes to a volatile, so that its work cannot move past the second call of this.
static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

// Aligned and already touched, so that C pays for neither split cache lines nor page faults.
static inline void* zeros(long count, size_t size) {
  size_t bytes = (count * size / 64 + 1) * 64;
  void* memory = aligned_alloc(64, bytes);
  if (!memory) abort();
  return memset(memory, 0, bytes);
}

static inline void* copy(const void* from, long count, size_t size) {
  return memcpy(zeros(count, size), from, count * size);
}

#define MODULUS 2147483647

static inline long next_random(long state) { return (uint64_t)state * 48271 % MODULUS; }

static inline void* uniform(long count, long seed, double low, double high) {
  double* values = zeros(count, sizeof(double));
  long state = seed;
  for (long i = 0; i < count; i++) {
    state = next_random(state);
    values[i] = low + (high - low) * ((double)state / MODULUS);
  }
  return values;
}

static inline long weight(long i) { return i % 97 + 1; }

static inline double checksum(long count, const void* data) {
  const double* values = data;
  double total = 0.0;
  for (long i = 0; i < count; i++) total += values[i] * weight(i);
  return total;
}
