/* All that workout.c needs of a C library, for RISC-V under Linux. */
int main(void);

static void call_linux(long number, long first, long second, long third) {
  register long a7 __asm__("a7") = number;
  register long a0 __asm__("a0") = first;
  register long a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
}

enum { WRITE = 64, EXIT = 93 };

int puts(const char* text) {
  for (; *text != '\0'; text++) call_linux(WRITE, 1, (long)text, 1);
  call_linux(WRITE, 1, (long)"\n", 1);
  return 0;
}

void _start(void) { call_linux(EXIT, main(), 0, 0); }
