/* Checks for the C and C++ callers. */
#ifndef CONFORMANCE_CHECK_H
#define CONFORMANCE_CHECK_H
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(...) \
  ((__VA_ARGS__) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__), exit(1)))
#define NEAR(got, want, tolerance) CHECK(fabs((double)(got) - (want)) <= (tolerance) * (1 + fabs(want)))
#define HAS_TYPE(value, type) _Generic((value), type: 1, default: 0)

/* The array has exactly these elements, bit for bit. */
#define HOLDS(array, type, ...)                                                            \
  do {                                                                                     \
    const type wanted_[] = {__VA_ARGS__};                                                  \
    CHECK(sizeof(array) == sizeof wanted_ && memcmp(array, wanted_, sizeof wanted_) == 0); \
  } while (0)

static inline void print_bits(const void* data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) printf("%02x", ((const unsigned char*)data)[i]);
  puts("");
}
#endif
