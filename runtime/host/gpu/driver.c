/* NVIDIA's driver, which is loaded when it is first needed, and the GPUs that it has. */
typedef uint64_t scaly_gpu_address;
typedef void (*scaly_any_function)(void);

extern void* scaly_dlopen(const char*, int) SCALY_LIBC(dlopen);
extern scaly_any_function scaly_dlsym(void*, const char*) SCALY_LIBC(dlsym);
extern int scaly_dprintf(int, const char*, ...) SCALY_LIBC(dprintf);
extern int scaly_snprintf(char*, size_t, const char*, ...) SCALY_LIBC(snprintf);

/* clang-format off */
#define SCALY_CUDA_FUNCTIONS(X) \
  X(init, cuInit, (unsigned)) \
  X(error_text, cuGetErrorString, (int, const char**)) \
  X(device_count, cuDeviceGetCount, (int*)) \
  X(device, cuDeviceGet, (int*, int)) \
  X(device_name, cuDeviceGetName, (char*, int, int)) \
  X(device_attribute, cuDeviceGetAttribute, (int*, int, int)) \
  X(retain_context, cuDevicePrimaryCtxRetain, (void**, int)) \
  X(release_context, cuDevicePrimaryCtxRelease_v2, (int)) \
  X(push_context, cuCtxPushCurrent_v2, (void*)) \
  X(pop_context, cuCtxPopCurrent_v2, (void**)) \
  X(create_stream, cuStreamCreate, (void**, unsigned)) \
  X(await_stream, cuStreamSynchronize, (void*)) \
  X(destroy_stream, cuStreamDestroy_v2, (void*)) \
  X(create_event, cuEventCreate, (void**, unsigned)) \
  X(record_event, cuEventRecord, (void*, void*)) \
  X(await_event, cuEventSynchronize, (void*)) \
  X(destroy_event, cuEventDestroy_v2, (void*)) \
  X(load_module, cuModuleLoadData, (void**, const void*)) \
  X(unload_module, cuModuleUnload, (void*)) \
  X(find_kernel, cuModuleGetFunction, (void**, void*, const char*)) \
  X(best_block, cuOccupancyMaxPotentialBlockSize, (int*, int*, void*, size_t (*)(int), size_t, int)) \
  X(launch, cuLaunchKernel, \
    (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**)) \
  X(allocate, cuMemAlloc_v2, (scaly_gpu_address*, size_t)) \
  X(deallocate, cuMemFree_v2, (scaly_gpu_address)) \
  X(allocate_pinned, cuMemHostAlloc, (void**, size_t, unsigned)) \
  X(deallocate_pinned, cuMemFreeHost, (void*)) \
  X(upload, cuMemcpyHtoDAsync_v2, (scaly_gpu_address, const void*, size_t, void*)) \
  X(download, cuMemcpyDtoHAsync_v2, (void*, scaly_gpu_address, size_t, void*)) \
  X(copy_across, cuMemcpyPeerAsync, (scaly_gpu_address, void*, scaly_gpu_address, void*, size_t, void*)) \
  X(pointer_attribute, cuPointerGetAttribute, (void*, int, scaly_gpu_address))
/* clang-format on */

/* The driver's own numbers. */
enum {
  SCALY_CUDA_OUT_OF_MEMORY = 2,
  SCALY_CUDA_NO_DEVICE = 100,
  SCALY_CUDA_PROCESSOR_COUNT = 16,
  SCALY_CUDA_MAJOR_VERSION = 75,
  SCALY_CUDA_MINOR_VERSION = 76,
  SCALY_CUDA_POINTER_DEVICE = 9,
  SCALY_CUDA_NON_BLOCKING = 1,
  SCALY_CUDA_UNTIMED = 2,
  SCALY_CUDA_PORTABLE_AND_MAPPED = 3
};

enum { SCALY_MOST_GPUS = 32, SCALY_KNOWN_KERNELS = 61, SCALY_MOST_GPU_SPARES = 32, SCALY_OLDEST_GPU = 75 };

typedef struct {
  scaly_gpu_address address;
  size_t capacity;
} scaly_gpu_block;

typedef struct {
  const char* name;
  bool is_aligned;
  void* function;
  int best_block;
} scaly_kernel;

