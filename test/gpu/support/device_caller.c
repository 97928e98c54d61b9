/* Calls exports with its own context, stream and device memory, as PyTorch would. */
#include <dlfcn.h>
#include <pthread.h>

#include "check.h"
#include "model.h"

enum { N = 1000, BYTES = 8 * N };
static void *driver, *stream;
#define CUDA(name, ...) CHECK(((int (*)())dlsym(driver, #name))(__VA_ARGS__) == 0)

static void* to_device(const void* values) {
  void* address;
  CUDA(cuMemAlloc_v2, &address, (size_t)BYTES);
  CUDA(cuMemcpyHtoDAsync_v2, address, values, (size_t)BYTES, stream);
  return address;
}

static double element(const double* address) {
  double value;
  CUDA(cuMemcpyDtoHAsync_v2, &value, address, sizeof value, stream);
  CUDA(cuStreamSynchronize, stream);
  return value;
}

static void* call_with_host_memory(void* unused) {
  double x[N], y[N] = {0};
  for (int i = 0; i < N; ++i) x[i] = i;
  for (int round = 0; round < 10; ++round) CHECK(saxpy(N, 2, x, y) == 0);
  CHECK(y[N - 1] == 20 * (N - 1));
  return unused;
}

int main(void) {
  void *context, *popped;
  CHECK(driver = dlopen("libcuda.so.1", RTLD_NOW));
  CUDA(cuInit, 0);
  CUDA(cuDevicePrimaryCtxRetain, &context, 0);
  CUDA(cuCtxPushCurrent_v2, context);
  CUDA(cuStreamCreate, &stream, 1);
  static double values[N];
  static int64_t mirror[N];
  for (int i = 0; i < N; ++i) values[i] = i, mirror[i] = N - 1 - i;
  double *x = to_device(values), *y = to_device(values), *total = to_device(values);
  int64_t* index = to_device(mirror);
  mirror[500] = N;
  int64_t* bad_index = to_device(mirror);

  for (int round = 0; round < 3; ++round) CHECK(saxpy_device(N, 2, x, y, stream) == 0);
  CHECK(element(y + 10) == 70);
  CHECK(saxpy_device(0, 2, NULL, NULL, stream) == 0);
  CHECK(saxpy_device(-1, 2, x, y, stream) == SCALY_ERR_SHAPE);
  CHECK(saxpy_device(N, 2, x, NULL, stream) == SCALY_ERR_NULL_INPUT);
  CHECK(SCALY_STATUS_KIND(saxpy_device(N, 2, values, y, stream)) == SCALY_ERR_GPU);
  int status = gather_device(N, x, bad_index, y, total, stream);
  CHECK(SCALY_STATUS_KIND(status) == SCALY_ERR_INDEX && strstr(gather_error_message(status), "model.apsi:11"));
  CHECK(gather_device(N, x, index, y, total + 1, stream) == 0);
  CHECK(element(y) == N - 1 && element(total) == 0 && element(total + 1) == N * (N - 1) / 2 && element(total + 2) == 2);
  static doubled_workspace_t workspace;
  CHECK(doubled_device((const double*[]){y}, (double*[]){y}, NULL, workspace.data, 0, stream) == 0);
  CHECK(element(y + 10) == 20);
  /* Each element now depends on the one before, so this runs on the CPU. */
  CHECK(saxpy_device(N - 1, 1, x, x + 1, stream) == 0 && element(x + 100) == 5050);

  pthread_t other;
  CHECK(pthread_create(&other, NULL, call_with_host_memory, NULL) == 0);
  call_with_host_memory(NULL);
  pthread_join(other, NULL);
  void* blocks[] = {x, y, total, index, bad_index};
  for (int i = 0; i < 5; ++i) CUDA(cuMemFree_v2, blocks[i]);
  CUDA(cuStreamDestroy_v2, stream);
  CUDA(cuCtxPopCurrent_v2, &popped);
  CHECK(popped == context);
  CUDA(cuDevicePrimaryCtxRelease_v2, 0);
}
