/* The files that libraries hold as text, also as C99 and as C++, include nothing. This is what stands before them
   when they are compiled for the compiler itself and for executables. */
#include <stdio.h>
#include <stdlib.h>

#include "host.h"
#include "system.h"

#define SCALY_INTERNAL
#define SCALY_PRINTF printf
#define SCALY_MALLOC malloc
#define SCALY_FREE free
#define SCALY_WORKER_STACK_BYTES SCALY_PROGRAM_STACK_BYTES
