/* Calls `oracle` at each point. For each it prints a line: the instructions, the bytes of stack, and the results' bits.
   case.h defines `points`, FIRST_INPUT (its length), RESULTS and WORK. */
#include "board.h"
#include "case.h"

typedef int Entry(const float** arg, float** res, int* iw, float* w, int mem);
Entry oracle;

static union {
  float number;
  int32_t bits;
} results[RESULTS];
static float work[WORK + 1];
static int integer_work[64];

typedef struct {
  int32_t ticks, stack_bytes, status;
} Cost;

/* Under -icount shift=10, QEMU's clock moves 1024 ns for each instruction, and SysTick counts down every 40 ns. */
static volatile struct {
  uint32_t control, reload, now;
}* const systick = (void*)0xE000E010;

__attribute__((noipa)) static Cost measure(Entry* entry, const float* point) {
  enum { PAINT = 0x5CA1AB1E, PAINTED_WORDS = 2048, TICK_MASK = 0xFFFFFF };
  const float* arg[16] = {point, point + FIRST_INPUT};
  float* res[16] = {&results[0].number};
  volatile uint32_t* top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  volatile uint32_t* deepest = top - PAINTED_WORDS;
  for (volatile uint32_t* word = deepest; word < top; word++) *word = PAINT;
  uint32_t start = systick->now;
  int status = entry(arg, res, integer_work, work, 0);
  uint32_t ticks = (start - systick->now) & TICK_MASK;
  while (deepest < top && *deepest == PAINT) deepest++;
  return (Cost){ticks, 4 * (top - deepest), status};
}

/* Two instructions. */
static int do_nothing(const float** arg, float** res, int* iw, float* w, int mem) { return 0; }

int main(void) {
  systick->reload = 0xFFFFFF;
  systick->control = 5; /* on, with the processor's clock */
  for (unsigned k = 0; k < sizeof points / sizeof *points; k++) {
    Cost idle = measure(do_nothing, points[k]), cost = measure(oracle, points[k]);
    if (cost.status != 0) return 1;
    print_integer(2 + ((cost.ticks - idle.ticks) * 40 + 512) / 1024);
    print_text(" ");
    print_integer(cost.stack_bytes);
    for (int i = 0; i < RESULTS; i++) print_text(" "), print_integer(results[i].bits);
    print_text("\n");
  }
  return 0;
}
