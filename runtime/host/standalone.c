/* The start of an executable, in place of the C library's start files, which only a development package has. */
#include <stddef.h>

#include "host.h"

int32_t scaly_program(void);

static void* run_program(void* status) {
  *(int32_t*)status = scaly_program();
  return NULL;
}

int main(int count, char** arguments) {
  scaly_set_arguments(count - 1, (const char* const*)arguments + 1);
  int32_t status = 0;
  if (!scaly_run_on_large_stack(run_program, &status) || !scaly_finish_output()) return 2;
  return status != 0;
}

/* Calls __libc_start_main(main, argc, argv, NULL, NULL, the dynamic linker's finaliser, the end of the stack). */
__asm__(
    ".text\n"
    ".globl _start\n"
    "_start:\n"
#if defined(__x86_64__)
    "  xor %ebp, %ebp\n"
    "  mov %rdx, %r9\n"
    "  pop %rsi\n"
    "  mov %rsp, %rdx\n"
    "  and $-16, %rsp\n"
    "  push %rax\n"
    "  push %rsp\n"
    "  xor %r8d, %r8d\n"
    "  xor %ecx, %ecx\n"
    "  lea main(%rip), %rdi\n"
    "  call __libc_start_main@PLT\n"
#elif defined(__aarch64__)
    "  mov x29, #0\n"
    "  mov x30, #0\n"
    "  mov x5, x0\n"
    "  ldr x1, [sp]\n"
    "  add x2, sp, #8\n"
    "  mov x6, sp\n"
    "  adrp x0, main\n"
    "  add x0, x0, :lo12:main\n"
    "  mov x3, #0\n"
    "  mov x4, #0\n"
    "  bl __libc_start_main\n"
#else
#error "no start code for this architecture"
#endif
);
