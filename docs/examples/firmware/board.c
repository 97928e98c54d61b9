/* Starts a Cortex-M with no C library, and talks to the host by semihosting. */
#include "board.h"

enum { WRITE_TEXT = 0x04, STOP = 0x18, HAS_FINISHED = 0x20026, HAS_FAILED = 0x20023 };

static void ask_host(uint32_t operation, uintptr_t argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

void print_text(const char* text) { ask_host(WRITE_TEXT, (uintptr_t)text); }

void print_integer(int32_t number) {
  char digits[12];
  char* first = &digits[11];
  uint32_t rest = number < 0 ? 0U - (uint32_t)number : (uint32_t)number;
  *first = '\0';
  do {
    *--first = (char)('0' + rest % 10);
  } while ((rest /= 10) > 0);
  if (number < 0) *--first = '-';
  print_text(first);
}

/* board.ld places these. */
extern uint32_t data_in_flash[], data_start[], data_end[], bss_end[], stack_top[];

static void on_fault(void) { ask_host(STOP, HAS_FAILED); }

void on_reset(void) {
#ifdef __ARM_FP
  *(volatile uint32_t*)0xE000ED88 |= 0xFU << 20; /* CPACR: allow the FPU */
  __asm__ volatile("dsb\n isb" ::: "memory");
#endif
  const uint32_t* first_value = data_in_flash;
  for (uint32_t* word = data_start; word < bss_end; word++) *word = word < data_end ? *first_value++ : 0;
  ask_host(STOP, main() == 0 ? HAS_FINISHED : HAS_FAILED);
}

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t* stack;
  void (*handlers[3])(void); /* reset, NMI and hard fault */
} vectors = {stack_top, {on_reset, on_fault, on_fault}};
