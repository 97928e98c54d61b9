/* Runs the contestants for one oracle on the same points.
 *
 *   driver POINTS VALUES COUNT NZ NP NG ROUNDS (LIBRARY SYMBOL WIDTH WORK NNZ)...
 *
 * POINTS holds COUNT times [z, p, lam] as doubles. A contestant's numbers have WIDTH bytes, and it needs WORK of them
 * as workspace. VALUES gets every contestant's nonzeros at every point. Standard output gets a line for each round,
 * with the contestants' seconds per call. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SAMPLES = 5, FIRST_CONTESTANT = 8, WORDS_EACH = 5 };
static const double SAMPLE_SECONDS = 2e-4;

typedef int Entry(const void** arg, void** res, int* iw, void* w, int mem);
typedef struct {
  Entry* entry;
  long width, nnz;
  const char* points;
  void* work;
  long calls; /* in one sample */
  long point; /* the next one to use */
} Contestant;

static long count, nz, np, ng;
static void* result;

static void require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

/* Filled with nan, so that a value that is never written, or is read too early, shows. */
static void* doubles(long n) {
  size_t bytes = (size_t)(n / 8 + 1) * 64;
  void* memory = aligned_alloc(64, bytes);
  require(memory != NULL, "out of memory");
  return memset(memory, 0xff, bytes);
}

static void call(Contestant* c) {
  const char* z = c->points + c->point * (nz + np + ng) * c->width;
  const void* arg[] = {z, z + nz * c->width, z + (nz + np) * c->width};
  require(c->entry(arg, &result, NULL, c->work, 0) == 0, "the oracle returned an error status");
  if (++c->point == count) c->point = 0;
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double sample(Contestant* c) {
  double start = now();
  for (long i = 0; i < c->calls; i++) call(c);
  return (now() - start) / (double)c->calls;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median_sample(Contestant* c) {
  double samples[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) samples[i] = sample(c);
  qsort(samples, SAMPLES, sizeof *samples, ascending);
  return samples[SAMPLES / 2];
}

static Contestant load(char** words, const double* points, const float* narrow_points) {
  void* library = dlopen(words[0], RTLD_NOW);
  require(library != NULL, dlerror());
  Entry* entry = (Entry*)dlsym(library, words[1]);
  require(entry != NULL, "a library has no such symbol");
  long width = atol(words[2]);
  const char* own_points = width == sizeof(float) ? (const char*)narrow_points : (const char*)points;
  return (Contestant){entry, width, atol(words[4]), own_points, doubles(atol(words[3])), 1, 0};
}

int main(int argc, char** argv) {
  int n = (argc - FIRST_CONTESTANT) / WORDS_EACH;
  require(n > 0 && argc == FIRST_CONTESTANT + n * WORDS_EACH, "wrong number of arguments");
  count = atol(argv[3]), nz = atol(argv[4]), np = atol(argv[5]), ng = atol(argv[6]);
  long rounds = atol(argv[7]), inputs = count * (nz + np + ng), most = 0;
  double* points = doubles(inputs);
  float* narrow_points = doubles(inputs);
  FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
  require(in && out && fread(points, sizeof(double), (size_t)inputs, in) == (size_t)inputs, "cannot use the files");
  for (long i = 0; i < inputs; i++) narrow_points[i] = (float)points[i];

  Contestant all[n];
  for (int i = 0; i < n; i++) {
    all[i] = load(argv + FIRST_CONTESTANT + i * WORDS_EACH, points, narrow_points);
    if (all[i].nnz > most) most = all[i].nnz;
  }
  result = doubles(most);
  for (Contestant* c = all; c < all + n; c++) {
    for (long k = 0; k < count; k++) {
      memset(result, 0xff, (size_t)(c->nnz * c->width));
      call(c);
      fwrite(result, (size_t)c->width, (size_t)c->nnz, out);
    }
    c->calls = 1 + (long)(SAMPLE_SECONDS / median_sample(c));
  }
  for (long round = 0; round < rounds; round++) {
    for (Contestant* c = all; c < all + n; c++) printf("%.6e ", median_sample(c));
    puts("");
  }
  return fclose(out) != 0;
}
