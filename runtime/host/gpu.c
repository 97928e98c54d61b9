/* The GPU runtime of programs. A library holds the same parts as text. */
#include "gpu.h"

#include "gpu/driver.c"
#include "gpu/memory.c"
#include "gpu/mirrors.c"
/* These need all of those. */
#include "gpu/calls.c"
#include "gpu/launch.c"

void scaly_describe_gpu(int64_t index, char* text, int bytes) {
  const scaly_gpu* gpu = &scaly_cuda.gpus[index];
  char name[128] = "";
  scaly_cuda.device_name(name, sizeof name, gpu->device);
  snprintf(text, (size_t)bytes, "%d: %s (sm_%d)", gpu->ordinal, name, scaly_gpu_version(gpu->device));
}

int64_t scaly_gpu_room(int64_t count) { return count + 1; }

/* Runs a step on a resident tensor, within a @gpu function or outside any. */
static int32_t with_gpu(void (*step)(void*, size_t), void* block, size_t bytes) {
  bool is_within = scaly_owns_gpus();
  if (!scaly_take_gpus()) return SCALY_GPU_DONE;
  /* A GPU that has never started holds nothing, and the tensor stays on the host. */
  bool was_started = scaly_cuda.gpus[0].context != NULL;
  if (scaly_call.gpu || scaly_start_on(&scaly_cuda.gpus[0]))
    step(block, bytes);
  else if (!was_started)
    scaly_cuda.error = 0;
  int32_t outcome = scaly_gpu_outcome();
  if (!is_within) scaly_gpu_abandon();
  return outcome;
}

static void forget(void* block, size_t bytes) {
  scaly_mirror* mirror = scaly_find_overlap((uintptr_t)block, bytes);
  if (mirror) scaly_drop_mirror(scaly_call.gpu, mirror);
}

static void forget_block(void* block) { with_gpu(forget, block, 1); }

static void keep(void* block, size_t bytes) {
  scaly_mirror* mirror = scaly_add_mirror(scaly_call.gpu, SCALY_RESIDENT, (uintptr_t)block, bytes);
  if (!mirror) return;
  scaly_heap_watch(block, forget_block);
  mirror->is_on_host = true;
  if (scaly_bring_to_device(scaly_call.gpu, mirror, SCALY_GPU_WRITES)) scaly_await_gpu(scaly_call.gpu);
}

static void fetch(void* block, size_t bytes) {
  scaly_mirror* mirror = scaly_find_overlap((uintptr_t)block, bytes);
  if (mirror) scaly_bring_to_host(scaly_call.gpu, mirror, SCALY_GPU_READS);
}

int32_t scaly_gpu_keep(void* block, int64_t bytes) {
  return bytes > 0 ? with_gpu(keep, block, (size_t)bytes) : SCALY_GPU_DONE;
}

int32_t scaly_gpu_fetch(void* block) { return with_gpu(fetch, block, 1); }
