#pragma once

#include <stdint.h>

/* These write to the debugger's console, which is QEMU's standard output. */
void print_text(const char* text);
void print_integer(int32_t number);

/* It runs once the FPU and the variables are ready. QEMU's exit status is 0 if it gives 0, and else 1. */
int main(void);
