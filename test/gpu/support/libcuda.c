/* A stand-in for libcuda.so.1, which holds its callers to the driver's contract and runs kernels on the CPU.
   Work waits in its stream until something awaits it, and the host cannot read device memory.

   STAND_IN_GPUS   the architecture of each device: 90 by default, or a list such as 70,80
   STAND_IN_BYTES  the memory that all of them have
   STAND_IN_FAIL   "NAME COUNT ERROR": that call of that function fails
   STAND_IN_LOG    a file for a line about each launch and copy, and at the end about what is still held */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "threads.h"

enum { MOST = 1024, MOST_WORDS = 512, STACK_BYTES = 512 << 10, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, HOST = -1 };

#define REQUIRE(condition) \
  if (!(condition)) fprintf(stderr, "stand-in: %s needs %s\n", __func__, #condition), abort()
#define MAY_FAIL \
  if (injected(__func__)) return injected_error

typedef struct {
  char* start;
  size_t bytes;
  int device;
} Block;

typedef struct {
  void (*code)(void**);
  int device, words;
  bool has_barrier;
} Kernel;

typedef struct Work {
  struct Work* next;
  Kernel* kernel; /* or else it is a copy */
  unsigned grid, threads;
  uint64_t words[MOST_WORDS];
  void *to, *from, *staged;
  size_t bytes;
} Work;

typedef struct {
  int device;
  Work *first, *last;
} Stream;

typedef struct {
  void* library;
  char* ptx;
  int device;
} Module;

static Block blocks[MOST];
static int block_count, handles, injected_error, running_device;
static size_t bytes_held;
static Stream default_streams[8];
static __thread int contexts[16], depth;
struct place place;

static const char* setting(const char* name, const char* fallback) { return getenv(name) ? getenv(name) : fallback; }

static void log_line(const char* format, ...) {
  FILE* file = fopen(setting("STAND_IN_LOG", "/dev/null"), "a");
  va_list values;
  va_start(values, format);
  vfprintf(file, format, values);
  va_end(values);
  fclose(file);
}

static bool injected(const char* function) {
  static int calls;
  char name[64];
  int count;
  return sscanf(setting("STAND_IN_FAIL", ""), "%63s %d %d", name, &count, &injected_error) == 3 &&
         strcmp(name, function) == 0 && ++calls == count;
}

__attribute__((destructor)) static void report_leaks(void) {
  log_line("left %zu bytes, %d handles, %d contexts\n", bytes_held, handles, depth);
}

static int current(void) {
  REQUIRE(depth > 0);
  return contexts[depth - 1];
}

static Block* block_of(uint64_t address, size_t bytes) {
  for (Block* block = blocks; block < blocks + block_count; ++block)
    if (address >= (uint64_t)block->start && address + bytes <= (uint64_t)block->start + block->bytes) return block;
  return NULL;
}

static bool is_on(int device, uint64_t address, size_t bytes) {
  return block_of(address, bytes) && block_of(address, bytes)->device == device;
}

void check_access(uint64_t address, size_t bytes, int is_global) {
  Dl_info table;
  REQUIRE(address % bytes == 0);
  REQUIRE(!is_global || is_on(running_device, address, bytes) || is_on(HOST, address, bytes) ||
          dladdr((void*)address, &table));
}

/* Each thread of a block runs until it waits or ends, the last thread first. */
static ucontext_t scheduler, fibres[MOST];
static bool has_ended[MOST];
static void* parameters[MOST_WORDS];

void await_block(void) { swapcontext(&fibres[place.thread], &scheduler); }

static void run_thread(Kernel* kernel) {
  kernel->code(parameters);
  has_ended[place.thread] = true;
}

static void run_block(Kernel* kernel) {
  static char stacks[256][STACK_BYTES];
  for (place.thread = place.block_size; place.thread-- > 0;) {
    has_ended[place.thread] = false;
    if (!kernel->has_barrier) {
      run_thread(kernel);
      continue;
    }
    ucontext_t* fibre = &fibres[place.thread];
    getcontext(fibre);
    fibre->uc_stack = (stack_t){.ss_sp = stacks[place.thread], .ss_size = STACK_BYTES};
    fibre->uc_link = &scheduler;
    makecontext(fibre, (void (*)(void))run_thread, 1, kernel);
  }
  while (memchr(has_ended, false, place.block_size))
    for (place.thread = place.block_size; place.thread-- > 0;)
      if (!has_ended[place.thread]) swapcontext(&scheduler, &fibres[place.thread]);
}

static void protect(int access) {
  for (Block* block = blocks; block < blocks + block_count; ++block)
    if (block->device != HOST) mprotect(block->start, block->bytes, access);
}

static void drain(Stream* stream) {
  protect(PROT_READ | PROT_WRITE);
  running_device = stream->device;
  for (Work* work; (work = stream->first); free(work->staged), free(work)) {
    stream->first = work->next;
    if (!work->kernel) memcpy(work->to, work->from, work->bytes);
    for (int word = 0; word < MOST_WORDS; ++word) parameters[word] = &work->words[word];
    place.block_size = work->threads;
    for (place.block = work->grid; place.block-- > 0;) run_block(work->kernel);
  }
  protect(PROT_NONE);
}

static Stream* stream_of(Stream* given) {
  default_streams[current()].device = current();
  REQUIRE(!given || given->device == current());
  return given ? given : &default_streams[current()];
}

static Work* enqueue(Stream* stream, Work work) {
  stream = stream_of(stream);
  Work* queued = memcpy(malloc(sizeof work), &work, sizeof work);
  return stream->last = *(stream->first ? &stream->last->next : &stream->first) = queued;
}

static int allocate(void* address, size_t bytes, int device) {
  if (device != HOST && bytes_held + bytes > strtoull(setting("STAND_IN_BYTES", "4000000000"), NULL, 10))
    return OUT_OF_MEMORY;
  REQUIRE(bytes > 0 && block_count < MOST && depth > 0);
  char* start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  blocks[block_count++] = (Block){memset(start, 0xA5, bytes), bytes, device};
  protect(PROT_NONE);
  handles += device == HOST;
  bytes_held += device == HOST ? 0 : bytes;
  *(char**)address = start;
  return 0;
}

static int deallocate(uint64_t address, int device) {
  Block* block = block_of(address, 1);
  REQUIRE(block && (uint64_t)block->start == address && block->device == device);
  handles -= device == HOST;
  bytes_held -= device == HOST ? 0 : block->bytes;
  munmap(block->start, block->bytes);
  *block = blocks[--block_count];
  return 0;
}

static int device_count(void) { return (int)(strlen(setting("STAND_IN_GPUS", "90")) + 1) / 3; }
static int version_of(int device) { return atoi(setting("STAND_IN_GPUS", "90") + 3 * device); }

/* clang-format off */
int cuInit(unsigned flags) { MAY_FAIL; return flags != 0 ? INVALID_VALUE : device_count() > 0 ? 0 : 100; }
int cuGetErrorString(int error, const char** text) { *text = error ? "a stand-in's failure" : "no error"; return 0; }
int cuDeviceGetCount(int* count) { *count = device_count(); return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return ordinal < device_count() ? 0 : 101; }
int cuDeviceGetName(char* name, int bytes, int device) { snprintf(name, bytes, "Stand-in %d", device); return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  *value = which == 75 ? version_of(device) / 10 : which == 76 ? version_of(device) % 10 : 4;
  return which == 16 || which == 75 || which == 76 ? 0 : INVALID_VALUE;
}
int cuDevicePrimaryCtxRetain(intptr_t* context, int device) { MAY_FAIL; *context = device + 1; ++handles; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { REQUIRE(device < device_count()); --handles; return 0; }
int cuCtxPushCurrent_v2(intptr_t context) { MAY_FAIL; REQUIRE(context); contexts[depth++] = context - 1; return 0; }
int cuCtxPopCurrent_v2(intptr_t* context) { *context = current() + 1; --depth; return 0; }
int cuStreamCreate(Stream** stream, unsigned flags) {
  MAY_FAIL;
  REQUIRE(flags <= 1);
  (*stream = calloc(1, sizeof(Stream)))->device = current();
  ++handles;
  return 0;
}
int cuStreamSynchronize(Stream* stream) { log_line("wait\n"); drain(stream_of(stream)); MAY_FAIL; return 0; }
int cuStreamDestroy_v2(Stream* stream) { drain(stream); free(stream); --handles; return 0; }
int cuEventCreate(Stream*** event, unsigned flags) { MAY_FAIL; REQUIRE(flags < 8); *event = calloc(1, 8); ++handles; return 0; }
int cuEventRecord(Stream** event, Stream* stream) { MAY_FAIL; *event = stream_of(stream); return 0; }
int cuEventSynchronize(Stream** event) { MAY_FAIL; if (*event) drain(*event); return 0; }
int cuEventDestroy_v2(Stream** event) { free(event); --handles; return 0; }
int cuMemAlloc_v2(uint64_t* address, size_t bytes) { MAY_FAIL; return allocate(address, bytes, current()); }
int cuMemFree_v2(uint64_t address) { return deallocate(address, current()); }
int cuMemHostAlloc(void** address, size_t bytes, unsigned flags) { MAY_FAIL; REQUIRE(flags < 4); return allocate(address, bytes, HOST); }
int cuMemFreeHost(void* address) { return deallocate((uint64_t)address, HOST); }
int cuModuleUnload(Module* module) { free(module->ptx); free(module); --handles; return 0; }
/* clang-format on */

int cuPointerGetAttribute(int* value, int which, uint64_t address) {
  if (which != 9 || !block_of(address, 1)) return INVALID_VALUE;
  *value = block_of(address, 1)->device;
  return 0;
}

int cuMemcpyHtoDAsync_v2(uint64_t to, void* from, size_t bytes, Stream* stream) {
  MAY_FAIL;
  REQUIRE(is_on(current(), to, bytes));
  log_line("upload %zu\n", bytes);
  Work* work = enqueue(stream, (Work){.to = (void*)to, .from = from, .bytes = bytes});
  if (!is_on(HOST, (uint64_t)from, bytes)) work->from = work->staged = memcpy(malloc(bytes), from, bytes);
  return 0;
}

int cuMemcpyDtoHAsync_v2(void* to, uint64_t from, size_t bytes, Stream* stream) {
  MAY_FAIL;
  REQUIRE(is_on(current(), from, bytes));
  log_line("download %zu\n", bytes);
  enqueue(stream, (Work){.to = to, .from = (void*)from, .bytes = bytes});
  return 0;
}

int cuMemcpyPeerAsync(uint64_t to, intptr_t to_context, uint64_t from, intptr_t from_context, size_t bytes,
                      Stream* stream) {
  MAY_FAIL;
  REQUIRE(is_on(to_context - 1, to, bytes) && is_on(from_context - 1, from, bytes));
  log_line("across %zu\n", bytes);
  enqueue(stream, (Work){.to = (void*)to, .from = (void*)from, .bytes = bytes});
  return 0;
}

/* Compiles into the current folder, where a later process finds the result. */
int cuModuleLoadData(Module** module, const char* ptx) {
  MAY_FAIL;
  if (atoi(strstr(ptx, ".target sm_") + strlen(".target sm_")) > version_of(current())) return 209;
  unsigned hash = 0;
  for (const char* at = ptx; *at; ++at) hash = 31 * hash + (unsigned)*at;
  char path[32], *command;
  snprintf(path, sizeof path, "./kernels_%x.so", hash);
  void* library = dlopen(path, RTLD_NOW);
  if (!library) {
    Dl_info self;
    dladdr((void*)cuInit, &self);
    REQUIRE(asprintf(&command,
                     "python3 '%s/ptx_to_c.py' | gcc -w -fwrapv -ffp-contract=off -shared -fPIC -I'%s' -x c - "
                     "-x none '%s' -lm -o %s",
                     SUPPORT, SUPPORT, self.dli_fname, path) > 0);
    FILE* pipe = popen(command, "w");
    fputs(ptx, pipe);
    REQUIRE(pclose(pipe) == 0 && (library = dlopen(path, RTLD_NOW)));
  }
  *(*module = malloc(sizeof(Module))) = (Module){library, strdup(ptx), current()};
  log_line("load\n");
  ++handles;
  return 0;
}

int cuModuleGetFunction(Kernel** kernel, Module* module, const char* name) {
  MAY_FAIL;
  char heading[256];
  snprintf(heading, sizeof heading, ".entry %s(", name);
  const char* at = strstr(module->ptx, heading);
  if (!at) return 500;
  const char* barrier = strstr(at, "\tbar");
  *(*kernel = malloc(sizeof(Kernel))) =
      (Kernel){dlsym(module->library, name), module->device, 1, barrier && barrier < strstr(at, "\n}")};
  for (; *at != ')'; ++at) (*kernel)->words += *at == ',';
  return 0;
}

int cuOccupancyMaxPotentialBlockSize(int* grid, int* block, Kernel* kernel, void* shared, size_t bytes, int limit) {
  MAY_FAIL;
  REQUIRE(kernel->device == current() && !shared && bytes == 0 && limit >= 192);
  *grid = 8;
  *block = 192;
  return 0;
}

int cuLaunchKernel(Kernel* kernel, unsigned grid, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned threads_y, unsigned threads_z, unsigned shared, Stream* stream, uint64_t** words,
                   void** extra) {
  MAY_FAIL;
  REQUIRE(kernel->device == current() && grid > 0 && grid <= INT32_MAX && threads > 0 && threads <= 256);
  REQUIRE(grid_y * grid_z * threads_y * threads_z == 1 && shared == 0 && !extra);
  log_line("launch on %d\n", current());
  Work* work = enqueue(stream, (Work){.kernel = kernel, .grid = grid, .threads = threads});
  for (int word = 0; word < kernel->words; ++word) work->words[word] = *words[word];
  return 0;
}
