/* The numbers that compiled code and the GPU runtime agree on. */
#ifndef SCALY_GPU_PROTOCOL_H
#define SCALY_GPU_PROTOCOL_H
/* Outcomes. All are below the status of any run-time error. */
enum { SCALY_GPU_DONE, SCALY_GPU_FULL, SCALY_GPU_FAILED, SCALY_GPU_ON_HOST };
/* Accesses. */
enum { SCALY_GPU_READS = 1, SCALY_GPU_WRITES = 2 };
/* A kernel's parameters may take 4 KB. */
enum { SCALY_MOST_KERNEL_WORDS = 500 };
/* A kernel may have a faster twin, for when every buffer is aligned to this. */
enum { SCALY_GPU_ALIGNMENT = 16 };
#define SCALY_ALIGNED_SUFFIX "_aligned"
#endif