/* A device that is listed twice has two of these. */
typedef struct {
  int ordinal;
  int device;
  int processors;
  void* context; /* the primary one, which CUDA's runtime library uses too */
  void* own_stream;
  void* stream;    /* of the call in progress */
  bool is_busy;    /* that stream has work which nothing has waited for */
  void* status;    /* an int32_t in pinned memory, which a failing thread sets */
  const char* ptx; /* of the module */
  void* module;
  scaly_kernel kernels[SCALY_KNOWN_KERNELS];
  int spare_count;
  scaly_gpu_block spares[SCALY_MOST_GPU_SPARES];
  void* staging[2];
  void* staged[2]; /* events */
} scaly_gpu;

static struct {
#define SCALY_MEMBER(member, name, parameters) int(*member) parameters;
  SCALY_CUDA_FUNCTIONS(SCALY_MEMBER)
#undef SCALY_MEMBER
  scaly_opaque mutex; /* over all that concerns the GPUs. Zeros are a valid one on Linux. */
  bool is_surveyed;
  bool has_noted;
  const char* absence; /* why there is no GPU */
  int count;
  int sharing; /* how many share a loop */
  int error;   /* the first of the call in progress. From then on no more work is started. */
  scaly_gpu gpus[SCALY_MOST_GPUS];
} scaly_cuda;

#define SCALY_CUDA(call) (scaly_cuda.error == 0 && (scaly_cuda.error = scaly_cuda.call) == 0)

static const char* scaly_cuda_error_text(int error) {
  const char* text = NULL;
  return scaly_cuda.error_text(error, &text) == 0 && text ? text : "the GPU driver failed";
}

