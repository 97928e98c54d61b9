/* What a program needs of the machine that it runs on. The interpreter, the JIT and executables share this code. */
#ifndef SCALY_HOST_H
#define SCALY_HOST_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The program's arguments, without its own name. They must outlive it. */
void scaly_set_arguments(int count, const char* const* arguments);

enum { SCALY_PROGRAM_STACK_BYTES = 256 << 20 };
/* Waits while `work` runs on a thread with a stack of that size. If none can start, it says so and gives false. */
bool scaly_run_on_large_stack(void* (*work)(void*), void* argument);
/* Flushes standard output. If any of it was lost, it says so and gives false. */
bool scaly_finish_output(void);

void scaly_print_text(const void* text);
/* `format` is a printf conversion for a long long, such as "%5lld". */
void scaly_print_int(const void* format, int64_t value);
/* `format` is a printf conversion such as "%.12g". A nan prints without a sign. With `mark_float` it is a g with
   a precision, and a finite number that shows no "." or "e" gets ".0". Widths and precisions have at most 3 digits. */
void scaly_print_float(const void* format, bool mark_float, double value);
/* The conversion that prints `*value` so, once it is adjusted. It is `format`, or `scratch`, which is as long. */
const char* scaly_float_conversion(const char* format, bool mark_float, double* value, char* scratch);
/* The same text, in a buffer of SCALY_NUMBER_BYTES. */
enum { SCALY_NUMBER_BYTES = 1400 };
void scaly_format_float(char* text, const char* format, bool mark_float, double value);

/* Each leaves `*value` alone if there is no such argument, and gives false if it is not of that type. */
bool scaly_int_argument(int64_t index, int64_t* value);
bool scaly_float_argument(int64_t index, double* value);
bool scaly_bool_argument(int64_t index, bool* value);

/* Monotonic seconds. */
double scaly_clock(void);

/* Runs tasks 0 to count - 1, of at most 256, on the pool's threads. Gives 0, or the status of one that failed, after
   which others may be skipped. While the pool is busy, as it is for a nested call, the caller runs them all. */
int32_t scaly_spread(int64_t count, int32_t (*task)(int64_t, void*), void* context);
/* How many threads later calls use, the caller included. With 0 it is SCALY_THREADS, or else one for each core. */
void scaly_set_threads(int64_t count);
int64_t scaly_thread_count(void);
/* Of the threads that run a program's tasks, only the first to ask gets true, so that only one reports its error. */
bool scaly_is_first_to_fail(void);

/* Writes a run-time error to standard error, after all that was printed. */
void scaly_report_error(const char* text);
/* These add a number to it, as it would be printed. */
void scaly_report_int(const char* format, int64_t value);
void scaly_report_float(const char* format, bool mark_float, double value);
/* Adds lines to its call chain. Past the first few dozen calls it writes "  ..." once, and then nothing. */
void scaly_report_callers(const char* text);

/* A heap lists its blocks, newest first, in SCALY_HEAP_WORDS words that start as zeros. */
enum { SCALY_HEAP_WORDS = 4 };
/* Uninitialised and aligned to 64 bytes, or null if there is no room. */
void* scaly_allocate(int64_t* heap, int64_t count, int64_t element_size);
void scaly_free(int64_t* heap, void* block);
/* The watcher is called just before the block is freed. */
void scaly_heap_watch(void* block, void (*watcher)(void*));
/* Blocks that are allocated from now on are newer than the result. All blocks are newer than 0. */
int64_t scaly_heap_mark(int64_t* heap);
/* Spares from the next sweep the block newer than `mark`, if any, that `address` points into or just past. */
void scaly_heap_keep(int64_t* heap, int64_t mark, const void* address);
/* Frees the blocks newer than `mark` that were not spared. A sweep of mark 0 gives all memory back to the system. */
void scaly_heap_sweep(int64_t* heap, int64_t mark);

#ifdef __cplusplus
}
#endif
#endif
