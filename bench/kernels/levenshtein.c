// The edit distances from one random text to every prefix of another, with two rows that swap roles.
#include "common.h"

static long min(long a, long b) { return b < a ? b : a; }

static long* distances(long n, long m, const uint8_t* restrict a, const uint8_t* restrict b) {
  long* above = zeros(m + 1, sizeof(long));
  long* row = zeros(m + 1, sizeof(long));
  for (long j = 0; j <= m; j++) above[j] = j;
  for (long i = 1; i <= n; i++) {
    row[0] = i;
    for (long j = 1; j <= m; j++) {
      long replace = above[j - 1] + (a[i - 1] != b[j - 1]);
      row[j] = min(min(replace, above[j] + 1), row[j - 1] + 1);
    }
    long* old = above;
    above = row;
    row = old;
  }
  free(row);
  return above;
}

static uint8_t* random_text(long length, long seed) {
  uint8_t* text = zeros(length, sizeof(uint8_t));
  long state = seed;
  for (long i = 0; i < length; i++) {
    state = next_random(state);
    text[i] = 97 + state % 4;
  }
  return text;
}

int main(int argc, char** argv) {
  long seed = arg(0, 1);
  long n = arg(1, 10000);
  long m = arg(2, 10000);
  uint8_t* a = random_text(n, seed);
  uint8_t* b = random_text(m, seed + 1);

  double start = now();
  long* result = distances(n, m, a, b);
  double elapsed = now() - start;

  long total = 0;
  for (long j = 0; j <= m; j++) total += result[j] * weight(j);
  printf("%ld\n%.9f\n", total, elapsed);
}
