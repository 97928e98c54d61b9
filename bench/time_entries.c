/* usage: time_entries NAME LIBRARY...
 * Prints the seconds that a call of the entry NAME takes in each library, once they have all given the same bits. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ELEMENTS = 1 << 20, ROUNDS = 300, MAX_LIBRARIES = 8 };
typedef int Entry(const double** arg, double** res, int* iw, double* w, int mem);

static _Alignas(64) double input[ELEMENTS], output[ELEMENTS], expected[ELEMENTS], workspace[ELEMENTS];

static void require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double sample(Entry* entry, long calls) {
  const double* arg[] = {input, input + ELEMENTS / 4 + 8, input + ELEMENTS / 2 + 16};
  double* res[] = {output};
  int status = 0;
  double start = now();
  for (long i = 0; i < calls; i++) status |= entry(arg, res, NULL, workspace, 0);
  double seconds = now() - start;
  require(status == 0, "an entry failed");
  return seconds / (double)calls;
}

int main(int count, char** words) {
  int libraries = count - 2;
  require(libraries > 0 && libraries <= MAX_LIBRARIES, "usage: time_entries NAME LIBRARY...");
  for (int i = 0; i < ELEMENTS; i++) input[i] = 0.1 + 0.8 * rand() / RAND_MAX;
  Entry* entries[MAX_LIBRARIES];
  double least[MAX_LIBRARIES];
  for (int i = 0; i < libraries; i++) {
    void* library = dlopen(words[i + 2], RTLD_NOW);
    entries[i] = library ? (Entry*)dlsym(library, words[1]) : NULL;
    require(entries[i] != NULL, dlerror());
    memset(output, 0, sizeof output);
    least[i] = sample(entries[i], 1);
    if (i == 0) memcpy(expected, output, sizeof output);
    require(memcmp(expected, output, sizeof output) == 0, "the libraries give different bits");
  }
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < libraries; i++) {
      double seconds = sample(entries[i], 1 + (long)(1e-4 / least[i]));
      if (seconds < least[i]) least[i] = seconds;
    }
  }
  for (int i = 0; i < libraries; i++) printf("%.4e\n", least[i]);
  return 0;
}
