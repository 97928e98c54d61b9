/* A call of a @gpu function, from its arguments to its results. One host thread at a time has the GPUs. */
extern void* scaly_this_thread(void) SCALY_LIBC(pthread_self);
extern void* scaly_map(void*, size_t, int, int, int, long) SCALY_LIBC(mmap);
extern int scaly_unmap(void*, size_t) SCALY_LIBC(munmap);

static struct {
  void* owner; /* the thread that holds the mutex, and so all else here */
  int depth;   /* Calls within the outermost one run on the host. */
  bool has_device_pointers;
  void* callers_stream;
  scaly_gpu* gpu; /* once its context is current */
  bool owns_memory;
  /* Stands for the caller's device memory. Only those of its pages that the host touches come to exist. */
  char* shadow;
  size_t shadow_bytes;
} scaly_call;

static bool scaly_owns_gpus(void) {
  return __atomic_load_n(&scaly_call.owner, __ATOMIC_RELAXED) == scaly_this_thread();
}
static bool scaly_is_outermost(void) { return scaly_owns_gpus() && scaly_call.depth == 1; }

static bool scaly_take_gpus(void) {
  if (scaly_owns_gpus()) return true;
  if (scaly_gpu_count() == 0) return false;
  scaly_lock(&scaly_cuda.mutex);
  __atomic_store_n(&scaly_call.owner, scaly_this_thread(), __ATOMIC_RELAXED);
  return true;
}

/* A status has no room for the driver's own words, so they go to standard error. */
static int32_t scaly_gpu_outcome(void) {
  if (scaly_cuda.error == 0) return SCALY_GPU_DONE;
  if (scaly_cuda.error == SCALY_CUDA_OUT_OF_MEMORY) return SCALY_GPU_FULL;
  scaly_dprintf(2, "note: the GPU driver says: %s\n", scaly_cuda_error_text(scaly_cuda.error));
  return SCALY_GPU_FAILED;
}

SCALY_INTERNAL void scaly_gpu_abandon(void) {
  if (!scaly_owns_gpus()) return;
  scaly_gpu* gpu = scaly_call.gpu;
  if (gpu) scaly_await_gpu(gpu);
  for (size_t index = scaly_mirrors.count; index-- > 0;) {
    scaly_mirrors.all[index].access = 0;
    if (scaly_mirrors.all[index].kind != SCALY_RESIDENT) scaly_drop_mirror(gpu, &scaly_mirrors.all[index]);
  }
  if (gpu && scaly_cuda.error != 0) scaly_trim_gpu_spares(gpu, 0, 0);
  if (gpu) scaly_leave_gpu();
  scaly_cuda.error = scaly_call.depth = 0;
  scaly_call.has_device_pointers = scaly_call.owns_memory = false;
  scaly_call.gpu = NULL;
  __atomic_store_n(&scaly_call.owner, NULL, __ATOMIC_RELAXED);
  scaly_unlock(&scaly_cuda.mutex);
}

SCALY_INTERNAL void scaly_gpu_open(void) {
  if (scaly_take_gpus()) ++scaly_call.depth;
}

/* Arguments that overlap share one mirror. */
SCALY_INTERNAL void scaly_gpu_argument(const void* address, int64_t bytes, int64_t access) {
  if (!scaly_is_outermost() || bytes <= 0) return;
  uintptr_t start = (uintptr_t)address, end = start + (size_t)bytes;
  for (scaly_mirror* old; (old = scaly_find_overlap(start, end - start)) != NULL; scaly_drop_mirror(NULL, old)) {
    access = old->access |= access;
    if (old->kind == SCALY_RESIDENT) return;
    if (old->start < start) start = old->start;
    if (old->start + old->bytes > end) end = old->start + old->bytes;
  }
  scaly_mirror* mirror = scaly_add_mirror(NULL, SCALY_ARGUMENT, start, end - start);
  if (!mirror) return;
  mirror->access = access;
  mirror->is_on_host = (access & SCALY_GPU_READS) != 0;
}

static bool scaly_start_on(scaly_gpu* gpu) {
  if (!scaly_enter_gpu(gpu)) return false;
  scaly_call.gpu = gpu;
  gpu->stream = scaly_call.callers_stream;
  return scaly_call.has_device_pointers || scaly_use_own_stream(gpu);
}

/* The one that all of the caller's pointers belong to, or null. */
static scaly_gpu* scaly_gpu_of_arguments(void) {
  int ordinal = scaly_cuda.gpus[0].ordinal;
  SCALY_EACH_MIRROR(mirror) {
    int own = -1;
    if (scaly_cuda.pointer_attribute(&own, SCALY_CUDA_POINTER_DEVICE, mirror->start) != 0) return NULL;
    if (mirror != scaly_mirrors.all && own != ordinal) return NULL;
    ordinal = own;
  }
  for (int index = 0; index < scaly_cuda.count; ++index)
    if (scaly_cuda.gpus[index].ordinal == ordinal) return &scaly_cuda.gpus[index];
  return NULL;
}

