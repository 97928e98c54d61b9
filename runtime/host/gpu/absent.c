/* On a system other than Linux, every call runs on the host. */
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif
SCALY_INTERNAL bool scaly_gpu_use_stream(void* stream) { return false; }
SCALY_INTERNAL void scaly_gpu_note(const void* place, const void* reason) {}
SCALY_INTERNAL void scaly_gpu_open(void) {}
SCALY_INTERNAL void scaly_gpu_argument(const void* address, int64_t bytes, int64_t access) {}
SCALY_INTERNAL int32_t scaly_gpu_begin(const void* ptx, const void* place, bool is_required, bool overlaps) {
  return is_required ? SCALY_GPU_FAILED : SCALY_GPU_ON_HOST;
}
SCALY_INTERNAL void* scaly_gpu_host_address(const void* argument) { return (void*)(uintptr_t)argument; }
SCALY_INTERNAL int32_t scaly_gpu_end(void) { return SCALY_GPU_DONE; }
SCALY_INTERNAL void scaly_gpu_abandon(void) {}
SCALY_INTERNAL void scaly_gpu_temporary(const void* address, int64_t bytes, bool has_contents) {}
SCALY_INTERNAL int32_t scaly_gpu_touch(const void* address, int64_t access) { return SCALY_GPU_DONE; }
SCALY_INTERNAL bool scaly_gpu_holds(const void* address) { return false; }
SCALY_INTERNAL void scaly_gpu_pass_word(int64_t word) {}
SCALY_INTERNAL void scaly_gpu_pass_buffer(const void* address, int64_t access, int64_t row_bytes) {}
SCALY_INTERNAL int32_t scaly_gpu_launch(const void* name, int64_t low, int64_t high, int64_t threads,
                                        int64_t iterations, bool may_fail) {
  return SCALY_GPU_FAILED;
}
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
