#include <stdint.h>

void delay(uint64_t ticks) { (void)ticks; }
