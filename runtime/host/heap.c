/* Memory for tensors of run-time size. The C library gives large blocks back to the system as soon as they are freed,
   so a loop would fault in its temporaries on every iteration. A heap therefore holds on to a few freed blocks. */
#include <stddef.h>
#include <stdlib.h>

#include "host.h"

enum {
  ALIGNMENT = 64,
  MAX_SPARES = 12,
  /* What may stay spare when the heap grows, and so the most that spares add to its peak. */
  MAX_IDLE_BYTES = 16 << 20,
};

/* Stands just before the memory that it describes. */
typedef struct Block {
  struct Block* older;
  struct Block* newer; /* unused while spare */
  void* allocation;
  size_t capacity;
  size_t size;
  int64_t serial;
  bool is_kept;
} Block;

typedef struct __attribute__((may_alias)) Heap {
  Block* newest;
  Block* spares; /* the last one freed comes first */
  int64_t last_serial;
  int64_t spare_count;
} Heap;

_Static_assert(sizeof(Heap) <= SCALY_HEAP_WORDS * sizeof(int64_t), "a heap must fit in its words");

/* Keeps the latest spares, within both bounds. */
static void trim_spares(Heap* heap, int64_t max_count, size_t max_bytes) {
  heap->spare_count = 0;
  for (Block** link = &heap->spares; *link;) {
    Block* block = *link;
    if (heap->spare_count < max_count && block->capacity <= max_bytes) {
      ++heap->spare_count;
      max_bytes -= block->capacity;
      link = &block->older;
    } else {
      *link = block->older;
      free(block->allocation);
    }
  }
}

static Block* take_spare(Heap* heap, size_t size) {
  for (Block** link = &heap->spares; *link; link = &(*link)->older) {
    Block* block = *link;
    if (block->capacity >= size && block->capacity - size <= size / 4 + ALIGNMENT) {
      *link = block->older;
      --heap->spare_count;
      return block;
    }
  }
  return NULL;
}

static Block* new_block(Heap* heap, size_t size) {
  trim_spares(heap, MAX_SPARES, MAX_IDLE_BYTES);
  /* The slack lets a tensor that grows a little on each iteration stay in its block. */
  size_t capacity = size + size / 8;
  char* allocation = malloc(sizeof(Block) + ALIGNMENT + capacity);
  if (!allocation) return NULL;
  char* earliest = allocation + sizeof(Block);
  Block* block = (Block*)(earliest + -(uintptr_t)earliest % ALIGNMENT) - 1;
  block->allocation = allocation;
  block->capacity = capacity;
  return block;
}

static void release(Heap* heap, Block* block) {
  if (block->older) block->older->newer = block->newer;
  *(block->newer ? &block->newer->older : &heap->newest) = block->older;
  block->older = heap->spares;
  heap->spares = block;
  if (++heap->spare_count > MAX_SPARES) trim_spares(heap, MAX_SPARES, SIZE_MAX);
}

void* scaly_allocate(int64_t* words, int64_t count, int64_t element_size) {
  Heap* heap = (Heap*)words;
  ptrdiff_t size = 0;
  if (__builtin_mul_overflow(count, element_size, &size) || size < 0) return NULL;
  Block* block = take_spare(heap, (size_t)size);
  if (!block) block = new_block(heap, (size_t)size);
  if (!block) return NULL;
  block->size = (size_t)size;
  block->serial = ++heap->last_serial;
  block->is_kept = false;
  block->newer = NULL;
  block->older = heap->newest;
  if (heap->newest) heap->newest->newer = block;
  heap->newest = block;
  return block + 1;
}

void scaly_free(int64_t* words, void* block) {
  if (block) release((Heap*)words, (Block*)block - 1);
}

/* Never 0, so that a loop which starts on an empty heap keeps its spares from one sweep to the next. */
int64_t scaly_heap_mark(int64_t* words) { return ++((Heap*)words)->last_serial; }

void scaly_heap_keep(int64_t* words, int64_t mark, const void* address) {
  for (Block* block = ((Heap*)words)->newest; block && block->serial > mark; block = block->older) {
    if ((uintptr_t)address - (uintptr_t)(block + 1) <= block->size) {
      block->is_kept = true;
      return;
    }
  }
}

void scaly_heap_sweep(int64_t* words, int64_t mark) {
  Heap* heap = (Heap*)words;
  for (Block* block = heap->newest; block && block->serial > mark;) {
    Block* older = block->older;
    if (block->is_kept) {
      block->is_kept = false;
    } else {
      release(heap, block);
    }
    block = older;
  }
  if (mark == 0) trim_spares(heap, 0, 0);
}
