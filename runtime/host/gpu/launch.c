/* A kernel takes (low, high, what was passed..., status), each in a word, and runs those iterations of its loop. */
enum { SCALY_LARGEST_BLOCK = 256, SCALY_WARP = 32 };

typedef struct {
  uint64_t word;
  uintptr_t address; /* on the host, if it is a buffer that has a mirror */
  int64_t access;
  int64_t row_bytes; /* Iteration i touches only row i of this size. 0 if that is not known. */
} scaly_kernel_argument;

static struct {
  int count;
  scaly_kernel_argument arguments[SCALY_MOST_KERNEL_WORDS];
  const char* name;
  int64_t threads;    /* of a block; 0 for any number, with an iteration each */
  int64_t iterations; /* of a block, if its threads are given */
} scaly_launch;

#define SCALY_EACH_ARGUMENT(name) \
  for (scaly_kernel_argument* name = scaly_launch.arguments; name < scaly_launch.arguments + scaly_launch.count; ++name)

SCALY_INTERNAL bool scaly_gpu_holds(const void* address) {
  const scaly_mirror* mirror = scaly_find_mirror(address);
  return mirror && mirror->is_on_device && !mirror->is_on_host;
}

SCALY_INTERNAL void scaly_gpu_pass_word(int64_t word) {
  scaly_kernel_argument argument = {(uint64_t)word, 0, 0, 0};
  scaly_launch.arguments[scaly_launch.count++] = argument;
}

SCALY_INTERNAL void scaly_gpu_pass_buffer(const void* address, int64_t access, int64_t row_bytes) {
  scaly_kernel_argument argument = {0, 0, access, row_bytes};
  scaly_mirror* mirror = scaly_find_mirror(address);
  if (mirror && scaly_bring_to_device(scaly_call.gpu, mirror, access)) {
    argument.address = (uintptr_t)address;
    argument.word = mirror->device.address + (argument.address - mirror->start);
    if (mirror->kind != SCALY_ADOPTED) scaly_call.owns_memory = true;
  }
  scaly_launch.arguments[scaly_launch.count++] = argument;
}

static bool scaly_start_kernel(scaly_gpu* gpu, int64_t low, int64_t high, uint64_t* words) {
  bool is_aligned = true;
  for (int at = 0; at < scaly_launch.count; ++at)
    if (scaly_launch.arguments[at].address && words[at] % SCALY_GPU_ALIGNMENT != 0) is_aligned = false;
  const scaly_kernel* kernel = scaly_find_kernel(gpu, scaly_launch.name, is_aligned, SCALY_LARGEST_BLOCK);
  if (!kernel) return false;
  uint64_t left = (uint64_t)high - (uint64_t)low;
  uint64_t threads = (uint64_t)scaly_launch.threads, iterations = (uint64_t)scaly_launch.iterations;
  if (threads == 0) {
    /* A short loop takes smaller blocks, so that every processor gets some. */
    threads = (left / (4 * (uint64_t)gpu->processors * SCALY_WARP) + 1) * SCALY_WARP;
    iterations = threads = threads < (uint64_t)kernel->best_block ? threads : (uint64_t)kernel->best_block;
  }
  void* pointers[SCALY_MOST_KERNEL_WORDS + 3] = {&low, &high};
  for (int index = 0; index < scaly_launch.count; ++index) pointers[2 + index] = &words[index];
  pointers[2 + scaly_launch.count] = &gpu->status;
  gpu->is_busy = true;
  for (uint64_t blocks = (left - 1) / iterations + 1; blocks > 0;) {
    unsigned grid = blocks < INT32_MAX ? (unsigned)blocks : (unsigned)INT32_MAX;
    if (!SCALY_CUDA(launch(kernel->function, grid, 1, 1, (unsigned)threads, 1, 1, 0, gpu->stream, pointers, NULL)))
      return false;
    blocks -= grid;
    low = (int64_t)((uint64_t)low + grid * iterations);
  }
  return true;
}

static int32_t scaly_await_status(scaly_gpu* gpu) {
  scaly_await_gpu(gpu);
  return gpu->status ? __atomic_exchange_n((int32_t*)gpu->status, 0, __ATOMIC_RELAXED) : 0;
}

static const scaly_mirror* scaly_mirror_of(const scaly_kernel_argument* argument) {
  return argument->address ? scaly_find_mirror((const void*)argument->address) : NULL;
}

static bool scaly_can_share(int64_t low, int64_t high) {
  if (scaly_cuda.sharing < 2 || scaly_call.has_device_pointers || low < 0 || high - low < scaly_cuda.sharing)
    return false;
  SCALY_EACH_ARGUMENT(written) {
    if (!written->address || !(written->access & SCALY_GPU_WRITES)) continue;
    if (written->row_bytes <= 0) return false;
    SCALY_EACH_ARGUMENT(other) {
      if (other != written && scaly_mirror_of(other) == scaly_mirror_of(written)) return false;
    }
  }
  return true;
}

