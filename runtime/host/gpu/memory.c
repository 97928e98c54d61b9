/* A GPU's memory, and copies to and from it. */
enum { SCALY_MOST_SPARE_GPU_BYTES = 256 << 20, SCALY_STAGING_BYTES = 8 << 20, SCALY_BYTES_FOR_A_THREAD = 256 << 10 };

/* Keeps the latest, within both bounds. */
static void scaly_trim_gpu_spares(scaly_gpu* gpu, int most, size_t most_bytes) {
  int kept = 0;
  for (int index = 0; index < gpu->spare_count; ++index) {
    scaly_gpu_block block = gpu->spares[index];
    if (kept < most && block.capacity <= most_bytes) {
      most_bytes -= block.capacity;
      gpu->spares[kept++] = block;
    } else {
      scaly_await_gpu(gpu);
      scaly_cuda.deallocate(block.address);
    }
  }
  gpu->spare_count = kept;
}

static bool scaly_take_gpu_block(scaly_gpu* gpu, size_t bytes, scaly_gpu_block* block) {
  if (scaly_cuda.error != 0) return false;
  for (int index = 0; index < gpu->spare_count; ++index) {
    if (gpu->spares[index].capacity < bytes || gpu->spares[index].capacity / 2 > bytes) continue;
    *block = gpu->spares[index];
    for (--gpu->spare_count; index < gpu->spare_count; ++index) gpu->spares[index] = gpu->spares[index + 1];
    return true;
  }
  if (!SCALY_CUDA(allocate(&block->address, bytes)) && scaly_cuda.error == SCALY_CUDA_OUT_OF_MEMORY) {
    scaly_trim_gpu_spares(gpu, 0, 0);
    scaly_cuda.error = scaly_cuda.allocate(&block->address, bytes);
  }
  block->capacity = scaly_cuda.error == 0 ? bytes : 0;
  return scaly_cuda.error == 0;
}

/* The driver takes far longer to allocate than to launch, so the block is kept for a later call. */
static void scaly_give_gpu_block(scaly_gpu* gpu, scaly_gpu_block* block) {
  if (block->capacity == 0) return;
  for (int index = gpu->spare_count++; index > 0; --index) gpu->spares[index] = gpu->spares[index - 1];
  gpu->spares[0] = *block;
  block->capacity = 0;
  scaly_trim_gpu_spares(gpu, SCALY_MOST_GPU_SPARES - 1, SCALY_MOST_SPARE_GPU_BYTES);
}

typedef struct {
  char* to;
  const char* from;
  size_t bytes;
} scaly_host_copy;

/* The size of the piece that starts at `start`. */
static size_t scaly_piece(size_t bytes, size_t start, size_t piece) {
  return bytes - start < piece ? bytes - start : piece;
}

static int32_t scaly_copy_piece(int64_t piece, void* context) {
  const scaly_host_copy* copy = (const scaly_host_copy*)context;
  size_t start = (size_t)piece * SCALY_BYTES_FOR_A_THREAD;
  __builtin_memcpy(copy->to + start, copy->from + start, scaly_piece(copy->bytes, start, SCALY_BYTES_FOR_A_THREAD));
  return 0;
}

/* One core copies more slowly than the bus. */
static void scaly_copy_on_all_cores(void* to, const void* from, size_t bytes) {
  scaly_host_copy copy = {(char*)to, (const char*)from, bytes};
  scaly_spread((int64_t)((bytes - 1) / SCALY_BYTES_FOR_A_THREAD + 1), scaly_copy_piece, &copy);
}

/* A long copy goes through two pinned buffers in turn, so that the cores and the bus work at once. */
static bool scaly_can_stage(scaly_gpu* gpu, size_t bytes) {
  if (bytes < SCALY_STAGING_BYTES) return false;
  for (int turn = 0; turn < 2; ++turn)
    if ((!gpu->staging[turn] && scaly_cuda.allocate_pinned(&gpu->staging[turn], SCALY_STAGING_BYTES, 0) != 0) ||
        (!gpu->staged[turn] && scaly_cuda.create_event(&gpu->staged[turn], SCALY_CUDA_UNTIMED) != 0))
      return false;
  return true;
}

static bool scaly_upload(scaly_gpu* gpu, scaly_gpu_address to, const char* from, size_t bytes) {
  gpu->is_busy = true;
  if (!scaly_can_stage(gpu, bytes)) return SCALY_CUDA(upload(to, from, bytes, gpu->stream));
  for (size_t start = 0, turn = 0; start < bytes; start += SCALY_STAGING_BYTES, turn ^= 1) {
    size_t piece = scaly_piece(bytes, start, SCALY_STAGING_BYTES);
    if (!SCALY_CUDA(await_event(gpu->staged[turn]))) return false;
    scaly_copy_on_all_cores(gpu->staging[turn], from + start, piece);
    if (!SCALY_CUDA(upload(to + start, gpu->staging[turn], piece, gpu->stream)) ||
        !SCALY_CUDA(record_event(gpu->staged[turn], gpu->stream)))
      return false;
  }
  return true;
}

static bool scaly_download(scaly_gpu* gpu, char* to, scaly_gpu_address from, size_t bytes) {
  gpu->is_busy = true;
  if (!scaly_can_stage(gpu, bytes)) return SCALY_CUDA(download(to, from, bytes, gpu->stream)) && scaly_await_gpu(gpu);
  for (size_t start = 0, turn = 0; start < bytes + SCALY_STAGING_BYTES; start += SCALY_STAGING_BYTES, turn ^= 1) {
    if (start < bytes) {
      size_t piece = scaly_piece(bytes, start, SCALY_STAGING_BYTES);
      if (!SCALY_CUDA(download(gpu->staging[turn], from + start, piece, gpu->stream)) ||
          !SCALY_CUDA(record_event(gpu->staged[turn], gpu->stream)))
        return false;
    }
    if (start == 0) continue;
    size_t earlier = start - SCALY_STAGING_BYTES;
    if (!SCALY_CUDA(await_event(gpu->staged[turn ^ 1]))) return false;
    scaly_copy_on_all_cores(to + earlier, gpu->staging[turn ^ 1], scaly_piece(bytes, earlier, SCALY_STAGING_BYTES));
  }
  return scaly_await_gpu(gpu);
}
