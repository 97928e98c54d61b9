/* A buffer that ends where an unreadable page begins, for code that a sanitizer cannot see into. */
#include <sys/mman.h>
#include <unistd.h>
#include "check.h"

static inline void* fenced(size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (bytes / page + 1) * page;
  char* start = mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(start != MAP_FAILED && mprotect(start + room, page, PROT_NONE) == 0);
  return memset(start + room - bytes, 0xFF, bytes); /* as numbers, these are nan */
}