static const char* scaly_load_driver(void) {
  const int bind_now = 2;
  void* library = scaly_dlopen("libcuda.so.1", bind_now);
  if (!library) return "no GPU driver is installed";
#define SCALY_LOAD(member, name, parameters)                          \
  scaly_cuda.member = (int(*) parameters)scaly_dlsym(library, #name); \
  if (!scaly_cuda.member) return "the GPU driver is too old";
  SCALY_CUDA_FUNCTIONS(SCALY_LOAD)
#undef SCALY_LOAD
  int error = scaly_cuda.init(0);
  return error == 0 ? NULL : error == SCALY_CUDA_NO_DEVICE ? "there is no GPU" : "the GPU driver cannot start";
}

static int scaly_gpu_version(int device) {
  int major = 0, minor = 0;
  scaly_cuda.device_attribute(&major, SCALY_CUDA_MAJOR_VERSION, device);
  scaly_cuda.device_attribute(&minor, SCALY_CUDA_MINOR_VERSION, device);
  return 10 * major + minor;
}

static bool scaly_add_gpu(int64_t ordinal) {
  if (ordinal < 0 || scaly_cuda.count == SCALY_MOST_GPUS) return false;
  scaly_gpu* gpu = &scaly_cuda.gpus[scaly_cuda.count];
  gpu->ordinal = (int)ordinal;
  if (scaly_cuda.device(&gpu->device, gpu->ordinal) != 0 || scaly_gpu_version(gpu->device) < SCALY_OLDEST_GPU ||
      scaly_cuda.device_attribute(&gpu->processors, SCALY_CUDA_PROCESSOR_COUNT, gpu->device) != 0)
    return false;
  ++scaly_cuda.count;
  return true;
}

/* Gives why there is none. */
static const char* scaly_find_gpus(void) {
  const char* hidden = SCALY_SETTING("NO_GPU");
  if (hidden && (hidden[0] != '0' || hidden[1])) return "SCALY_NO_GPU hides the GPUs";
  const char* problem = scaly_load_driver();
  if (problem) return problem;
  const char* list = SCALY_SETTING("GPUS");
  if (list) {
    bool is_valid = scaly_add_gpu(scaly_read_count(&list));
    while (is_valid && *list) is_valid = *list++ == ',' && scaly_add_gpu(scaly_read_count(&list));
    scaly_cuda.sharing = scaly_cuda.count = is_valid ? scaly_cuda.count : 0;
    return is_valid ? NULL : "SCALY_GPUS is not a list of usable GPUs";
  }
  int devices = 0;
  scaly_cuda.device_count(&devices);
  for (int ordinal = 0; ordinal < devices; ++ordinal) scaly_add_gpu(ordinal);
  scaly_cuda.sharing = 1;
  return scaly_cuda.count > 0 ? NULL : "there is no GPU of sm_75 or later";
}

SCALY_INTERNAL int64_t scaly_gpu_count(void) {
  if (__atomic_load_n(&scaly_cuda.is_surveyed, __ATOMIC_ACQUIRE)) return scaly_cuda.count;
  scaly_lock(&scaly_cuda.mutex);
  if (!__atomic_load_n(&scaly_cuda.is_surveyed, __ATOMIC_RELAXED)) scaly_cuda.absence = scaly_find_gpus();
  __atomic_store_n(&scaly_cuda.is_surveyed, true, __ATOMIC_RELEASE);
  scaly_unlock(&scaly_cuda.mutex);
  return scaly_cuda.count;
}

SCALY_INTERNAL void scaly_gpu_note(const void* place, const void* reason) {
  if (!__atomic_exchange_n(&scaly_cuda.has_noted, true, __ATOMIC_RELAXED))
    scaly_dprintf(2, "%s: note: this runs on the CPU, since %s\n", (const char*)place, (const char*)reason);
}

static void scaly_leave_gpu(void) {
  void* context;
  scaly_cuda.pop_context(&context);
}

/* Makes its context current, until scaly_leave_gpu. */
static bool scaly_enter_gpu(scaly_gpu* gpu) {
  return (gpu->context || SCALY_CUDA(retain_context(&gpu->context, gpu->device))) &&
         SCALY_CUDA(push_context(gpu->context));
}

/* This and what follows need the GPU's context. */
static bool scaly_use_own_stream(scaly_gpu* gpu) {
  if (!gpu->own_stream && !SCALY_CUDA(create_stream(&gpu->own_stream, SCALY_CUDA_NON_BLOCKING))) return false;
  gpu->stream = gpu->own_stream;
  return true;
}

/* It waits after an error too, since the memory that the stream uses is about to be freed. */
static bool scaly_await_gpu(scaly_gpu* gpu) {
  int error = gpu->is_busy ? scaly_cuda.await_stream(gpu->stream) : 0;
  gpu->is_busy = false;
  if (scaly_cuda.error == 0) scaly_cuda.error = error;
  return scaly_cuda.error == 0;
}

static bool scaly_load_kernels(scaly_gpu* gpu, const char* ptx) {
  if (gpu->ptx == ptx) return true;
  if (!gpu->status && !SCALY_CUDA(allocate_pinned(&gpu->status, sizeof(int32_t), SCALY_CUDA_PORTABLE_AND_MAPPED)))
    return false;
  *(int32_t*)gpu->status = 0;
  if (gpu->ptx) scaly_cuda.unload_module(gpu->module);
  for (int slot = 0; slot < SCALY_KNOWN_KERNELS; ++slot) gpu->kernels[slot].name = NULL;
  gpu->ptx = SCALY_CUDA(load_module(&gpu->module, ptx)) ? ptx : NULL;
  return gpu->ptx != NULL;
}

static const scaly_kernel* scaly_find_kernel(scaly_gpu* gpu, const char* name, bool is_aligned, int largest_block) {
  scaly_kernel* kernel = &gpu->kernels[((uintptr_t)name + is_aligned) % SCALY_KNOWN_KERNELS];
  if (kernel->name == name && kernel->is_aligned == is_aligned) return kernel;
  char twin[256];
  bool has_twin = is_aligned && scaly_snprintf(twin, sizeof twin, "%s" SCALY_ALIGNED_SUFFIX, name) < (int)sizeof twin &&
                  scaly_cuda.find_kernel(&kernel->function, gpu->module, twin) == 0;
  kernel->is_aligned = is_aligned;
  int blocks;
  bool is_found = (has_twin || SCALY_CUDA(find_kernel(&kernel->function, gpu->module, name))) &&
                  SCALY_CUDA(best_block(&blocks, &kernel->best_block, kernel->function, NULL, 0, largest_block));
  kernel->name = is_found ? name : NULL;
  return is_found ? kernel : NULL;
}
