/* Cortex-M start-up for QEMU. A fault ends the image with status 99. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[], _estack[];
void initialise_monitor_handles(void);
int main(void);

void _fini(void) {}
static void fault(void) { _exit(99); }

void reset(void) {
#ifdef __ARM_FP
  *(volatile uint32_t*)0xE000ED88 |= 0xFu << 20; /* CPACR: switch the FPU on */
  __asm__ volatile("dsb; isb" ::: "memory");
#endif
  for (uint32_t *from = _sidata, *to = _sdata; to < _edata;) *to++ = *from++;
  for (uint32_t* to = _sbss; to < _ebss;) *to++ = 0;
  initialise_monitor_handles();
  exit(main());
}

__attribute__((section(".vectors"), used)) static const void* const vectors[16] = {_estack, reset, fault, fault,
                                                                                   fault,   fault, fault, fault};
