/* What only libraries need: device pointers from the caller, and an end that leaves nothing behind. */
extern void scaly_libc_free(void*) SCALY_LIBC(free);

/* The call that follows has device pointers, and its work goes to this stream. */
SCALY_INTERNAL bool scaly_gpu_use_stream(void* stream) {
  if (scaly_owns_gpus() || !scaly_take_gpus()) return false;
  scaly_call.has_device_pointers = true;
  scaly_call.callers_stream = stream;
  return true;
}

static void scaly_close_gpu(scaly_gpu* gpu) {
  if (!gpu->context || scaly_cuda.push_context(gpu->context) != 0) return;
  scaly_trim_gpu_spares(gpu, 0, 0);
  for (int turn = 0; turn < 2; ++turn) {
    if (gpu->staging[turn]) scaly_cuda.deallocate_pinned(gpu->staging[turn]);
    if (gpu->staged[turn]) scaly_cuda.destroy_event(gpu->staged[turn]);
  }
  if (gpu->ptx) scaly_cuda.unload_module(gpu->module);
  if (gpu->status) scaly_cuda.deallocate_pinned(gpu->status);
  if (gpu->own_stream) scaly_cuda.destroy_stream(gpu->own_stream);
  scaly_leave_gpu();
  scaly_cuda.release_context(gpu->device);
}

/* For dlclose. A process that exits during a call leaves it all to the driver. */
__attribute__((destructor)) static void scaly_close_gpus(void) {
  if (__atomic_load_n(&scaly_call.owner, __ATOMIC_RELAXED)) return;
  for (; scaly_cuda.count > 0; --scaly_cuda.count) scaly_close_gpu(&scaly_cuda.gpus[scaly_cuda.count - 1]);
  scaly_cuda.absence = "the process is ending";
  if (scaly_call.shadow) scaly_unmap(scaly_call.shadow, scaly_call.shadow_bytes);
  scaly_libc_free(scaly_mirrors.all);
}
