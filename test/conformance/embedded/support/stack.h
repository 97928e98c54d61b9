/* Measures the stack that one call of a float32 entry uses, by painting it first. This is a lower bound. */
#include "check.h"

/* Room for a leaf of the C library or of libgcc, such as memcpy, which an object's own figure cannot include. */
#define LIBRARY_LEAF_BYTES 32

typedef int float_entry(const float**, float**, int*, float*, int);

__attribute__((noipa)) static int stack_used(float_entry* entry, const float** arg, float** res, float* w) {
  enum { WORDS = 8192 };
  const uint32_t paint = 0xA5C3F00Du;
  volatile uint32_t* sp;
  __asm__ volatile("mov %0, sp" : "=r"(sp));
  for (int i = 1; i <= WORDS; i++) sp[-i] = paint;
  int status = entry(arg, res, NULL, w, 0);
  int deepest = WORDS;
  while (deepest > 0 && sp[-deepest] == paint) deepest--;
  CHECK(status == 0);
  return 4 * deepest;
}