static bool scaly_adopt_arguments(void) {
  const size_t line = 64;
  size_t needed = 0;
  SCALY_EACH_MIRROR(mirror) needed += (mirror->bytes / line + 2) * line;
  if (needed > scaly_call.shadow_bytes) {
    const int read_and_write = 3, private_anonymous_unreserved = 0x4022;
    void* larger = scaly_map(NULL, needed, read_and_write, private_anonymous_unreserved, -1, 0);
    if ((intptr_t)larger == -1) return false;
    if (scaly_call.shadow) scaly_unmap(scaly_call.shadow, scaly_call.shadow_bytes);
    scaly_call.shadow = (char*)larger;
    scaly_call.shadow_bytes = needed;
  }
  uintptr_t next = (uintptr_t)scaly_call.shadow;
  SCALY_EACH_MIRROR(mirror) {
    mirror->kind = SCALY_ADOPTED;
    mirror->device.address = mirror->start;
    mirror->start = next + mirror->start % line;
    mirror->is_on_device = mirror->is_on_host;
    mirror->is_on_host = false;
    next += (mirror->bytes / line + 2) * line;
  }
  return true;
}

/* Gives why the call cannot use a GPU, or null. */
static const char* scaly_prepare_gpu(const char* ptx) {
  if (!scaly_owns_gpus()) return scaly_cuda.absence;
  if (scaly_call.depth > 1) return "another @gpu function reaches it by recursion";
  if (!scaly_call.gpu) scaly_start_on(&scaly_cuda.gpus[0]);
  if (scaly_cuda.error == 0 && *ptx) scaly_load_kernels(scaly_call.gpu, ptx);
  int error = scaly_cuda.error;
  scaly_cuda.error = 0;
  if (error == 0) return NULL;
  return scaly_call.gpu ? "the GPU cannot load its kernels" : "the GPU is not available";
}

SCALY_INTERNAL int32_t scaly_gpu_begin(const void* ptx, const void* place, bool is_required, bool overlaps) {
  if (scaly_is_outermost() && scaly_call.has_device_pointers) {
    scaly_gpu* gpu = scaly_gpu_of_arguments();
    if (!gpu) return SCALY_GPU_FAILED;
    if (!scaly_adopt_arguments()) return SCALY_GPU_FULL;
    scaly_start_on(gpu);
  }
  if (scaly_owns_gpus() && scaly_cuda.error != 0) return scaly_gpu_outcome();
  const char* obstacle = scaly_prepare_gpu((const char*)ptx);
  if (obstacle && is_required) return SCALY_GPU_FAILED;
  if (!obstacle && !overlaps) return SCALY_GPU_DONE;
  if (*(const char*)place)
    scaly_gpu_note(place, obstacle ? obstacle : "a tensor that it writes on the GPU overlaps another argument");
  if (!scaly_is_outermost()) return SCALY_GPU_ON_HOST;
  SCALY_EACH_MIRROR(mirror) {
    if (mirror->access == 0) continue;
    if (mirror->is_on_device && !scaly_call.gpu) return SCALY_GPU_FAILED;
    if (!scaly_bring_to_host(scaly_call.gpu, mirror, mirror->access)) return scaly_gpu_outcome();
  }
  return SCALY_GPU_ON_HOST;
}

SCALY_INTERNAL void* scaly_gpu_host_address(const void* argument) {
  uintptr_t address = (uintptr_t)argument;
  if (!scaly_is_outermost() || !scaly_call.has_device_pointers) return (void*)address;
  SCALY_EACH_MIRROR(mirror) {
    size_t offset = address - (uintptr_t)mirror->device.address;
    if (offset < mirror->bytes) return (void*)(mirror->start + offset);
  }
  return (void*)address;
}

SCALY_INTERNAL void scaly_gpu_temporary(const void* address, int64_t bytes, bool has_contents) {
  if (bytes <= 0) return;
  scaly_mirror* mirror = scaly_add_mirror(scaly_call.gpu, SCALY_TEMPORARY, (uintptr_t)address, (size_t)bytes);
  if (mirror) mirror->is_on_host = has_contents;
}

SCALY_INTERNAL int32_t scaly_gpu_touch(const void* address, int64_t access) {
  scaly_mirror* mirror = scaly_find_mirror(address);
  if (mirror) scaly_bring_to_host(scaly_call.gpu, mirror, access);
  return scaly_gpu_outcome();
}

SCALY_INTERNAL int32_t scaly_gpu_end(void) {
  if (!scaly_owns_gpus() || --scaly_call.depth > 0) return SCALY_GPU_DONE;
  scaly_gpu* gpu = scaly_call.gpu;
  SCALY_EACH_MIRROR(mirror) {
    if (mirror->kind == SCALY_ARGUMENT) scaly_bring_to_host(gpu, mirror, SCALY_GPU_READS);
    if (mirror->kind == SCALY_ADOPTED) scaly_bring_to_device(gpu, mirror, SCALY_GPU_READS);
  }
  /* Work that uses only the caller's memory is left to the caller's stream. */
  if (gpu && scaly_call.has_device_pointers && !scaly_call.owns_memory) gpu->is_busy = false;
  if (gpu) scaly_await_gpu(gpu);
  int32_t outcome = scaly_gpu_outcome();
  scaly_gpu_abandon();
  return outcome;
}
