/* Runs one oracle from scalyc (linked in) and from its peers (shared libraries) on the same points.
 *
 *   driver POINTS VALUES COUNT NZ NP NG NNZ LIBRARY...
 *
 * POINTS holds COUNT times [z, p, lam] as doubles, and VALUES gets every contestant's nonzeros at every point.
 * Standard output gets our shape, column pointers and row indices, then a line for each round with the
 * contestants' seconds per call. ORACLE is the export's name and OUTPUT its result's. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ours.h"

#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)
#define MATRIX(field) JOIN(JOIN(ORACLE, OUTPUT), field)

enum { ROUNDS = 10, SAMPLES = 5, MAX_CONTESTANTS = 32 };
static const double SAMPLE_SECONDS = 2e-4;

typedef int Entry(const double** arg, double** res, int* iw, double* w, int mem);
typedef struct {
  Entry* entry;
  double* work;
  long calls; /* in one sample */
  long point; /* the next one to use */
} Contestant;

static long count, nz, np, ng;
static double *points, *result;

static void require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

/* Filled with nan, so that a value that is never written, or is read too early, shows. */
static double* doubles(long n) {
  size_t bytes = (size_t)(n / 8 + 1) * 64;
  void* memory = aligned_alloc(64, bytes);
  require(memory != NULL, "out of memory");
  return memset(memory, 0xff, bytes);
}

static void call(Contestant* c) {
  const double* z = points + c->point * (nz + np + ng);
  const double* arg[] = {z, z + nz, z + nz + np};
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

static void print_line(const int* numbers, int n) {
  for (int i = 0; i < n; i++) printf("%d ", numbers[i]);
  puts("");
}

int main(int argc, char** argv) {
  require(argc >= 8 && argc - 7 <= MAX_CONTESTANTS, "wrong number of arguments");
  count = atol(argv[3]), nz = atol(argv[4]), np = atol(argv[5]), ng = atol(argv[6]);
  size_t nnz = (size_t)atol(argv[7]), inputs = (size_t)(count * (nz + np + ng));
  points = doubles((long)inputs);
  result = doubles((long)nnz + MATRIX(NNZ));
  FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
  require(in && out && fread(points, sizeof(double), inputs, in) == inputs, "cannot use the data files");

  Contestant all[MAX_CONTESTANTS] = {{ORACLE, doubles(JOIN(ORACLE, SZ_W)), 1, 0}};
  int n = 1;
  for (int i = 8; i < argc; i++) {
    void* library = dlopen(argv[i], RTLD_NOW);
    require(library != NULL, dlerror());
    const long* work = dlsym(library, "oracle_work");
    all[n++] = (Contestant){(Entry*)dlsym(library, "oracle"), doubles(*work), 1, 0};
  }

  print_line(MATRIX(shape), 2);
  print_line(MATRIX(csc_col_ptr), MATRIX(NCOL) + 1);
  print_line(MATRIX(csc_row_ind), MATRIX(NNZ));
  for (Contestant* c = all; c < all + n; c++) {
    for (long k = 0; k < count; k++) {
      memset(result, 0xff, nnz * sizeof(double));
      call(c);
      fwrite(result, sizeof(double), nnz, out);
    }
    c->calls = 1 + (long)(SAMPLE_SECONDS / median_sample(c));
  }
  for (int round = 0; round < ROUNDS; round++) {
    for (Contestant* c = all; c < all + n; c++) printf("%.6e ", median_sample(c));
    puts("");
  }
  return fclose(out) != 0;
}
