/* How compiled code uses GPUs. It knows only host addresses, and says before each use which side needs the data.
   Whatever returns an int32_t gives an outcome. */
#ifndef SCALY_GPU_H
#define SCALY_GPU_H

#include <stdbool.h>
#include <stdint.h>

#include "gpu/protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

int64_t scaly_gpu_count(void);
void scaly_describe_gpu(int64_t index, char* text, int bytes);
/* Says, once in a process, why something runs on the CPU. */
void scaly_gpu_note(const void* place, const void* reason);

/* A call of a @gpu function takes these steps, in order. An argument that is only written has no contents yet. */
void scaly_gpu_open(void);
void scaly_gpu_argument(const void* address, int64_t bytes, int64_t access);
/* After SCALY_GPU_ON_HOST, the arguments are on the host, and the call goes without a GPU until it ends. That gives
   a note, unless `place` is empty. */
int32_t scaly_gpu_begin(const void* ptx, const void* place, bool is_required, bool overlaps);
/* The address that stands for an argument, which in NAME_device is a device pointer. */
void* scaly_gpu_host_address(const void* argument);
int32_t scaly_gpu_end(void);
/* Ends any call that an error has cut short. */
void scaly_gpu_abandon(void);

/* Within a call on a GPU: memory of its own that a kernel may use, and the host's use of any memory. */
void scaly_gpu_temporary(const void* address, int64_t bytes, bool has_contents);
int32_t scaly_gpu_touch(const void* address, int64_t access);
/* Whether the host would have to fetch it. */
bool scaly_gpu_holds(const void* address);

/* A kernel's arguments, and then its launch, for at least one iteration. A block has `threads` threads and runs
   `iterations` iterations. With 0 threads, a block may have any size, and each thread runs one iteration.
   If a kernel `may_fail`, the launch waits for it, and may give the status of a thread that failed. */
void scaly_gpu_pass_word(int64_t word);
void scaly_gpu_pass_buffer(const void* address, int64_t access, int64_t row_bytes);
int32_t scaly_gpu_launch(const void* name, int64_t low, int64_t high, int64_t threads, int64_t iterations,
                         bool may_fail);

/* For to_gpu. No pass can see through this count, so a tensor that takes it gets a block of the heap. */
int64_t scaly_gpu_room(int64_t count);
/* Moves the block's contents to the GPU, where they stay between calls, until the block is freed. */
int32_t scaly_gpu_keep(void* block, int64_t bytes);
/* For to_host. */
int32_t scaly_gpu_fetch(void* block);

#ifdef __cplusplus
}
#endif
#endif