/* Where a row starts in its mirror, or the mirror's end if that comes first. */
static size_t scaly_row_offset(const scaly_kernel_argument* argument, int64_t row) {
  const scaly_mirror* mirror = scaly_mirror_of(argument);
  size_t first = argument->address - mirror->start;
  bool is_within = (uint64_t)row <= (mirror->bytes - first) / (uint64_t)argument->row_bytes;
  return is_within ? first + (size_t)(row * argument->row_bytes) : mirror->bytes;
}

/* Copies what the iterations may touch between the call's own GPU and a helper's block. */
static void scaly_exchange_rows(scaly_gpu* helper, const scaly_kernel_argument* argument, scaly_gpu_address block,
                                int64_t low, int64_t high, bool is_back) {
  const scaly_mirror* mirror = scaly_mirror_of(argument);
  size_t start = argument->row_bytes > 0 ? scaly_row_offset(argument, low) : 0;
  size_t end = argument->row_bytes > 0 ? scaly_row_offset(argument, high) : mirror->bytes;
  scaly_gpu_address sides[2] = {block + start, mirror->device.address + start};
  void* contexts[2] = {helper->context, scaly_call.gpu->context};
  helper->is_busy = true;
  if (start < end)
    (void)SCALY_CUDA(copy_across(sides[is_back], contexts[is_back], sides[!is_back], contexts[!is_back], end - start,
                                 helper->stream));
}

/* Starts GPU `index` on its share, and then the later ones, before it waits. */
static int32_t scaly_share_loop(int index, int64_t low, int64_t high) {
  scaly_gpu* gpu = &scaly_cuda.gpus[index];
  if (low == high || !scaly_enter_gpu(gpu)) return 0;
  const int64_t end = low + (high - low) / (scaly_cuda.sharing - index);
  scaly_gpu_block blocks[SCALY_MOST_KERNEL_WORDS] = {{0, 0}};
  uint64_t words[SCALY_MOST_KERNEL_WORDS];
  bool is_ready = scaly_use_own_stream(gpu) && scaly_load_kernels(gpu, scaly_call.gpu->ptx);
  for (int at = 0; is_ready && at < scaly_launch.count; ++at) {
    const scaly_kernel_argument* argument = &scaly_launch.arguments[at];
    const scaly_mirror* mirror = index > 0 ? scaly_mirror_of(argument) : NULL;
    words[at] = argument->word;
    if (!mirror || !(is_ready = scaly_take_gpu_block(gpu, mirror->bytes, &blocks[at]))) continue;
    words[at] = blocks[at].address + (argument->address - mirror->start);
    scaly_exchange_rows(gpu, argument, blocks[at].address, low, end, false);
  }
  is_ready = is_ready && scaly_start_kernel(gpu, low, end, words);
  int32_t later_status = is_ready ? scaly_share_loop(index + 1, end, high) : 0;
  for (int at = 0; is_ready && at < scaly_launch.count; ++at)
    if (blocks[at].capacity > 0 && (scaly_launch.arguments[at].access & SCALY_GPU_WRITES))
      scaly_exchange_rows(gpu, &scaly_launch.arguments[at], blocks[at].address, low, end, true);
  int32_t status = scaly_await_status(gpu);
  for (int at = 0; at < scaly_launch.count; ++at) scaly_give_gpu_block(gpu, &blocks[at]);
  if (scaly_cuda.error != 0) scaly_trim_gpu_spares(gpu, 0, 0);
  scaly_leave_gpu();
  return status != 0 ? status : later_status;
}

SCALY_INTERNAL int32_t scaly_gpu_launch(const void* name, int64_t low, int64_t high, int64_t threads,
                                        int64_t iterations, bool may_fail) {
  scaly_gpu* gpu = scaly_call.gpu;
  scaly_launch.name = (const char*)name;
  scaly_launch.threads = threads;
  scaly_launch.iterations = iterations;
  int32_t status = 0;
  if (scaly_can_share(low, high)) {
    if (scaly_await_gpu(gpu)) status = scaly_share_loop(0, low, high);
  } else {
    uint64_t words[SCALY_MOST_KERNEL_WORDS];
    for (int at = 0; at < scaly_launch.count; ++at) words[at] = scaly_launch.arguments[at].word;
    if (scaly_start_kernel(gpu, low, high, words) && may_fail) status = scaly_await_status(gpu);
  }
  scaly_launch.count = 0;
  return scaly_cuda.error != 0 ? scaly_gpu_outcome() : status;
}
