/* What the stand-in driver gives the kernels that it runs. */
#include <stddef.h>
#include <stdint.h>

extern struct place {
  uint64_t thread, block, block_size;
} place;

void await_block(void);
void check_access(uint64_t address, size_t bytes, int is_global);
