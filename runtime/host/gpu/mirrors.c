/* Compiled code knows only host addresses. Each run of host memory that a kernel may use has a mirror on the GPU, and
   is copied when one side needs what the other has written. */
extern void* scaly_realloc(void*, size_t) SCALY_LIBC(realloc);

typedef enum {
  SCALY_TEMPORARY, /* never copied back */
  SCALY_ARGUMENT,  /* up to date on the host when the call ends */
  SCALY_ADOPTED,   /* the caller's device memory, and so up to date there */
  SCALY_RESIDENT   /* outlives the call */
} scaly_mirror_kind;

typedef struct {
  scaly_mirror_kind kind;
  uintptr_t start;
  size_t bytes;
  scaly_gpu_block device; /* with no capacity if it is not ours */
  bool is_on_host;        /* Memory that nothing has written is on neither side. */
  bool is_on_device;
  int64_t access; /* of the call in progress, if it is an argument */
} scaly_mirror;

static struct {
  scaly_mirror* all;
  size_t count;
  size_t capacity;
} scaly_mirrors;

#define SCALY_EACH_MIRROR(name) \
  for (scaly_mirror* name = scaly_mirrors.all; (size_t)(name - scaly_mirrors.all) < scaly_mirrors.count; ++name)

/* Null for an empty tensor. */
static scaly_mirror* scaly_find_mirror(const void* address) {
  SCALY_EACH_MIRROR(mirror) {
    if ((uintptr_t)address - mirror->start < mirror->bytes) return mirror;
  }
  return NULL;
}

static scaly_mirror* scaly_find_overlap(uintptr_t start, size_t bytes) {
  SCALY_EACH_MIRROR(mirror) {
    if (start < mirror->start + mirror->bytes && mirror->start < start + bytes) return mirror;
  }
  return NULL;
}

static void scaly_drop_mirror(scaly_gpu* gpu, scaly_mirror* mirror) {
  scaly_give_gpu_block(gpu, &mirror->device);
  *mirror = scaly_mirrors.all[--scaly_mirrors.count];
}

/* What it overlaps has been freed since. */
static scaly_mirror* scaly_add_mirror(scaly_gpu* gpu, scaly_mirror_kind kind, uintptr_t start, size_t bytes) {
  for (scaly_mirror* old; (old = scaly_find_overlap(start, bytes)) != NULL;) scaly_drop_mirror(gpu, old);
  if (scaly_mirrors.count == scaly_mirrors.capacity) {
    size_t capacity = 2 * scaly_mirrors.capacity + 16;
    void* grown = scaly_realloc(scaly_mirrors.all, capacity * sizeof(scaly_mirror));
    if (!grown) {
      scaly_cuda.error = SCALY_CUDA_OUT_OF_MEMORY;
      return NULL;
    }
    scaly_mirrors.all = (scaly_mirror*)grown;
    scaly_mirrors.capacity = capacity;
  }
  scaly_mirror added = {kind, start, bytes, {0, 0}, false, false, 0};
  scaly_mirrors.all[scaly_mirrors.count] = added;
  return &scaly_mirrors.all[scaly_mirrors.count++];
}

static bool scaly_bring_to_host(scaly_gpu* gpu, scaly_mirror* mirror, int64_t access) {
  if (mirror->is_on_device && !mirror->is_on_host &&
      !scaly_download(gpu, (char*)mirror->start, mirror->device.address, mirror->bytes))
    return false;
  mirror->is_on_host = true;
  if (!(access & SCALY_GPU_WRITES) || !mirror->is_on_device) return true;
  mirror->is_on_device = false;
  return scaly_await_gpu(gpu); /* which may still be reading it, if the caller has pinned it */
}

static bool scaly_bring_to_device(scaly_gpu* gpu, scaly_mirror* mirror, int64_t access) {
  if (mirror->kind != SCALY_ADOPTED && mirror->device.capacity == 0 &&
      !scaly_take_gpu_block(gpu, mirror->bytes, &mirror->device))
    return false;
  if (mirror->is_on_host && !mirror->is_on_device &&
      !scaly_upload(gpu, mirror->device.address, (const char*)mirror->start, mirror->bytes))
    return false;
  mirror->is_on_device = true;
  if (access & SCALY_GPU_WRITES) mirror->is_on_host = false;
  return true;
}
