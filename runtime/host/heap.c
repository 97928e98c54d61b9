/* Memory for tensors of run-time size. The C library gives large blocks back to the system as soon as they are freed,
   so a loop would fault in its temporaries on every iteration. A heap therefore holds on to a few freed blocks. */
enum {
  SCALY_BLOCK_ALIGNMENT = 64,
  SCALY_MAX_SPARES = 12,
  /* What may stay spare when the heap grows, and so the most that spares add to its peak. */
  SCALY_MAX_IDLE_BYTES = 16 << 20
};

/* Stands just before the memory that it describes. */
typedef struct scaly_block {
  struct scaly_block* older;
  struct scaly_block* newer; /* unused while spare */
  void* allocation;
  size_t capacity;
  size_t size;
  int64_t serial;
  void (*watcher)(void*);
  bool is_kept;
} scaly_block;

/* Lies over the four words that the caller keeps for it. */
typedef struct
#if defined(__GNUC__)
    __attribute__((may_alias))
#endif
{
  scaly_block* newest;
  scaly_block* spares; /* the last one freed comes first */
  int64_t last_serial;
  int64_t spare_count;
} scaly_heap;

static scaly_heap* scaly_heap_in(void* words) { return (scaly_heap*)words; }

/* Keeps the latest spares, within both bounds. */
static void scaly_trim_spares(scaly_heap* heap, int64_t max_count, size_t max_bytes) {
  scaly_block* last_kept = NULL;
  heap->spare_count = 0;
  for (scaly_block *block = heap->spares, *older; block; block = older) {
    older = block->older;
    if (heap->spare_count < max_count && block->capacity <= max_bytes) {
      ++heap->spare_count;
      max_bytes -= block->capacity;
      last_kept = block;
      continue;
    }
    if (last_kept) last_kept->older = older;
    if (!last_kept) heap->spares = older;
    SCALY_FREE(block->allocation);
  }
}

static scaly_block* scaly_take_spare(scaly_heap* heap, size_t size) {
  for (scaly_block *block = heap->spares, *newer = NULL; block; newer = block, block = block->older) {
    if (block->capacity < size || block->capacity - size > size / 4 + SCALY_BLOCK_ALIGNMENT) continue;
    if (newer) newer->older = block->older;
    if (!newer) heap->spares = block->older;
    --heap->spare_count;
    return block;
  }
  return NULL;
}

static scaly_block* scaly_new_block(scaly_heap* heap, size_t size) {
  scaly_trim_spares(heap, SCALY_MAX_SPARES, SCALY_MAX_IDLE_BYTES);
  /* The slack lets a tensor that grows a little on each iteration stay in its block. */
  size_t capacity = size + size / 8;
  char* allocation = (char*)SCALY_MALLOC(sizeof(scaly_block) + SCALY_BLOCK_ALIGNMENT + capacity);
  if (!allocation) return NULL;
  char* earliest = allocation + sizeof(scaly_block);
  scaly_block* block = (scaly_block*)(void*)(earliest + (0 - (uintptr_t)earliest) % SCALY_BLOCK_ALIGNMENT) - 1;
  block->allocation = allocation;
  block->capacity = capacity;
  return block;
}

static void scaly_release(scaly_heap* heap, scaly_block* block) {
  if (block->watcher) block->watcher(block + 1);
  if (block->older) block->older->newer = block->newer;
  if (block->newer) block->newer->older = block->older;
  if (!block->newer) heap->newest = block->older;
  block->older = heap->spares;
  heap->spares = block;
  if (++heap->spare_count > SCALY_MAX_SPARES) scaly_trim_spares(heap, SCALY_MAX_SPARES, SIZE_MAX);
}

SCALY_INTERNAL void* scaly_allocate(int64_t* words, int64_t count, int64_t element_size) {
  scaly_heap* heap = scaly_heap_in(words);
  /* No element is larger than 8 bytes, and the slack must fit too. */
  if (count < 0 || count > PTRDIFF_MAX / 10) return NULL;
  size_t size = (size_t)(count * element_size);
  scaly_block* block = scaly_take_spare(heap, size);
  if (!block) block = scaly_new_block(heap, size);
  if (!block) return NULL;
  block->size = size;
  block->serial = ++heap->last_serial;
  block->watcher = NULL;
  block->is_kept = false;
  block->newer = NULL;
  block->older = heap->newest;
  if (heap->newest) heap->newest->newer = block;
  heap->newest = block;
  return block + 1;
}

SCALY_INTERNAL void scaly_free(int64_t* words, void* block) {
  if (block) scaly_release(scaly_heap_in(words), (scaly_block*)block - 1);
}

SCALY_INTERNAL void scaly_heap_watch(void* block, void (*watcher)(void*)) {
  ((scaly_block*)block - 1)->watcher = watcher;
}

/* Never 0, so that a loop which starts on an empty heap keeps its spares from one sweep to the next. */
SCALY_INTERNAL int64_t scaly_heap_mark(int64_t* words) { return ++scaly_heap_in(words)->last_serial; }

SCALY_INTERNAL void scaly_heap_keep(int64_t* words, int64_t mark, const void* address) {
  for (scaly_block* block = scaly_heap_in(words)->newest; block && block->serial > mark; block = block->older) {
    if ((uintptr_t)address - (uintptr_t)(block + 1) <= block->size) {
      block->is_kept = true;
      return;
    }
  }
}

SCALY_INTERNAL void scaly_heap_sweep(int64_t* words, int64_t mark) {
  scaly_heap* heap = scaly_heap_in(words);
  for (scaly_block *block = heap->newest, *older; block && block->serial > mark; block = older) {
    older = block->older;
    if (block->is_kept) {
      block->is_kept = false;
    } else {
      scaly_release(heap, block);
    }
  }
  if (mark == 0) scaly_trim_spares(heap, 0, 0);
}
